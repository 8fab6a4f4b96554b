package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/value"
)

// convertType gives count a number, or for_each a set of strings.
func (p *problem) convertType() []candidate {
	argument, ok := p.nodeAt(p.Site).(*hclsyntax.Attribute)
	if !ok {
		return nil
	}
	site := argument.Expr
	if p.Code == diag.InvalidCount {
		return p.toNumber(site)
	}
	const asText = "Convert the elements to strings"
	if call := callOf(site, "toset"); call != nil && p.holdsNumbers(call.Args[0]) {
		return propose(true, surround(call.Args[0], "[for item in ", " : tostring(item)]"), asText)
	}
	if p.holdsNumbers(site) {
		return propose(true, surround(site, "toset([for item in ", " : tostring(item)])"), asText)
	}
	if p.meansPositions(site) {
		return nil
	}
	if p.isList(site, 0) {
		return propose(true, surround(site, "toset(", ")"), "Convert the list to a set")
	}
	// Other callers may pass a map to a variable without a type, so this caller converts its own list.
	if variable, path := p.variableOf(p.resolve(site)); p.takesAnything(site) {
		if passed := p.argumentFor(p.moduleOf(site), variable.Name); passed != nil {
			if list := p.member(passed.Expr, path); list != nil && p.isList(list, 0) && covers(passed.Range(), list.Range()) {
				return propose(false, surround(list, "toset(", ")"), "Pass a set as %s: the module sees no order or duplicates in it", variable.Name)
			}
		} else if p.hop(value.Default, value.Assigned) >= 0 {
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

func (p *problem) toNumber(site hclsyntax.Expression) []candidate {
	switch {
	case p.isBool(site):
		return propose(true, one(insertAfter(site.Range(), " ? 1 : 0")), "Make one instance when %s is true", p.brief(site))
	case p.isList(site, 0) || p.declaredType(site).IsCollectionType():
		return propose(true, surround(site, "length(", ")"), "Make one instance for each element of %s", p.brief(site))
	}
	return nil
}
