package eval

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"tfknown-ls/internal/analysis/provider"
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

// part returns a stored attribute with the type that its text has, or cty.NilVal.
func (o *priorObject) part(name string) cty.Value {
	if stored, ok := o.attribute(name, cty.DynamicPseudoType); ok {
		return stored
	}
	return cty.NilVal
}

// partOf takes an element out of something stored, or returns cty.NilVal.
func partOf(stored, key cty.Value) cty.Value {
	if stored.Type() == cty.NilType {
		return cty.NilVal
	}
	element, diagnostics := hcl.Index(stored, key, nil)
	if diagnostics.HasErrors() {
		return cty.NilVal
	}
	return element
}

// isOutdated reports whether an older version of the provider stored an attribute in a way that this
// one upgrades: as null where there must be a value, or as "" for an override_special that is unset.
func (o *priorObject) isOutdated(name string, attribute *provider.Attribute, given *value.Value) bool {
	stored := o.part(name)
	if stored.Type() == cty.NilType || stored.IsNull() {
		return attribute != nil && (attribute.Required || attribute.Unset == provider.Defaulted)
	}
	return name == "override_special" && stored.RawEquals(cty.StringVal("")) && (given == nil || given.IsNull())
}

// likeness is how near a value must come to the state's to be no change.
type likeness uint8

const (
	identical likeness = iota
	// sameButBlanks takes a map with nothing but nulls in it for null, as random and null do.
	sameButBlanks
	// nothingMore allows for reordered lists and reformatted JSON too, and "", false or 0 for null.
	nothingMore
	// roughly also lets the provider fill in what is not set.
	roughly
)

// holds reports whether the state has a known value already.
func (o *priorObject) holds(name string, given *value.Value, like likeness) bool {
	stored := o.part(name)
	view, _ := given.View().UnmarkDeep()
	return stored.Type() == cty.NilType || equivalent(view, stored, like)
}

func equivalent(given, stored cty.Value, like likeness) bool {
	switch givenShape, storedShape := value.ShapeOf(given.Type()), value.ShapeOf(stored.Type()); {
	case !given.IsKnown():
		return true
	case given.IsNull():
		return like == roughly || like.takesForNull(stored)
	case stored.IsNull():
		return like.takesForNull(given)
	case givenShape == value.Scalar:
		return converts(stored, given) || converts(given, stored) || like >= nothingMore && sameJSON(given, stored)
	case givenShape.Keyed() && storedShape.Keyed():
		storedByKey := stored.AsValueMap()
		for key, element := range given.AsValueMap() {
			other, ok := storedByKey[key]
			if !ok && !element.IsNull() || ok && !equivalent(element, other, like) {
				return false
			}
			delete(storedByKey, key)
		}
		maps.DeleteFunc(storedByKey, func(_ string, element cty.Value) bool { return like != identical && element.IsNull() })
		return len(storedByKey) == 0 || like == roughly
	case givenShape.Sequence() && storedShape.Sequence():
		return equivalentElements(given.AsValueSlice(), stored.AsValueSlice(), like, like < nothingMore && givenShape != value.Set)
	}
	return like >= nothingMore // such as one block, which is stored as an object
}

// converts reports whether a value becomes another by conversion. Numbers lose digits on the way to text.
func converts(from, to cty.Value) bool {
	converted, err := convert.Convert(from, to.Type())
	return err == nil && converted.Equals(to).True()
}

func equivalentElements(given, stored []cty.Value, like likeness, inOrder bool) bool {
	if inOrder {
		return slices.EqualFunc(given, stored, func(a, b cty.Value) bool { return equivalent(a, b, like) })
	}
	return len(given) == len(stored) && !slices.ContainsFunc(given, func(a cty.Value) bool {
		return !slices.ContainsFunc(stored, func(b cty.Value) bool { return equivalent(a, b, like) })
	})
}

func (like likeness) takesForNull(v cty.Value) bool {
	switch {
	case v.IsNull() || like == identical:
		return v.IsNull()
	case v.CanIterateElements():
		for _, element := range v.Elements() {
			if !element.IsNull() {
				return false
			}
		}
		return true
	}
	return like >= nothingMore && (v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.False) || v.RawEquals(cty.Zero))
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
