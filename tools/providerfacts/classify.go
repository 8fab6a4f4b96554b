package main

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// classify records what an attribute is when unset, given its value in one or more plans.
func classify(attribute *provider.Attribute, legacy bool, values ...cty.Value) {
	value := values[0]
	switch {
	case slices.ContainsFunc(values, func(other cty.Value) bool { return !other.RawEquals(value) }):
		fill(attribute)
	case !value.IsKnown():
		attribute.Unset, attribute.NotNull = provider.Unknown, value.Range().DefinitelyNotNull()
	case attribute.Computed && (legacy || !attribute.Configurable || value.IsNull()):
		// This cannot be a declared default: the provider's code set it, and may set another.
		fill(attribute)
	case value.IsNull(), attribute.IsBlock && attribute.Type.IsCollectionType() && value.LengthInt() == 0:
		attribute.Unset = provider.Null
	case attribute.IsBlock || !value.IsWhollyKnown() || mentionsOurOwn(value):
		fill(attribute)
	case attribute.Sensitive && attribute.Type == cty.String:
		fill(attribute) // no table holds a password, not even a default one
	default:
		attribute.Unset, attribute.Default = provider.Defaulted, value
	}
}

func fill(attribute *provider.Attribute) {
	attribute.Unset, attribute.Default, attribute.NotNull = provider.Filled, cty.NilVal, false
}

func mentionsOurOwn(value cty.Value) bool {
	text := value.GoString()
	return slices.ContainsFunc(ourOwn, func(own string) bool { return strings.Contains(text, own) })
}
