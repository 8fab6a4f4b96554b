// Package analysis runs the rules on a root module, and returns their findings. It does no I/O.
package analysis

import (
	"cmp"
	"context"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/config"
)

// Target is one folder to analyse, with all that a plan there would see.
type Target = plan.Target

// Sources is the analyser's only way to the outside.
type Sources = plan.Sources

// Result is all that an analysis found. It keeps no syntax tree alive.
type Result struct {
	Findings []diag.Finding
	Sites    []diag.Site
	// Steps is the work that it took.
	Steps int
}

// Analyze predicts the plan of a target. It fails only when ctx ends.
func Analyze(ctx context.Context, target *Target) (*Result, error) {
	result := &Result{}
	pass := judgeSites(ctx, target)
	pass.Report = func(finding diag.Finding) { result.Findings = append(result.Findings, finding) }
	for _, verdict := range pass.Verdicts {
		result.Sites = append(result.Sites, explain.Site(pass.Plan, verdict))
	}
	reportFailures(pass)
	for _, rule := range rules.All() {
		if rule.Check != nil {
			rule.Check(pass)
		}
	}
	rules.Skipped(pass)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.Steps = pass.World.Steps()
	return result, nil
}

// judgeSites judges the sites that the rules ask for, module by module and in source order.
func judgeSites(ctx context.Context, target *Target) *rules.Pass {
	pass := &rules.Pass{Searcher: search.New(plan.New(ctx, target))}
	seen := map[*config.Module]bool{}
	pass.World.Root.Walk(func(node *eval.Node) {
		if node.Module == nil {
			return
		}
		if !seen[node.Module] {
			seen[node.Module] = true
			pass.Modules = append(pass.Modules, node.Module)
		}
		for _, site := range sitesOf(pass.Plan, node) {
			pass.Verdicts = append(pass.Verdicts, pass.Judge(site))
		}
	})
	return pass
}

func sitesOf(p *plan.Plan, node *eval.Node) []*plan.Site {
	var sites []*plan.Site
	for _, rule := range rules.All() {
		if rule.Sites == nil {
			continue
		}
		for _, site := range rule.Sites(p, node) {
			site.Demand = rule.Demand
			sites = append(sites, site)
		}
	}
	slices.SortStableFunc(sites, func(a, b *plan.Site) int {
		x, y := a.Block.Header, b.Block.Header
		return cmp.Or(cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Start.Byte, y.Start.Byte))
	})
	return sites
}
