package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// An output of the root that holds a sensitive value must say so.
var _ = register(Rule{
	Titles: map[diag.Code]string{diag.SensitiveOutput: "A root output holds a sensitive value, and is not marked sensitive"},
	Sites:  plainOutputs,
	Demand: &plan.Demand{Judge: judgeOutput},
})

func plainOutputs(p *Pass, node *graph.Node) []*plan.Site {
	if node.Parent != nil || p.Reusable || !p.mayNeed(node) {
		return nil
	}
	var sites []*plan.Site
	for _, output := range node.Module.Outputs {
		if output.Broken || output.Expr == nil || output.Sensitive || output.Ephemeral {
			continue
		}
		if site := siteAround(node, output.Block(), "sensitive", output.Header); p.wants(site.Block) && p.needs(site.Place, site.Path) {
			sites = append(sites, site)
		}
	}
	return sites
}

func judgeOutput(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	marked := value.Examine(in.Output(site.Node.Module.Outputs[site.Block.Name])).Marked
	if marked == nil || !marked.Is(value.Sensitive) || in.Evaluator().Phase == eval.Validation {
		return []*eval.Outcome{{}}
	}
	return refuseSite(site, value.SensitiveOutput, "output "+site.Block.Name+" holds a sensitive value, and does not say so", marked.Trail)
}
