package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/source"
)

// keepLoopKeys mends the loops that a set reaches after the route has made a list of it: their key
// variable was the element, and would now be its position. It reports false if it cannot.
func (r *route) keepLoopKeys() bool {
	from := slices.IndexFunc(r.Hops, func(hop diag.Hop) bool { return slices.Contains(r.listed, hop.Range) })
	if from < 0 {
		return true
	}
	for _, loop := range r.loopsOver(r.Hops[from:]) {
		uses := slices.DeleteFunc(r.keyUses(loop), func(use *hclsyntax.ScopeTraversalExpr) bool {
			return slices.ContainsFunc(r.edits, func(edit source.Edit) bool { return covers(edit.Range, use.Range()) })
		})
		edits, ok := r.keysAsElements(loop, uses)
		if !ok {
			return false
		}
		r.edits = append(r.edits, edits...)
	}
	return true
}

// loopsOver lists the for expressions whose collection some hops lie in.
func (p *problem) loopsOver(hops []diag.Hop) []*hclsyntax.ForExpr {
	var loops []*hclsyntax.ForExpr
	for _, hop := range hops {
		for node := p.nodeAt(hop.Range); node != nil; node = p.parent(node) {
			if loop, ok := node.(*hclsyntax.ForExpr); ok && covers(loop.CollExpr.Range(), hop.Range) && !slices.Contains(loops, loop) {
				loops = append(loops, loop)
			}
		}
	}
	return loops
}

// keyUses lists the references to a loop's key variable.
func (p *problem) keyUses(loop *hclsyntax.ForExpr) []*hclsyntax.ScopeTraversalExpr {
	if loop.KeyVar == "" {
		return nil
	}
	return slices.DeleteFunc(p.usesIn(loop.Range(), loop.KeyVar), func(use *hclsyntax.ScopeTraversalExpr) bool {
		return p.binder(use, loop.KeyVar) != loop
	})
}

// binder returns the loop that declares a name as a node sees it, or nil.
func (p *problem) binder(node hclsyntax.Node, name string) *hclsyntax.ForExpr {
	for ; node != nil; node = p.parent(node) {
		if loop, ok := p.parent(node).(*hclsyntax.ForExpr); ok && node != loop.CollExpr && (loop.KeyVar == name || loop.ValVar == name) {
			return loop
		}
	}
	return nil
}

// keysAsElements makes uses of a loop's key variable mean the same whether a set is a list or not.
// It reports false if the collection may be a set for one caller and something else for another.
func (p *problem) keysAsElements(loop *hclsyntax.ForExpr, uses []*hclsyntax.ScopeTraversalExpr) ([]source.Edit, bool) {
	if !p.isSet(loop.CollExpr, 0) {
		return nil, len(uses) == 0 || p.isList(loop.CollExpr, 0) || p.isMap(loop.CollExpr)
	}
	var edits []source.Edit
	for _, use := range uses {
		if p.binder(use, loop.ValVar) != loop {
			return nil, false
		}
		edits = append(edits, replace(prefix(use, 1), loop.ValVar))
	}
	return edits, true
}
