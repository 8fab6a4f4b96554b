package search

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// candidates lists the values worth trying for an input, the likeliest first. hints are the constants
// that the code compares it with.
func candidates(input *value.Input, hints []cty.Value) []eval.Binding {
	var bindings []eval.Binding
	equals := func(constants ...cty.Value) {
		for _, constant := range constants {
			constant, err := convert.Convert(constant, input.Type)
			same := func(b eval.Binding) bool { return b.Form == eval.Equals && value.Identical(b.Constant, constant) }
			if err == nil && plausible(input, constant) && !slices.ContainsFunc(bindings, same) {
				bindings = append(bindings, eval.Binding{Input: input, Constant: constant})
			}
		}
	}
	sized := func(shape value.Shape, lengths ...int) {
		for _, n := range lengths {
			bindings = append(bindings, eval.Binding{Input: input, Form: eval.Sized, Shape: shape, Len: n})
		}
	}

	ty, dynamic := input.Type, input.Type == cty.DynamicPseudoType
	if d := input.Default; d.Type() != cty.NilType && d.Type().IsPrimitiveType() && !input.Sensitive {
		equals(d)
	}
	switch {
	case ty.IsCollectionType():
		sized(value.ShapeOf(ty), 1, 2, 0)
	case ty.IsObjectType() || ty.IsTupleType():
		bindings = append(bindings, eval.Binding{Input: input, Form: eval.Present})
	}
	for _, hint := range hints {
		switch {
		case hint.IsNull():
			equals(hint)
		case hint.Type() == cty.Number && ty == cty.String: // a test of its length
			equals(cty.StringVal(""))
		case hint.Type() == cty.Number && ty.IsCollectionType():
			if n, _ := hint.AsBigFloat().Int64(); n >= 2 && n < maxSampleLength {
				sized(value.ShapeOf(ty), int(n)+1)
			}
		case hint.Type() == cty.String && hint.AsString() != "" && (ty.IsMapType() || ty.Equals(cty.Set(cty.String))):
			sized(value.ShapeOf(ty), 1)
			bindings[len(bindings)-1].Key = hint.AsString()
		case !hint.Type().IsPrimitiveType() || !dynamic && hint.Type() != ty:
		case hint.Type() == cty.Number:
			equals(hint.Add(cty.NumberIntVal(1)), hint)
		case hint.Type() == cty.Bool:
			equals(cty.True, cty.False)
		default:
			equals(hint)
		}
	}
	switch {
	case ty == cty.Bool:
		equals(cty.True, cty.False)
	case ty == cty.Number:
		equals(cty.NumberIntVal(1), cty.NumberIntVal(2), cty.Zero)
	case ty == cty.String:
		equals(cty.StringVal(plan.SampleText))
	case dynamic:
		sized(value.Object, 1)
		sized(value.Tuple, 1, 2, 0)
		equals(cty.StringVal(plan.SampleText), cty.True, cty.False)
	}
	if input.MayBeAbsent && input.Kind == value.Variable {
		bindings = append(bindings, eval.Binding{Input: input, Form: eval.Absent})
	}
	return bindings
}

const maxSampleLength = 10

// plausible rules out what an input cannot be. A data source is assumed to return something real.
func plausible(input *value.Input, constant cty.Value) bool {
	if constant.IsNull() {
		return input.Kind == value.Variable && !input.NeverNull
	}
	return input.Kind == value.Variable || !constant.RawEquals(cty.StringVal(""))
}
