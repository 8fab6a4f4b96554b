package analysis

import (
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/reads"
)

// Record has the verdicts of an analysis and what they read. It is immutable.
type Record struct {
	reads *reads.Record
	// sites is by the key of their module, and hints by the name of their variable.
	sites map[string][]*entry
	hints map[string]hints
}

// entry is what is kept of the verdict on a site.
type entry struct {
	id       plan.SiteID
	site     diag.Site
	failures []failure
	// deciding names the variables to probe the site with.
	deciding []string
	// fatal means that the next plan stops at the site, and malformed that a document does not decode.
	troubled, fatal, malformed bool
	// listed means that the user is told of the site. Otherwise it has only its Range.
	listed bool
}

type failure struct {
	diag.Finding
	problem eval.Problem
}

// hints is what was found about one variable, at a number of sites.
type hints struct {
	findings []diag.Finding
	sites    int
}

// keptEntries returns, for each site of a module, its earlier entry if that still holds, or nil.
func (r *run) keptEntries(node *eval.Node, sites []*plan.Site) []*entry {
	kept := make([]*entry, len(sites))
	if r.changes == nil {
		return kept
	}
	earlier := r.earlier.sites[node.Key]
	var byID map[plan.SiteID]*entry
	for i, site := range sites {
		var e *entry
		if id := site.ID(); i < len(earlier) && earlier[i].id == id {
			e = earlier[i]
		} else {
			if byID == nil {
				byID = indexByID(earlier)
			}
			e = byID[id]
		}
		if e != nil && !e.malformed && !r.changes.Affects(site, e.troubled) {
			kept[i] = r.relocated(e, site)
		}
	}
	return kept
}

func indexByID(entries []*entry) map[plan.SiteID]*entry {
	byID := make(map[plan.SiteID]*entry, len(entries))
	for _, e := range entries {
		byID[e.id] = e
	}
	return byID
}

// relocated returns an entry with its ranges where their text now is, or nil if some text is gone.
func (r *run) relocated(e *entry, site *plan.Site) *entry {
	m := diag.Mover{Move: r.changes.Relocate}
	moved := *e
	moved.site, moved.failures = m.Site(e.site), slices.Clone(e.failures)
	for i, f := range moved.failures {
		moved.failures[i].Finding = m.Finding(f.Finding)
	}
	switch {
	case m.Lost || moved.site.Range != site.Argument.Range(): // two blocks may have one address
		return nil
	case !m.Moved:
		return e
	}
	return &moved
}

// keptHints returns the earlier hints about a variable, if it has a say in the same sites and
// nothing that a probe of them reads has changed.
func (r *run) keptHints(variable string, sites []*plan.Site) (hints, bool) {
	if r.changes == nil {
		return hints{}, false
	}
	earlier := r.earlier.hints[variable]
	if earlier.sites != len(sites) || slices.ContainsFunc(sites, func(site *plan.Site) bool { return r.changes.Affects(site, true) }) {
		return hints{}, false
	}
	m := diag.Mover{Move: r.changes.Relocate}
	kept := hints{sites: earlier.sites}
	for _, finding := range earlier.findings {
		kept.findings = append(kept.findings, m.Finding(finding))
	}
	return kept, !m.Lost
}
