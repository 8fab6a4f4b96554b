package recipes

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
)

// emptyArguments has the empty value for the collections that a function takes first, or throughout.
var emptyArguments = map[string]string{
	"compact": "[]", "concat": "[]", "contains": "[]", "distinct": "[]", "flatten": "[]", "setunion": "[]",
	"sort": "[]", "tolist": "[]", "toset": "[]", "keys": "{}", "lookup": "{}", "values": "{}",
}

// nothingAt lists what would mean "none" in the place of an expression, the likeliest first.
func nothingAt(p *problem.Problem, expr hclsyntax.Expression) []string {
	collections := []string{"{}", "[]"}
	if ty := p.TypeOf(expr); ty.IsSetType() || ty.IsListType() {
		collections = collections[1:]
	}
	switch parent, child := p.Outer(expr); parent := parent.(type) {
	case *hclsyntax.Attribute:
		// Elsewhere, as in a module's input named enabled, a null may have a meaning.
		if parent.Range() == p.Site {
			return map[string][]string{"count": {"0"}, "enabled": {"false"}, "for_each": collections}[parent.Name]
		}
	case *hclsyntax.ConditionalExpr:
		if child == parent.Condition {
			return []string{"false"}
		}
		return nothingAt(p, parent)
	case *hclsyntax.UnaryOpExpr:
		if parent.Op == hclsyntax.OpLogicalNot {
			return []string{"false"}
		}
	case *hclsyntax.BinaryOpExpr:
		if parent.Op == hclsyntax.OpLogicalAnd || parent.Op == hclsyntax.OpLogicalOr {
			return []string{"false"}
		}
	case *hclsyntax.ForExpr:
		switch {
		case child == parent.CondExpr:
			return []string{"false"}
		case child != parent.CollExpr:
		case parent.KeyVar == "" && !p.TypeOf(expr).IsMapType():
			return []string{"[]", "{}"}
		default:
			return collections
		}
	case *hclsyntax.FunctionCallExpr:
		// These two pass a null on, to readers that may test for it.
		if syntax.IsCallOf(parent, "toset", "tolist") && len(nothingAt(p, parent)) == 0 && p.Sink != parent.Range() &&
			!syntax.Covers(p.Site, parent.Range()) {
			return nil
		}
		empty := emptyArguments[parent.Name]
		if empty != "" && (child == parent.Args[0] || parent.Name == "concat" || parent.Name == "setunion") {
			return []string{empty}
		}
	}
	return nil
}
