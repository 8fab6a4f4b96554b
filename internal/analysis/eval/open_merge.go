package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// A merge or concat with an opaque collection is Open, yet part of it is there whatever the inputs
// are. The functions here find that part in its layers.

// named looks a key up in a merge() with opaque arguments, and reports whether it is certainly there. Only the
// arguments that can have that key count.
func named(collection *value.Value, name string) (element *value.Value, certain bool) {
	if collection.Kind == value.Opaque || collection.Layers() == nil {
		_, element = collection.AnyElement()
		return value.Join(collection.Inputs, element, value.NewOpaque(cty.DynamicPseudoType, nil)), false
	}
	var arms []*value.Value
	for _, layer := range slices.Backward(collection.Layers()) {
		if layer.IsOpen() {
			element, certain = named(layer, name)
		} else {
			element = layer.Expand().Get(name)
			certain = element != nil
		}
		if element != nil {
			arms = append(arms, element.Within(collection))
		}
		if certain {
			break
		}
	}
	if certain && len(arms) == 1 && !collection.InexactType {
		return arms[0], true
	}
	return value.Join(collection.Inputs, append(arms, value.NewOpaque(cty.DynamicPseudoType, collection.Inputs))...), certain
}

// atPosition returns an element of an Open sequence that comes before all that is opaque, or nil.
func atPosition(sequence *value.Value, key cty.Value) *value.Value {
	i, ok := value.WholeNumber(key)
	for _, layer := range sequence.Layers() {
		if layer = layer.Expand(); !ok || i < 0 || sequence.InexactType || layer.Kind != value.Composite {
			break
		}
		if i < layer.Len() {
			return layer.Element(i).Within(sequence)
		}
		i -= layer.Len()
	}
	return nil
}

// certainParts lists the Composite collections whose elements are all in an Open one.
func certainParts(v *value.Value) []*value.Value {
	if v.Kind != value.Open {
		return nil
	}
	layers := v.Layers()
	if v.Shape().Keyed() && len(layers) > 0 {
		layers = layers[len(layers)-1:] // any other may be overridden
	}
	var parts []*value.Value
	for _, layer := range layers {
		if layer.Kind == value.Composite {
			parts = append(parts, layer.Within(v))
		}
		for _, part := range certainParts(layer) {
			parts = append(parts, part.Within(v))
		}
	}
	return parts
}

func certainElements(v *value.Value) []*value.Value {
	var elements []*value.Value
	for _, part := range certainParts(v) {
		elements = append(elements, part.Elements()...)
	}
	return elements
}

// certainUnknown returns an unknown that an Open collection certainly holds, or nil.
func certainUnknown(v *value.Value) *value.Value {
	if v.Kind != value.Open || !v.MayHave(value.UnknownInChoice) {
		return nil
	}
	return value.Examine(certainParts(v)...).Unknown
}

// unknownIfAnyElementIs is for compact and distinct, which return an unknown list if any element is unknown.
// It returns that list if an Open one certainly holds an unknown.
func unknownIfAnyElementIs(list *value.Value) *value.Value {
	unknown := certainUnknown(list)
	if unknown == nil || !list.Shape().Sequence() || unknown.Type() != cty.String || list.Representative().Type() != cty.String {
		return list
	}
	return value.NewUnknown(cty.UnknownVal(cty.List(cty.String)).RefineNotNull(), unknown.Trail).SelectedBy(list).WithMarks(value.Examine(list).Marks)
}

// containing records elements that a new Open list certainly contains, at positions that we do not know. It
// modifies the list.
func containing(sequence *value.Value, elements ...*value.Value) *value.Value {
	before := value.NewOpaque(cty.DynamicPseudoType, nil)
	return sequence.Layered([]*value.Value{before, value.NewSequence(value.Tuple, elements)})
}
