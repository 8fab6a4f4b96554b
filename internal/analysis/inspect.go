package analysis

import (
	"context"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/analysis/value"
)

// Inspect describes the declaration or expression at a byte offset of a file.
func Inspect(ctx context.Context, target *Target, path string, offset int) ([]diag.Insight, error) {
	p := plan.New(ctx, target)
	var insights []diag.Insight
	var contract *subject
	p.World.Root.Walk(func(node *graph.Node) {
		if plan.FileOf(node.Module, path) == nil {
			return
		}
		s := subjectAt(node, cursor{path, offset})
		if s == nil {
			return
		}
		// A root's variable has no caller to ask anything of, and a reusable module's has no value.
		isTopVariable := s.variable != nil && s.owner.Parent == nil
		if s.variable != nil && contract == nil && (!isTopVariable || p.Reusable) {
			contract = s
		}
		if !isTopVariable || !p.Reusable {
			insights = append(insights, describe(p, node, s)...)
		}
	})
	if contract != nil {
		insights = append(insights, contractInsight(ctx, p, contract))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return insights, nil
}

// describe tells of a subject in all the instances of its module.
func describe(p *plan.Plan, node *graph.Node, s *subject) []diag.Insight {
	var values []*value.Value
	for _, in := range p.Next.Instances(s.owner) {
		values = append(values, s.values(in)...)
	}
	var insights []diag.Insight
	if s.isData {
		insights = explain.Reads(p, values)
	} else {
		insights = explain.Values(p, s.name, values)
	}
	if gap := p.World.Overflow(s.owner); gap != nil {
		insights = append(insights, explain.Gap(gap))
	}
	for i := range insights {
		insight := &insights[i]
		insight.Range, insight.Subject, insight.Root, insight.Caller = s.at, s.name, p.Module.Dir, node.Address()
	}
	return insights
}

// contractInsight analyses the variable's module by itself, as any caller would meet it.
func contractInsight(ctx context.Context, p *plan.Plan, s *subject) diag.Insight {
	alone := newRun(ctx, p.Alone(s.owner.Module, s.owner.Key))
	alone.judgeSites()
	rules.Skipped(alone.Pass)
	gaps := len(alone.result.Findings) > 0
	var sites []*plan.Site
	for _, j := range alone.judged {
		gaps = gaps || j.site.Verdict == diag.Unsure
		if slices.Contains(search.Deciding(j.verdict), s.variable.Name) {
			sites = append(sites, j.Site)
		}
	}
	text, trace := explain.Contract(alone.Plan, alone.searcher.Prober(sites).Contract(s.variable), gaps)
	return diag.Insight{Range: s.at, Subject: s.name, Text: text, Trace: trace}
}
