package resource

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

// predicted returns the attributes whose planned shape follows from the arguments in a way that
// no table can say, and nil for all others.
func (o *object) predicted(at field) *value.Value {
	if at.attribute == nil || at.attribute.Prediction == nil {
		return nil
	}
	f := o.change()
	if f.cause == nil || f.action == undecided || f.action == update && len(f.edits) == 0 {
		return nil
	}
	switch prediction := at.attribute.Prediction.(type) {
	case provider.TypeOf:
		return o.typeOf(prediction, at, f.cause)
	case provider.OnePerName:
		return o.onePerName(prediction, at, f.cause)
	}
	return nil
}

// typeOf is unknown with the type of an argument, or null with it (resource-terraform-data).
func (o *object) typeOf(prediction provider.TypeOf, at field, cause *value.Value) *value.Value {
	input := o.set(prediction.Argument)
	if input == nil {
		return o.null(at)
	}
	return input.Each(func(input *value.Value) *value.Value {
		if input.IsNull() || input.Kind == value.Unsure {
			return input
		}
		output := value.NewUnknown(cty.UnknownVal(input.Type()), cause.Trail)
		if input.MayHaveOtherType() {
			return output.WithInexactType().WithInputs(value.Examine(input).Inputs)
		}
		return output
	})
}

// onePerName is a set of objects of which only the names are known (certificate-options-with-unknown-domain).
func (o *object) onePerName(prediction provider.OnePerName, at field, cause *value.Value) *value.Value {
	first, mode := o.set(prediction.First), o.set(prediction.Switch)
	if first == nil || mode == nil || mode.Kind == value.Known && mode.Text() != prediction.On || !at.ty().IsSetType() {
		return o.unknown(at, cause, "")
	}
	option := func(first *value.Value) *value.Value {
		attributes := map[string]*value.Value{}
		for name, ty := range at.ty().ElementType().AttributeTypes() {
			attributes[name] = value.NewUnknown(cty.UnknownVal(ty), cause.Trail)
		}
		attributes[prediction.Key] = o.viaProvider(o.in.ConvertTo(first, cty.String, o.typeStep(at)))
		return value.NewObject(attributes)
	}
	others := o.set(prediction.Others)
	if others == nil {
		others = value.Of(cty.EmptyTupleVal)
	}
	return others.Each(func(others *value.Value) *value.Value {
		options := []*value.Value{option(first)}
		switch {
		case others.IsNull():
		case others.MayHave(value.UnknownPart|value.UnsurePart) || others.Kind == value.Known && !others.Shape().Sequence():
			return value.UnsureAt(value.Span(o.block.Header), value.UnmeasuredProvider, fmt.Sprintf("What the provider predicts from %s that are unknown was not measured.", prediction.Others))
		default:
			for _, other := range others.Elements() {
				if other.Kind != value.Known || other.Text() != first.Text() {
					options = append(options, option(other))
				}
			}
		}
		if others.IsOpen() {
			return value.NewOpen(value.Set, value.AnyOf(others.Inputs, options), others.Inputs)
		}
		return value.NewSequence(value.Set, options)
	})
}
