package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
)

// isSolid reports whether an expression is text that is never null or empty, whatever the inputs.
func (p *problem) isSolid(expr hclsyntax.Expression, depth int) bool {
	expr = p.resolve(expr)
	if conditional, ok := expr.(*hclsyntax.ConditionalExpr); ok {
		return depth < maxDepth && p.isSolid(conditional.TrueResult, depth+1) && p.isSolid(conditional.FalseResult, depth+1)
	}
	block, _ := p.blockOf(expr)
	switch {
	case isSplat(expr) || depth >= maxDepth:
		return false
	case block == nil:
		return p.isSolidElement(expr, depth+1)
	}
	if block.Kind != config.Call {
		return p.readsOwnAttribute(expr) && isOwnIdentifier(block, lastName(expr))
	}
	result, _ := p.outputOf(expr)
	return result != nil && p.isSolid(result, depth+1)
}

// isSolidElement is isSolid for an attribute of each.value or a loop variable, and for an element of
// a local.
func (p *problem) isSolidElement(expr hclsyntax.Expression, depth int) bool {
	if collection, attribute := p.repeatedOver(expr); collection != nil {
		block, names := p.blockOf(p.resolve(collection))
		whole, ok := p.resolve(collection).(*hclsyntax.ScopeTraversalExpr)
		return ok && block != nil && len(whole.Traversal) == names && isOwnIdentifier(block, attribute)
	}
	reference, steps := rootOf(expr), 3
	if index, ok := expr.(*hclsyntax.IndexExpr); ok && index.Collection == hclsyntax.Expression(reference) {
		steps = 2
	} else if expr != hclsyntax.Expression(reference) {
		return false
	}
	if len(reference.Traversal) != steps || reference.Traversal.RootName() != "local" || len(namesOf(reference)) < 2 {
		return false
	}
	local := p.moduleOf(expr).Locals[namesOf(reference)[1]]
	if local == nil || local.Expr == nil {
		return false
	}
	switch collection := p.exprAt(local.Expr.Range()).(type) {
	case *hclsyntax.ForExpr:
		return !collection.Group && p.isSolid(collection.ValExpr, depth)
	case *hclsyntax.SplatExpr:
		block, _ := p.blockOf(collection)
		return p.readsOwnAttribute(collection) && isOwnIdentifier(block, lastName(collection))
	case *hclsyntax.ObjectConsExpr:
		return !slices.ContainsFunc(collection.Items, func(item hclsyntax.ObjectConsItem) bool { return !p.isSolid(item.ValueExpr, depth) })
	}
	return false
}

// repeatedOver returns, for each.value.a or item.a, the collection that is repeated over and the attribute.
func (p *problem) repeatedOver(expr hclsyntax.Expression) (hclsyntax.Expression, string) {
	reference, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(namesOf(reference)) != len(reference.Traversal) {
		return nil, ""
	}
	names := namesOf(reference)
	if forEach := p.soleArgument(p.topBlock(expr), "for_each"); forEach != nil && len(names) == 3 && names[0] == "each" && names[1] == "value" {
		return forEach.Expr, names[2]
	}
	for node := p.parent(expr); node != nil && len(names) == 2; node = p.parent(node) {
		if loop, ok := node.(*hclsyntax.ForExpr); ok && loop.ValVar == names[0] {
			return loop.CollExpr, names[1]
		}
	}
	return nil, ""
}

// readsOwnAttribute reports whether a chain of accesses ends at an attribute of a block's instances,
// and not at the block or somewhere deeper.
func (p *problem) readsOwnAttribute(expr hclsyntax.Expression) bool {
	block, names := p.blockOf(expr)
	if block == nil || lastName(expr) == "" {
		return false
	}
	return strings.Count(withoutKeys(p.text(bare(expr))), ".")-strings.Count(p.text(bare(expr)), ".*") == names
}

// isOwnIdentifier reports whether every object of a type has this attribute. One such as kms_key_id,
// which names another object, may well be empty.
func isOwnIdentifier(block *config.Block, attribute string) bool {
	if block.Kind == config.Call {
		return false
	}
	switch attribute {
	case "id", "arn", "self_link":
		return true
	case "hex":
		return block.Type == "random_id"
	case "json":
		return block.Type == "aws_iam_policy_document"
	}
	noun, found := strings.CutSuffix(attribute, "_id")
	return found && strings.HasSuffix(block.Type, "_"+noun)
}
