package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

// decodedType stands in a syntax tree for a variable's valid type, such as list(string). The types
// of a typical module would be a large part of its trees, and only what they decode to is read again.
type decodedType struct {
	*hclsyntax.LiteralValueExpr
	ty       cty.Type
	defaults *typeexpr.Defaults
}

// parseBlocks is parseBody for top-level blocks, and decodes the types of variables.
func parseBlocks(file *source.File, start hcl.Pos, end int) (*hclsyntax.Body, *fault) {
	body, failure := parseBody(file, start, end)
	if failure == nil {
		decodeTypes(body)
	}
	return body, failure
}

func decodeTypes(body *hclsyntax.Body) {
	for _, block := range body.Blocks {
		if call, ok := argument(block.Body, "type").(*hclsyntax.FunctionCallExpr); ok && block.Type == "variable" {
			if ty, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(call); !diagnostics.HasErrors() {
				block.Body.Attributes["type"].Expr = &decodedType{&hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: call.Range()}, ty, defaults}
			}
		}
	}
}

// TypeSyntax returns a variable's type as it is written, given its expression and the text of that.
func TypeSyntax(expression hclsyntax.Expression, text string) hclsyntax.Expression {
	if decoded, ok := expression.(*decodedType); ok {
		expression, _ = hclsyntax.ParseExpression([]byte(text), decoded.SrcRange.Filename, decoded.SrcRange.Start) // it has parsed before
	}
	return expression
}

// shorthandTypes are the collection types that can be written without an element type.
var shorthandTypes = map[string]cty.Type{"list": cty.List(cty.DynamicPseudoType), "map": cty.Map(cty.DynamicPseudoType)}

func (d *declarations) decodeType(expression hclsyntax.Expression) (cty.Type, *typeexpr.Defaults) {
	if decoded, ok := expression.(*decodedType); ok {
		return decoded.ty, decoded.defaults
	}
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
