package provider

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Likeness is how near an argument must come to the state's value for a provider to see no change.
type Likeness uint8

// The kinds of Likeness. Each allows what the one before it does.
const (
	Identical Likeness = iota
	// SameButBlanks takes a map with nothing but nulls in it for null, as random and null do.
	SameButBlanks
	// NothingMore allows for reordered lists and reformatted JSON too, and "", false or 0 for null.
	NothingMore
	// Roughly also lets the provider fill in what is not set.
	Roughly
)

// Likeness says how the provider compares one of the type's arguments, at any depth. Both may be nil.
func (s *Schema) Likeness(attribute *Attribute) Likeness {
	switch {
	case attribute == nil:
		return Roughly
	case s.Exact:
		return Identical
	case s.Strict && attribute.Change != Unmeasured:
		return SameButBlanks
	case attribute.Nested == nil && !attribute.Computed:
		return NothingMore
	}
	return Roughly
}

// Equivalent reports whether the provider sees no change from a stored value to a given one.
// The parts of given that are not known are taken to be unchanged.
func (like Likeness) Equivalent(given, stored cty.Value) bool {
	switch givenType, storedType := given.Type(), stored.Type(); {
	case !given.IsKnown():
		return true
	case given.IsNull():
		return like == Roughly || like.TakesForNull(stored)
	case stored.IsNull():
		return like.TakesForNull(given)
	case givenType.IsPrimitiveType():
		return converts(stored, given) || converts(given, stored) || like >= NothingMore && sameJSON(given, stored)
	case isKeyed(givenType) && isKeyed(storedType):
		storedByKey := stored.AsValueMap()
		for key, element := range given.AsValueMap() {
			other, ok := storedByKey[key]
			if !ok && !element.IsNull() || ok && !like.Equivalent(element, other) {
				return false
			}
			delete(storedByKey, key)
		}
		maps.DeleteFunc(storedByKey, func(_ string, element cty.Value) bool { return like != Identical && element.IsNull() })
		return len(storedByKey) == 0 || like == Roughly
	case isSequence(givenType) && isSequence(storedType):
		return like.equivalentElements(given.AsValueSlice(), stored.AsValueSlice(), like < NothingMore && !givenType.IsSetType())
	}
	return like >= NothingMore // such as one block, which is stored as an object
}

func isKeyed(t cty.Type) bool    { return t.IsMapType() || t.IsObjectType() }
func isSequence(t cty.Type) bool { return t.IsListType() || t.IsSetType() || t.IsTupleType() }

// converts reports whether a value becomes another by conversion. Numbers lose digits on the way to text.
func converts(from, to cty.Value) bool {
	converted, err := convert.Convert(from, to.Type())
	return err == nil && converted.Equals(to).True()
}

func (like Likeness) equivalentElements(given, stored []cty.Value, inOrder bool) bool {
	if inOrder {
		return slices.EqualFunc(given, stored, like.Equivalent)
	}
	return len(given) == len(stored) && !slices.ContainsFunc(given, func(a cty.Value) bool {
		return !slices.ContainsFunc(stored, func(b cty.Value) bool { return like.Equivalent(a, b) })
	})
}

// TakesForNull reports whether the provider sees no difference between a known value and null.
func (like Likeness) TakesForNull(v cty.Value) bool {
	switch {
	case v.IsNull() || like == Identical:
		return v.IsNull()
	case v.CanIterateElements():
		for _, element := range v.Elements() {
			if !element.IsNull() {
				return false
			}
		}
		return true
	}
	return like >= NothingMore && (v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.False) || v.RawEquals(cty.Zero))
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

// Upgrades reports whether an older version of the provider stored the attribute in a way that this
// one upgrades, so that a difference is no change. Stored is cty.NilVal if the state lacks it.
func (a *Attribute) Upgrades(stored cty.Value, isSet bool) bool {
	switch {
	case a == nil:
		return false
	case stored.Type() == cty.NilType || stored.IsNull():
		return a.Required || a.Unset == Defaulted
	}
	return a.OnceStoredEmpty && !isSet && stored.RawEquals(cty.StringVal(""))
}
