package value

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Shape is the kind of a collection.
type Shape uint8

// The shapes. Scalar is anything else, or not known.
const (
	Scalar Shape = iota
	Tuple
	List
	Set
	Object
	Map
)

// ShapeOf returns the shape of a type's values.
func ShapeOf(ty cty.Type) Shape {
	switch {
	case ty.IsTupleType():
		return Tuple
	case ty.IsListType():
		return List
	case ty.IsSetType():
		return Set
	case ty.IsObjectType():
		return Object
	case ty.IsMapType():
		return Map
	}
	return Scalar
}

// Keyed reports whether elements have names.
func (s Shape) Keyed() bool { return s == Object || s == Map }

// Sequence reports whether elements have no names.
func (s Shape) Sequence() bool { return s == Tuple || s == List || s == Set }

func (s Shape) String() string {
	return [...]string{"single value", "list", "list", "set", "object", "map"}[s]
}

// parts are the elements of a Composite, shared by all its copies and filled in on demand.
type parts struct {
	shape      Shape
	ofProvider bool
	// frozen means that nothing is left to fill in; see Frozen.
	frozen   bool
	keys     []string
	elements []*Value
	fetch    func(i int) *Value
	other    func(key string) *Value
	skipped  *Value
	traits   Traits
	size     int
	ty       cty.Type
	view     cty.Value
}

// NewSequence makes a tuple, list or set. An empty list or set has a type, so it must be Known.
func NewSequence(shape Shape, elements []*Value) *Value { return NewKeyed(shape, nil, elements) }

// NewKeyed makes an object or map from sorted keys and their elements.
func NewKeyed(shape Shape, keys []string, elements []*Value) *Value {
	p := parts{shape: shape, keys: keys, elements: elements, size: 1}
	for _, element := range elements {
		p.traits |= element.Traits()
		p.size += element.Size()
	}
	return Value{Kind: Composite}.withParts(p)
}

// withParts completes a Composite, in one allocation.
func (v Value) withParts(p parts) *Value {
	both := &struct {
		Value
		own parts
	}{v, p}
	both.parts = &both.own
	return &both.Value
}

// EmptyObject and EmptyTuple are {} and [], which most modules are full of.
var (
	EmptyObject = Of(cty.EmptyObjectVal).Expand().Frozen()
	EmptyTuple  = Of(cty.EmptyTupleVal).Expand().Frozen()
)

// Typed sets the type of a new Composite, which saves working it out. It modifies the value.
func (v *Value) Typed(ty cty.Type) *Value {
	v.parts.ty = ty
	return v
}

// NewObject makes an object.
func NewObject(attributes map[string]*Value) *Value {
	keys := slices.Sorted(maps.Keys(attributes))
	elements := make([]*Value, len(keys))
	for i, key := range keys {
		elements[i] = attributes[key]
	}
	return NewKeyed(Object, keys, elements)
}

// Lazy describes a Composite whose elements are worked out when first asked for.
type Lazy struct {
	Shape Shape
	// Keys is sorted, and nil for a sequence of Len elements.
	Keys  []string
	Len   int
	Fetch func(i int) *Value
	// Other answers for any further key, where not all keys are known.
	Other func(key string) *Value
	// Skipped is a null that was passed over in making the object, which explains a missing key.
	Skipped *Value
	// OfProvider means that the keys are those of a provider's schema, to which another release may add.
	OfProvider bool
	// Traits bounds those of the elements; LazyPart makes no promise.
	Traits Traits
	// Type saves fetching every element to learn it. It may be cty.NilType.
	Type cty.Type
	// Size estimates that of all elements, where it is more than their number.
	Size int
}

// NewLazy makes a Composite on demand.
func NewLazy(lazy Lazy) *Value {
	n := max(lazy.Len, len(lazy.Keys))
	if n == 0 && lazy.Shape == Object && lazy.Other == nil && lazy.Skipped == nil && lazy.Traits == 0 {
		return EmptyObject
	}
	return Value{Kind: Composite, InexactType: lazy.Other != nil}.withParts(parts{
		shape: lazy.Shape, ofProvider: lazy.OfProvider, keys: lazy.Keys, elements: make([]*Value, n), fetch: lazy.Fetch,
		other: lazy.Other, skipped: lazy.Skipped, traits: lazy.Traits, size: 1 + max(n, lazy.Size), ty: lazy.Type,
	})
}

// NewOpen makes a collection whose keys the inputs decide.
func NewOpen(shape Shape, element *Value, inputs Inputs) *Value {
	view := cty.DynamicVal
	switch shape {
	case List:
		view = cty.UnknownVal(cty.List(element.Type())).RefineNotNull()
	case Set:
		view = cty.UnknownVal(cty.Set(element.Type())).RefineNotNull()
	case Map:
		view = cty.UnknownVal(cty.Map(element.Type())).RefineNotNull()
	}
	return &Value{Kind: Open, view: view, Inputs: inputs, detail: &detail{shape: shape, element: element}}
}

// Layered records the arguments of the merge or concat that made an Open value, so that the "a" of
// merge(var.tags, { a = 1 }) can still be found. A later argument wins. It modifies the value.
func (v *Value) Layered(layers []*Value) *Value {
	v.detail.layers = layers
	return v
}

// Layers returns the collections that an Open value was made from, or nil.
func (v *Value) Layers() []*Value { return v.detail.layers }

// Representative is the element that stands for all those of an Open value.
func (v *Value) Representative() *Value { return v.detail.element.Within(v) }

// Shape returns the kind of collection that the value is.
func (v *Value) Shape() Shape {
	switch v.Kind {
	case Composite:
		return v.parts.shape
	case Open:
		return v.detail.shape
	default:
		return ShapeOf(v.view.Type())
	}
}

// Expand returns a Known collection as a Composite, and any other value as it is. The methods
// that follow need a Composite.
func (v *Value) Expand() *Value {
	if v.Kind != Known || v.view.IsNull() || v.Shape() == Scalar {
		return v
	}
	p := parts{shape: v.Shape(), size: v.Size(), ty: v.view.Type(), view: v.view}
	p.elements = make([]*Value, 0, v.view.LengthInt())
	for key, element := range v.view.Elements() {
		if p.shape.Keyed() {
			p.keys = append(p.keys, key.AsString())
		}
		p.elements = append(p.elements, Of(element))
	}
	return Value{Kind: Composite, Marks: v.Marks, InexactType: v.InexactType, Trail: v.Trail, Inputs: v.Inputs}.withParts(p)
}

// Len is the number of elements. In a set with unknown elements, some may turn out equal.
func (v *Value) Len() int { return len(v.parts.elements) }

// Keys lists the names of the elements of an object or map, sorted.
func (v *Value) Keys() []string { return v.parts.keys }

// Partial reports whether the object has more attributes than Keys lists.
func (v *Value) Partial() bool { return v.Kind == Composite && v.parts.other != nil }

// Skipped returns the null that merge(null, { a = 1 }) passed over, or nil.
func (v *Value) Skipped() *Value {
	if v.Kind != Composite || v.parts.skipped == nil {
		return nil
	}
	return v.parts.skipped.Within(v)
}

// Part returns an element without the marks, inputs and trail of its collection. Element adds those.
func (v *Value) Part(i int) *Value {
	p := v.parts
	if p.elements[i] == nil {
		p.elements[i] = p.fetch(i)
	}
	return p.elements[i]
}

// Element takes an element out.
func (v *Value) Element(i int) *Value { return v.Part(i).Within(v) }

// Get takes a named element out, or returns nil.
func (v *Value) Get(key string) *Value {
	if i, found := slices.BinarySearch(v.parts.keys, key); found {
		return v.Element(i)
	}
	if v.parts.other != nil {
		return v.parts.other(key).Within(v)
	}
	return nil
}

// Bare returns the value without what Within would add to its elements.
func (v *Value) Bare() *Value {
	c := v.clone()
	c.Trail, c.Marks, c.Inputs = nil, 0, nil
	return c
}

// Size estimates the number of values in the tree, counting shared ones each time.
func (v *Value) Size() int {
	switch {
	case v.Kind == Composite:
		return v.parts.size
	case v.Kind == Open:
		return 1 + 2*v.detail.element.Size()
	case v.Kind == OneOf:
		size := 0
		for _, arm := range v.detail.arms {
			size += arm.Size()
		}
		return size
	case v.Kind != Known || v.view.IsNull():
		return 1
	case v.view.Type() == cty.String:
		return 1 + len(v.view.AsString())/bytesPerValue
	case v.view.CanIterateElements():
		return 1 + v.view.LengthInt()
	}
	return 1
}

const bytesPerValue = 64
