package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
)

// rewriteEach gives each.key and each.value the meanings that they had, or reports false.
func (k *keying) rewriteEach() ([]source.Edit, bool) {
	keys, complete := k.usesInParts(k.block, "each", "key")
	if k.oldKey == "each.key" || complete && len(keys) == 0 {
		return nil, true
	}
	if !complete || k.oldKey == "" || !k.servesAllCallers() || slices.ContainsFunc(keys, k.needsTheKey) {
		return nil, false
	}
	var edits []source.Edit
	for _, use := range keys {
		edits = append(edits, replace(prefix(use, 2), k.oldKey))
	}
	if k.paired {
		values, _ := k.usesInParts(k.block, "each", "value")
		for _, use := range values {
			edits = append(edits, replace(prefix(use, 2), "each.value.value"))
		}
	}
	return edits, true
}

// needsTheKey reports whether each.key stands where the engine forbids each.value, or wants a value
// that the plan knows.
func (p *problem) needsTheKey(use *hclsyntax.ScopeTraversalExpr) bool {
	argument, _ := p.statementAround(use.Range()).(*hclsyntax.Attribute)
	if argument == nil {
		return true
	}
	block := p.topBlock(use)
	nested := p.parent(argument)
	if nested == hclsyntax.Node(block) {
		return argument.Name == "provider" && block.Type != "module" || argument.Name == "providers" && block.Type == "module"
	}
	for p.parent(nested) != hclsyntax.Node(block) {
		nested = p.parent(nested)
	}
	switch section := nested.(*hclsyntax.Block); section.Type {
	case "lifecycle":
		// Conditions may use anything. The rest, such as replace_triggered_by, is read before the values are.
		return argument.Name != "condition" && argument.Name != "error_message"
	case "provisioner":
		return p.runsAtDestroy(section)
	case "connection":
		parts, _ := p.partsOf(block)
		return slices.ContainsFunc(parts, func(part *hclsyntax.Block) bool { return slices.ContainsFunc(part.Body.Blocks, p.runsAtDestroy) })
	}
	return false
}

func (p *problem) runsAtDestroy(nested *hclsyntax.Block) bool {
	when := nested.Body.Attributes["when"]
	return nested.Type == "provisioner" && when != nil && strings.Contains(p.text(when.Expr), "destroy")
}

// servesAllCallers reports whether each.key may be rewritten: the keys change in the failing module
// itself, or that has just the one call.
func (k *keying) servesAllCallers() bool {
	module := k.moduleOf(k.block)
	enters := slices.IndexFunc(k.Hops, func(hop diag.Hop) bool { return hop.Kind == value.Argument && hop.Dir == module.Dir })
	if !k.rekeyed || !slices.ContainsFunc(k.Hops[:max(0, enters)], func(hop diag.Hop) bool { return slices.Contains(k.changes, hop.Range) }) {
		return true
	}
	calls, ok := k.callsOf(module)
	return ok && len(calls) == 1
}

// meansPositions reports whether a block that gives for_each a list takes each.key to be the position.
func (p *problem) meansPositions(site hclsyntax.Expression) bool {
	// An object is no key, so whoever reads attributes of each.value cannot have meant the element.
	values, _ := p.usesInParts(p.topBlock(site), "each", "value")
	if slices.ContainsFunc(values, func(use *hclsyntax.ScopeTraversalExpr) bool { return len(use.Traversal) > 2 }) {
		return true
	}
	keys, _ := p.usesInParts(p.topBlock(site), "each", "key")
	return !p.holdsNumbers(site) && slices.ContainsFunc(keys, func(use *hclsyntax.ScopeTraversalExpr) bool { return p.indexesList(use, site) })
}

// indexesList reports whether an expression picks an element of a list: of any, or of one known to be so.
func (p *problem) indexesList(key, list hclsyntax.Expression) bool {
	switch parent, child := p.outer(key); parent := parent.(type) {
	case *hclsyntax.IndexExpr:
		return child == parent.Key && (p.isList(parent.Collection, 0) || p.text(p.resolve(parent.Collection)) == p.text(p.resolve(list)))
	case *hclsyntax.FunctionCallExpr:
		return parent.Name == "element" && child != parent.Args[0] || parent.Name == "tonumber" && p.indexesList(parent, list)
	case *hclsyntax.TemplateWrapExpr:
		return p.indexesList(parent, list)
	case *hclsyntax.BinaryOpExpr:
		return p.indexesList(parent, list)
	}
	return false
}
