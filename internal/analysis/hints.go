package analysis

import (
	"maps"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/search"
)

// reportHints runs the rules about inputs on each variable that decides some count or for_each.
func (r *run) reportHints() {
	decided := map[string][]*plan.Site{}
	for _, j := range r.judged {
		for _, name := range j.deciding {
			decided[name] = append(decided[name], j.Site)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(decided)) {
		r.hint(name, decided[name], func(p *search.Prober) (findings []diag.Finding) {
			if name == theCall {
				return rules.FragileReads(p)
			}
			for _, rule := range rules.All() {
				if rule.Input != nil {
					findings = append(findings, rule.Input(p, r.Module.Variables[name])...)
				}
			}
			return findings
		})
	}
}

// theCall stands in for a variable's name where hints are about the module's call as a whole.
const theCall = ""

// hint reports the hints about one variable: those of the earlier analysis if they still hold.
func (r *run) hint(name string, sites []*plan.Site, find func(*search.Prober) []diag.Finding) {
	found, kept := r.keptHints(name, sites)
	if !kept {
		prober := r.searcher.Prober(sites)
		findings := find(prober)
		found = hints{findings, len(sites), prober.PassesOn}
	}
	r.result.Findings, r.hints[name] = append(r.result.Findings, found.findings...), found
}
