package eval

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/value"
)

// conversion is a type to convert to. Its step goes in the trail where, say, a list becomes a set of unknown
// length.
type conversion struct {
	to       cty.Type
	defaults *typeexpr.Defaults
	step     value.Step
	// result is the type without optional attributes. It is slow to derive, and may be cty.NilType.
	result cty.Type
}

func (c conversion) resultType() cty.Type {
	if c.result == cty.NilType {
		return c.to.WithoutOptionalAttributesDeep()
	}
	return c.result
}

// exactType is the type of any result, or cty.NilType if that depends on the value or is not at hand.
func (c conversion) exactType() cty.Type {
	if c.result == cty.NilType || c.result.HasDynamicTypes() {
		return cty.NilType
	}
	return c.result
}

// part returns the conversion of the part of the type that pick selects. The key names it among
// the defaults: an attribute, a tuple's index, or "" for any element.
func (c conversion) part(key string, pick func(cty.Type) cty.Type) conversion {
	part := conversion{to: pick(c.to), step: c.step}
	if c.defaults != nil {
		part.defaults = c.defaults.Children[key]
	}
	if c.result != cty.NilType {
		part.result = pick(c.result)
	}
	return part
}

// mismatch is the error of a value that cannot be converted.
func (c conversion) mismatch(v *value.Value) *value.Value {
	want := value.ShapeOf(c.to)
	why := fmt.Sprintf("%s is given where %s is required", v.TypeName(), value.TypeName(c.to))
	switch {
	case v.Shape() == value.Scalar && v.Type() == cty.String && c.to.IsPrimitiveType():
		why = "the string is not " + value.TypeName(c.to)
	case want == value.Scalar || v.Shape() == value.Scalar || want.Keyed() != v.Shape().Keyed():
	case c.to.IsCollectionType() && c.to.ElementType().HasDynamicTypes():
		why = fmt.Sprintf("all elements of %s must have the same type", value.TypeName(c.to))
	default:
		why = "its elements do not fit " + typeexpr.TypeString(c.resultType())
	}
	return failure(c.step.At, value.WrongType, "", why)
}

// convert converts element by element, so that each keeps its kind and its trail.
func (in *Instance) convert(v *value.Value, c conversion) *value.Value {
	if c.to == cty.DynamicPseudoType {
		return v
	}
	switch v.Kind {
	case value.Failed:
		return v
	case value.OneOf:
		return v.Each(func(arm *value.Value) *value.Value { return in.convert(arm, c) })
	case value.Open:
		return in.convertOpen(v, c)
	case value.Composite:
		return in.convertParts(v, c)
	case value.Known:
		c.result = c.resultType()
		if (c.defaults == nil || v.IsNull() || v.Shape() != value.Scalar && v.Unmarked().LengthInt() == 0 && !c.to.IsObjectType()) && v.Type().Equals(c.result) {
			return v
		}
		if c.to.IsObjectType() && !v.IsNull() && v.Shape().Keyed() {
			return in.convertParts(v.Expand(), c)
		}
	}
	return in.convertWhole(v, c)
}

func (in *Instance) convertWhole(v *value.Value, c conversion) *value.Value {
	view, result := v.Unmarked(), c.resultType()
	if empty, ok := convertEmpty(view, result); ok {
		return v.WithView(empty)
	}
	converted, err := c.apply(view, result)
	switch {
	case err != nil && (v.InexactType || v.Kind == value.Unsure):
		converted = cty.UnknownVal(result)
		if v.Kind == value.Known {
			return value.UnsureAt(c.step.At, value.UnknownType, "The type of a value is not known.").WithView(converted)
		}
	case err != nil:
		return c.mismatch(v)
	}
	switch {
	case v.Kind == value.Unknown:
		if v.Type() == cty.DynamicPseudoType && !c.to.HasDynamicTypes() && v.Inputs == nil {
			v = value.NewUnknown(converted, v.Trail).WithMarks(v.Marks) // its type is exact now
		}
		return in.ev.refined(v, converted)
	case v.Kind != value.Known && converted.IsKnown():
		return v.WithView(cty.UnknownVal(converted.Type()))
	}
	return v.WithView(converted)
}

// apply converts a view to the result type. Where the view is all unknown, that needs no walk over the type.
func (c conversion) apply(view cty.Value, result cty.Type) (cty.Value, error) {
	switch {
	case view == cty.DynamicVal:
		return cty.UnknownVal(result), nil
	case !view.IsKnown() && view.Type().Equals(result):
		return view, nil
	case c.defaults != nil:
		view = c.defaults.Apply(view)
	}
	return convert.Convert(view, c.to)
}

// convertEmpty converts null, [] and {}, which most inputs are, without walking the type.
func convertEmpty(view cty.Value, to cty.Type) (cty.Value, bool) {
	switch from := view.Type(); {
	case !view.IsKnown():
	case from == cty.DynamicPseudoType:
		return cty.NullVal(to), true
	case view.IsNull():
	case from.Equals(cty.EmptyTuple) && to.IsListType():
		return cty.ListValEmpty(to.ElementType()), true
	case from.Equals(cty.EmptyTuple) && to.IsSetType():
		return cty.SetValEmpty(to.ElementType()), true
	case from.Equals(cty.EmptyObject) && to.IsMapType():
		return cty.MapValEmpty(to.ElementType()), true
	}
	return cty.NilVal, false
}

func (in *Instance) convertOpen(v *value.Value, c conversion) *value.Value {
	shape := value.ShapeOf(c.to)
	switch {
	case shape.Keyed() != v.Shape().Keyed() || shape == value.Scalar:
		return c.mismatch(v)
	case !c.to.IsCollectionType():
		if !v.MayHave(value.UnknownInChoice) {
			return value.NewOpaque(c.resultType(), nil).Within(v)
		}
		bare := v.Bare().WithInputs(v.Inputs)
		if shape == value.Tuple {
			part := value.Join(v.Inputs, bare.Representative(), value.NewOpaque(cty.DynamicPseudoType, v.Inputs))
			return in.convert(value.NewSequence(shape, slices.Repeat([]*value.Value{part}, c.to.Length())).Within(v), c)
		}
		names := slices.Sorted(maps.Keys(c.to.AttributeTypes()))
		parts := make([]*value.Value, len(names))
		for i, name := range names {
			parts[i], _ = named(bare, name)
		}
		return in.convert(value.NewKeyed(shape, names, parts).Within(v), c)
	}
	element := in.convert(v.Bare().Representative(), c.part("", cty.Type.ElementType))
	if element.Kind == value.Failed {
		element = element.AsUnsure()
	}
	open := value.NewOpen(shape, element, nil).Within(v)
	if shape == value.Set && v.MayHave(value.ChoicePart) {
		if marked := value.Examine(certainParts(v)...).Marked; marked != nil {
			return value.NewOpen(shape, value.Present(cty.String, v), v.Inputs).SelectedBy(marked.Via(c.step))
		}
	}
	if shape.Sequence() && v.Shape() != value.Set && certainUnknown(v) != nil {
		elements := certainElements(v.Bare())
		for i := range elements {
			elements[i] = in.convert(elements[i], c.part("", cty.Type.ElementType)).AsUnsure()
		}
		if shape == value.Set {
			open = open.Via(c.step)
		}
		return containing(open, elements...).WithInputs(value.Examine(element).Inputs)
	}
	if shape == value.Set || v.Shape() == value.Set {
		// An element that does not fit the type makes a choice too, but leaves no worse form of v to try.
		if open.MayHave(value.ChoicePart) && v.MayHave(value.ChoicePart|value.LazyPart) {
			return pessimistic([]*value.Value{v}, func(worst []*value.Value) *value.Value { return in.convert(worst[0], c) })
		}
		return open.WithInputs(value.Examine(element).Inputs)
	}
	return open
}

func (in *Instance) convertParts(v *value.Value, c conversion) *value.Value {
	shape := value.ShapeOf(c.to)
	switch {
	case shape == value.Scalar || shape.Keyed() != v.Shape().Keyed():
		return c.mismatch(v)
	case shape == value.Object:
		return in.convertObject(v, c)
	case v.Partial():
		return partialObject(c.step.At)
	case v.Len() == 0 && shape != value.Tuple:
		return in.convertWhole(value.Of(v.Unmarked()).Within(v), c)
	case shape == value.Tuple && (v.Shape() == value.Set || v.Len() != c.to.Length()):
		return c.mismatch(v)
	case shape == value.List:
		if cause := unknownMember(v); cause != nil {
			// Two unknown elements may be equal, so neither the length nor the order is known.
			list := cty.UnknownVal(cty.List(v.ElementType()))
			return in.convertWhole(cause.WithView(list).Via(c.step), c)
		}
	}
	if gap := in.ev.Spend(v.Len(), c.step.At); gap != nil {
		return value.NewUnsure(gap)
	}
	// One element has nothing to be unified with, and its type may be costly to work out.
	takesAnyOne := v.Len() == 1 && shape == value.Map && c.to.ElementType() == cty.DynamicPseudoType
	if shape != value.Tuple && c.defaults == nil && c.to.ElementType().HasDynamicTypes() && !takesAnyOne {
		converted, err := convert.Convert(oneOfEachType(v), c.to)
		switch {
		case err == nil:
			c.to, c.result = converted.Type(), converted.Type()
		case !v.MayHaveOtherType():
			return c.mismatch(v)
		}
	}

	if shape == value.List {
		v = inAnyOrder(v)
	}
	elements := make([]*value.Value, v.Len())
	for i := range elements {
		if shape == value.Tuple {
			elements[i] = in.convert(v.Part(i), c.part(strconv.Itoa(i), func(ty cty.Type) cty.Type { return ty.TupleElementType(i) }))
		} else {
			elements[i] = in.convert(v.Part(i), c.part("", cty.Type.ElementType))
		}
		if elements[i].Kind == value.Failed {
			return elements[i]
		}
	}
	if shape == value.Set {
		set := in.SetOf(elements, c.step)
		if set.Kind == value.Composite && !set.IsMarked() {
			return set.Within(v).WithTrail(v.Trail.Concat(set.Trail)) // it came here before it became a set
		}
		return set.Within(v)
	}
	return value.NewKeyed(shape, v.Keys(), elements).Typed(c.exactType()).Within(v)
}

// oneOfEachType is the view of a collection without the elements that add nothing to its common
// type, which cty takes quadratic time to find.
func oneOfEachType(v *value.Value) cty.Value {
	const short = 16
	if v.Len() <= short {
		return v.Unmarked()
	}
	var keys []string
	var views []cty.Value
	for i := range v.Len() {
		part := v.Part(i)
		if slices.ContainsFunc(views[:min(len(views), short)], func(view cty.Value) bool { return view.Type().Equals(part.Type()) }) {
			continue
		}
		if views = append(views, part.View()); v.Shape().Keyed() {
			keys = append(keys, v.Keys()[i])
		}
	}
	return value.Assemble(v.Shape(), keys, views)
}

// convertObject is lazy: a module's object types have many attributes, and a count needs few.
func (in *Instance) convertObject(v *value.Value, c conversion) *value.Value {
	types, bare := c.to.AttributeTypes(), v.Bare()
	if !v.Partial() {
		for name := range types {
			if _, found := slices.BinarySearch(v.Keys(), name); !found && !c.to.AttributeOptional(name) {
				return c.lacks(v)
			}
		}
	}
	names := slices.Sorted(maps.Keys(types))
	return value.NewLazy(value.Lazy{
		Shape: value.Object, Keys: names, Traits: bare.Traits(), Size: v.Size(), Type: c.exactType(),
		Fetch: func(i int) *value.Value {
			name := names[i]
			given := bare.Get(name)
			if given == nil {
				step := c.step
				step.Kind, step.Name = value.Omitted, name
				given = value.UntypedNull.Via(step)
			}
			if c.defaults != nil {
				if constant, ok := c.defaults.DefaultValues[name]; ok {
					given = in.orDefault(given, constant)
				}
			}
			return in.convert(given, c.part(name, func(ty cty.Type) cty.Type { return ty.AttributeTypes()[name] })).AsUnsure()
		},
	}).Within(v)
}

// orDefault applies the default of an optional attribute, which also promises that it is not null.
func (in *Instance) orDefault(given *value.Value, constant cty.Value) *value.Value {
	return given.Each(func(v *value.Value) *value.Value {
		switch {
		case constant.IsNull():
		case v.IsNull():
			return value.Of(constant).WithInputs(v.Inputs)
		case v.Type() == cty.DynamicPseudoType:
		case v.Kind == value.Opaque || v.Kind == value.Unknown && in.ev.Rules.Refinements:
			return v.WithView(v.Unmarked().RefineNotNull())
		}
		return v
	})
}

// ConvertTo converts a value to a type that a provider asks for. A value that does not fit is unsure.
func (in *Instance) ConvertTo(v *value.Value, ty cty.Type, step value.Step) *value.Value {
	return in.convert(v, conversion{to: ty, result: ty, step: step}).AsUnsure()
}

// lacks is the error of an object without the attributes that its type requires.
func (c conversion) lacks(v *value.Value) *value.Value {
	var names []string
	for name := range c.to.AttributeTypes() {
		if !c.to.AttributeOptional(name) && !slices.Contains(v.Keys(), name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	if v.MayHave(value.ProviderObject | value.SchemalessObject) {
		return possible(c.step.At)
	}
	return failure(c.step.At, value.WrongType, "", "a required attribute is left out: "+strings.Join(names, ", "))
}
