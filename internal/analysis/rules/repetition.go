package rules

import (
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
)

// repeating returns the sites of the argument of one name that decides the instances of a block.
func repeating(name string) func(*Pass, *graph.Node) []*plan.Site {
	return func(p *Pass, node *graph.Node) []*plan.Site {
		var sites []*plan.Site
		add := func(block *config.Block) {
			if argument := p.Next.Argument(block); !block.Broken && argument != nil && argument.Name == name && p.wants(block) {
				sites = append(sites, siteOf(node, block, argument))
			}
		}
		for _, block := range node.Module.Blocks {
			add(block)
		}
		for _, block := range node.Module.Standalone {
			if block.Kind == config.Action && p.Engine.Rules().Actions {
				add(block)
			}
		}
		return sites
	}
}

// expansion asks the evaluator, which has to judge these arguments to know a block's instances.
func expansion(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	return []*eval.Outcome{in.Expand(site.Block).Outcome}
}
