package funcs

import (
	"math"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"

	"tfknown-ls/internal/analysis/dialect"
)

// This file has OpenTofu 1.13's assume… functions, with which an author tells the plan something
// about an unknown value. They follow that release's documentation, and are not measured.

// assumption makes a function that returns its first argument, checked if it is known and refined if not.
func assumption(params []function.Parameter, assume func(cty.Value, []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: params,
		Type:   typeOfFirst,
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			subject, marks := args[0].Unmark()
			if !subject.IsKnown() && subject.Type() == cty.DynamicPseudoType {
				return args[0], nil // a value of unknown type cannot be refined
			}
			result, err := assume(subject, args[1:])
			if err != nil {
				return cty.NilVal, err
			}
			return result.WithMarks(marks), nil
		},
	})
}

func assumeNotNull(dialect.Engine) function.Function {
	params := []function.Parameter{anyValue("value", cty.DynamicPseudoType)}
	return assumption(params, func(subject cty.Value, _ []cty.Value) (cty.Value, error) {
		if subject.IsNull() {
			return cty.NilVal, function.NewArgErrorf(0, "the value is null")
		}
		return subject.RefineNotNull(), nil
	})
}

func assumeStringPrefix(dialect.Engine) function.Function {
	params := []function.Parameter{anyValue("string", cty.String), param("prefix", cty.String)}
	return assumption(params, func(subject cty.Value, rest []cty.Value) (cty.Value, error) {
		prefix := rest[0].AsString()
		switch {
		case !subject.IsKnown():
			return subject.Refine().StringPrefix(prefix).NewValue(), nil
		case !subject.IsNull() && !strings.HasPrefix(subject.AsString(), prefix):
			return cty.NilVal, function.NewArgErrorf(0, "the string does not start with the prefix")
		}
		return subject, nil
	})
}

// assumeLength builds assumelistlength and its siblings, whose bounds are named "min" and "max".
func assumeLength(collection func(cty.Type) cty.Type, bounds ...string) builder {
	params := []function.Parameter{anyValue("collection", collection(cty.DynamicPseudoType))}
	for _, name := range bounds {
		params = append(params, param(name, cty.Number))
	}
	return same(assumption(params, func(subject cty.Value, rest []cty.Value) (cty.Value, error) {
		limits := map[string]int{"min": 0, "max": math.MaxInt}
		for i, name := range bounds {
			var limit int
			if err := gocty.FromCtyValue(rest[i], &limit); err != nil {
				return cty.NilVal, function.NewArgError(i+1, err)
			}
			limits[name] = limit
		}
		if subject.IsNull() {
			return subject, nil
		}
		least := max(limits["min"], subject.Range().LengthLowerBound())
		most := min(limits["max"], subject.Range().LengthUpperBound())
		switch {
		case least > most:
			return cty.NilVal, function.NewArgErrorf(0, "the length is outside the bounds")
		case subject.IsKnown():
			return subject, nil
		case least > maxElements: // equal bounds make a list of that many unknown elements
			return cty.NilVal, tooLarge(maxElements, "elements")
		}
		return subject.Refine().CollectionLengthLowerBound(least).CollectionLengthUpperBound(most).NewValue(), nil
	}))
}

// assumeEqual returns its second argument, with that one's marks, unless the first is known to differ.
func assumeEqual(engine dialect.Engine) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{anyValue("actual", cty.DynamicPseudoType), anyValue("expected", cty.DynamicPseudoType)},
		Type:   func(args []cty.Value) (cty.Type, error) { return args[1].Type(), nil },
		Impl: func(args []cty.Value, result cty.Type) (cty.Value, error) {
			actual, err := convertValue(engine, args[0], result)
			if err != nil {
				return cty.NilVal, argumentError(0, err)
			}
			if equal := bare(actual.Equals(args[1])); equal.IsKnown() && equal.False() {
				return cty.NilVal, function.NewArgErrorf(0, "the value is not the expected one")
			}
			return args[1], nil
		},
	})
}
