package cli

import (
	"cmp"
	"context"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// Past these, a report's notes and hints come without fixes: each proof is another analysis of the
// whole root, and of every root that calls it.
const (
	maxStepsForMinorFixes = 10_000
	maxRootsForMinorFixes = 3
)

// listFixes gives the findings of a root their fixes, if the report shows any.
func (r *checkRun) listFixes(ctx context.Context, done *outcome) {
	if r.flags.writeBaseline == "" && !r.flags.verdictsOnly && !r.flags.diff {
		done.addFixes(r.snapshot.Prover(ctx, done.analysis.Root), r.provesFrom(ctx, done.analysis), true)
	}
}

// provesFrom returns the least severity whose fixes are worked out.
func (r *checkRun) provesFrom(ctx context.Context, result *workspace.Analysis) diag.Severity {
	switch {
	case !slices.ContainsFunc(result.Findings, func(f diag.Finding) bool {
		return f.Severity < diag.Warning && f.Site.Filename != ""
	}):
		return diag.Hint
	case result.Steps > maxStepsForMinorFixes:
		return diag.Warning
	}
	index, err := r.snapshot.RepositoryIndex(ctx, result.Root.Dir)
	if err != nil || len(index.RootsReaching(result.Root.Dir)) > maxRootsForMinorFixes {
		return diag.Warning
	}
	return diag.Hint
}

// withFixes returns a copy of the findings with the proven fixes of those from a severity up, and
// any panics on the way.
func withFixes(ctx context.Context, snapshot *workspace.Snapshot, root unit.Root, findings []diag.Finding, least diag.Severity) (fixed []diag.Finding, crashes []string) {
	done := outcome{findings: findings}
	done.addFixes(snapshot.Prover(ctx, root), least, false)
	return done.findings, done.crashes
}

// Each proof compares every site of the root, so all of them cost the square of its size. A report proves the
// fixes of a root's gravest findings whatever that takes, and of more while the steps last. It looks
// at the steps only between batches, so that the cut does not depend on which core was quicker.
const (
	alwaysProven  = 10
	maxProofSteps = 600_000
	proofBatch    = 10
)

// addFixes replaces the findings with a copy in which those from a severity up have their fixes.
func (o *outcome) addFixes(prover *fix.Prover, least diag.Severity, budgeted bool) {
	o.findings = slices.Clone(o.findings)
	var pending []*diag.Finding
	for i := range o.findings {
		if finding := &o.findings[i]; finding.Severity >= least && finding.Code != diag.NotAnalysed {
			pending = append(pending, finding)
		}
	}
	slices.SortStableFunc(pending, func(a, b *diag.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	crashes := make([]string, len(pending))
	for done := 0; done < len(pending); {
		size, fixes := len(pending)-done, prover.WithFixes
		switch {
		case !budgeted:
		case done == 0:
			size = min(size, alwaysProven)
		case prover.Work() < maxProofSteps:
			size = min(size, proofBatch)
		default:
			fixes, o.unproven = prover.WithSuppression, size
		}
		parallel.For(size, func(i int) {
			finding := pending[done+i]
			crashes[done+i] = parallel.Recovering(func() { *finding = fixes(*finding) })
		})
		done += size
	}
	o.crashes = append(o.crashes, slices.DeleteFunc(crashes, func(crash string) bool { return crash == "" })...)
}
