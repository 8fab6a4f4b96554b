package value

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// IsOpen reports whether opaque inputs decide which elements the value has, if it is a collection.
func (v *Value) IsOpen() bool { return v.Kind == Opaque || v.Kind == Open }

// Elements takes all elements out of a collection. An open one has one that stands for all.
func (v *Value) Elements() []*Value {
	if v.IsOpen() {
		_, element := v.AnyElement()
		return []*Value{element}
	}
	v = v.Expand()
	elements := make([]*Value, v.Len())
	for i := range elements {
		elements[i] = v.Element(i)
	}
	return elements
}

// AnyElement returns a key and an element that stand for all of an open collection.
func (v *Value) AnyElement() (key, element *Value) {
	if v.Kind == Open {
		element = v.Representative()
	} else {
		element = NewOpaque(v.ElementType(), nil).Within(v)
	}
	switch shape := v.Shape(); {
	case shape == Set:
		return element, element
	case shape.Keyed():
		return Present(cty.String, v), element
	case shape.Sequence():
		return Present(cty.Number, v), element
	}
	return NewOpaque(cty.DynamicPseudoType, v.Inputs), element
}

// KeyAt returns the key of an element of a Composite. That of a set's element is the element.
func (v *Value) KeyAt(i int) *Value {
	var key *Value
	switch shape := v.Shape(); {
	case shape == Set:
		return v.Element(i)
	case shape.Keyed():
		key = Of(cty.StringVal(v.Keys()[i]))
	default:
		key = Of(cty.NumberIntVal(int64(i)))
	}
	key.Marks, key.Inputs = v.Marks&Private, v.Inputs
	return key
}

// Lookup takes an element out of a Known or Composite collection, or returns nil if it has none there.
func (v *Value) Lookup(key cty.Value) *Value {
	if v.Kind == Known {
		element, diagnostics := hcl.Index(v.view, key, nil)
		if diagnostics.HasErrors() {
			return nil
		}
		return Of(element).Within(v)
	}
	if v.Shape().Keyed() {
		name, err := convert.Convert(key, cty.String)
		if err != nil {
			return nil
		}
		return v.Get(name.AsString())
	}
	if i, ok := WholeNumber(key); ok && i >= 0 && i < v.Len() {
		return v.Element(i)
	}
	return nil
}
