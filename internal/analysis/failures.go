package analysis

import (
	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/rules"
)

// reportFailures turns failures into findings, telling each cause once.
func reportFailures(pass *rules.Pass) {
	type sink struct {
		at      hcl.Range
		node    *eval.Node
		problem eval.Problem
	}
	var distinct []*plan.Failure
	var fatal []eval.Place
	told := map[sink]bool{}
	for _, verdict := range pass.Verdicts {
		for _, f := range verdict.Failures {
			// A null that breaks a local breaks every count that uses it, and is reported at the local.
			if key := (sink{f.Sink, f.Site.Node, f.Problem}); !told[key] {
				told[key] = true
				distinct = append(distinct, f)
			}
			if pass.Severity(f) == diag.Error {
				fatal = append(fatal, f.Site.Place)
			}
		}
	}
	fatalBefore := pass.World.FirstOf(fatal)
	for _, f := range distinct {
		if !f.Early && f.Site.Argument.Range().Overlaps(f.Sink) {
			if first, ok := fatalBefore(f.Site.Place); ok {
				f.HiddenBy = eval.Qualify(first.Node.Address(), first.Block.Address)
			}
		}
		pass.Report(explain.Finding(pass.Plan, f))
	}
}
