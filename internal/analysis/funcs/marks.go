package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

// changingMarks makes a function that changes only the marks of its argument.
func changingMarks(change func(cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{anyValue("value", cty.DynamicPseudoType)},
		Type:   typeOfFirst,
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return change(args[0]) },
	})
}

func sensitive(dialect.Engine) function.Function {
	return changingMarks(func(v cty.Value) (cty.Value, error) { return v.Mark(Sensitive), nil })
}

func nonSensitive(engine dialect.Engine) function.Function {
	return changingMarks(func(v cty.Value) (cty.Value, error) {
		if !lenientNonSensitive.in(engine) && v.IsKnown() && !v.HasMark(Sensitive) {
			return cty.NilVal, function.NewArgErrorf(0, "the value is not sensitive")
		}
		return without(v, Sensitive), nil
	})
}

func without(v cty.Value, mark Mark) cty.Value {
	v, marks := v.Unmark()
	delete(marks, mark)
	return v.WithMarks(marks)
}

func isSensitive(engine dialect.Engine) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{anyValue("value", cty.DynamicPseudoType)},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			marked := args[0].HasMark(Sensitive)
			switch {
			case args[0].IsKnown() || !sensitivityUnknown.in(engine):
			case engine.Product == dialect.OpenTofu:
				return cty.UnknownVal(cty.Bool).RefineNotNull(), nil
			case !marked:
				return cty.UnknownVal(cty.Bool), nil
			}
			return cty.BoolVal(marked), nil
		},
	})
}

func ephemeralAsNull(engine dialect.Engine) function.Function {
	return changingMarks(func(v cty.Value) (cty.Value, error) {
		return cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
			switch ephemeral := part.HasMark(Ephemeral); {
			case !part.IsKnown() && (ephemeral || engine.Product == dialect.OpenTofu):
				return cty.UnknownVal(part.Type()).WithSameMarks(without(part, Ephemeral)), nil
			case ephemeral:
				return cty.NullVal(part.Type()).WithSameMarks(without(part, Ephemeral)), nil
			}
			return part, nil
		})
	})
}
