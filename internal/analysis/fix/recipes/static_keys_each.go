package recipes

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
)

// rewriteEach gives each.key and each.value the meanings that they had, or reports false.
func (k *keying) rewriteEach() ([]source.Edit, bool) {
	keys, complete := k.UsesInParts(k.block, "each", "key")
	if k.oldKey == "each.key" || complete && len(keys) == 0 {
		return nil, true
	}
	isNeeded := func(use *hclsyntax.ScopeTraversalExpr) bool { return needsTheKey(k.Problem, use) }
	if !complete || k.oldKey == "" || !k.servesAllCallers() || slices.ContainsFunc(keys, isNeeded) {
		return nil, false
	}
	var edits []source.Edit
	for _, use := range keys {
		edits = append(edits, syntax.Replace(syntax.Prefix(use, 2), k.oldKey))
	}
	if k.paired {
		values, _ := k.UsesInParts(k.block, "each", "value")
		for _, use := range values {
			edits = append(edits, syntax.Replace(syntax.Prefix(use, 2), "each.value.value"))
		}
	}
	return edits, true
}

// needsTheKey reports whether each.key stands where the engine forbids each.value, or wants a value
// that the plan knows.
func needsTheKey(p *problem.Problem, use *hclsyntax.ScopeTraversalExpr) bool {
	argument, _ := p.StatementAround(use.Range()).(*hclsyntax.Attribute)
	if argument == nil {
		return true
	}
	block := p.TopBlock(use)
	nested := p.Parent(argument)
	if nested == hclsyntax.Node(block) {
		return argument.Name == "provider" && block.Type != "module" || argument.Name == "providers" && block.Type == "module"
	}
	for p.Parent(nested) != hclsyntax.Node(block) {
		nested = p.Parent(nested)
	}
	switch section := nested.(*hclsyntax.Block); section.Type {
	case "lifecycle":
		// Conditions may use anything. The rest, such as replace_triggered_by, is read before the values are.
		return argument.Name != "condition" && argument.Name != "error_message"
	case "provisioner":
		return runsAtDestroy(section)
	case "connection":
		parts, _ := p.PartsOf(block)
		return slices.ContainsFunc(parts, func(part *hclsyntax.Block) bool {
			return slices.ContainsFunc(part.Body.Blocks, runsAtDestroy)
		})
	}
	return false
}

func runsAtDestroy(nested *hclsyntax.Block) bool {
	when := nested.Body.Attributes["when"]
	return nested.Type == "provisioner" && when != nil && hcl.ExprAsKeyword(when.Expr) != "create"
}

// servesAllCallers reports whether each.key may be rewritten: the keys change in the failing module
// itself, or that has just the one call.
func (k *keying) servesAllCallers() bool {
	module := k.ModuleOf(k.block)
	enters := slices.IndexFunc(k.Hops, func(hop diag.Hop) bool { return hop.Kind == value.Argument && hop.Dir == module.Dir })
	if !k.rekeyed || !slices.ContainsFunc(k.Hops[:max(0, enters)], func(hop diag.Hop) bool {
		return slices.Contains(k.changes, hop.Range)
	}) {
		return true
	}
	return k.HasOneCall(module)
}

// meansPositions reports whether a block that gives for_each a list takes each.key to be the position.
func meansPositions(p *problem.Problem, site hclsyntax.Expression) bool {
	// An object is no key, so whoever reads attributes of each.value cannot have meant the element.
	values, _ := p.UsesInParts(p.TopBlock(site), "each", "value")
	if slices.ContainsFunc(values, func(use *hclsyntax.ScopeTraversalExpr) bool { return len(use.Traversal) > 2 }) {
		return true
	}
	keys, _ := p.UsesInParts(p.TopBlock(site), "each", "key")
	return !p.HoldsNumbers(site) &&
		slices.ContainsFunc(keys, func(use *hclsyntax.ScopeTraversalExpr) bool { return indexesList(p, use, site) })
}

// indexesList reports whether an expression picks an element of a list: of any, or of one known to be so.
func indexesList(p *problem.Problem, key, list hclsyntax.Expression) bool {
	switch parent, child := p.Outer(key); parent := parent.(type) {
	case *hclsyntax.IndexExpr:
		return child == parent.Key &&
			(p.IsList(parent.Collection) || p.Text(p.Resolve(parent.Collection)) == p.Text(p.Resolve(list)))
	case *hclsyntax.FunctionCallExpr:
		return parent.Name == "element" && child != parent.Args[0] || parent.Name == "tonumber" && indexesList(p, parent, list)
	case *hclsyntax.TemplateWrapExpr:
		return indexesList(p, parent, list)
	case *hclsyntax.BinaryOpExpr:
		return indexesList(p, parent, list)
	}
	return false
}
