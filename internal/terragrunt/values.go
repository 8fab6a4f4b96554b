package terragrunt

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/value"
)

// opaque is what Terragrunt has before the engine starts, and we do not.
var opaque = value.NewOpaque(cty.DynamicPseudoType, value.Inputs{
	{Name: "Terragrunt", Kind: value.Fixed, Type: cty.DynamicPseudoType},
})

var null = value.Of(cty.NullVal(cty.DynamicPseudoType))

func textValue(text string) *value.Value { return value.Of(cty.StringVal(text)) }

// object has attributes that are worked out when they are asked for. The names are sorted.
func object(names []string, attribute func(name string) *value.Value) *value.Value {
	return value.NewLazy(value.Lazy{
		Shape: value.Object, Keys: names, Traits: value.LazyPart,
		Fetch: func(i int) *value.Value { return attribute(names[i]) },
	})
}

// openObject is an object that may have further attributes, which are opaque.
func openObject(names []string, attribute func(name string) *value.Value) *value.Value {
	return value.NewLazy(value.Lazy{
		Shape: value.Object, Keys: names, Traits: value.LazyPart,
		Fetch: func(i int) *value.Value { return attribute(names[i]) }, Other: func(string) *value.Value { return opaque },
	})
}

// The functions below take nil for an argument that is not written.

func is(v *value.Value, constant cty.Value) bool {
	return v != nil && v.Kind == value.Known && v.Unmarked().RawEquals(constant)
}

// text returns a string that is certain.
func text(v *value.Value) (string, bool) {
	if v == nil || v.Kind != value.Known || v.IsNull() {
		return "", false
	}
	converted, err := convert.Convert(v.Unmarked(), cty.String)
	if err != nil {
		return "", false
	}
	return converted.AsString(), true
}

// textList returns a list of strings, and whether all of it is in sight.
func textList(v *value.Value) ([]string, bool) {
	if v == nil {
		return nil, true
	}
	if v = v.Expand(); v.Kind != value.Composite || !v.Shape().Sequence() {
		return nil, false
	}
	var list []string
	for i := range v.Len() {
		element, ok := text(v.Element(i))
		if !ok {
			return nil, false
		}
		list = append(list, element)
	}
	return list, true
}

// keyed returns a map or object whose keys are all in sight, or else nil.
func keyed(v *value.Value) *value.Value {
	if v == nil {
		return nil
	}
	if v = v.Expand(); v.Kind != value.Composite || !v.Shape().Keyed() || v.Partial() {
		return nil
	}
	return v
}

// member returns an attribute that is certainly there, or nil.
func member(v *value.Value, name string) *value.Value {
	if v == nil {
		return nil
	}
	if v = v.Expand(); v.Kind != value.Composite || !v.Shape().Keyed() || !slices.Contains(v.Keys(), name) {
		return nil
	}
	return v.Get(name)
}

// export returns what is certain of a value, with an unknown for each part that is not, and
// whether any of that must not be shown.
func export(v *value.Value) (view cty.Value, isPrivate bool) {
	if v.Kind == value.Known {
		return v.Unmarked(), v.Is(value.Private)
	}
	if v.Kind != value.Composite || v.Partial() || v.Shape() == value.Set && v.MayHave(value.OpaquePart|value.NotWhollyKnown) {
		return cty.DynamicVal, v.Is(value.Private)
	}
	elements, attributes := make([]cty.Value, v.Len()), map[string]cty.Value{}
	isPrivate = v.Is(value.Private)
	for i := range elements {
		element, private := export(v.Element(i))
		elements[i], isPrivate = element, isPrivate || private
		if v.Shape().Keyed() {
			attributes[v.Keys()[i]] = element
		}
	}
	if v.Shape().Keyed() {
		return cty.ObjectVal(attributes), isPrivate
	}
	return cty.TupleVal(elements), isPrivate
}
