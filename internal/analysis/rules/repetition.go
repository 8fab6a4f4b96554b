package rules

import (
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
)

// repeating returns the sites of the argument of one name that decides the instances of a block.
func repeating(name string) func(*plan.Plan, *eval.Node) []*plan.Site {
	return func(p *plan.Plan, node *eval.Node) []*plan.Site {
		var sites []*plan.Site
		for _, block := range node.Module.Blocks {
			if argument := p.Next.Argument(block); !block.Broken && argument != nil && argument.Name == name {
				sites = append(sites, &plan.Site{Place: eval.Place{Node: node, Block: block}, Path: name, Argument: argument})
			}
		}
		return sites
	}
}

// expansion asks the evaluator, which has to judge these arguments to know a block's instances.
func expansion(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	return []*eval.Outcome{in.Outcome(site.Block)}
}
