package recipes

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/source"
)

// keepLoopKeys mends the loops that a set reaches after the route has made a list of it: their key
// variable was the element, and would now be its position. It reports false if it cannot.
func (r *route) keepLoopKeys() bool {
	from := slices.IndexFunc(r.Hops, func(hop diag.Hop) bool { return slices.Contains(r.listed, hop.Range) })
	if from < 0 {
		return true
	}
	for _, loop := range loopsOver(r.Problem, r.Hops[from:]) {
		uses := slices.DeleteFunc(r.KeyUses(loop), func(use *hclsyntax.ScopeTraversalExpr) bool {
			return slices.ContainsFunc(r.edits, func(edit source.Edit) bool { return syntax.Covers(edit.Range, use.Range()) })
		})
		edits, ok := keysAsElements(r.Problem, loop, uses)
		if !ok {
			return false
		}
		r.edits = append(r.edits, edits...)
	}
	return true
}

// loopsOver lists the for expressions whose collection some hops lie in.
func loopsOver(p *problem.Problem, hops []diag.Hop) []*hclsyntax.ForExpr {
	var loops []*hclsyntax.ForExpr
	for _, hop := range hops {
		for node := p.NodeAt(hop.Range); node != nil; node = p.Parent(node) {
			loop, ok := node.(*hclsyntax.ForExpr)
			if ok && syntax.Covers(loop.CollExpr.Range(), hop.Range) && !slices.Contains(loops, loop) {
				loops = append(loops, loop)
			}
		}
	}
	return loops
}

// keysAsElements makes uses of a loop's key variable mean the same whether a set is a list or not.
// It reports false if the collection may be a set for one caller and something else for another.
func keysAsElements(p *problem.Problem, loop *hclsyntax.ForExpr, uses []*hclsyntax.ScopeTraversalExpr) ([]source.Edit, bool) {
	if !p.IsSet(loop.CollExpr) {
		return nil, len(uses) == 0 || p.IsList(loop.CollExpr) || p.IsMap(loop.CollExpr)
	}
	var edits []source.Edit
	for _, use := range uses {
		if p.Binder(use, loop.ValVar) != loop {
			return nil, false
		}
		edits = append(edits, syntax.Replace(syntax.Prefix(use, 1), loop.ValVar))
	}
	return edits, true
}
