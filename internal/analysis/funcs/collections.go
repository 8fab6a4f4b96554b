package funcs

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"tfknown-ls/internal/analysis/dialect"
)

func length(engine dialect.Engine) function.Function {
	subject := anyValue("value", cty.DynamicPseudoType)
	subject.AllowNull = false
	return fixed(cty.Number, []function.Parameter{subject}, func(args []cty.Value) (cty.Value, error) {
		v := args[0]
		switch ty := v.Type(); {
		case ty == cty.String && !v.IsKnown() && !refinements.in(engine):
			return cty.UnknownVal(cty.Number), nil
		case ty == cty.String:
			return stdlib.Strlen(v)
		case ty == cty.DynamicPseudoType:
			return cty.UnknownVal(cty.Number).WithSameMarks(v), nil
		case ty.IsObjectType():
			return cty.NumberIntVal(int64(len(ty.AttributeTypes()))).WithSameMarks(v), nil
		case ty.IsTupleType() || ty.IsCollectionType():
			return v.Length(), nil
		}
		return cty.NilVal, errors.New("only a string, a collection or an object has a length")
	})
}

func allTrue(dialect.Engine) function.Function {
	return fixed(cty.Bool, []function.Parameter{param("list", cty.List(cty.Bool))}, func(args []cty.Value) (cty.Value, error) {
		for _, v := range args[0].Elements() {
			// Unlike anytrue, it stops at the first unknown: a later false does not decide it.
			if !v.IsKnown() {
				return cty.UnknownVal(cty.Bool), nil
			}
			if v.IsNull() || v.False() {
				return cty.False, nil
			}
		}
		return cty.True, nil
	})
}

func anyTrue(dialect.Engine) function.Function {
	return fixed(cty.Bool, []function.Parameter{param("list", cty.List(cty.Bool))}, func(args []cty.Value) (cty.Value, error) {
		result := cty.False
		for _, v := range args[0].Elements() {
			if !v.IsKnown() {
				result = cty.UnknownVal(cty.Bool)
			} else if !v.IsNull() && v.True() {
				return cty.True, nil
			}
		}
		return result, nil
	})
}

// contains refuses to look for null on all but the newest engines, unlike the standard library's.
func contains(engine dialect.Engine) function.Function {
	if nullArguments.in(engine) {
		return stdlib.ContainsFunc
	}
	spec := respecify(stdlib.ContainsFunc, func(p *function.Parameter) { p.AllowNull = false })
	spec.RefineResult = notNull
	return function.New(spec)
}

func element(engine dialect.Engine) function.Function {
	if negativeTupleIndex.in(engine) {
		return stdlib.ElementFunc
	}
	return around(stdlib.ElementFunc, func(args []cty.Value) (cty.Value, error) {
		ty, position := args[0].Type(), bare(args[1])
		if ty != cty.DynamicPseudoType && position.IsKnown() && !position.IsNull() && position.AsBigFloat().Sign() < 0 {
			refused := !negativeListIndex.in(engine)
			if !refused && ty.IsTupleType() && ty.Length() > 0 {
				refused = position.Modulo(cty.NumberIntVal(int64(ty.Length()))).AsBigFloat().Sign() != 0
			}
			if refused {
				return cty.NilVal, errors.New("the index must not be negative")
			}
		}
		result, err := stdlib.ElementFunc.Call(args)
		if err == nil && !marksOnUnknown.in(engine) && (!args[0].IsKnown() || !position.IsKnown()) {
			result = bare(result)
		}
		return result, err
	})
}

func index(dialect.Engine) function.Function {
	params := []function.Parameter{param("list", cty.DynamicPseudoType), param("value", cty.DynamicPseudoType)}
	return fixed(cty.Number, params, func(args []cty.Value) (cty.Value, error) {
		if ty := args[0].Type(); !ty.IsListType() && !ty.IsTupleType() {
			return cty.NilVal, errors.New("a list or a tuple is required")
		}
		for position, v := range args[0].Elements() {
			equal := v.Equals(args[1])
			if !equal.IsKnown() {
				return cty.UnknownVal(cty.Number), nil
			}
			if equal.True() {
				return position, nil
			}
		}
		return cty.NilVal, errors.New("the list does not have the value")
	})
}

// distinct equals the standard library's, which takes quadratic time.
func distinct(dialect.Engine) function.Function {
	return function.New(&function.Spec{
		Params:       []function.Parameter{param("list", cty.List(cty.DynamicPseudoType))},
		Type:         typeOfFirst,
		RefineResult: notNull,
		Impl: func(args []cty.Value, result cty.Type) (cty.Value, error) {
			if !args[0].IsWhollyKnown() {
				return cty.UnknownVal(result), nil
			}
			seen := cty.NewValueSet(result.ElementType())
			var kept []cty.Value
			for _, v := range args[0].Elements() {
				key := v
				if v.RawEquals(cty.Zero) {
					key = cty.Zero // -0 has a hash of its own
				}
				if !seen.Has(key) {
					seen.Add(key)
					kept = append(kept, v)
				}
			}
			return listOf(result.ElementType(), kept), nil
		},
	})
}

func typeOfFirst(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil }

func matchKeys(dialect.Engine) function.Function {
	list := cty.List(cty.DynamicPseudoType)
	keyType := func(args []cty.Value) cty.Type {
		ty, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
		return ty
	}
	return function.New(&function.Spec{
		Params: []function.Parameter{param("values", list), param("keys", list), param("searchset", list)},
		Type: func(args []cty.Value) (cty.Type, error) {
			if keyType(args) == cty.NilType {
				return cty.NilType, errors.New("the keys and the search set have different types")
			}
			return args[0].Type(), nil
		},
		RefineResult: notNull,
		Impl: func(args []cty.Value, result cty.Type) (cty.Value, error) {
			values := args[0].AsValueSlice()
			if len(values) != args[1].LengthInt() {
				return cty.NilVal, errors.New("there must be as many keys as values")
			}
			keys, keysErr := convert.Convert(args[1], keyType(args))
			wanted, wantedErr := convert.Convert(args[2], keyType(args))
			if err := errors.Join(keysErr, wantedErr); err != nil {
				return cty.NilVal, err
			}
			candidates := wanted.AsValueSlice()
			if len(candidates) > 0 && (!args[0].IsWhollyKnown() || !keys.IsWhollyKnown()) {
				return cty.UnknownVal(result), nil
			}
			if len(values)*len(candidates) > maxComparisons {
				return cty.NilVal, tooLarge(maxComparisons, "comparisons")
			}
			var kept []cty.Value
			for i, key := range keys.AsValueSlice() {
				for _, candidate := range candidates {
					equal := key.Equals(candidate)
					if !equal.IsKnown() {
						// The engines answer with no matches here, not with an unknown list.
						return cty.ListValEmpty(result.ElementType()), nil
					}
					if equal.True() {
						kept = append(kept, values[i])
						break
					}
				}
			}
			return listOf(result.ElementType(), kept), nil
		},
	})
}

func one(dialect.Engine) function.Function {
	errNotOne := function.NewArgErrorf(0, "a list, set or tuple of at most one element is required")
	return function.New(&function.Spec{
		Params: []function.Parameter{param("list", cty.DynamicPseudoType)},
		Type: func(args []cty.Value) (cty.Type, error) {
			switch ty := args[0].Type(); {
			case !isSequence(ty) || ty.IsTupleType() && ty.Length() > 1:
				return cty.NilType, errNotOne
			case !ty.IsTupleType():
				return ty.ElementType(), nil
			case ty.Length() == 1:
				return ty.TupleElementType(0), nil
			}
			return cty.DynamicPseudoType, nil
		},
		Impl: func(args []cty.Value, result cty.Type) (cty.Value, error) {
			if !args[0].Length().IsKnown() {
				return cty.UnknownVal(result), nil
			}
			switch args[0].LengthInt() {
			case 0:
				return cty.NullVal(result), nil
			case 1:
				return args[0].AsValueSlice()[0], nil
			}
			return cty.NilVal, errNotOne
		},
	})
}

func setProduct(engine dialect.Engine) function.Function {
	if refinements.in(engine) {
		return stdlib.SetProductFunc
	}
	spec := respecify(stdlib.SetProductFunc, func(p *function.Parameter) { p.AllowUnknown = false })
	spec.Impl = func(args []cty.Value, result cty.Type) (cty.Value, error) {
		if slices.ContainsFunc(args, func(v cty.Value) bool { return !v.Length().IsKnown() }) {
			return cty.UnknownVal(result).WithSameMarks(args...), nil
		}
		return stdlib.SetProductFunc.Call(args)
	}
	return function.New(spec)
}

func sortStrings(engine dialect.Engine) function.Function {
	if refinements.in(engine) {
		return stdlib.SortFunc
	}
	params := []function.Parameter{param("list", cty.List(cty.String))}
	return fixed(cty.List(cty.String), params, func(args []cty.Value) (cty.Value, error) {
		if !args[0].IsWhollyKnown() {
			return cty.UnknownVal(cty.List(cty.String)), nil
		}
		return stdlib.SortFunc.Call(args)
	})
}
