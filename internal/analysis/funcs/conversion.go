package funcs

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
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
		subject.AllowUnknown = ownMarksOnUnknown.in(engine)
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

// convertTo is convert, whose second argument is a type constraint that may have optional attributes.
func convertTo(engine dialect.Engine) function.Function {
	type constraint struct {
		ty       cty.Type
		defaults *typeexpr.Defaults
	}
	var capsule cty.Type
	decode := func(expression hcl.Expression, _ *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		ty, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expression)
		if diagnostics.HasErrors() {
			return cty.NilVal, diagnostics
		}
		return cty.CapsuleVal(capsule, &constraint{ty, defaults}), nil
	}
	capsule = cty.CapsuleWithOps("type constraint", reflect.TypeFor[constraint](), &cty.CapsuleOps{
		ExtensionData: func(key any) any {
			if key == customdecode.CustomExpressionDecoder {
				return customdecode.CustomExpressionDecoderFunc(decode)
			}
			return nil
		},
	})
	return function.New(&function.Spec{
		Params: []function.Parameter{
			{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
			param("type", capsule),
		},
		Type: func(args []cty.Value) (cty.Type, error) {
			return args[1].EncapsulatedValue().(*constraint).ty.WithoutOptionalAttributesDeep(), nil
		},
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			v, want := args[0], args[1].EncapsulatedValue().(*constraint)
			if want.defaults != nil && !v.IsNull() {
				v = want.defaults.Apply(v)
			}
			converted, err := convertValue(engine, v, want.ty)
			return converted, argumentError(0, err)
		},
	})
}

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
// finding their common type would take quadratic time. It refuses what would still take that long.
func collect(v cty.Value, want cty.Type) (cty.Value, error) {
	const short = 64
	if want.IsSetType() {
		if err := limitCollisions(v); err != nil {
			return cty.NilVal, err
		}
	}
	types := memberTypes(v.Type())
	if len(types) == 0 || v.Type().IsObjectType() != want.IsMapType() {
		return v, nil
	}
	if want.ElementType().IsCollectionType() {
		for _, ty := range types {
			if err := limitUnification(memberTypes(ty)); err != nil {
				return cty.NilVal, err
			}
		}
	}
	switch {
	case len(types) <= short && alike(types):
		return v, nil
	case !alike(types) || types[0].HasDynamicTypes() || !v.IsKnown() || v.IsNull():
		return v, limitUnification(types)
	case want.IsMapType():
		return cty.MapVal(bare(v).AsValueMap()).WithSameMarks(v), nil
	}
	return cty.ListVal(bare(v).AsValueSlice()).WithSameMarks(v), nil
}

// memberTypes gives the types inside a tuple or object type.
func memberTypes(ty cty.Type) []cty.Type {
	switch {
	case ty.IsTupleType():
		return ty.TupleElementTypes()
	case ty.IsObjectType():
		return slices.Collect(maps.Values(ty.AttributeTypes()))
	}
	return nil
}

func alike(types []cty.Type) bool {
	return !slices.ContainsFunc(types, func(ty cty.Type) bool { return !ty.Equals(types[0]) })
}
