package analysis

import (
	"cmp"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/search"
)

// judged is a site with what is known of it. The verdict is nil if the entry was kept.
type judged struct {
	*plan.Site
	*entry
	verdict *plan.Verdict
}

// judgeSites judges the sites that the rules ask for, but for those whose earlier entry still holds.
func (r *run) judgeSites() {
	r.EachCoveredModule(func(node *graph.Node) {
		r.result.Reached[node.Module.Dir] = true
		sites := sitesOf(r.Pass, node)
		entries := r.keptEntries(node, sites)
		for i, site := range sites {
			j := judged{Site: site, entry: entries[i]}
			if j.entry == nil {
				j.verdict = r.searcher.Judge(site)
				r.change.compare(j.verdict)
				r.result.Judged++
				if !isListed(j.verdict) && !j.verdict.HadProblem {
					continue // of the many arguments that simply pass, nothing is kept
				}
				j.entry = r.enter(j.verdict)
			}
			r.judged = append(r.judged, j)
		}
	})
}

func sitesOf(p *rules.Pass, node *graph.Node) []*plan.Site {
	var sites []*plan.Site
	for _, rule := range rules.All() {
		if rule.Sites == nil {
			continue
		}
		for _, site := range rule.Sites(p, node) {
			site.Demand = cmp.Or(site.Demand, rule.Demand)
			sites = append(sites, site)
		}
	}
	slices.SortStableFunc(sites, func(a, b *plan.Site) int {
		x, y := a.Block.Header, b.Block.Header
		return cmp.Or(cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Start.Byte, y.Start.Byte))
	})
	return sites
}

// isListed picks the sites that get a hover and an inlay hint.
func isListed(verdict *plan.Verdict) bool {
	return verdict.Site.Demand.Repeats || len(verdict.Failures) > 0 || verdict.Next.NeedsWorkspace
}

// enter reduces a verdict to what outlives the evaluation. Its findings are worded later.
func (r *run) enter(verdict *plan.Verdict) *entry {
	e := &entry{
		id: verdict.Site.ID(), listed: isListed(verdict), hadProblem: verdict.HadProblem,
		fatal: slices.ContainsFunc(verdict.Failures, func(f *plan.Failure) bool { return r.Severity(f) == diag.Error }),
	}
	if e.site.Range = verdict.Site.Argument.Range(); e.listed {
		e.site = explain.Site(r.Plan, verdict)
	}
	// An example gets no hints: the module that it shows does.
	if r.Reusable && !r.IsExample && verdict.Site.Demand.Repeats && !search.ReadsUnseenFile(verdict.Next) {
		e.deciding = search.Deciding(verdict)
		if r.searcher.MindsDependsOn(verdict.Site) {
			e.deciding = append(e.deciding, theCall)
		}
	}
	return e
}

func (r *run) reportSites() {
	listed := 0
	for _, j := range r.judged {
		if j.listed {
			listed++
		}
	}
	r.result.Sites = slices.Grow(r.result.Sites, listed)
	for _, j := range r.judged {
		if j.listed {
			r.result.Sites = append(r.result.Sites, j.site)
		}
	}
}
