package analysis

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
)

// reportFailures turns failures into findings, telling each cause once.
func (r *run) reportFailures() {
	r.wordFailures()
	var findings []told
	seen := map[sink]bool{}
	for _, j := range r.judged {
		for _, f := range j.failures {
			// A null that breaks a local breaks every count that uses it, and is reported at the local.
			if key := (sink{f.Sink, j.Node, f.Problem}); !seen[key] || !j.Demand.Repeats {
				seen[key] = seen[key] || j.Demand.Repeats
				findings = append(findings, told{f, j.Demand.Repeats})
			}
		}
	}
	findings = withoutRepeats(findings)
	r.gatherByNull(findings)
	for _, f := range findings {
		r.Report(f.Finding)
	}
}

type sink struct {
	at      hcl.Range
	node    *graph.Node
	problem value.Problem
}

// told is a failure to report. With repeats, it is that of a count, for_each or enabled.
type told struct {
	diag.Finding
	repeats bool
}

// withoutRepeats drops the finding about an expression that another finding, which is as grave,
// has as its sink. That of a count says more.
func withoutRepeats(findings []told) []told {
	type place struct{ sink, blamed hcl.Range }
	gravest := map[place]diag.Severity{}
	for _, f := range findings {
		if key := (place{f.Sink, f.Range}); f.repeats {
			gravest[key] = max(gravest[key], f.Severity)
		}
	}
	return slices.DeleteFunc(findings, func(f told) bool { return !f.repeats && f.Severity <= gravest[place{f.Sink, f.Range}] })
}

// gatherByNull gives one place to the findings of a null that breaks several expressions, where no
// call argument does: that of a count which it breaks, or else where the null comes from.
func (r *run) gatherByNull(findings []told) {
	type origin struct {
		at           hcl.Range
		name, module string
	}
	groups := map[origin][]*told{}
	for i, f := range findings {
		if f.Problem == value.NullValue && f.Range == f.Sink && len(f.Hops) > 0 {
			key := origin{f.Hops[0].Range, f.Hops[0].Name, f.Hops[0].Module}
			groups[key] = append(groups[key], &findings[i])
		}
	}
	for key, group := range groups {
		at := key.at
		if i := slices.IndexFunc(group, func(f *told) bool { return f.repeats }); i >= 0 {
			at = group[i].Range
		}
		for _, f := range group {
			if len(group) > 1 && !f.repeats && r.Sources.Editable(at.Filename) {
				f.Range = at
			}
		}
	}
}

// wordFailures completes the new entries, now that it is known which failures the plan meets first.
func (r *run) wordFailures() {
	var fatal []graph.Place
	for _, j := range r.judged {
		if j.fatal {
			fatal = append(fatal, j.Place)
		}
	}
	fatalBefore := graph.FirstOf(fatal)
	for _, j := range r.judged {
		if j.verdict == nil {
			continue
		}
		for _, f := range j.verdict.Failures {
			if !f.Early && j.Argument.Range().Overlaps(f.Sink) {
				if first, ok := fatalBefore(j.Place); ok {
					f.HiddenBy = addrs.Qualify(first.Node.Address(), first.Block.Address)
				}
			}
			j.failures = append(j.failures, explain.Finding(r.Plan, f))
		}
	}
}
