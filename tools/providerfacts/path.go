package main

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// maxDepth limits how deep in nested blocks arguments are edited.
const maxDepth = 6

// path names an attribute at any depth, such as metadata.name. No sample has two blocks of one
// name, so it needs no indexes.
type path string

func (p path) names() []string { return strings.Split(string(p), ".") }

func (p path) top() string {
	name, _, _ := strings.Cut(string(p), ".")
	return name
}

// parent is empty for an attribute of the resource itself.
func (p path) parent() path { return p[:max(0, strings.LastIndexByte(string(p), '.'))] }

func (p path) within(outer path) bool {
	return p == outer || strings.HasPrefix(string(p), string(outer)+".")
}

// attribute returns nil if the schema has no such path.
func (p path) attribute(schema *provider.Schema) (attribute *provider.Attribute) {
	for _, name := range p.names() {
		if attribute = schema.Attribute(name); attribute == nil {
			return nil
		}
		schema = attribute.Nested
	}
	return attribute
}

// in returns the value at the path. It is null inside a block that is not there.
func (p path) in(object cty.Value) cty.Value {
	for _, name := range p.names() {
		if object = onlyElement(object); !object.IsKnown() {
			return cty.DynamicVal
		}
		if object.IsNull() || !object.Type().IsObjectType() || !object.Type().HasAttribute(name) {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		object = object.GetAttr(name)
	}
	return object
}

func (p path) isIn(object cty.Value) bool { return !onlyElement(p.in(object)).IsNull() }

func (p path) differs(a, b cty.Value) bool {
	if a, b = p.in(a), p.in(b); onlyElement(a).IsNull() && onlyElement(b).IsNull() {
		return false
	}
	return !a.RawEquals(b)
}

// onlyElement is the inverse of holding. It is null for an empty collection.
func onlyElement(v cty.Value) cty.Value {
	if !v.IsKnown() || v.IsNull() || !v.Type().IsCollectionType() {
		return v
	}
	for _, element := range v.Elements() {
		return element
	}
	return cty.NullVal(v.Type().ElementType())
}

// leaves lists the arguments that hold no blocks, down to a depth.
func leaves(schema *provider.Schema, prefix path, depth int) []path {
	var found []path
	for _, name := range schema.Names {
		switch attribute := schema.Attributes[name]; {
		case !isSettable(attribute) || prefix == "" && (name == "id" || name == "timeouts"):
		case attribute.Nested == nil:
			found = append(found, prefix+path(name))
		case depth > 0:
			found = append(found, leaves(attribute.Nested, prefix+path(name)+".", depth-1)...)
		}
	}
	return found
}

// overlay returns a configuration with some leaves set, and the blocks around them.
func (s samples) overlay(schema *provider.Schema, object cty.Value, set []path, pick func(*provider.Attribute) cty.Value) cty.Value {
	values, inner := object.AsValueMap(), map[string][]path{}
	for _, leaf := range set {
		if name, rest, isNested := strings.Cut(string(leaf), "."); isNested {
			inner[name] = append(inner[name], path(rest))
		} else {
			values[name] = pick(schema.Attributes[name])
		}
	}
	for name, set := range inner {
		attribute, element := schema.Attributes[name], onlyElement(values[name])
		if element.IsNull() || !element.IsKnown() {
			element = s.required(attribute.Nested).object(attribute.Nested)
		}
		values[name] = holding(attribute.Type, s.overlay(attribute.Nested, element, set, pick))
	}
	return cty.ObjectVal(values)
}
