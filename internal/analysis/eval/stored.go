package eval

import (
	"encoding/json"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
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

// holds reports whether the state has a known value already.
func (o *priorObject) holds(name string, given *value.Value, like provider.Likeness) bool {
	stored := o.part(name)
	view, _ := given.View().UnmarkDeep()
	return stored.Type() == cty.NilType || like.Equivalent(view, stored)
}
