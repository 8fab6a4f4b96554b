package eval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Instance is one instance of a module.
type Instance struct {
	*Evaluator
	Node   *graph.Node
	Parent *Instance

	// each is the instance's place among those of its call.
	each      *repetition
	existence *value.Value

	// wider is the same instance in the evaluation that this one narrows, or nil.
	wider *Instance

	// memo is keyed by the declaration: a *config.Variable, Local or Output.
	memo       map[any]*memo
	expansions map[*config.Block]*expansion
}

type memo struct {
	// value is nil while it is being worked out.
	value    *value.Value
	delicate bool
}

// Address names the instance as the engine does, and is empty for the root.
func (in *Instance) Address() string {
	if in.Parent == nil {
		return in.Node.Address()
	}
	return addrs.Qualify(in.Parent.Address(), in.Node.Call.Address+in.each.label())
}

// Existence is nil if the instance certainly exists. Otherwise it is Opaque, and has the inputs
// that decide whether it does, or it is Unsure.
func (in *Instance) Existence() *value.Value { return in.existence }

func bothExist(outer, inner *value.Value) *value.Value {
	switch {
	case outer == nil:
		return inner
	case inner == nil || outer.Kind == value.Unsure:
		return outer
	case inner.Kind == value.Unsure:
		return inner
	}
	return outer.WithInputs(inner.Inputs)
}

// Evaluate works out an expression that is written in the module, outside any repeated block.
func (in *Instance) Evaluate(expr hclsyntax.Expression) *value.Value {
	in.budget = maxSiteSteps
	return in.scope().eval(expr)
}

func (in *Instance) scope() *scope { return &scope{Instance: in} }

func (in *Instance) step(kind value.StepKind, at value.Located, name string) value.Step {
	return value.Step{Kind: kind, At: at, Name: name, Module: in.Node.Key}
}

func (in *Instance) noted(kind value.StepKind, at value.Located, name string, why string) value.Step {
	step := in.step(kind, at, name)
	step.Note = &value.Note{Remark: why}
	return step
}

// remember evaluates a declaration once.
func (in *Instance) remember(declaration any, at hcl.Range, compute func() *value.Value) *value.Value {
	if m := in.recall(declaration); m != nil {
		if m.value == nil {
			return value.NewUnsure(value.CycleGap(at))
		}
		in.delicate = in.delicate || m.delicate
		return m.value
	}
	if in.memo == nil {
		in.memo = map[any]*memo{}
	}
	m := &memo{}
	in.memo[declaration] = m
	m.delicate = in.metered(declaration, func() { m.value = fatal(compute()) })
	return m.value
}

// recall returns what is remembered of a declaration, here or as a constant in a wider evaluation.
func (in *Instance) recall(declaration any) *memo {
	if m := in.memo[declaration]; m != nil {
		return m
	}
	for wider := in.wider; wider != nil; wider = wider.wider {
		if m := wider.memo[declaration]; m != nil && m.value != nil && m.value.Constant() {
			return m
		}
	}
	return nil
}

// apart runs the evaluation of another declaration, whose risks are not those of the expression
// that refers to it, and reports whether it was delicate.
func (e *Evaluator) apart(evaluate func()) bool {
	risks, before := e.risks, e.delicate
	e.delicate = false
	evaluate()
	delicate := e.delicate
	e.risks, e.delicate = risks, before || delicate
	return delicate
}

// fatal marks the errors of a declaration, which fail the plan whoever refers to it.
func fatal(v *value.Value) *value.Value {
	switch {
	case v.Kind == value.OneOf:
		return v.Each(fatal)
	case v.Kind != value.Failed:
		return v
	case !v.Fault().FromNull():
		return v.AsUnsure()
	}
	fault := *v.Fault()
	fault.Fatal = true
	return value.NewFailed(&fault, v.Trail).WithInputs(v.Inputs)
}

// Local evaluates a local value.
func (in *Instance) Local(local *config.Local) *value.Value {
	if local.Broken {
		return value.NewUnsure(value.BrokenGap("local."+local.Name, local.NameRange))
	}
	return in.remember(local, local.NameRange, func() *value.Value { return in.scope().eval(local.Expr) })
}

// Output evaluates an output as the module's caller sees it.
func (in *Instance) Output(output *config.Output) *value.Value {
	if output.Broken || output.Expr == nil {
		return value.NewUnsure(value.BrokenGap("output "+output.Name, output.Header))
	}
	return in.remember(output, output.Header, func() *value.Value {
		v := in.scope().eval(output.Expr)
		header := value.Span(output.Header)
		if in.rules.OutputTypes && output.Type != cty.NilType {
			v = in.convert(v, conversion{to: output.Type, defaults: output.TypeDefaults, step: in.step(value.Type, header, "output "+output.Name)})
		}
		if output.Sensitive {
			in.delicate = true
			v = v.WithMarks(value.Private)
			if in.rules.SensitiveOutputs {
				v = in.mark(v, value.Sensitive, header, fmt.Sprintf("output %s is declared sensitive", output.Name))
			}
		}
		if output.Ephemeral {
			v = in.mark(v, value.Ephemeral, header, fmt.Sprintf("output %s is declared ephemeral", output.Name))
		}
		return v.Via(in.step(value.Output, output.Expr, output.Name))
	})
}

// mark makes a value sensitive or ephemeral. Unless the value has a story of its own to tell,
// its trail begins here.
func (in *Instance) mark(v *value.Value, marks value.Marks, at value.Located, why string) *value.Value {
	if v.Traits()&(value.Unsettled|value.HasNull) == 0 {
		v = v.WithTrail(nil)
	}
	return v.WithMarks(marks).Via(in.noted(value.Marked, at, "", why))
}
