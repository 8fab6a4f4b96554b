package rules

import (
	"cmp"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/resource"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// The plan may not destroy an object that has prevent_destroy.
var _ = register(Rule{
	Titles: map[diag.Code]string{diag.PreventedDestroy: "The plan would destroy an object that has prevent_destroy"},
	Sites:  protectedResources,
	Demand: &plan.Demand{Judge: judgeProtected, RecheckOnAnyResource: true},
})

// An object can only be destroyed by the provider configuration that manages it.
var _ = register(Rule{
	Titles: map[diag.Code]string{diag.MissingProvider: "A provider configuration is removed together with its objects"},
	Sites:  removedProviders,
	Demand: staticDemand,
})

func protectedResources(p *Pass, node *graph.Node) []*plan.Site {
	var sites []*plan.Site
	for _, block := range node.Module.Blocks {
		if block.PreventDestroy && block.Kind == config.Managed && !block.Broken && p.HasPrior() && p.wants(block) {
			sites = append(sites, siteAround(node, block, "prevent_destroy", block.Header))
		}
	}
	return sites
}

func judgeProtected(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	if in.Evaluator().Phase == eval.Validation {
		return nil
	}
	cause := resource.Destruction(in, site.Block)
	if cause == nil {
		return []*eval.Outcome{{}}
	}
	return refuseSite(site, value.PreventedDestroy, site.Address()+" has prevent_destroy, and this plan would destroy it", cause.Trail)
}

func removedProviders(p *Pass, root *graph.Node) []*plan.Site {
	if root.Parent != nil || !p.HasPrior() || p.Only != "" {
		return nil
	}
	var sites []*plan.Site
	for _, orphan := range resource.Orphans(p.Next) {
		at := cmp.Or(root.Module.ProviderConfigs[orphan.ProviderName], source.StartOf(root.Module.Files[0].Path))
		site := siteAround(root, &config.Block{Kind: config.Configuration, Address: orphan.Provider, Header: at}, "provider", at)
		why := orphan.Provider + " is removed, but the plan needs it to destroy " + orphan.Resource
		site.Refusal = &eval.Outcome{Problem: value.MissingProvider, Sink: at, Why: why}
		sites = append(sites, site)
	}
	return sites
}
