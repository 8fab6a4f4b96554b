package eval

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/value"
)

// The functions here each return nil where cty must decide; see keepingStructure.

func (c *call) length(v *value.Value) *value.Value {
	switch {
	case v.Shape() == value.Set && certainUnknown(v) != nil:
		return nil
	case v.Kind == value.Open:
		return value.Present(cty.Number, v).SelectedBy(v)
	case v.Shape() == value.Set && v.Len() > maxSorted && !v.MayHave(value.OpaquePart|value.UnsurePart):
		cause := unknownMember(v)
		if cause == nil {
			return nil
		}
		length := cty.UnknownVal(cty.Number).Refine().NotNull().NumberRangeInclusive(cty.NumberIntVal(1), cty.NumberIntVal(int64(v.Len())))
		return c.scope.ev.refined(cause.Via(c.here()), length.NewValue())
	case v.Shape() == value.Set && v.Len() > 1:
		return nil
	}
	return value.Of(cty.NumberIntVal(int64(v.Len()))).SelectedBy(v)
}

func (c *call) keysOrValues(v *value.Value) *value.Value {
	switch {
	case !v.Shape().Keyed():
		return nil
	case v.Kind == value.Open && c.name == "keys":
		return value.NewOpen(value.List, value.Present(cty.String, v), nil).SelectedBy(v)
	case v.Kind == value.Open:
		return containing(c.pooled(value.Tuple, v), certainElements(v)...)
	}
	like := value.Of(cty.EmptyTupleVal)
	if c.name == "values" {
		if v.Shape() == value.Map {
			like = v
		}
		return after(sequence(like, v.Elements()), v)
	}
	if v.Shape() == value.Map {
		like = value.Of(cty.ListValEmpty(cty.String))
	}
	keys := make([]*value.Value, v.Len())
	for i := range keys {
		keys[i] = v.KeyAt(i)
	}
	return after(sequence(like, keys), v)
}

func (c *call) merge() *value.Value {
	sources := slices.DeleteFunc(slices.Clone(c.args), func(v *value.Value) bool {
		return v.IsNull() && (v.Shape().Keyed() || v.Type() == cty.DynamicPseudoType)
	})
	switch {
	case len(sources) == 0 || slices.ContainsFunc(sources, func(v *value.Value) bool { return !keyed(v) }):
		return nil
	case slices.ContainsFunc(sources, (*value.Value).Partial):
		return partialObject(c.expr)
	case slices.ContainsFunc(sources, (*value.Value).IsOpen):
		risks := c.scope.ev.mayFail
		merged := c.pooled(value.Object, sources...).Layered(sources)
		if !slices.ContainsFunc(sources, func(v *value.Value) bool { return !v.Shape().Keyed() }) {
			c.scope.ev.mayFail = risks // merge takes any map, and null too
		}
		return merged
	case !slices.ContainsFunc(c.args, func(v *value.Value) bool { return v.Shape() != value.Map }) && sameType(c.args):
		if merged := c.mergeKnownKeys(value.Map, sources); merged.Len() > 0 {
			return after(merged, c.args...)
		}
		return nil
	}
	return after(c.mergeKnownKeys(value.Object, sources), c.args...)
}

func sameType(values []*value.Value) bool {
	return !slices.ContainsFunc(values[1:], func(v *value.Value) bool { return !v.Type().Equals(values[0].Type()) })
}

func (c *call) mergeKnownKeys(shape value.Shape, sources []*value.Value) *value.Value {
	var skipped *value.Value
	for _, arg := range c.args {
		if skipped = cmp.Or(arg.Skipped(), skipped); arg.IsNull() {
			skipped = arg.Via(c.here())
		}
	}
	var keys []string
	var traits value.Traits
	size := 0
	for i, source := range sources {
		sources[i] = source.Expand()
		keys = append(keys, sources[i].Keys()...)
		traits |= source.Traits()
		size += source.Size()
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	return value.NewLazy(value.Lazy{Shape: shape, Keys: keys, Traits: traits, Size: size, Skipped: skipped, Fetch: func(i int) *value.Value {
		for _, source := range slices.Backward(sources[1:]) {
			if element := source.Get(keys[i]); element != nil {
				return element
			}
		}
		return sources[0].Get(keys[i])
	}})
}

func (c *call) concat() *value.Value {
	if slices.ContainsFunc(c.args, func(v *value.Value) bool { return !ordered(v) }) {
		return nil
	}
	allLists := !slices.ContainsFunc(c.args, func(v *value.Value) bool { return v.Shape() != value.List })
	like := value.Of(cty.EmptyTupleVal)
	switch {
	case slices.ContainsFunc(c.args, (*value.Value).IsOpen):
		pooled := c.pooled(value.Tuple, c.args...).Layered(c.args)
		switch {
		case allLists && sameType(c.args), slices.ContainsFunc(c.args, func(v *value.Value) bool { return v.Shape() == value.Tuple }):
			return pooled
		default:
			return pooled.WithInexactType() // lists may be converted to a common type
		}
	case allLists && !sameType(c.args):
		if mayUnify(c.args) {
			return nil
		}
	case allLists:
		like = c.args[0]
	}
	var elements []*value.Value
	for _, arg := range c.args {
		elements = append(elements, arg.Elements()...)
	}
	return after(sequence(like, elements), c.args...)
}

// mayUnify reports whether some lists may have a common type. Without one, concat makes a tuple of
// their elements as they are.
func mayUnify(lists []*value.Value) bool {
	types := make([]cty.Type, len(lists))
	for i, list := range lists {
		if types[i] = list.Type(); list.InexactType || types[i].HasDynamicTypes() {
			return true
		}
	}
	common, _ := convert.UnifyUnsafe(types)
	return common != cty.NilType
}

func (c *call) firstNonEmpty(args []*value.Value) *value.Value {
	if len(args) == 0 || !ordered(args[0]) || slices.ContainsFunc(args, func(v *value.Value) bool {
		return v.Kind != value.Unknown && v.Kind != value.Unsure && !ordered(v)
	}) {
		return nil
	}
	first := args[0]
	if !first.IsOpen() && first.Expand().Len() > 0 {
		return first
	}
	rest := c.firstNonEmpty(args[1:])
	if !first.IsOpen() || rest == nil {
		return rest
	}
	c.scope.ev.mayFail++
	return value.Join(first.Inputs, first, rest)
}

func (c *call) lookup() *value.Value {
	collection, key := c.args[0], c.scope.key(c.args[1], c.expr.Args[min(1, len(c.expr.Args)-1)])
	if !keyed(collection) || key.Kind != value.Known && key.Kind != value.Opaque {
		return nil
	}
	var fallback *value.Value
	if len(c.args) == 3 {
		fallback = c.args[2]
		if collection.Shape() == value.Map {
			if fallback = c.scope.in.convert(fallback, conversion{to: collection.ElementType(), step: c.here()}); fallback.Kind == value.Failed {
				return nil
			}
		}
	}
	found := c.scope.pick(collection, key, c.expr)
	if fallback == nil {
		if found.Kind == value.Failed {
			return found
		}
		fallback = possible(c.expr)
	}
	switch {
	case found.Kind == value.Failed:
		found = fallback.SelectedBy(collection)
	case key.Kind == value.Opaque || collection.Kind == value.Open,
		found.Kind == value.Opaque && collection.Kind == value.Opaque && collection.Shape() != value.Object:
		found = value.Join(found.Inputs, found, fallback).SelectedBy(collection)
	}
	return found.SelectedBy(key)
}

func (c *call) element() *value.Value {
	list, index := c.args[0].Expand(), c.args[1]
	switch {
	case !ordered(list) || index.Kind != value.Known && index.Kind != value.Opaque:
		return nil
	case list.IsOpen() || index.Kind == value.Opaque:
		c.scope.ev.mayFail++
		return value.Join(list.Inputs.Union(index.Inputs), append(list.Elements(), possible(c.expr))...)
	}
	i, ok := value.WholeNumber(index.Unmarked())
	if !ok || i < 0 || list.Len() == 0 {
		return nil
	}
	return list.Element(i % list.Len()).SelectedBy(index)
}

func (c *call) one(v *value.Value) *value.Value {
	switch {
	case !v.Shape().Sequence():
		return nil
	case v.Kind == value.Open:
		c.scope.ev.mayFail++
		return value.Join(v.Inputs, v.Representative(), value.UntypedNull.Via(c.scope.in.Step(value.Null, c.expr, c.name)))
	case v.Len() == 1:
		return v.Element(0)
	}
	return nil
}

func (c *call) reverse(v *value.Value) *value.Value {
	switch {
	case !ordered(v):
		return nil
	case v.Kind == value.Open:
		return v
	}
	elements := v.Elements()
	slices.Reverse(elements)
	return after(sequence(v, elements), v)
}

func (c *call) slice() *value.Value {
	list := c.args[0].Expand()
	if !ordered(list) || (c.args[1].Traits()|c.args[2].Traits())&^value.AcceptedParts != 0 {
		return nil
	}
	if slices.ContainsFunc(c.args, (*value.Value).IsOpen) {
		return c.pooled(value.Tuple, list).WithInexactType()
	}
	from, okFrom := value.WholeNumber(c.args[1].Unmarked())
	to, okTo := value.WholeNumber(c.args[2].Unmarked())
	if !okFrom || !okTo || from < 0 || from > to || to > list.Len() {
		return nil
	}
	return after(sequence(list, list.Elements()[from:to]), c.args...)
}

func (c *call) zipmap() *value.Value {
	keys, values := c.args[0], c.args[1]
	switch {
	case !ordered(keys) || !ordered(values) || !keys.HasOnly(value.AcceptedParts|value.MarkedPart):
		return nil
	case keys.MayHave(value.OpaquePart) || values.IsOpen():
		survey := value.Examine(keys)
		return c.pooled(value.Object, values).WithInputs(survey.Inputs).SelectedBy(cmp.Or(survey.Marked, unmarked))
	}
	names, elements := keys.Elements(), values.Elements()
	if len(names) != len(elements) || len(names) == 0 {
		return nil
	}
	b := newBuilder(true, false)
	for i, name := range names {
		if name = c.scope.key(name, c.expr); name.Kind != value.Known {
			return nil
		}
		b.add(name, elements[i], c.here(), false)
	}
	zipped := b.result()
	if values.Shape() == value.List {
		zipped = c.scope.in.convert(zipped, conversion{to: cty.Map(values.ElementType()), step: c.here()})
	}
	return after(zipped, c.args...)
}

func (c *call) flatten(v *value.Value) *value.Value {
	if !v.Shape().Sequence() {
		return nil
	}
	b := newBuilder(false, false)
	c.flattenInto(b, v)
	return b.result()
}

func (c *call) flattenInto(b *builder, v *value.Value) {
	mayNest := func(v *value.Value) bool {
		return !v.IsNull() && (v.Shape().Sequence() || v.Shape() == value.Scalar && v.Type() == cty.DynamicPseudoType)
	}
	if !slices.ContainsFunc(v.Arms(), mayNest) {
		b.add(nil, v, c.here(), false)
		return
	}
	switch v = v.Expand(); v.Kind {
	case value.Composite:
		if unknown := unknownMember(v); unknown != nil {
			b.decide(unknown, c.here())
		}
		b.shaping, v = b.shaping.SelectedBy(v), inAnyOrder(v.WithoutMarks(value.Sensitive|value.Ephemeral))
		for i := range v.Len() {
			c.flattenInto(b, v.Element(i))
		}
	case value.Opaque:
		entry := newBuilder(false, false)
		entry.add(nil, value.NewOpaque(cty.DynamicPseudoType, nil).Within(v), c.here(), false)
		b.perhaps(entry, v.Inputs)
	case value.Open, value.OneOf:
		forms := v.Arms()
		if v.Kind == value.Open {
			forms = []*value.Value{v.Representative()}
		}
		if unknown := certainUnknown(v); unknown != nil && v.Shape() == value.Set {
			b.decide(suspect(unknown, v.Inputs), c.here())
		}
		for _, form := range forms {
			entry := newBuilder(false, false)
			c.flattenInto(entry, form)
			b.perhaps(entry, v.Inputs)
		}
		if certainUnknown(v) != nil && v.Shape() != value.Set {
			certain := newBuilder(false, false)
			for _, element := range certainElements(v) {
				c.flattenInto(certain, element)
			}
			b.always = append(b.always, certain.always...)
		}
	default:
		b.decide(v, c.here())
	}
}

// formatList formats row by row, so that an unknown element makes its own string unknown, and no other.
func (c *call) formatList() *value.Value {
	rows := 1
	for _, arg := range c.args {
		switch list := arg.Expand(); {
		case arg.Type().IsPrimitiveType():
		case list.Kind == value.Open && ordered(list) && len(c.args) == 2 && certainUnknown(list) != nil && !list.IsMarked():
			unknown := c.scope.ev.refined(certainUnknown(list).Via(c.here()), value.NotNull(cty.String))
			return containing(value.NewOpen(value.List, suspect(unknown, list.Inputs), nil).SelectedBy(list), unknown)
		case list.Kind != value.Composite || !ordered(list) || list.Len() == 0 || rows > 1 && list.Len() != rows:
			return nil
		default:
			rows = list.Len()
		}
	}
	op := &operation{step: c.here(), operands: c.expr.Args, run: c.function.Call, strict: always, isInexact: c.isInexact}
	elements := make([]*value.Value, rows)
	for i := range elements {
		row := slices.Clone(c.args)
		for k, arg := range row {
			if list := arg.Expand(); list.Kind == value.Composite {
				if list.Len() != rows {
					return nil
				}
				row[k] = value.NewSequence(value.Tuple, []*value.Value{list.Element(i)})
			}
		}
		one := c.scope.decide(op, row).Expand()
		if one.Kind != value.Composite || one.IsMarked() {
			return nil
		}
		elements[i] = one.Element(0)
	}
	return value.NewSequence(value.List, elements)
}
