package nulls

import (
	"maps"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
)

// tree has the places in a value where a null may be. It is immutable, and nil where there is none.
type tree struct {
	// null is about the value itself.
	null bool
	// named has the attributes or keys that are known to lead to a null, and rest is for any element.
	named map[string]*tree
	rest  *tree
	size  int
}

// maxTreeSize bounds a tree, past which any part of its value is taken to hold nulls.
const maxTreeSize = 2_000

var (
	null = &tree{null: true, size: 1}
	// anywhere is its own element, and anywhereInside is such a value that is not itself null.
	anywhere       = func() *tree { t := &tree{null: true, size: 1}; t.rest = t; return t }()
	anywhereInside = &tree{rest: anywhere, size: 1}
)

func newTree(isNull bool, named map[string]*tree, rest *tree) *tree {
	t := &tree{null: isNull, named: named, rest: rest, size: 1}
	for _, part := range named {
		t.size += part.size
	}
	if rest != nil {
		t.size += rest.size
	}
	switch {
	case t.size == 1 && isNull:
		return null
	case t.size == 1:
		return nil
	case t.size > maxTreeSize:
		return &tree{null: isNull, rest: anywhere, size: 1}
	}
	return t
}

func (t *tree) isNull() bool { return t != nil && t.null }

func (t *tree) hasInside() bool { return t != nil && (t.rest != nil || len(t.named) > 0) }

func (t *tree) notNull() *tree {
	if !t.isNull() {
		return t
	}
	return newTree(false, t.named, t.rest)
}

func (t *tree) or(other *tree) *tree {
	switch {
	case other == nil || other == t || t == anywhere || other == null && t.isNull():
		return t
	case t == nil || other == anywhere:
		return other
	}
	named := t.named
	if len(named) == 0 {
		named = other.named
	} else if len(other.named) > 0 {
		named = maps.Clone(named)
		for name, part := range other.named {
			named[name] = named[name].or(part)
		}
	}
	return newTree(t.null || other.null, named, t.rest.or(other.rest))
}

// attribute returns the tree of the element with a name, or with "", that of any.
func (t *tree) attribute(name string) *tree {
	switch {
	case t == nil:
		return nil
	case name != "":
		return t.rest.or(t.named[name])
	}
	element := t.rest
	for _, part := range t.named {
		element = element.or(part)
	}
	return element
}

// object gathers the attributes of a tree that is being made.
type object map[string]*tree

func (o *object) set(name string, t *tree) {
	if t == nil {
		return
	}
	if *o == nil {
		*o = object{}
	}
	(*o)[name] = (*o)[name].or(t)
}

// omitted has the nulls that a type leaves in a value: its optional attributes without a default.
func omitted(ty cty.Type, defaults *typeexpr.Defaults) *tree {
	below := func(name string) *typeexpr.Defaults {
		if defaults == nil {
			return nil
		}
		return defaults.Children[name]
	}
	var named object
	var rest *tree
	switch {
	case ty.IsCollectionType():
		rest = omitted(ty.ElementType(), below(""))
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			rest = rest.or(omitted(element, nil))
		}
	case ty.IsObjectType():
		for name, attribute := range ty.AttributeTypes() {
			named.set(name, omitted(attribute, below(name)))
			if defaults != nil && defaults.DefaultValues[name].Type() != cty.NilType {
				named.set(name, ofValue(defaults.DefaultValues[name]).nulls)
			} else if ty.AttributeOptional(name) {
				named.set(name, null)
			}
		}
	}
	return newTree(false, named, rest)
}

// fitted returns the nulls that are left in a value once it has a type. The type fills in those of
// the attributes that have a default, and drops what it has no place for.
func (t *tree) fitted(ty cty.Type, defaults *typeexpr.Defaults) *tree {
	if !t.hasInside() || ty == cty.DynamicPseudoType || ty.IsTupleType() {
		return t
	}
	var children map[string]*typeexpr.Defaults
	var values map[string]cty.Value
	if defaults != nil {
		children, values = defaults.Children, defaults.DefaultValues
	}
	var named object
	var rest *tree
	switch {
	case ty.IsCollectionType():
		rest = t.attribute("").fitted(ty.ElementType(), children[""])
	case ty.IsObjectType():
		for name, attribute := range ty.AttributeTypes() {
			part := t.attribute(name).fitted(attribute, children[name])
			if _, filled := values[name]; filled {
				part = part.notNull()
			}
			named.set(name, part)
		}
	}
	return newTree(t.null, named, rest)
}
