package resource

import (
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

// afterApply is an attribute after apply: a made-up value if it identifies the object, as an id or ARN does, and
// otherwise opaque.
func (o *object) afterApply(at field, planned *value.Value) *value.Value {
	filled := o.filled(at)
	switch isText := at.ty() == cty.String || at.attribute == nil; {
	case !planned.MayHave(value.NotWhollyKnown | value.OpaquePart | value.UnknownInChoice):
		return planned
	case isText && provider.Identifies(o.block.Type, at.name) && (at.name == "id" || o.set(at.name) == nil):
		return value.Of(cty.StringVal(o.planner.Identify(o.address() + "." + at.name))).WithInputs(filled.Inputs)
	case planned.Kind == value.Composite:
		return planned
	case at.ty() == cty.DynamicPseudoType && planned.Kind != value.Unsure:
		return filled.WithView(cty.UnknownVal(planned.Type()))
	}
	return filled
}
