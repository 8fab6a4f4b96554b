package eval

import (
	"cmp"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// attempt evaluates an argument of try or can, and calls succeed or fail with it. If it is not wholly known,
// the result is unknown. If an opaque input decides whether it fails, as in try(var.tags["a"], ""), both are
// called.
func (s *Scope) attempt(e *hclsyntax.FunctionCallExpr, arg hclsyntax.Expression,
	succeed func(*value.Value) *value.Value, fail func(*value.Value) *value.Value,
) *value.Value {
	step := s.in.Step(value.Try, e, e.Name)
	var referred *value.Survey
	if !s.ev.Rules.PreciseTry {
		if referred = s.referredBy(arg); referred.Unknown != nil {
			return value.OrUnknown(referred, nil, step)
		}
	}

	risks := s.ev.mayFail
	result := s.Value(arg)
	risky := s.ev.mayFail != risks
	s.ev.mayFail = risks

	v := result.Each(func(v *value.Value) *value.Value {
		switch {
		case v.Kind == value.Failed && v.Fault().Fatal:
			return v
		case v.Kind == value.Failed:
			instead := fail(v).WithInputs(v.Inputs)
			if instead.Kind == value.Failed {
				return instead
			}
			return instead.WithInputs(v.Fault().Unread)
		case v.Kind == value.Unsure:
			return v.WithView(cty.DynamicVal)
		case v.Kind == value.Composite && v.MayHave(value.OpaquePart) && !v.MayHave(value.NotWhollyKnown):
			// Were a caller to compute var.id, even the keys of try({ a = var.id }, {}) would be unknown.
			return succeed(v.WithInputs(value.Examine(v).Inputs.Only(value.Variable)))
		case !s.ev.Rules.PreciseTry, // such an engine lets through an unknown that no reference brought
			!v.MayHave(value.MayBeUnknown):
			return succeed(v)
		}
		survey := value.Examine(v)
		if survey.Unknown = cmp.Or(survey.Unknown, certainUnknown(v)); survey.Suspect != nil {
			return value.OrUnknown(survey, succeed(value.NewOpaque(cty.DynamicPseudoType, survey.Inputs)), step)
		}
		return value.OrUnknown(survey, succeed(v), step)
	})
	if risky && v.Kind != value.Unsure && result.Kind != value.Failed {
		v = value.Join(result.Inputs, v, fail(possible(arg)))
	}
	if referred != nil {
		return value.OrUnknown(referred, v, step)
	}
	return v
}

// referredBy surveys all that an expression refers to, at which older engines look first.
func (s *Scope) referredBy(expr hclsyntax.Expression) *value.Survey {
	risks := s.ev.mayFail
	var values []*value.Value
	for _, traversal := range expr.Variables() {
		v := s.Value(&hclsyntax.ScopeTraversalExpr{Traversal: traversal, SrcRange: traversal.SourceRange()})
		if v.Kind != value.Failed && v.MayHave(value.NotWhollyKnown) {
			values = append(values, v)
		}
	}
	s.ev.mayFail = risks
	return value.Examine(values...)
}

func (s *Scope) try(e *hclsyntax.FunctionCallExpr, args []hclsyntax.Expression) *value.Value {
	if len(args) == 0 {
		return failure(e, value.FailedFunction, badCall, "try() needs an argument")
	}
	var rest *value.Value
	return s.attempt(e, args[0], func(v *value.Value) *value.Value { return v }, func(failed *value.Value) *value.Value {
		if len(args) == 1 {
			s.ev.mayFail++
			if failed.Fault().FromNull() {
				return nullFailure(failed, e, badCall, failed.Fault().Why)
			}
			if failed.Fault().Problem == value.Possible || failed.Fault().Problem == value.MissingFile {
				return failed
			}
			return failure(e, value.FailedFunction, badCall, "no argument of try() succeeds")
		}
		if rest == nil {
			rest = s.try(e, args[1:])
		}
		if rest.Kind == value.Failed && failed.Fault().Problem == value.Possible && !rest.Fault().FromNull() {
			return failed // this argument may succeed after all
		}
		return rest
	})
}

func (s *Scope) can(e *hclsyntax.FunctionCallExpr) *value.Value {
	if len(e.Args) != 1 {
		return failure(e, value.FailedFunction, "", "can() takes one argument")
	}
	answer := func(known cty.Value) func(*value.Value) *value.Value {
		return func(v *value.Value) *value.Value {
			return value.Of(known).WithInputs(v.Inputs).WithMarks(v.Marks & value.Private)
		}
	}
	return s.attempt(e, e.Args[0], answer(cty.True), answer(cty.False)).Each(func(v *value.Value) *value.Value {
		if v.Kind == value.Unknown || v.Kind == value.Unsure {
			return v.WithView(cty.UnknownVal(cty.Bool))
		}
		return v
	})
}
