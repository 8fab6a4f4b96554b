package funcs

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

// to builds tostring and its siblings. They do not look at an unknown argument, so they erase its refinements.
func to(want cty.Type) builder {
	return func(engine dialect.Engine) function.Function {
		subject := anyValue("v", cty.DynamicPseudoType)
		subject.AllowUnknown = marksOnUnknown.in(engine)
		return function.New(&function.Spec{
			Params: []function.Parameter{subject},
			Type: func(args []cty.Value) (cty.Type, error) {
				if args[0].IsKnown() {
					return want, nil
				}
				_, err := convertValue(engine, args[0], want)
				return want, argumentError(0, err)
			},
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				if !args[0].IsKnown() {
					return cty.UnknownVal(want).WithSameMarks(args[0]), nil
				}
				converted, err := convertValue(engine, args[0], want)
				return converted, argumentError(0, err)
			},
		})
	}
}

func convertTo(dialect.Engine) function.Function { return typeexpr.ConvertFunc }

// convertValue converts as the engine does, in bounded time.
func convertValue(engine dialect.Engine, v cty.Value, want cty.Type) (cty.Value, error) {
	if want.IsCollectionType() {
		var err error
		if v, err = collect(v, want); err != nil {
			return cty.NilVal, err
		}
	}
	converted, err := convert.Convert(v, want)
	if err == nil && !v.IsKnown() && !refinements.in(engine) {
		// The length of an unknown tuple would otherwise give a known list.
		converted = cty.UnknownVal(converted.Type()).WithSameMarks(v)
	}
	return converted, err
}

// collect turns a long tuple or object whose elements are alike into a list or map. Left to cty,
// finding their common type would take quadratic time.
func collect(v cty.Value, want cty.Type) (cty.Value, error) {
	const short = 64
	var types []cty.Type
	switch ty := v.Type(); {
	case ty.IsTupleType() && !want.IsMapType():
		types = ty.TupleElementTypes()
	case ty.IsObjectType() && want.IsMapType():
		types = slices.Collect(maps.Values(ty.AttributeTypes()))
	}
	if len(types) <= short {
		return v, nil
	}
	alike := !types[0].HasDynamicTypes() && !slices.ContainsFunc(types, func(ty cty.Type) bool { return !ty.Equals(types[0]) })
	switch {
	case !alike || !v.IsKnown() || v.IsNull():
		if len(types) > maxUnified {
			return cty.NilVal, tooLarge(maxUnified, "elements of mixed types")
		}
		return v, nil
	case want.IsMapType():
		return cty.MapVal(bare(v).AsValueMap()).WithSameMarks(v), nil
	}
	return cty.ListVal(bare(v).AsValueSlice()).WithSameMarks(v), nil
}
