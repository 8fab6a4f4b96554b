package recipes

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/source"
)

// keepKeyOf finds what takes the place of each.key once a for expression has other keys: each.value.id
// for `x.id => x`.
func (k *keying) keepKeyOf(loop *hclsyntax.ForExpr) {
	if k.oldKey = ""; k.isBlended(loop) {
		return
	}
	if k.oldKey = k.keyFromValue(loop); k.oldKey != "" || !k.wantsPairs(loop) {
		return
	}
	uses := slices.DeleteFunc(k.KeyUses(loop), func(use *hclsyntax.ScopeTraversalExpr) bool {
		return !syntax.Covers(loop.KeyExpr.Range(), use.Range())
	})
	edits, ok := keysAsElements(k.Problem, loop, uses)
	if !ok {
		return
	}
	key := k.Rewritten(loop.KeyExpr, edits)
	if !k.IsText(loop.KeyExpr) {
		key = "tostring(" + key + ")"
	}
	k.pair(key, loop.ValExpr)
}

// keyFromValue writes a for expression's key in terms of each.value, or "" if it cannot.
func (k *keying) keyFromValue(loop *hclsyntax.ForExpr) string {
	key := loop.KeyExpr
	// The keys of a set are its elements.
	overSet := k.Text(key) == loop.KeyVar && k.IsSet(loop.CollExpr)
	isKey := func(expr hclsyntax.Expression) bool {
		return k.Text(expr) == k.Text(key) || overSet && k.Text(expr) == loop.ValVar
	}
	if isKey(loop.ValExpr) {
		return "each.value"
	}
	if object, ok := syntax.Bare(loop.ValExpr).(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if name := hcl.ExprAsKeyword(item.KeyExpr); name != "" && isKey(item.ValueExpr) {
				return "each.value." + name
			}
		}
	}
	if k.Text(loop.ValExpr) != loop.ValVar {
		return ""
	}
	var edits []source.Edit
	for _, use := range k.UsesIn(key.Range()) {
		switch root := use.Traversal.RootName(); {
		case root == loop.ValVar:
			edits = append(edits, syntax.Replace(syntax.Prefix(use, 1), "each.value"))
		case root != "var" && root != "local" || k.ModuleOf(use) != k.ModuleOf(k.block):
			return ""
		}
	}
	if syntax.IsOperation(key) {
		return "(" + k.Rewritten(key, edits) + ")"
	}
	return k.Rewritten(key, edits)
}

// wantsPairs reports whether the block needs the old keys, and a map may carry them in its values:
// it is the site's own, so no type or other caller constrains their shape.
func (k *keying) wantsPairs(whole hclsyntax.Expression) bool {
	keys, _ := k.UsesInParts(k.block, "each", "key")
	return len(keys) > 0 && k.SiteExpr() != nil && k.Resolve(k.SiteExpr()) == whole
}

// pair puts a former key beside its value.
func (k *keying) pair(key string, element hclsyntax.Expression) {
	k.edits = append(k.edits, syntax.Surround(element, "{ key = "+key+", value = ", " }")...)
	k.oldKey, k.paired = "each.value.key", true
}

// isBlended reports whether the site may also get elements from elsewhere than a loop, through merge
// or another branch. What tells the loop's keys from its values does not hold for those.
func (k *keying) isBlended(loop *hclsyntax.ForExpr) bool {
	last := 0
	for i, hop := range k.Hops {
		if syntax.Covers(loop.Range(), hop.Range) {
			last = i
		}
	}
	return hasRival(k.Problem, loop) || slices.ContainsFunc(k.Hops[last+1:], func(hop diag.Hop) bool {
		expr := k.ExprAt(hop.Range)
		return expr != nil && hasRival(k.Problem, expr)
	})
}

func hasRival(p *problem.Problem, expr hclsyntax.Expression) bool {
	var choices []hclsyntax.Expression
	parent, child := p.Outer(expr)
	switch parent := parent.(type) {
	case *hclsyntax.ConditionalExpr:
		choices = []hclsyntax.Expression{parent.TrueResult, parent.FalseResult}
	case *hclsyntax.FunctionCallExpr:
		choices = parent.Args
	default:
		return false
	}
	return hasRival(p, parent.(hclsyntax.Expression)) || slices.ContainsFunc(choices, func(choice hclsyntax.Expression) bool {
		v, ok := syntax.Constant(choice)
		return choice != child && (!ok || !v.IsNull() && (!v.CanIterateElements() || v.LengthInt() > 0))
	})
}
