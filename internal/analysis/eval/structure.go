package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// keepingStructure evaluates the functions that only move elements about. Done here, each element
// keeps its kind and its trail, and lazy ones stay unevaluated. It returns nil for whatever is
// unusual, errors included, which cty then decides.
func (c *call) keepingStructure() *value.Value {
	if len(c.args) == 0 {
		return nil
	}
	var traits value.Traits
	for _, arg := range c.args {
		traits |= arg.Traits()
	}
	if c.name == "sensitive" && len(c.args) == 1 {
		c.scope.ev.DependsOnVersion()
		return c.scope.in.Mark(c.args[0], value.Sensitive, c.expr, "sensitive() marks the value")
	}
	if c.name == "nonsensitive" && len(c.args) == 1 && c.args[0].Is(value.Sensitive) {
		return c.args[0].WithoutMarks(value.Sensitive)
	}
	if traits&value.MarkedPart != 0 && traits&(value.OpaquePart|value.UnsurePart|value.LazyPart) == 0 {
		return nil // functions differ in which marks they lift to the top
	}

	if marked := slices.IndexFunc(c.args, (*value.Value).IsMarked); marked >= 0 && slices.Contains(keepMarksOnTop, c.name) {
		bare := *c
		bare.args = slices.Clone(c.args)
		bare.args[marked] = c.args[marked].WithoutMarks(value.Sensitive | value.Ephemeral)
		v := bare.keepingStructure()
		if v == nil || c.args[marked].IsNull() { // merge passes over a null before it looks at marks
			return v
		}
		return v.SelectedBy(c.args[marked].Via(c.here()))
	}

	switch n := len(c.args); {
	case c.name == "merge":
		return c.merge()
	case c.name == "concat":
		return c.concat()
	case c.name == "coalescelist":
		return c.liftingMarks(c.firstNonEmpty(c.args))
	case c.name == "lookup" && (n == 2 || n == 3):
		return c.lookup()
	case c.name == "element" && n == 2:
		return c.element()
	case c.name == "contains" && n == 2:
		return c.contains(c.args[0], c.args[1])
	case c.name == "formatlist" && n > 1 && traits&(value.UnknownPart|value.UnknownInChoice) != 0 && traits&value.OpaquePart != 0:
		return c.formatList()
	case c.name == "zipmap" && n == 2:
		return c.zipmap()
	case c.name == "slice" && n == 3:
		return c.slice()
	case n == 1:
		return c.ofOneCollection(c.args[0])
	}
	return nil
}

// keepMarksOnTop give the marks of an argument to their result as a whole, and not to its elements,
// so that nonsensitive clears them.
var keepMarksOnTop = []string{"concat", "flatten", "keys", "merge", "reverse", "slice", "values"}

func (c *call) ofOneCollection(v *value.Value) *value.Value {
	switch c.name {
	case "length", "keys", "values":
		switch {
		case v.Partial():
			return partialObject(c.expr)
		case v.Kind == value.Unknown && v.InexactType && v.Type() != cty.String:
			return suspect(c.throughCty(), v.Inputs)
		case v.Kind == value.Opaque && v.Type() == cty.DynamicPseudoType && c.name != "length":
			c.scope.ev.mayFail++
			_, element := v.AnyElement()
			if c.name == "keys" {
				element = value.Present(cty.String, v)
			}
			return value.NewOpen(value.Tuple, element, nil).SelectedBy(v)
		}
	}
	if v.Kind != value.Composite && v.Kind != value.Open {
		return nil
	}
	switch c.name {
	case "length":
		return c.length(v)
	case "keys", "values":
		return c.keysOrValues(v)
	case "flatten":
		return c.flatten(v)
	case "one":
		return c.liftingMarks(c.one(v))
	case "reverse":
		return c.reverse(v)
	case "tolist":
		return c.scope.in.convert(v, conversion{to: cty.List(cty.DynamicPseudoType), step: c.here()})
	case "toset":
		return c.scope.in.convert(v, conversion{to: cty.Set(cty.DynamicPseudoType), step: c.here()})
	case "tomap":
		return c.scope.in.convert(v, conversion{to: cty.Map(cty.DynamicPseudoType), step: c.here()})
	}
	return nil
}

// liftingMarks gives a result, if there is one, the marks from anywhere inside the arguments. That is
// what cty does for a function that does not deal with marks itself.
func (c *call) liftingMarks(result *value.Value) *value.Value {
	if result == nil || !slices.ContainsFunc(c.args, func(v *value.Value) bool { return v.MayHave(value.MarkedPart | value.LazyPart) }) {
		return result
	}
	if marked := value.Examine(c.args...).Marked; marked != nil {
		return result.SelectedBy(marked.Via(c.here()))
	}
	return result
}

// ordered reports whether v is a list or tuple, or is opaque and may be one.
func ordered(v *value.Value) bool { return shaped(v, value.List, value.Tuple) }

func keyed(v *value.Value) bool { return shaped(v, value.Object, value.Map) }

func shaped(v *value.Value, shapes ...value.Shape) bool {
	switch v.Kind {
	case value.Known, value.Composite, value.Open:
		return !v.IsNull() && slices.Contains(shapes, v.Shape())
	case value.Opaque:
		return v.Type() == cty.DynamicPseudoType || slices.Contains(shapes, v.Shape())
	default:
		return false
	}
}

// after gives a result the marks and inputs of the arguments that decided its keys or length.
func after(v *value.Value, args ...*value.Value) *value.Value {
	for _, arg := range args {
		if v = v.SelectedBy(arg); arg.InexactType && arg.Kind != value.Unknown && !arg.Partial() {
			v = v.WithInexactType()
		}
	}
	return v
}

// pooled makes a collection with opaque keys, each of whose elements may be any element of the sources.
func (c *call) pooled(shape value.Shape, sources ...*value.Value) *value.Value {
	c.scope.ev.mayFail++
	var elements []*value.Value
	var inputs value.Inputs
	for _, source := range sources {
		elements = append(elements, source.Elements()...)
		inputs = inputs.Union(source.Inputs)
	}
	return after(value.NewOpen(shape, value.AnyOf(inputs, elements), nil), c.args...)
}

// sequence builds a list or tuple like source from some of its elements.
func sequence(source *value.Value, elements []*value.Value) *value.Value {
	shape := value.Tuple
	if source.Type().IsCollectionType() {
		shape = value.List
	}
	if len(elements) == 0 && shape == value.List {
		return value.Of(cty.ListValEmpty(source.ElementType()))
	}
	return value.NewSequence(shape, elements)
}
