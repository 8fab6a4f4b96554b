package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
)

// Prerequisites lists the nearest resources that an expression of a module needs, through variables,
// locals, outputs and data sources. Once they are applied, the plan knows its value.
func (w *World) Prerequisites(node *Node, expr hclsyntax.Expression) []Place {
	var found []Place
	seen := map[vertex]bool{}
	for queue := node.targets(References(expr)); len(queue) > 0; queue = queue[1:] {
		v := queue[0].to
		if seen[v] {
			continue
		}
		seen[v] = true
		block, isBlock := v.declaration.(*config.Block)
		if isBlock && block.Kind == config.Managed {
			found = append(found, Place{Node: v.node, Block: block})
			continue
		}
		for _, next := range w.dependencies(v) {
			// Of all that is in a module, only its data sources are unknown for its depends_on.
			if next.to.declaration != opening || isBlock || v.declaration == opening {
				queue = append(queue, next)
			}
		}
	}
	return found
}
