package recipes

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
)

// ConvertType gives count a number, or for_each a set of strings.
var ConvertType = &Recipe{
	ID:      "convert-type",
	Codes:   []diag.Code{rules.InvalidCount, rules.InvalidForEach},
	Propose: convertType,
	Rounds:  1,
}

func convertType(p *problem.Problem) []Candidate {
	argument, ok := p.NodeAt(p.Site).(*hclsyntax.Attribute)
	if !ok {
		return nil
	}
	site := argument.Expr
	if p.Code == rules.InvalidCount {
		return toNumber(p, site)
	}
	const asText = "Convert the elements to strings"
	if call := syntax.CallOf(site, "toset"); call != nil && p.HoldsNumbers(call.Args[0]) {
		return propose(syntax.Surround(call.Args[0], "[for item in ", " : tostring(item)]"), asText)
	}
	if p.HoldsNumbers(site) {
		return propose(syntax.Surround(site, "toset([for item in ", " : tostring(item)])"), asText)
	}
	if meansPositions(p, site) {
		return nil
	}
	if p.IsList(site) {
		return propose(syntax.Surround(site, "toset(", ")"), "Convert the list to a set")
	}
	// Other callers may pass a map to a variable without a type, so this caller converts its own list.
	if variable, path := p.VariableOf(p.Resolve(site)); p.TakesAnything(site) {
		if passed := p.ArgumentFor(p.ModuleOf(site), variable.Name); passed != nil {
			if list := p.Member(passed.Expr, path); list != nil && p.IsList(list) && syntax.Covers(passed.Range(), list.Range()) {
				return propose(syntax.Surround(list, "toset(", ")"),
					"Pass a set as "+variable.Name, "the module sees no order or duplicates in it")
			}
		} else if p.Hop(value.Default, value.Assigned) >= 0 {
			return propose(syntax.Surround(site, "toset(", ")"), "Convert the list to a set",
				variable.Name+" can no longer be a map")
		}
	}
	return nil
}

func toNumber(p *problem.Problem, site hclsyntax.Expression) []Candidate {
	switch {
	case p.IsBool(site):
		return propose(syntax.One(syntax.InsertAfter(site.Range(), " ? 1 : 0")),
			"Make one instance when "+p.Brief(site)+" is true")
	case p.IsList(site) || p.TypeOf(site).IsCollectionType():
		return propose(syntax.Surround(site, "length(", ")"), "Make one instance for each element of "+p.Brief(site))
	}
	return nil
}
