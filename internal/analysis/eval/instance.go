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
	Node   *graph.Node
	Parent *Instance

	ev *Evaluator
	// each is the instance's place among those of its call.
	each      *repetition
	existence *value.Value

	// wider is the same instance in the evaluation that this one narrows, or nil.
	wider *Instance

	scope *Scope
	// memo is keyed by the address of the range at which a variable, local, output or argument is declared.
	memo       map[*hcl.Range]*memo
	expansions map[*config.Block]*Expansion
	contents   map[*hclsyntax.Block]*content
}

// memo is the value of a declaration. That is nil while it is being worked out.
type memo struct {
	// own has the declaration's errors as they arose, and value is as those who refer to it get it.
	own, value *value.Value
	depends    dependence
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

// BothExist is the Existence of something within something else. Either may be nil.
func BothExist(outer, inner *value.Value) *value.Value {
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
func (in *Instance) Evaluate(expr hclsyntax.Expression) (v *value.Value) {
	in.metered(expr, func() { v = in.Scope().Value(expr) })
	return v
}

// Scope returns the scope of the module's locals and outputs.
func (in *Instance) Scope() *Scope { return in.scopeOf(nil) }

func (in *Instance) scopeOf(each *repetition) *Scope {
	if each != nil || in.ev.Compared { // making a term changes the scope
		return &Scope{Existence: in.existence, in: in, ev: in.ev, each: each}
	}
	if in.scope == nil {
		in.scope = &Scope{Existence: in.existence, in: in, ev: in.ev}
	}
	return in.scope
}

// Evaluator returns the evaluation that the instance belongs to.
func (in *Instance) Evaluator() *Evaluator { return in.ev }

// Step makes a step of a trail, in this module.
func (in *Instance) Step(kind value.StepKind, at value.Located, name string) value.Step {
	return value.Step{Kind: kind, At: at, Name: name, Module: in.Node.Key}
}

// Noted is Step with a sentence about what happens there.
func (in *Instance) Noted(kind value.StepKind, at value.Located, name string, why string) value.Step {
	step := in.Step(kind, at, name)
	step.Note = &value.Note{Remark: why}
	return step
}

// remember evaluates a declaration once.
func (in *Instance) remember(declaration *hcl.Range, compute func() *value.Value) *memo {
	if m := in.recall(declaration); m != nil {
		if m.value == nil {
			cycle := value.NewUnsure(value.CycleGap(*declaration))
			return &memo{own: cycle, value: cycle}
		}
		in.ev.inherit(m.depends)
		return m
	}
	if in.memo == nil {
		in.memo = map[*hcl.Range]*memo{}
	}
	m := &memo{}
	in.memo[declaration] = m
	m.depends = in.metered(declaration, func() { m.own = compute() })
	m.value = fatal(m.own)
	return m
}

// recall returns what is remembered of a declaration, here or as a constant in a wider evaluation.
func (in *Instance) recall(declaration *hcl.Range) *memo {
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

// Finite gives up on a value that may hold itself, as that of var.in does with module "a" { in = module.a }.
// No walk over it would end. That takes a cycle, and a module or resource that is passed on whole.
func (in *Instance) Finite(v *value.Value, declaration addrs.Name, at hcl.Range) *value.Value {
	if v != nil && v.MayHave(value.LazyPart|value.UnknownInChoice) && (graph.Vertex{Node: in.Node, Name: declaration}).MayBeInCycle() {
		return value.NewUnsure(value.CycleGap(at))
	}
	return v
}

// fatal marks the error of a local, output or variable as one that no try() around a reference to it can
// catch. The engine skips what refers to it, but a count still reports the null that breaks it.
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
	return in.local(local).value
}

func (in *Instance) local(local *config.Local) *memo {
	return in.remember(&local.NameRange, func() *value.Value { return in.Scope().shared(local.Expr) })
}

// Output evaluates an output as the module's caller sees it.
func (in *Instance) Output(output *config.Output) *value.Value {
	if output.Broken || output.Expr == nil {
		return value.NewUnsure(value.BrokenGap("output "+output.Name, output.Header))
	}
	return in.output(output).value
}

func (in *Instance) output(output *config.Output) *memo {
	return in.remember(&output.Header, func() *value.Value {
		v := in.Scope().shared(output.Expr)
		if v.Kind == value.Failed {
			return v
		}
		header := value.Span(output.Header)
		if in.ev.Rules.OutputTypes && output.Type != cty.NilType {
			v = in.convert(v, conversion{to: output.Type, defaults: output.TypeDefaults, step: in.Step(value.Type, header, "output "+output.Name)})
		}
		if output.Sensitive {
			in.ev.DependsOnVersion()
			v = v.WithMarks(value.Private)
			if in.ev.Rules.SensitiveOutputs {
				v = in.Mark(v, value.Sensitive, header, fmt.Sprintf("output %s is declared sensitive", output.Name))
			}
		}
		if output.Ephemeral {
			v = in.Mark(v, value.Ephemeral, header, fmt.Sprintf("output %s is declared ephemeral", output.Name))
		}
		return v.Via(in.Step(value.Output, output.Expr, output.Name))
	})
}

// Mark makes a value sensitive or ephemeral. Its trail begins here, unless it may be unknown or null.
func (in *Instance) Mark(v *value.Value, marks value.Marks, at value.Located, why string) *value.Value {
	if !v.MayHave(value.NotWhollyKnown | value.NullPart) {
		v = v.WithTrail(nil)
	}
	return v.WithMarks(marks).Via(in.Noted(value.Marked, at, "", why))
}
