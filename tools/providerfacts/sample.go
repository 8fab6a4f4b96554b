package main

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// sampleTexts are tried in turn for a string. A plan skips validation, so few providers are particular.
var sampleTexts = []cty.Value{
	cty.StringVal("sample1"),
	cty.StringVal("arn:aws:iam::" + awsAccount + ":role/sample"),
	cty.StringVal(`{"sample":"text"}`),
	cty.StringVal("2031-02-03T04:05:06Z"),
	cty.StringVal("10.11.0.0/16"),
	cty.StringVal("7h"),
}

// untidyTexts are changed by a provider that normalises JSON or case, trims, or hashes.
var untidyTexts = []cty.Value{cty.StringVal("{ \"Sample\": \"Text\" }\n"), cty.StringVal("Sample-Text.")}

// unknownText makes every primitive in a sample unknown.
var unknownText = cty.UnknownVal(cty.String)

// arguments are what a configuration sets in one block.
type arguments map[string]cty.Value

// with returns a copy in which each of names is set to a sample made of text.
func (a arguments) with(schema *provider.Schema, text cty.Value, names ...string) arguments {
	result := arguments{}
	maps.Copy(result, a)
	for _, name := range names {
		result[name] = sampleAttribute(schema.Attributes[name], text)
	}
	return result
}

func (a arguments) has(name string) bool {
	_, ok := a[name]
	return ok
}

// object returns the block as an engine decodes it.
func (a arguments) object(schema *provider.Schema) cty.Value {
	values := map[string]cty.Value{}
	for name, attribute := range schema.Attributes {
		switch {
		case a.has(name):
			values[name] = a[name]
		case attribute.IsBlock:
			values[name] = empty(attribute.Type)
		default:
			values[name] = cty.NullVal(attribute.Type)
		}
	}
	return cty.ObjectVal(values)
}

func sampleAttribute(attribute *provider.Attribute, text cty.Value) cty.Value {
	nested := attribute.Nested
	if nested == nil {
		return sampleValue(attribute.Type, text)
	}
	return holding(attribute.Type, arguments{}.with(nested, text, smallestBlocks(nested)[0]...).object(nested))
}

func sampleValue(t cty.Type, text cty.Value) cty.Value {
	switch {
	case !text.IsKnown():
		return cty.UnknownVal(t)
	case t == cty.Bool:
		return cty.True
	case t == cty.Number:
		return cty.NumberIntVal(1)
	case t.IsCollectionType():
		return holding(t, sampleValue(t.ElementType(), text))
	case t.IsObjectType():
		values := map[string]cty.Value{}
		for name, fieldType := range t.AttributeTypes() {
			values[name] = sampleValue(fieldType, text)
		}
		return cty.ObjectVal(values)
	case t.IsTupleType():
		var values []cty.Value
		for _, elementType := range t.TupleElementTypes() {
			values = append(values, sampleValue(elementType, text))
		}
		return cty.TupleVal(values)
	default:
		return text
	}
}

// holding returns a collection like t of just element, or element itself if t is no collection.
func holding(t cty.Type, element cty.Value) cty.Value {
	switch {
	case t.IsListType():
		return cty.ListVal([]cty.Value{element})
	case t.IsSetType():
		return cty.SetVal([]cty.Value{element})
	case t.IsMapType():
		return cty.MapVal(map[string]cty.Value{"sample": element})
	default:
		return element
	}
}

// smallestBlocks returns one or two ways to fill in a nested block, so that each optional argument
// is unset in one of them. The legacy SDK takes an empty block for a missing one, so a block that
// requires nothing gets one optional argument.
func smallestBlocks(schema *provider.Schema) [][]string {
	required := namesWhere(schema, isRequired)
	simple := namesWhere(schema, func(a *provider.Attribute) bool { return isOptional(a) && a.Nested == nil })
	switch {
	case len(required) > 0 || len(simple) == 0:
		return [][]string{required}
	case len(simple) == 1:
		return [][]string{simple, nil}
	default:
		return [][]string{simple[:1], simple[1:2]}
	}
}

func namesWhere(schema *provider.Schema, keep func(*provider.Attribute) bool) []string {
	var names []string
	for _, name := range schema.Names {
		if keep(schema.Attributes[name]) {
			names = append(names, name)
		}
	}
	return names
}

// A write-only argument is null in every plan, so none is ever set.
func isSettable(a *provider.Attribute) bool { return a.Configurable && !a.WriteOnly }
func isRequired(a *provider.Attribute) bool { return isSettable(a) && a.Required }
func isOptional(a *provider.Attribute) bool { return isSettable(a) && !a.Required }
