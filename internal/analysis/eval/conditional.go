package eval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/value"
)

func (s *Scope) conditional(e *hclsyntax.ConditionalExpr) *value.Value {
	condition := s.Operand(s.Value(e.Condition), cty.Bool, e.Condition, AsCondition)
	if condition.Kind == value.Known {
		return s.decided(e, condition)
	}
	var branches [2]*value.Value
	for i, expr := range [2]hclsyntax.Expression{e.TrueResult, e.FalseResult} {
		inner := s
		if condition.Kind == value.Opaque {
			inner = s.assuming(e.Condition, i == 0)
		}
		if branches[i] = inner.Value(expr); stopsPlan(branches[i]) {
			return branches[i]
		}
	}
	return condition.Each(func(condition *value.Value) *value.Value {
		switch condition.Kind {
		case value.Known:
			return s.choose(e, condition, branches[branchOf(condition)], branches[1-branchOf(condition)])
		case value.Opaque:
			return value.Join(condition.Inputs, s.choose(e, condition, branches[0], branches[1]), s.choose(e, condition, branches[1], branches[0]))
		case value.Unknown:
			return s.undecided(e, condition, branches)
		default:
			ty, _ := unify(branches[0], branches[1])
			return condition.WithView(cty.UnknownVal(ty))
		}
	})
}

func branchOf(condition *value.Value) int {
	if condition.IsTrue() {
		return 0
	}
	return 1
}

// decided takes the branch that a known condition picks. The other branch's errors are dropped, but its type
// and marks still count.
func (s *Scope) decided(e *hclsyntax.ConditionalExpr, condition *value.Value) *value.Value {
	exprs, i := [2]hclsyntax.Expression{e.TrueResult, e.FalseResult}, branchOf(condition)
	taken := s.Value(exprs[i])
	mayFail := s.ev.mayFail
	other := s.Value(exprs[1-i])
	s.ev.mayFail = mayFail
	if stopsPlan(other) {
		return other
	}
	return s.choose(e, condition, taken, other)
}

// branchesDiffer is the error of a conditional whose results have no type in common.
func branchesDiffer(e *hclsyntax.ConditionalExpr, a, b *value.Value) *value.Value {
	why := fmt.Sprintf("one branch of the conditional is %s and the other %s", a.TypeName(), b.TypeName())
	if a.Shape().Keyed() && b.Shape().Keyed() || a.Shape().Sequence() && b.Shape().Sequence() {
		why = "the branches of the conditional have elements of different types"
	}
	branches := value.Span(hcl.RangeBetween(e.TrueResult.Range(), e.FalseResult.Range()))
	return failure(branches, value.WrongType, "Inconsistent conditional result types", why)
}

// stopsPlan reports whether a branch refers to a declaration that fails. The engine then never
// evaluates the conditional, whichever branch it would take (null-in-untaken-branch-false-list).
func stopsPlan(branch *value.Value) bool { return branch.Kind == value.Failed && branch.Fault().Fatal }

// unify returns the type that both branches are converted to, which is dynamic where none is.
func unify(a, b *value.Value) (cty.Type, bool) {
	at, bt := a.Type(), b.Type()
	switch {
	case at == cty.DynamicPseudoType && a.IsNull():
		return bt, true
	case bt == cty.DynamicPseudoType && b.IsNull() || at.Equals(bt):
		return at, true
	case at == cty.DynamicPseudoType || bt == cty.DynamicPseudoType:
		return cty.DynamicPseudoType, true
	}
	if ty, _ := convert.UnifyUnsafe([]cty.Type{at, bt}); ty != cty.NilType {
		return ty, true
	}
	return cty.DynamicPseudoType, false
}

// choose takes a branch, converted to the type that both branches share, and with the marks of both.
func (s *Scope) choose(e *hclsyntax.ConditionalExpr, condition, taken, other *value.Value) *value.Value {
	v := taken.Each(func(v *value.Value) *value.Value {
		untyped := v.Kind == value.Unknown && v.Type() == cty.DynamicPseudoType // is never converted
		if untyped || v.Kind == value.Failed || v.Kind == value.Unsure || other.IsNull() && other.Type() == cty.DynamicPseudoType {
			return v
		}
		ty, ok := unify(v, other)
		switch {
		case (v.MayHaveOtherType() || other.MayHaveOtherType()) && (!ok || !v.Type().IsPrimitiveType() && v.Kind != value.Opaque):
			if v.MayHave(value.UnknownPart) {
				v = v.WithInputs(other.Inputs) // a replay can then learn the type
			}
			return v.WithInexactType()
		case !ok:
			return branchesDiffer(e, v, other)
		}
		return s.in.convert(v, conversion{to: ty, result: ty, step: s.in.Step(value.Type, e, "")})
	})
	if v.IsNull() {
		v = v.Via(s.in.Step(value.Condition, e.Condition, ""))
	}
	if !s.ev.Rules.MarksSurvive {
		return v.SelectedBy(condition.WithoutMarks(value.Sensitive | value.Ephemeral))
	}
	if other.Is(value.Sensitive | value.Ephemeral) {
		v = v.SelectedBy(other)
	}
	if condition.Is(value.Sensitive | value.Ephemeral) {
		condition = condition.Via(s.in.Step(value.Condition, e.Condition, ""))
	}
	return v.SelectedBy(condition)
}

// undecided evaluates a conditional whose condition is unknown. It raises no error of a branch.
func (s *Scope) undecided(e *hclsyntax.ConditionalExpr, condition *value.Value, branches [2]*value.Value) *value.Value {
	hidesParts, inputs := false, condition.Inputs
	var literals [2]hclsyntax.Expression
	for i, branch := range branches {
		view, _ := branch.Unmarked().UnmarkDeep()
		literals[i] = &hclsyntax.LiteralValueExpr{Val: view}
		hidesParts = hidesParts || branch.MayHaveOtherType() || branch.Kind != value.Composite && branch.MayHave(value.OpaquePart|value.UnsurePart)
		inputs = inputs.Union(branch.Inputs)
	}
	view, err := stock(&hclsyntax.ConditionalExpr{
		Condition: &hclsyntax.LiteralValueExpr{Val: cty.UnknownVal(cty.Bool)}, TrueResult: literals[0], FalseResult: literals[1],
	})
	if err != nil && !hidesParts {
		return branchesDiffer(e, branches[0], branches[1])
	}

	v := value.NewUnknown(cty.DynamicVal, condition.Trail.Then(s.in.Step(value.Condition, e.Condition, ""))).WithInputs(inputs)
	if s.ev.Rules.UndecidedConditionMarks {
		v = v.WithMarks(condition.Marks | branches[0].Marks | branches[1].Marks)
	}
	if hidesParts {
		v = v.WithInexactType()
	}
	v = s.ev.refined(v.WithMarks((condition.Marks|branches[0].Marks|branches[1].Marks)&value.Private), view)
	if hidesParts && s.ev.Rules.Refinements && v.Kind == value.Unknown && mayCollapse(branches) {
		return suspect(v, inputs)
	}
	return v
}

// mayCollapse reports whether the branches could turn out so alike that the condition does not
// matter: equal numbers, equally long lists, empty collections, or both null.
func mayCollapse(branches [2]*value.Value) bool {
	for _, branch := range branches {
		ty := branch.Type()
		if branch.NotNull() && ty != cty.Number && !ty.IsCollectionType() {
			return false
		}
	}
	return true
}
