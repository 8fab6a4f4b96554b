package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// shorthandTypes are the collection types that can be written without an element type.
var shorthandTypes = map[string]cty.Type{"list": cty.List(cty.DynamicPseudoType), "map": cty.Map(cty.DynamicPseudoType)}

func (d *declarations) decodeType(expression hclsyntax.Expression) (cty.Type, *typeexpr.Defaults) {
	if shorthand, ok := shorthandTypes[hcl.ExprAsKeyword(expression)]; ok {
		return shorthand, nil
	}
	if d.refuseQuotes(expression) {
		return cty.DynamicPseudoType, nil
	}
	decoded, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expression)
	if diagnostics.HasErrors() {
		span := expression.Range()
		if subject := diagnostics[0].Subject; subject != nil {
			span = *subject
		}
		d.report(span, "the type is not valid: "+diagnostics[0].Detail)
		return cty.DynamicPseudoType, nil
	}
	return decoded, defaults
}
