package funcs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"tfknown-ls/internal/analysis/dialect"
)

func lookup(engine dialect.Engine) function.Function {
	fallback := anyValue("default", cty.DynamicPseudoType)
	seesUnknown := ownMarksOnUnknown.in(engine)
	return function.New(&function.Spec{
		Params: []function.Parameter{
			{Name: "inputMap", Type: cty.DynamicPseudoType, AllowMarked: true, AllowUnknown: seesUnknown},
			{Name: "key", Type: cty.String, AllowMarked: true, AllowUnknown: seesUnknown},
		},
		VarParam: &fallback,
		Type:     func(args []cty.Value) (cty.Type, error) { return lookupType(engine, args) },
		Impl: func(args []cty.Value, result cty.Type) (cty.Value, error) {
			from, key := bare(args[0]), bare(args[1])
			var found cty.Value
			switch ty := from.Type(); {
			case !from.IsKnown() || !key.IsKnown():
				found = cty.UnknownVal(result)
			case ty.IsObjectType() && ty.HasAttribute(key.AsString()):
				found = from.GetAttr(key.AsString())
			case ty.IsMapType() && from.HasIndex(key).True():
				found = from.Index(key)
			case len(args) == 2:
				return cty.NilVal, errors.New("the map does not have the key, and there is no default")
			default:
				var err error
				if found, err = convertValue(engine, args[2], result); err != nil {
					return cty.NilVal, err
				}
			}
			return found.WithSameMarks(args[0], args[1]), nil
		},
	})
}

func lookupType(engine dialect.Engine, args []cty.Value) (cty.Type, error) {
	ty := args[0].Type()
	key, keyKnown := knownString(args[1])
	switch {
	case len(args) > 3:
		return cty.NilType, fmt.Errorf("lookup takes two or three arguments, not %d", len(args))
	case ty.IsMapType():
		if len(args) == 3 {
			if _, err := convertValue(engine, args[2], ty.ElementType()); err != nil {
				return cty.NilType, argumentError(2, err)
			}
		}
		return ty.ElementType(), nil
	case !ty.IsObjectType():
		return cty.NilType, function.NewArgErrorf(0, "a map or an object is required")
	case !keyKnown:
		return cty.DynamicPseudoType, nil
	case ty.HasAttribute(key):
		return ty.AttributeType(key), nil
	case len(args) == 3:
		return args[2].Type(), nil
	}
	return cty.NilType, function.NewArgErrorf(0, "the object does not have the attribute, and there is no default")
}

func keys(engine dialect.Engine) function.Function {
	if refinements.in(engine) {
		return stdlib.KeysFunc
	}
	return around(stdlib.KeysFunc, func(args []cty.Value) (cty.Value, error) {
		result, err := stdlib.KeysFunc.Call(args)
		if err != nil {
			return cty.NilVal, err
		}
		return result.WithSameMarks(args[0]), nil
	})
}

// merge fails if all its arguments are null objects of one type. The standard library's and the newest engines' do not.
func merge(engine dialect.Engine) function.Function {
	if nullArguments.in(engine) {
		return stdlib.MergeFunc
	}
	return around(stdlib.MergeFunc, func(args []cty.Value) (cty.Value, error) {
		usable := func(v cty.Value) bool {
			ty := v.Type()
			return !v.IsNull() || !ty.IsObjectType() || len(ty.AttributeTypes()) == 0 || !ty.Equals(args[0].Type())
		}
		if len(args) > 0 && !slices.ContainsFunc(args, usable) {
			return cty.NilVal, errors.New("every argument is a null object")
		}
		return stdlib.MergeFunc.Call(args)
	})
}

func transpose(dialect.Engine) function.Function {
	ty := cty.Map(cty.List(cty.String))
	return fixed(ty, []function.Parameter{param("values", ty)}, func(args []cty.Value) (cty.Value, error) {
		if !args[0].IsWhollyKnown() {
			return cty.UnknownVal(ty), nil
		}
		owners := map[string][]cty.Value{}
		for key, list := range args[0].Elements() {
			if list.IsNull() {
				return cty.NilVal, errors.New("the map must not have a null list")
			}
			for _, v := range list.Elements() {
				if v.IsNull() {
					return cty.NilVal, errors.New("the lists must not have a null element")
				}
				owners[v.AsString()] = append(owners[v.AsString()], key)
			}
		}
		if len(owners) == 0 {
			return cty.MapValEmpty(ty.ElementType()), nil
		}
		lists := make(map[string]cty.Value, len(owners))
		for name, keys := range owners {
			lists[name] = cty.ListVal(keys)
		}
		return cty.MapVal(lists), nil
	})
}
