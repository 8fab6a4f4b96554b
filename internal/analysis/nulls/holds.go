package nulls

import "github.com/zclconf/go-cty/cty"

// Holds bounds what a value may hold, whatever the inputs are.
type Holds struct {
	nulls *tree
	// scalars has a bit for each level at which a string, number or bool may be: the value itself,
	// its elements, theirs, and so on.
	scalars uint16
	// marked means that some of it may be sensitive or ephemeral.
	marked bool
	// open means that a root variable with no value in sight has a say in it.
	open bool
}

// Null reports whether the value itself may be a null that really flows.
func (h Holds) Null() bool { return h.nulls.isNull() }

// Scalar reports whether it may be a string, number or bool that the configuration gives.
func (h Holds) Scalar() bool { return h.scalars&1 != 0 }

// Marked reports whether it may be sensitive or ephemeral.
func (h Holds) Marked() bool { return h.marked }

func (h Holds) or(other Holds) Holds {
	return Holds{h.nulls.or(other.nulls), h.scalars | other.scalars, h.marked || other.marked, h.open || other.open}
}

func (h Holds) with(nulls *tree) Holds {
	h.nulls = h.nulls.or(nulls)
	return h
}

// attribute is what the element with a name holds, or with "", any element.
func (h Holds) attribute(name string) Holds {
	return Holds{h.nulls.attribute(name), h.scalars >> 1, h.marked, h.open}
}

func (h Holds) element() Holds { return h.attribute("") }

// collection is what a collection of such values holds.
func (h Holds) collection() Holds {
	if h.scalars <<= 1; h.nulls != nil {
		h.nulls = newTree(false, nil, h.nulls)
	}
	return h
}

func (h Holds) notNull() Holds {
	h.nulls = h.nulls.notNull()
	return h
}

// plain is what the value passes on to any that is worked out from it.
func (h Holds) plain() Holds { return Holds{marked: h.marked, open: h.open} }

// scalar is what a string, number or bool that is worked out from the value holds.
func (h Holds) scalar() Holds { return Holds{scalars: 1, marked: h.marked, open: h.open} }

// entries gathers what an object holds.
type entries struct {
	named object
	rest  Holds
}

// add takes an attribute, whose name is "" where it is not written out.
func (e *entries) add(name string, h Holds) {
	if name != "" {
		e.named.set(name, h.nulls)
		h.nulls = nil
	}
	e.rest = e.rest.or(h)
}

func (e *entries) holds() Holds {
	h := e.rest.collection()
	if e.named != nil {
		h.nulls = newTree(false, e.named, e.rest.nulls)
	}
	return h
}

func ofValue(v cty.Value) Holds {
	v, marks := v.Unmark()
	h := Holds{marked: len(marks) > 0}
	switch {
	case !v.IsKnown():
		h.open = true
	case v.IsNull():
		h.nulls = null
	case v.CanIterateElements():
		var all entries
		for key, element := range v.Elements() {
			name := ""
			if v.Type().IsObjectType() {
				name = key.AsString()
			}
			all.add(name, ofValue(element))
		}
		return h.or(all.holds())
	default:
		h.scalars = 1
	}
	return h
}
