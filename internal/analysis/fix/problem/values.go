package problem

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// facts is what holds of an expression for all inputs of its module, once everything is applied.
type facts struct {
	// ty and shape are those of every value but null; dynamic and Scalar where they vary.
	ty    cty.Type
	shape value.Shape
	// neverEmpty means text that is neither null nor "".
	neverEmpty, neverFails, notNull bool
	// fromInputs means that only variables decide it.
	fromInputs bool
}

// identifier stands for the id or ARN of any object. All have the same, so that a choice between
// two of them is still known.
const identifier = "identifier of an object"

// TypeOf is the type of an expression whatever the inputs, or else the dynamic type.
func (s *Scope) TypeOf(expr hclsyntax.Expression) cty.Type { return s.facts(expr).ty }

// IsText reports whether an expression is a string, if it is not null.
func (s *Scope) IsText(expr hclsyntax.Expression) bool { return s.TypeOf(expr) == cty.String }

// IsBool reports whether an expression is a boolean, as against text that converts to one.
func (s *Scope) IsBool(expr hclsyntax.Expression) bool { return s.TypeOf(expr) == cty.Bool }

// IsMap reports whether an expression is a map or an object whatever the inputs.
func (s *Scope) IsMap(expr hclsyntax.Expression) bool { return s.facts(expr).shape == value.Map }

// IsList reports whether an expression is a list or a tuple whatever the inputs.
func (s *Scope) IsList(expr hclsyntax.Expression) bool { return s.facts(expr).shape == value.List }

// IsSet reports whether an expression is a set whatever the inputs.
func (s *Scope) IsSet(expr hclsyntax.Expression) bool { return s.facts(expr).shape == value.Set }

// HoldsNumbers reports whether an expression is a list or set of numbers whatever the inputs.
func (s *Scope) HoldsNumbers(expr hclsyntax.Expression) bool {
	ty := s.TypeOf(expr)
	if ty.IsTupleType() {
		return ty.Length() > 0 && !slices.ContainsFunc(ty.TupleElementTypes(), func(element cty.Type) bool {
			return element != cty.Number
		})
	}
	return (ty.IsListType() || ty.IsSetType()) && ty.ElementType() == cty.Number
}

// IsNeverEmpty reports whether an expression is text that is never null or empty.
func (s *Scope) IsNeverEmpty(expr hclsyntax.Expression) bool { return s.facts(expr).neverEmpty }

// IsNeverNull reports whether an expression is null for no input.
func (s *Scope) IsNeverNull(expr hclsyntax.Expression) bool { return s.facts(expr).notNull }

// IsFromInputs reports whether nothing but its module's variables decides an expression.
func (s *Scope) IsFromInputs(expr hclsyntax.Expression) bool { return s.facts(expr).fromInputs }

// AsText writes an expression for a place where the engine used to convert it to a string.
func (s *Scope) AsText(expr hclsyntax.Expression) string {
	if s.IsText(expr) {
		return s.Text(expr)
	}
	return "tostring(" + s.Text(syntax.Bare(expr)) + ")"
}

func (s *Scope) facts(expr hclsyntax.Expression) facts {
	module, context := s.ModuleOf(expr), s.contextOf(expr)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	values, mayFail := s.afterApply(module).Inside(context, expr)
	some := len(values) > 0
	all := facts{neverEmpty: some, neverFails: some && !mayFail, notNull: some, fromInputs: some}
	for _, v := range values {
		for _, arm := range v.Arms() {
			all.add(arm)
		}
	}
	if all.ty == cty.NilType {
		all.ty = cty.DynamicPseudoType
	}
	return all
}

func (f *facts) add(v *value.Value) {
	f.neverFails = f.neverFails && v.Kind != value.Failed && v.Kind != value.Unsure
	f.fromInputs = f.fromInputs && v.Kind != value.Unsure && v.Kind != value.Unknown &&
		len(v.Inputs.Only(value.Variable)) == len(v.Inputs.WithoutHints())
	if v.Kind == value.Failed {
		return
	}
	f.notNull = f.notNull && v.NotNull()
	f.neverEmpty = f.neverEmpty && v.Kind == value.Known && v.NotNull() && v.Type() == cty.String &&
		v.Unmarked().AsString() != ""
	if v.IsNull() && v.Type() == cty.DynamicPseudoType {
		return
	}
	ty, shape := v.Type(), v.Shape()
	switch {
	case v.InexactType && shape.Sequence() && shape != value.Set: // it may be converted to a set
		ty, shape = cty.DynamicPseudoType, value.Scalar
	case shape.Keyed():
		shape = value.Map
	case shape == value.Tuple:
		shape = value.List
	}
	if f.ty == cty.NilType {
		f.ty, f.shape = ty, shape
	}
	if !f.ty.Equals(ty) {
		f.ty = cty.DynamicPseudoType
	}
	if f.shape != shape {
		f.shape = value.Scalar
	}
}

// afterApply returns a module with any inputs, once all its objects exist.
func (r *Root) afterApply(module *Module) *eval.Instance {
	if r.applied[module.Dir] == nil {
		alone := plan.New(r.ctx, r.Target.Alone(module.Module, module.Node.Key))
		e := alone.AfterApply(true, func(string) string { return identifier })
		r.applied[module.Dir] = e.Instances(alone.World.Root)[0]
	}
	return r.applied[module.Dir]
}

// NullFaults lists the places at which a null makes an expression fail in the next plan.
func (s *Scope) NullFaults(expr hclsyntax.Expression) (faults []hcl.Range) {
	s.inNextPlan(expr, func(v *value.Value) {
		if v.Kind == value.Failed && v.Fault().FromNull() && !slices.Contains(faults, v.Fault().Range) {
			faults = append(faults, v.Fault().Range)
		}
	})
	return faults
}

// IsUnknownInPlan reports whether the next plan does not know a string or number.
func (s *Scope) IsUnknownInPlan(expr hclsyntax.Expression) (isUnknown bool) {
	s.inNextPlan(expr, func(v *value.Value) { isUnknown = isUnknown || v.Kind == value.Unknown })
	return isUnknown
}

// ValuesWhereUnknown writes the strings that one expression has in the loop rounds in which the next plan
// does not know another. It returns nil if one of them is not a string that may be shown.
func (s *Scope) ValuesWhereUnknown(name, other hclsyntax.Expression) (texts []string) {
	var names, others []*value.Value
	s.inNextPlan(name, func(v *value.Value) { names = append(names, v) })
	s.inNextPlan(other, func(v *value.Value) { others = append(others, v) })
	for i, v := range names {
		if others[i].Kind != value.Unknown {
			continue
		}
		if v.Kind != value.Known || v.Marks != 0 || v.Type() != cty.String || v.IsNull() {
			return nil
		}
		texts = append(texts, syntax.Quoted(v.Unmarked()))
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

// KnownUpTo counts the elements of a list that the next plan has, if all those after them are unknown.
// Otherwise it returns 0.
func (s *Scope) KnownUpTo(list hclsyntax.Expression) (count int) {
	isUnknown := func(element *value.Value) bool { return element.Kind == value.Unknown }
	s.inNextPlan(list, func(v *value.Value) {
		if v = v.Expand(); v.Kind != value.Composite || !v.Shape().Sequence() || v.Shape() == value.Set {
			return
		}
		elements := v.Elements()
		first := slices.IndexFunc(elements, isUnknown)
		if first > 0 && len(slices.DeleteFunc(slices.Clone(elements), isUnknown)) == first {
			count = first
		}
	})
	return count
}

// inNextPlan visits the value of an expression in each instance and loop round that it is written for.
func (s *Scope) inNextPlan(expr hclsyntax.Expression, visit func(*value.Value)) {
	module, context := s.ModuleOf(expr), s.contextOf(expr)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	node := s.next().World.Root.Find(module.Node.Key)
	for _, in := range s.next().Evaluator(plan.Variant{Engine: s.Target.Engine, Defaults: true}).Instances(node) {
		values, _ := in.Inside(context, expr)
		for _, v := range values {
			visit(v)
		}
	}
}

// contextOf returns what gives an expression its each, count and loop variables.
func (s *Scope) contextOf(expr hclsyntax.Expression) eval.Context {
	var context eval.Context
	for node := hclsyntax.Node(expr); node != nil; node = s.Parent(node) {
		if loop, ok := s.Parent(node).(*hclsyntax.ForExpr); ok && node != loop.CollExpr {
			context.Loops = slices.Insert(context.Loops, 0, loop)
		}
	}
	if top := s.TopBlock(expr); top != nil && len(top.Labels) > 0 {
		address := strings.TrimPrefix(top.Type+"."+strings.Join(top.Labels, "."), "resource.")
		context.Block = s.ModuleOf(expr).ByAddress[address]
	}
	block := context.Block
	if block != nil && slices.ContainsFunc([]*hclsyntax.Attribute{block.Count, block.ForEach, block.Enabled},
		func(own *hclsyntax.Attribute) bool {
			return own != nil && syntax.Covers(own.Range(), expr.Range())
		}) {
		context.Block = nil
	}
	return context
}
