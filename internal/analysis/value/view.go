package value

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/funcs"
)

// View is the value as cty sees it, marks included. All that is not known is unknown in it.
func (v *Value) View() cty.Value {
	view := v.Unmarked()
	if v.Is(Sensitive) {
		view = view.Mark(funcs.Sensitive)
	}
	if v.Is(Ephemeral) {
		view = view.Mark(funcs.Ephemeral)
	}
	return view
}

// Unmarked is the view without the marks at its top.
func (v *Value) Unmarked() cty.Value {
	if v.Kind != Composite {
		return v.view
	}
	p := v.parts
	if p.view.Type() == cty.NilType {
		views := make([]cty.Value, v.Len())
		for i := range views {
			views[i] = v.Part(i).View()
		}
		p.view, _ = Assemble(p.shape, p.keys, views).Unmark()
	}
	return p.view
}

// Type is the type of the view.
func (v *Value) Type() cty.Type {
	if v.Kind == Composite && v.parts.ty != cty.NilType {
		return v.parts.ty
	}
	return v.Unmarked().Type()
}

// Assemble builds a cty collection. Elements whose types do not unify make a tuple or an object.
func Assemble(shape Shape, keys []string, elements []cty.Value) cty.Value {
	if !shape.Keyed() {
		switch {
		case shape == Tuple:
			return cty.TupleVal(elements)
		case len(elements) == 0 || !cty.CanListVal(elements):
			if shape == Set {
				return unified(cty.TupleVal(elements), cty.Set(cty.DynamicPseudoType))
			}
			return unified(cty.TupleVal(elements), cty.List(cty.DynamicPseudoType))
		case shape == Set:
			return cty.SetVal(elements)
		}
		return cty.ListVal(elements)
	}
	byKey := make(map[string]cty.Value, len(keys))
	for i, key := range keys {
		byKey[key] = elements[i]
	}
	switch {
	case shape == Object:
		return cty.ObjectVal(byKey)
	case len(keys) == 0 || !cty.CanMapVal(byKey):
		return unified(cty.ObjectVal(byKey), cty.Map(cty.DynamicPseudoType))
	}
	return cty.MapVal(byKey)
}

func unified(structure cty.Value, collection cty.Type) cty.Value {
	if converted, err := convert.Convert(structure, collection); err == nil {
		return converted
	}
	return structure
}

// Unmark splits a cty value from its marks.
func Unmark(view cty.Value) (cty.Value, Marks) {
	if !view.IsMarked() {
		return view, 0
	}
	var marks Marks
	if view.HasMark(funcs.Sensitive) {
		marks |= Sensitive
	}
	if view.HasMark(funcs.Ephemeral) {
		marks |= Ephemeral
	}
	view, _ = view.Unmark()
	return view, marks
}

// FromView turns cty's result back into a Value. It calls leaf for each part that cty left unknown. A set with
// such a part counts as one leaf, since its elements may turn out equal, unless exact says that the engine
// knows none of them either.
func FromView(view cty.Value, exact bool, leaf func(cty.Value) *Value) *Value {
	view, marks := Unmark(view)
	shape := ShapeOf(view.Type())
	switch {
	case !view.IsKnown():
		return leaf(view).WithMarks(marks)
	case shape == Scalar || view.IsWhollyKnown() && !view.ContainsMarked():
		return Of(view).WithMarks(marks)
	case shape == Set && !exact:
		return leaf(cty.UnknownVal(view.Type()).RefineNotNull()).WithMarks(marks)
	}
	var keys []string
	elements := make([]*Value, 0, view.LengthInt())
	for key, element := range view.Elements() {
		if shape.Keyed() {
			keys = append(keys, key.AsString())
		}
		elements = append(elements, FromView(element, exact, leaf))
	}
	return NewKeyed(shape, keys, elements).WithMarks(marks)
}

var (
	someString = cty.UnknownVal(cty.String).RefineNotNull()
	someBool   = cty.UnknownVal(cty.Bool).RefineNotNull()
)

// NotNull is the view of a value of which only the type is known, and that it is not null.
func NotNull(ty cty.Type) cty.Value {
	switch ty {
	case cty.String:
		return someString
	case cty.Bool:
		return someBool
	}
	return cty.UnknownVal(ty).RefineNotNull()
}

// Identical is RawEquals for unmarked values, which is slow for numbers and bools.
func Identical(a, b cty.Value) bool {
	switch {
	case !a.Type().IsPrimitiveType() || !a.IsKnown() || a.IsNull() || !b.IsKnown() || b.IsNull():
		return a.RawEquals(b)
	case a.Type() == cty.Number && b.Type() == cty.Number && a != b:
		x, y := a.AsBigFloat(), b.AsBigFloat()
		if x.IsInt() && y.IsInt() {
			return x.Cmp(y) == 0
		}
		return a.RawEquals(b)
	}
	return a == b
}

// ElementType is the type of the elements of a list, set or map. It is dynamic where they have none
// in common yet, as in toset([var.untyped, "a"]).
func (v *Value) ElementType() cty.Type {
	if ty := v.Type(); ty.IsCollectionType() {
		return ty.ElementType()
	}
	return cty.DynamicPseudoType
}

// TypeName says what kind of value it is, for a message: "a string", "an object".
func (v *Value) TypeName() string {
	if shape := v.Shape(); shape != Scalar {
		return shape.withArticle()
	}
	return TypeName(v.Type())
}

// TypeName says what kind of value has a type.
func TypeName(ty cty.Type) string {
	if shape := ShapeOf(ty); shape != Scalar {
		return shape.withArticle()
	}
	return "a " + ty.FriendlyName()
}

func (s Shape) withArticle() string {
	if s == Object {
		return "an object"
	}
	return "a " + s.String()
}
