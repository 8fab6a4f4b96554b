package recipes

import (
	"math"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/fix/problem"
)

// keysShownBy lists the outputs of a block's module that have the keys of its instances as their
// own. It reports false if anything in sight, there or in a caller, depends on what those keys are.
func keysShownBy(p *problem.Problem, block *hclsyntax.Block) (outputs []string, ok bool) {
	address := block.Labels
	if block.Type != "resource" {
		address = slices.Concat([]string{block.Type}, address)
	}
	uses, complete := p.Uses(p.ModuleOf(block), address...)
	for _, use := range uses {
		output, ok := readsNoKey(p, use, len(address), 0)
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
func readsNoKey(p *problem.Problem, use *hclsyntax.ScopeTraversalExpr, steps, depth int) (output string, ok bool) {
	if len(use.Traversal) > steps {
		return "", false
	}
	reader, whole := p.TopBlock(use), hclsyntax.Expression(use)
	switch parent, _ := p.Outer(use); parent := parent.(type) {
	case *hclsyntax.FunctionCallExpr:
		return "", parent.Name == "values" || parent.Name == "length"
	case *hclsyntax.ForExpr:
		var keys []*hclsyntax.ScopeTraversalExpr
		if parent.KeyVar != "" {
			keys = p.UsesIn(parent.Range(), parent.KeyVar)
		}
		if len(keys) != 1 || parent.KeyExpr != hclsyntax.Expression(keys[0]) {
			return "", len(keys) == 0
		}
		whole = parent
	}
	parent, _ := p.Outer(whole)
	switch argument, _ := parent.(*hclsyntax.Attribute); {
	case argument == nil:
		return "", p.IsInDependsOn(use)
	case reader.Type == "output":
		return reader.Labels[0], callersReadNoKey(p, p.ModuleOf(use), reader.Labels[0], depth+1)
	default:
		keys, complete := p.UsesInParts(reader, "each", "key")
		return "", argument.Name == "for_each" && whole == hclsyntax.Expression(use) && complete && len(keys) == 0
	}
}

func callersReadNoKey(p *problem.Problem, module *problem.Module, output string, depth int) bool {
	calls, complete := p.CallsOf(module, math.MaxInt)
	if call := module.Node.Call; !complete && call != nil {
		// Of a module from elsewhere, only this root's own call is in sight.
		if p.BlockAt(call.Header) == nil {
			return false
		}
		calls = []*hclsyntax.Block{p.BlockAt(call.Header)}
	}
	return depth <= problem.MaxDepth && !slices.ContainsFunc(calls, func(call *hclsyntax.Block) bool {
		uses, complete := p.Uses(p.ModuleOf(call), "module", call.Labels[0])
		return !complete || slices.ContainsFunc(uses, func(use *hclsyntax.ScopeTraversalExpr) bool {
			for i, step := range use.Traversal[2:] {
				if attribute, ok := step.(hcl.TraverseAttr); ok {
					if attribute.Name != output {
						return false
					}
					_, ok = readsNoKey(p, use, 2+i+1, depth)
					return !ok
				}
			}
			return !p.IsInDependsOn(use)
		})
	})
}
