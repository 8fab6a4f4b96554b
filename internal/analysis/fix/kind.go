package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// isText reports whether an expression is a string, if it is not null.
func (p *problem) isText(expr hclsyntax.Expression, depth int) bool {
	switch e := p.resolve(expr).(type) {
	case *hclsyntax.TemplateExpr:
		return true
	case *hclsyntax.ConditionalExpr:
		return depth < maxDepth && (p.isText(e.TrueResult, depth+1) || p.isText(e.FalseResult, depth+1))
	case *hclsyntax.FunctionCallExpr:
		if callOf(e, "try", "one", "coalesce") != nil {
			return depth < maxDepth && p.isText(e.Args[0], depth+1)
		}
		return callOf(e, "tostring", "format", "join", "lower", "upper", "trimspace", "replace", "jsonencode") != nil
	}
	block, _ := p.blockOf(p.resolve(expr))
	return block != nil && isIdentifying(lastName(p.resolve(expr))) || p.isSolid(expr, 0) || p.declaredType(expr) == cty.String
}

// asText writes an expression for a place where the engine used to convert it to a string.
func (p *problem) asText(expr hclsyntax.Expression) string {
	if p.isText(expr, 0) {
		return p.text(expr)
	}
	return "tostring(" + p.text(bare(expr)) + ")"
}

// isBool reports whether an expression is a boolean, as against text that converts to one.
func (p *problem) isBool(expr hclsyntax.Expression) bool {
	switch e := p.resolve(expr).(type) {
	case *hclsyntax.BinaryOpExpr:
		return e.Op.Type == cty.Bool
	case *hclsyntax.UnaryOpExpr:
		return e.Op.Type == cty.Bool
	case *hclsyntax.LiteralValueExpr:
		return e.Val.Type() == cty.Bool
	case *hclsyntax.FunctionCallExpr:
		return callOf(e, "tobool", "can", "contains", "alltrue", "anytrue", "startswith", "endswith", "strcontains", "fileexists") != nil
	}
	return p.declaredType(expr) == cty.Bool
}

// isMap reports whether an expression is a map or an object whatever the inputs.
func (p *problem) isMap(expr hclsyntax.Expression) bool {
	switch e := p.resolve(expr).(type) {
	case *hclsyntax.ObjectConsExpr:
		return true
	case *hclsyntax.ForExpr:
		return e.KeyExpr != nil
	case *hclsyntax.FunctionCallExpr:
		return callOf(e, "merge", "tomap", "zipmap") != nil
	case *hclsyntax.ScopeTraversalExpr:
		if block, names := p.blockOf(e); block != nil {
			return block.ForEach != nil && len(e.Traversal) == names
		}
	}
	ty := p.declaredType(expr)
	return ty.IsMapType() || ty.IsObjectType()
}

// isList reports whether an expression is a list or a tuple whatever the inputs.
func (p *problem) isList(expr hclsyntax.Expression, depth int) bool {
	switch e := p.resolve(expr).(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.SplatExpr:
		return true
	case *hclsyntax.ForExpr:
		return e.KeyExpr == nil
	case *hclsyntax.ConditionalExpr:
		return depth < maxDepth && p.isList(e.TrueResult, depth+1) && p.isList(e.FalseResult, depth+1)
	case *hclsyntax.FunctionCallExpr:
		return slices.Contains([]string{
			"compact", "concat", "distinct", "flatten", "formatlist", "keys", "range", "reverse", "slice", "sort", "split", "tolist", "values",
		}, e.Name)
	case *hclsyntax.ScopeTraversalExpr:
		if block, names := p.blockOf(e); block != nil {
			return block.Count != nil && len(e.Traversal) == names
		}
	}
	ty := p.declaredType(expr)
	return ty.IsListType() || ty.IsTupleType()
}

// isSet reports whether an expression is a set. One branch of a conditional makes the other one too.
func (p *problem) isSet(expr hclsyntax.Expression, depth int) bool {
	if c, ok := p.resolve(expr).(*hclsyntax.ConditionalExpr); ok {
		return depth < maxDepth && (p.isSet(c.TrueResult, depth+1) || p.isSet(c.FalseResult, depth+1))
	}
	return callOf(p.resolve(expr), "toset", "setunion", "setsubtract", "setintersection") != nil || p.declaredType(expr).IsSetType()
}
