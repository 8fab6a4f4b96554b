package analysis

import (
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/reads"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Record has the verdicts of an analysis and what they read. It is immutable.
type Record struct {
	reads *reads.Record
	// sites is by the key of their module, and hints by the name of their variable.
	sites  map[string][]*entry
	hints  map[string]hints
	checks []diag.Finding
	// positions has the sites that decide no instances, by module.
	positions map[string]rules.Paths
	// refusedCalls is the result of the run's method of that name.
	refusedCalls []string
}

// refusedCalls lists the calls at which the plan stops, before any failure in their modules.
func (r *run) refusedCalls() (calls []string) {
	for _, j := range r.judged {
		if j.fatal && j.Block.Kind == config.Call && j.Input == "" && !j.Demand.Repeats {
			calls = append(calls, j.Address())
		}
	}
	return slices.Compact(calls)
}

// keptWrongOrder reports whether a kept failure may be hidden by a call that no longer fits its module, or
// has ceased to be. An edit that does this need not reach the failure.
func (r *run) keptWrongOrder() bool {
	isKeptFailure := func(j judged) bool { return j.verdict == nil && len(j.failures) > 0 }
	return !slices.Equal(r.refusedCalls(), r.earlier.refusedCalls) && slices.ContainsFunc(r.judged, isKeptFailure)
}

// hasCycle reports whether declarations refer to each other. Their values then depend on which is
// evaluated first, so no verdict can be kept from another analysis, or for one.
func (r *run) hasCycle() bool {
	return slices.ContainsFunc(r.result.Findings, func(f diag.Finding) bool { return f.Problem == value.Cycle }) ||
		slices.ContainsFunc(r.judged, func(j judged) bool { return j.site.Reason == string(value.ReferenceCycle) })
}

// record returns nil if the run met a cycle or a limit. Limits are reported for the root as a whole,
// so no verdict that met one can be kept.
func (r *run) record(read *reads.Record) *Record {
	if len(r.World.Limits()) > 0 || r.hasCycle() {
		return nil
	}
	made := &Record{reads: read, sites: map[string][]*entry{}, hints: r.hints, checks: r.checks, positions: map[string]rules.Paths{}}
	made.refusedCalls = r.refusedCalls()
	for _, j := range r.judged {
		key := j.Node.Key
		if made.sites[key] = append(made.sites[key], j.entry); j.id.Demand.Repeats {
			continue
		}
		if made.positions[key] == nil {
			made.positions[key] = rules.Paths{}
		}
		if made.positions[key][j.id.Block] == nil {
			made.positions[key][j.id.Block] = map[string]bool{}
		}
		made.positions[key][j.id.Block][j.id.Path] = true
	}
	return made
}

// entry is what is kept of the verdict on a site.
type entry struct {
	id       plan.SiteID
	site     diag.Site
	failures []diag.Finding
	// deciding names the variables to probe the site with.
	deciding []string
	// fatal means that the next plan stops at the site.
	hadProblem, fatal bool
	// listed means that the user is told of the site. Otherwise it has only its Range.
	listed bool
}

// hints is what was found about one variable, at a number of sites.
type hints struct {
	findings []diag.Finding
	sites    int
	// passesOn is that of the Prober.
	passesOn *bool
}

// history shows rules the earlier sites, so that they need not look for them again.
type history struct {
	*reads.Changes
	*Record
}

func (h history) Found(code diag.Code) ([]diag.Finding, bool) {
	found, ok := moved(h.Changes, slices.DeleteFunc(slices.Clone(h.checks), func(f diag.Finding) bool { return f.Code != code }))
	return found, ok && !h.IsWide()
}

func (h history) SitesIn(node *graph.Node) rules.Paths {
	return h.positions[node.Key]
}

// keptEntries returns, for each site of a module, its earlier entry if that still holds, or nil.
func (r *run) keptEntries(node *graph.Node, sites []*plan.Site) []*entry {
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
		if e != nil && !r.changes.Affects(site, e.hadProblem) {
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
	told, failures := m.Site(e.site), slices.Clone(e.failures)
	for i, f := range failures {
		failures[i] = m.Finding(f)
	}
	switch {
	case m.Lost || told.Range != site.Argument.Range(): // two blocks may have one address
		return nil
	case !m.Moved:
		return e
	}
	next := *e
	next.site, next.failures = told, failures
	return &next
}

// keptHints returns the earlier hints about a variable, if it decides the same sites and
// nothing that a probe of them reads has changed.
func (r *run) keptHints(variable string, sites []*plan.Site) (hints, bool) {
	if r.changes == nil || r.changes.IsWide() { // of several sites, a hint tells of the first
		return hints{}, false
	}
	earlier := r.earlier.hints[variable]
	if earlier.sites != len(sites) || slices.ContainsFunc(sites, func(site *plan.Site) bool { return r.changes.Affects(site, true) }) {
		return hints{}, false
	}
	if earlier.passesOn != nil && *earlier.passesOn != rules.PassesOn(r.World.Root, variable) {
		return hints{}, false
	}
	findings, ok := moved(r.changes, earlier.findings)
	return hints{findings, earlier.sites, earlier.passesOn}, ok
}

// keptChecks returns the earlier findings about the root as a whole, if no block has changed.
func (r *run) keptChecks() ([]diag.Finding, bool) {
	if r.changes == nil || r.changes.ReachesBlocks() {
		return nil, false
	}
	return moved(r.changes, r.earlier.checks)
}

func moved(changes *reads.Changes, earlier []diag.Finding) (now []diag.Finding, ok bool) {
	m := diag.Mover{Move: changes.Relocate}
	for _, finding := range earlier {
		now = append(now, m.Finding(finding))
	}
	return now, !m.Lost
}
