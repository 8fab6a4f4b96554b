package eval

import (
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// priorObject is an object in the state.
type priorObject struct {
	*config.StateInstance
	path       address
	attributes map[string]json.RawMessage
}

// attribute decodes a stored attribute. The state may come from another version of the provider.
func (o *priorObject) attribute(name string, ty cty.Type) (cty.Value, bool) {
	if o.attributes == nil && json.Unmarshal(o.Attributes, &o.attributes) != nil {
		return cty.NilVal, false
	}
	raw, ok := o.attributes[name]
	if !ok {
		return cty.NilVal, false
	}
	if stored, err := ctyjson.Unmarshal(raw, ty); err == nil {
		return stored, true
	}
	var untyped ctyjson.SimpleJSONValue
	err := untyped.UnmarshalJSON(raw)
	return untyped.Value, err == nil && ty == cty.DynamicPseudoType
}

// holds reports whether the state has a known value already. Unless exact, it allows for what
// providers do to values: they fill in attributes, reorder lists and reformat JSON.
func (o *priorObject) holds(name string, given *value.Value, exact bool) bool {
	stored, ok := o.attribute(name, cty.DynamicPseudoType)
	view, _ := given.View().UnmarkDeep()
	return !ok || equivalent(view, stored, exact)
}

func equivalent(given, stored cty.Value, exact bool) bool {
	switch givenShape, storedShape := value.ShapeOf(given.Type()), value.ShapeOf(stored.Type()); {
	case !given.IsKnown():
		return true
	case given.IsNull():
		return stored.IsNull() || !exact
	case stored.IsNull():
		return !exact && blank(given)
	case givenShape == value.Scalar:
		converted, err := convert.Convert(stored, given.Type())
		return err == nil && converted.Equals(given).True() || !exact && sameJSON(given, stored)
	case givenShape.Keyed() && storedShape.Keyed():
		storedByKey := stored.AsValueMap()
		for key, element := range given.AsValueMap() {
			other, ok := storedByKey[key]
			if !ok && !element.IsNull() || ok && !equivalent(element, other, exact) {
				return false
			}
			delete(storedByKey, key)
		}
		return len(storedByKey) == 0 || !exact
	case givenShape.Sequence() && storedShape.Sequence():
		return equivalentElements(given.AsValueSlice(), stored.AsValueSlice(), exact, exact && givenShape != value.Set)
	}
	return !exact // such as one block, which is stored as an object
}

func equivalentElements(given, stored []cty.Value, exact, inOrder bool) bool {
	if inOrder {
		return slices.EqualFunc(given, stored, func(a, b cty.Value) bool { return equivalent(a, b, exact) })
	}
	return len(given) == len(stored) && !slices.ContainsFunc(given, func(a cty.Value) bool {
		return !slices.ContainsFunc(stored, func(b cty.Value) bool { return equivalent(a, b, exact) })
	})
}

func blank(v cty.Value) bool {
	if v.CanIterateElements() {
		return v.LengthInt() == 0
	}
	return v.RawEquals(cty.False) || v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.Zero)
}

func sameJSON(a, b cty.Value) bool {
	var decoded [2]ctyjson.SimpleJSONValue
	for i, text := range []cty.Value{a, b} {
		if text.Type() != cty.String || !json.Valid([]byte(text.AsString())) || decoded[i].UnmarshalJSON([]byte(text.AsString())) != nil {
			return false
		}
	}
	return decoded[0].RawEquals(decoded[1].Value)
}
