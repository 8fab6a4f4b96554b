package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/source"
)

// keepKeyOf sees to it that each.value can tell the key that a for expression no longer gives.
func (k *keying) keepKeyOf(loop *hclsyntax.ForExpr) {
	if k.oldKey = ""; k.isBlended(loop) {
		return
	}
	if k.oldKey = k.keyFromValue(loop); k.oldKey != "" || !k.wantsPairs(loop) {
		return
	}
	uses := slices.DeleteFunc(k.keyUses(loop), func(use *hclsyntax.ScopeTraversalExpr) bool { return !covers(loop.KeyExpr.Range(), use.Range()) })
	edits, ok := k.keysAsElements(loop, uses)
	if !ok {
		return
	}
	key := k.rewritten(loop.KeyExpr, edits)
	if !k.isText(loop.KeyExpr, 0) {
		key = "tostring(" + key + ")"
	}
	k.pair(key, loop.ValExpr)
}

// keyFromValue writes a for expression's key in terms of each.value, or "" if it cannot.
func (k *keying) keyFromValue(loop *hclsyntax.ForExpr) string {
	key := loop.KeyExpr
	// The keys of a set are its elements.
	overSet := k.text(key) == loop.KeyVar && k.isSet(loop.CollExpr, 0)
	isKey := func(expr hclsyntax.Expression) bool {
		return k.text(expr) == k.text(key) || overSet && k.text(expr) == loop.ValVar
	}
	if isKey(loop.ValExpr) {
		return "each.value"
	}
	if object, ok := bare(loop.ValExpr).(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if name := hcl.ExprAsKeyword(item.KeyExpr); name != "" && isKey(item.ValueExpr) {
				return "each.value." + name
			}
		}
	}
	if k.text(loop.ValExpr) != loop.ValVar {
		return ""
	}
	var edits []source.Edit
	for _, use := range k.usesIn(key.Range()) {
		switch root := use.Traversal.RootName(); {
		case root == loop.ValVar:
			edits = append(edits, replace(prefix(use, 1), "each.value"))
		case root != "var" && root != "local" || k.moduleOf(use) != k.moduleOf(k.block):
			return ""
		}
	}
	if isOperation(key) {
		return "(" + k.rewritten(key, edits) + ")"
	}
	return k.rewritten(key, edits)
}

// wantsPairs reports whether the block needs the old keys, and a map may carry them in its values:
// it is the site's own, so no type or other caller has a say in their shape.
func (k *keying) wantsPairs(whole hclsyntax.Expression) bool {
	keys, _ := k.usesInParts(k.block, "each", "key")
	return len(keys) > 0 && k.site() != nil && k.resolve(k.site()) == whole
}

// pair puts a former key beside its value.
func (k *keying) pair(key string, element hclsyntax.Expression) {
	k.edits = append(k.edits, surround(element, "{ key = "+key+", value = ", " }")...)
	k.oldKey, k.paired = "each.value.key", true
}

// isBlended reports whether the site may also get elements from elsewhere than a loop, through merge
// or another branch. What tells the loop's keys from its values does not hold for those.
func (k *keying) isBlended(loop *hclsyntax.ForExpr) bool {
	last := 0
	for i, hop := range k.Hops {
		if covers(loop.Range(), hop.Range) {
			last = i
		}
	}
	return k.hasRival(loop) || slices.ContainsFunc(k.Hops[last+1:], func(hop diag.Hop) bool {
		expr := k.exprAt(hop.Range)
		return expr != nil && k.hasRival(expr)
	})
}

func (p *problem) hasRival(expr hclsyntax.Expression) bool {
	var choices []hclsyntax.Expression
	parent, child := p.outer(expr)
	switch parent := parent.(type) {
	case *hclsyntax.ConditionalExpr:
		choices = []hclsyntax.Expression{parent.TrueResult, parent.FalseResult}
	case *hclsyntax.FunctionCallExpr:
		choices = parent.Args
	default:
		return false
	}
	return p.hasRival(parent.(hclsyntax.Expression)) || slices.ContainsFunc(choices, func(choice hclsyntax.Expression) bool {
		v, ok := constant(choice)
		return choice != child && (!ok || !v.IsNull() && (!v.CanIterateElements() || v.LengthInt() > 0))
	})
}
