package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// keysShownBy lists the outputs of a block's module that have the keys of its instances as their
// own. It reports false if anything in sight, there or in a caller, depends on what those keys are.
func (p *problem) keysShownBy(block *hclsyntax.Block) (outputs []string, ok bool) {
	address := block.Labels
	if block.Type != "resource" {
		address = slices.Concat([]string{block.Type}, address)
	}
	uses, complete := p.uses(p.moduleOf(block), address...)
	for _, use := range uses {
		output, ok := p.readsNoKey(use, len(address), 0)
		if !ok {
			return nil, false
		}
		if output != "" && !slices.Contains(outputs, output) {
			outputs = append(outputs, output)
		}
	}
	return outputs, complete
}

// readsNoKey reports whether a reference, whose first steps name a map, would do as well with other
// keys. It also returns the output that passes those keys on, if there is one.
func (p *problem) readsNoKey(use *hclsyntax.ScopeTraversalExpr, steps, depth int) (output string, ok bool) {
	if len(use.Traversal) > steps {
		return "", false
	}
	reader, whole := p.topBlock(use), hclsyntax.Expression(use)
	switch parent, _ := p.outer(use); parent := parent.(type) {
	case *hclsyntax.FunctionCallExpr:
		return "", parent.Name == "values" || parent.Name == "length"
	case *hclsyntax.ForExpr:
		var keys []*hclsyntax.ScopeTraversalExpr
		if parent.KeyVar != "" {
			keys = p.usesIn(parent.Range(), parent.KeyVar)
		}
		if len(keys) != 1 || parent.KeyExpr != hclsyntax.Expression(keys[0]) {
			return "", len(keys) == 0
		}
		whole = parent
	}
	parent, _ := p.outer(whole)
	switch argument, _ := parent.(*hclsyntax.Attribute); {
	case argument == nil:
		return "", p.isInDependsOn(use)
	case reader.Type == "output":
		return reader.Labels[0], p.callersReadNoKey(p.moduleOf(use), reader.Labels[0], depth+1)
	default:
		keys, complete := p.usesInParts(reader, "each", "key")
		return "", argument.Name == "for_each" && whole == hclsyntax.Expression(use) && complete && len(keys) == 0
	}
}

func (p *problem) callersReadNoKey(module *placed, output string, depth int) bool {
	calls, complete := p.callsOf(module)
	if level := strings.Count(module.key, "."); !complete && module.key != "" {
		// Of a module from elsewhere, only this root's own call is in sight.
		if level >= len(p.Calls) || p.blockAt(p.Calls[level]) == nil {
			return false
		}
		calls = []*hclsyntax.Block{p.blockAt(p.Calls[level])}
	}
	return depth <= maxDepth && !slices.ContainsFunc(calls, func(call *hclsyntax.Block) bool {
		uses, complete := p.uses(p.moduleOf(call), "module", call.Labels[0])
		return !complete || slices.ContainsFunc(uses, func(use *hclsyntax.ScopeTraversalExpr) bool {
			for i, step := range use.Traversal[2:] {
				if attribute, ok := step.(hcl.TraverseAttr); ok {
					if attribute.Name != output {
						return false
					}
					_, ok = p.readsNoKey(use, 2+i+1, depth)
					return !ok
				}
			}
			return !p.isInDependsOn(use)
		})
	})
}
