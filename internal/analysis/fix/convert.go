package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/value"
)

// convertType gives count a number, or for_each a set of strings.
func (p *problem) convertType() []candidate {
	argument, ok := p.nodeAt(p.Site).(*hclsyntax.Attribute)
	if !ok {
		return nil
	}
	site := argument.Expr
	if p.Code == analysis.InvalidCount {
		return p.toNumber(site)
	}
	const asText = "Convert the elements to strings"
	if call := callOf(site, "toset"); call != nil && p.holdsNumbers(call.Args[0]) {
		return propose(true, surround(call.Args[0], "[for item in ", " : tostring(item)]"), asText)
	}
	if p.holdsNumbers(site) {
		return propose(true, surround(site, "toset([for item in ", " : tostring(item)])"), asText)
	}
	if p.isList(site, 0) && !p.readsAttributesOfEach(p.topBlock(site)) {
		return propose(true, surround(site, "toset(", ")"), "Convert the list to a set")
	}
	// Other callers may pass a map to a variable without a type, so this caller converts its own list.
	if variable, path := p.variableOf(p.resolve(site)); p.takesAnything(site) {
		if passed := p.argumentFor(p.moduleOf(site), variable.Name); passed != nil {
			if list := p.member(passed.Expr, path); list != nil && p.isList(list, 0) && covers(passed.Range(), list.Range()) {
				return propose(false, surround(list, "toset(", ")"), "Pass a set as %s: the module sees no order or duplicates in it", variable.Name)
			}
		} else if p.hop(value.Default, value.Assigned) >= 0 && !p.readsAttributesOfEach(p.topBlock(site)) {
			return propose(false, surround(site, "toset(", ")"), "Convert the list to a set: %s can no longer be a map", variable.Name)
		}
	}
	return nil
}

// holdsNumbers reports whether an expression is a list or set of numbers whatever the inputs.
func (p *problem) holdsNumbers(expr hclsyntax.Expression) bool {
	if tuple, ok := p.resolve(expr).(*hclsyntax.TupleConsExpr); ok && len(tuple.Exprs) > 0 {
		return !slices.ContainsFunc(tuple.Exprs, func(element hclsyntax.Expression) bool {
			v, ok := constant(element)
			return (!ok || v.Type() != cty.Number) && p.declaredType(element) != cty.Number
		})
	}
	ty := p.declaredType(expr)
	return callOf(p.resolve(expr), "range") != nil || (ty.IsListType() || ty.IsSetType()) && ty.ElementType() == cty.Number
}

// readsAttributesOfEach reports whether a block takes its each.value to be an object.
func (p *problem) readsAttributesOfEach(block *hclsyntax.Block) bool {
	return slices.ContainsFunc(p.usesIn(block.Range(), "each", "value"), func(use *hclsyntax.ScopeTraversalExpr) bool { return len(use.Traversal) > 2 })
}

func (p *problem) toNumber(site hclsyntax.Expression) []candidate {
	isBool := p.declaredType(site) == cty.Bool
	switch e := p.resolve(site).(type) {
	case *hclsyntax.BinaryOpExpr:
		isBool = e.Op.Type == cty.Bool
	case *hclsyntax.UnaryOpExpr:
		isBool = e.Op.Type == cty.Bool
	}
	switch {
	case isBool:
		return propose(true, one(insertAfter(site.Range(), " ? 1 : 0")), "Make one instance when %s is true", p.brief(site))
	case p.isList(site, 0) || p.declaredType(site).IsCollectionType():
		return propose(true, surround(site, "length(", ")"), "Make one instance for each element of %s", p.brief(site))
	}
	return nil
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
