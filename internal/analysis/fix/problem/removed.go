package problem

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/config"
)

// withoutForgotten heeds removed blocks. An object that one names was not renamed, and with
// lifecycle { destroy = false } the plan only forgets it.
func withoutForgotten(root *graph.Node, losses []prior.Loss) (left []prior.Loss) {
	if len(losses) == 0 {
		return nil
	}
	destroys := map[string]bool{}
	root.Walk(func(node *graph.Node) {
		for _, block := range removedBlocks(node.Module) {
			from, _ := hcl.AbsTraversalForExpr(block.Body.Attributes["from"].Expr)
			address := slices.Concat(node.Path(), addrs.Words(nil).Append(from).Address())
			destroys[address.Block().String()] = len(from) == 0 || !forgets(block)
		}
	})
	for _, loss := range losses {
		block, isForgotten := loss.Object.Address.Block(), false
		for end := range block {
			if destroyed, isRemoved := destroys[block[:end+1].String()]; isRemoved {
				loss.Move, isForgotten = nil, !destroyed
			}
		}
		if !isForgotten {
			left = append(left, loss)
		}
	}
	return left
}

func removedBlocks(module *config.Module) (blocks []*hclsyntax.Block) {
	if module == nil {
		return nil
	}
	for _, file := range module.Files {
		if body := module.BodyOf(file); body != nil {
			blocks = append(blocks, body.Blocks...)
		}
	}
	return slices.DeleteFunc(blocks, func(block *hclsyntax.Block) bool {
		return block.Type != "removed" || block.Body.Attributes["from"] == nil
	})
}

func forgets(removed *hclsyntax.Block) bool {
	return slices.ContainsFunc(removed.Body.Blocks, func(nested *hclsyntax.Block) bool {
		destroy := nested.Body.Attributes["destroy"]
		return nested.Type == "lifecycle" && destroy != nil && hcl.ExprAsKeyword(destroy.Expr) == "false"
	})
}
