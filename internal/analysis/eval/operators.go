package eval

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
)

func (s *Scope) unary(e *hclsyntax.UnaryOpExpr) *value.Value {
	operand := s.Value(e.Val)
	return s.apply(&operation{
		step: s.in.Step(value.Operator, e, "the operator"), operands: []hclsyntax.Expression{e.Val},
		run: operate(e.Op), failed: e.Op.Type,
	}, []*value.Value{operand})
}

func (s *Scope) binary(e *hclsyntax.BinaryOpExpr) *value.Value {
	left, inner := s.Value(e.LHS), s
	if s.ev.Rules.ShortCircuit && left.Kind == value.Opaque && (e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr) {
		inner = s.assuming(e.LHS, e.Op == hclsyntax.OpLogicalAnd)
	}
	right := inner.Value(e.RHS)
	switch e.Op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		return left.Each(func(left *value.Value) *value.Value {
			return right.Each(func(right *value.Value) *value.Value { return s.logical(e, left, right) })
		})
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		v := distribute([]*value.Value{left, right}, func(args []*value.Value) *value.Value { return s.equality(e, args[0], args[1]) })
		if v.Kind == value.Failed {
			return v.WithView(cty.UnknownVal(cty.Bool))
		}
		return v
	}
	op := s.operator(e, value.Operator)
	op.strict = always
	if e.Op.Type == cty.Bool {
		op.step.Kind, op.strict, op.isInexact = value.Comparison, unrefined, anyInexact
	} else {
		op.run = boundedArithmetic(op.run)
	}
	return s.apply(op, []*value.Value{left, right})
}

func (s *Scope) operator(e *hclsyntax.BinaryOpExpr, kind value.StepKind) *operation {
	return &operation{
		step: s.in.Step(kind, e, "the operator"), operands: []hclsyntax.Expression{e.LHS, e.RHS},
		run: operate(e.Op), failed: e.Op.Type,
	}
}

func operate(op *hclsyntax.Operation) func([]cty.Value) (cty.Value, error) {
	return func(operands []cty.Value) (cty.Value, error) { return funcs.Operator(op.Impl).Call(operands) }
}

// boundedArithmetic stops numbers from growing to where printing one takes seconds.
func boundedArithmetic(run func([]cty.Value) (cty.Value, error)) func([]cty.Value) (cty.Value, error) {
	const maxExponent = 1 << 14
	return func(args []cty.Value) (cty.Value, error) {
		result, err := run(args)
		if err != nil {
			return result, err
		}
		if number, _ := result.Unmark(); number.IsKnown() {
			if exponent := number.AsBigFloat().MantExp(nil); max(exponent, -exponent) > maxExponent {
				return cty.NilVal, funcs.ErrTooLarge
			}
		}
		return result, nil
	}
}

func always([]*value.Value, cty.Type) bool { return true }

func anyInexact(args []*value.Value, survey *value.Survey) bool {
	return survey.InexactByInput || slices.ContainsFunc(args, func(v *value.Value) bool { return v.InexactType })
}

// unrefined reports whether an operand is an unknown of which the engine knows nothing, not even that it is
// not null. The comparison is then unknown whatever the other operand is.
func unrefined(args []*value.Value, _ cty.Type) bool {
	for i, arg := range args {
		other, ty := args[1-i].Type(), arg.Type()
		if arg.Kind == value.Unknown && arg.Unmarked().RawEquals(cty.UnknownVal(ty)) &&
			(ty == cty.DynamicPseudoType || ty.Equals(other) && !arg.InexactType) {
			return true
		}
	}
	return false
}

func (s *Scope) equality(e *hclsyntax.BinaryOpExpr, left, right *value.Value) *value.Value {
	answer := func(equal bool) *value.Value {
		v := value.Of(cty.BoolVal(equal == (e.Op == hclsyntax.OpEqual)))
		for _, operand := range []*value.Value{left, right} {
			if v = v.SelectedBy(operand); operand.MayHave(value.MarkedPart|value.LazyPart) && operand.Kind == value.Composite {
				v = v.SelectedBy(cmp.Or(value.Examine(operand).Marked, unmarked))
			}
		}
		return v
	}
	nullTest := left.IsNull() || right.IsNull()
	switch {
	case nullTest && (left.NotNull() || right.NotNull()):
		return answer(false)
	case !nullTest && (left.InexactType && left.Kind != value.Unknown || right.InexactType && right.Kind != value.Unknown):
		// A conditional may have changed the type, and unequal types are never equal.
		survey := value.Examine(left, right)
		if survey.Unknown != nil || survey.Suspect != nil || survey.Unsure != nil {
			return value.UnsureAt(e, value.UnknownType, "It compares values whose types are not known.")
		}
		return value.Present(cty.Bool, unmarked.WithInputs(survey.Inputs).WithMarks(survey.Marks))
	case nullTest && (left.Kind == value.Opaque || right.Kind == value.Opaque) && left.Marks|right.Marks == 0:
		s.ev.mayFail++
		return value.Present(cty.Bool, value.NewOpaque(cty.Bool, left.Inputs.Union(right.Inputs)).Hinted(value.UntypedNull.Unmarked()))
	case isPlain(left) && isPlain(right):
		if nullTest || left.Kind == value.Composite || left.Type().IsPrimitiveType() {
			return answer(nullTest || value.Identical(left.Unmarked(), right.Unmarked()))
		}
		return answer(left.Unmarked().Equals(right.Unmarked()).True())
	}

	if !nullTest && left.Shape() != value.Scalar && left.Type().Equals(right.Type()) && !left.Type().HasDynamicTypes() {
		a, _ := left.View().UnmarkDeep()
		b, _ := right.View().UnmarkDeep()
		if mayBeToldApart(a, b) {
			survey := value.Examine(left, right)
			if survey.Unknown != nil && (hasUnknownAttribute(a) || hasUnknownAttribute(b)) {
				return value.UnsureAt(e, value.VaryingResult, "It compares objects that differ in one attribute and are unknown in another. The result is false in some plans and unknown in others.")
			}
			return answer(false).WithInputs(survey.Inputs)
		}
	}

	op := s.operator(e, value.Comparison)
	op.strict = unrefined
	switch {
	case nullTest:
		op.step.Kind = value.NullTest
	case left.IsEmptyString() || right.IsEmptyString():
		op.step.Kind = value.EmptyTest
	}
	op.isInexact = func(args []*value.Value, survey *value.Survey) bool {
		return survey.InexactByInput || slices.ContainsFunc(args, func(v *value.Value) bool {
			return v.InexactType && v.Type() != cty.DynamicPseudoType && !nullTest
		})
	}
	return s.decide(op, []*value.Value{left, right})
}

// isPlain reports whether a value is known, or is an empty collection, so that nothing is inside it to ask about.
func isPlain(v *value.Value) bool {
	return v.Kind == value.Known || v.Kind == value.Composite && v.Len() == 0 && !v.Partial()
}

// mayBeToldApart reports whether cty can meet a difference before it meets an unknown. It compares
// attributes in random order, so that the same plan then sometimes passes: that is no certain failure.
func mayBeToldApart(a, b cty.Value) bool {
	shape := value.ShapeOf(a.Type())
	if !a.IsKnown() || !b.IsKnown() || a.IsNull() || b.IsNull() || shape == value.Scalar || shape == value.Set || a.LengthInt() != b.LengthInt() {
		return a.Equals(b).RawEquals(cty.False)
	}
	for key, element := range a.Elements() {
		other, diagnostics := hcl.Index(b, key, nil)
		switch {
		case diagnostics.HasErrors() || mayBeToldApart(element, other):
			return true
		case !shape.Keyed() && (!element.IsWhollyKnown() || !other.IsWhollyKnown()):
			return false
		}
	}
	return false
}

// logical evaluates && or || for one form of each operand.
func (s *Scope) logical(e *hclsyntax.BinaryOpExpr, left, right *value.Value) *value.Value {
	decisive := e.Op == hclsyntax.OpLogicalOr
	if left.IsKnown(cty.Bool) && right.IsKnown(cty.Bool) {
		result := left.IsTrue() == decisive || right.IsTrue() == decisive
		return value.Of(cty.BoolVal(result == decisive)).SelectedBy(left).SelectedBy(right)
	}
	op, args := s.operator(e, value.Logic), []*value.Value{asFlag(left), asFlag(right)}
	for _, arg := range args {
		if arg.Kind == value.Failed || arg.IsNull() {
			s.ev.depends |= onVersion | onShortCircuit
		}
	}
	if !s.ev.Rules.ShortCircuit {
		if settled := settledBy(left, right, decisive); settled != nil {
			return settled
		}
		op.strict = always
		return s.apply(op, args)
	}

	for i, arg := range args {
		if arg.Kind == value.Failed {
			return s.pastFailure(e, args, i)
		}
	}
	plain := op.run
	op.run = func(views []cty.Value) (cty.Value, error) {
		result, err := plain(views) // converts the views in place
		a, aMarks := views[0].Unmark()
		b, bMarks := views[1].Unmark()
		if a.Type() != cty.Bool || b.Type() != cty.Bool {
			return cty.NilVal, errors.New("not a bool")
		}
		if forced, _ := e.Op.ShortCircuit(a, b, nil, nil); forced.Type() != cty.NilType {
			return forced.WithMarks(aMarks, bMarks), nil
		}
		return result, err
	}
	return s.decide(op, args)
}

// settledBy returns the result where a known operand decides it and the other is merely opaque,
// which holds on engines that do not short-circuit too.
func settledBy(left, right *value.Value, decisive bool) *value.Value {
	for _, pair := range [][2]*value.Value{{left, right}, {right, left}} {
		if pair[0].IsKnown(cty.Bool) && pair[0].IsTrue() == decisive && pair[1].Kind == value.Opaque {
			return pair[0].SelectedBy(pair[1])
		}
	}
	return nil
}

// pastFailure short-circuits where one operand fails: the other one may still hide the error.
func (s *Scope) pastFailure(e *hclsyntax.BinaryOpExpr, args []*value.Value, failing int) *value.Value {
	failed, other := args[failing].WithView(cty.UnknownVal(cty.Bool)), args[1-failing]
	switch {
	case failed.Fault().Fatal || other.Kind == value.Failed || other.Shape() != value.Scalar:
		return failed
	case other.Kind == value.Unsure:
		return other
	case other.Kind == value.Opaque:
		s.ev.mayFail++
		return value.Join(other.Inputs, value.Present(cty.Bool, other), failed)
	}
	views := []cty.Value{cty.UnknownVal(cty.Bool), cty.UnknownVal(cty.Bool)}
	if other.Kind == value.Known {
		if views[1-failing] = other.Unmarked(); other.IsNull() {
			views[1-failing] = cty.False
		} else if other.Type() != cty.Bool {
			return failed
		}
	}
	diagnostics := make([]hcl.Diagnostics, 2)
	diagnostics[failing] = hcl.Diagnostics{{Severity: hcl.DiagError}}
	forced, raised := e.Op.ShortCircuit(views[0], views[1], diagnostics[0], diagnostics[1])
	switch {
	case forced.Type() == cty.NilType || raised.HasErrors():
		return failed
	case forced.IsKnown():
		return value.Of(forced).SelectedBy(other)
	}
	return other.WithView(forced).Via(s.in.Step(value.Logic, e, ""))
}

func hasUnknownAttribute(v cty.Value) bool {
	for _, part := range cty.DeepValues(v) {
		if part.IsKnown() && value.ShapeOf(part.Type()).Keyed() && !part.IsWhollyKnown() {
			return true
		}
	}
	return false
}
