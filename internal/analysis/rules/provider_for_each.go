package rules

import (
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// OpenTofu's for_each on a provider block is refused as a resource's is, under the same codes.
var _ = register(Rule{
	Sites: repeatedProviders,
	Demand: &plan.Demand{
		Codes:   forEachCodes,
		Judge:   judgeProviderForEach,
		Repeats: true,
		Keys:    true,
		Wants:   forEachWants,
		Advice:  map[value.Problem]string{value.UnknownValue: staticAdvice},
	},
})

func repeatedProviders(p *Pass, node *graph.Node) []*plan.Site {
	var sites []*plan.Site
	for _, block := range node.Module.Standalone {
		if block.Kind == config.ProviderBlock && block.ForEach != nil && p.Engine.Rules().ProviderForEach {
			sites = append(sites, siteOf(node, block, block.ForEach))
		}
	}
	return sites
}

func judgeProviderForEach(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	if outcomes := notStatic(site.Node, site.Argument.Expr); outcomes != nil {
		return outcomes
	}
	outcome := in.Expand(site.Block).Outcome
	if outcome.Problem == value.UnknownValue {
		// Before the plan, uuid() and the like run at once (provider-for-each-impure).
		outcome = &eval.Outcome{Value: value.NewOpaque(cty.DynamicPseudoType, outcome.Inputs), Inputs: outcome.Inputs}
	}
	return []*eval.Outcome{outcome}
}
