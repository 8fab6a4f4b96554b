package analysis

import (
	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/explain"
)

// reportFailures turns failures into findings, telling each cause once.
func (r *run) reportFailures() {
	r.wordFailures()
	type sink struct {
		at      hcl.Range
		node    *eval.Node
		problem eval.Problem
	}
	told := map[sink]bool{}
	for _, j := range r.judged {
		for _, f := range j.failures {
			// A null that breaks a local breaks every count that uses it, and is reported at the local.
			if key := (sink{f.Sink, j.Node, f.problem}); !told[key] {
				told[key] = true
				r.Report(f.Finding)
			}
		}
	}
}

// wordFailures completes the new entries, now that it is known which failures the plan meets first.
func (r *run) wordFailures() {
	var fatal []eval.Place
	for _, j := range r.judged {
		if j.fatal {
			fatal = append(fatal, j.Place)
		}
	}
	fatalBefore := r.World.FirstOf(fatal)
	for _, j := range r.judged {
		if j.verdict == nil {
			continue
		}
		for _, f := range j.verdict.Failures {
			if !f.Early && j.Argument.Range().Overlaps(f.Sink) {
				if first, ok := fatalBefore(j.Place); ok {
					f.HiddenBy = eval.Qualify(first.Node.Address(), first.Block.Address)
				}
			}
			j.failures = append(j.failures, failure{explain.Finding(r.Plan, f), f.Problem})
		}
	}
}
