package analysis

import (
	"maps"
	"slices"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/rules"
)

// reportHints runs the rules about inputs on each variable that has a say in some site.
func (r *run) reportHints() {
	decided := map[string][]*plan.Site{}
	for _, j := range r.judged {
		for _, name := range j.deciding {
			decided[name] = append(decided[name], j.Site)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(decided)) {
		variable, sites := r.Module.Variables[name], decided[name]
		found, kept := r.keptHints(name, sites)
		if !kept {
			found = hints{sites: len(sites)}
			for _, rule := range rules.All() {
				if rule.Input != nil {
					found.findings = append(found.findings, rule.Input(r.searcher.Prober(sites), variable)...)
				}
			}
		}
		r.result.Findings, r.hints[name] = append(r.result.Findings, found.findings...), found
	}
}
