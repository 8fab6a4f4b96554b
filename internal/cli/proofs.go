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

// listFixes gives the findings of a root their fixes, if the report shows any. Whether a text report
// shows those of notes and hints is known only once all roots are done: see listMinorFixes.
func (r *checkRun) listFixes(ctx context.Context, done *outcome) {
	if !r.showsFixes() {
		return
	}
	withMinor := !r.mayCutMinor() && r.provesMinor(ctx, done.analysis)
	isWanted := func(finding *diag.Finding) bool { return withMinor || !isMinor(finding) }
	done.addFixes(r.snapshot.Prover(ctx, done.analysis.Root), isWanted, true)
}

// listMinorFixes gives notes and hints their fixes, if a text report has few enough to tell them in full.
func (r *checkRun) listMinorFixes(ctx context.Context) {
	if !r.showsFixes() || !r.mayCutMinor() {
		return
	}
	var pending []*outcome
	for i := range r.outcomes {
		if slices.ContainsFunc(r.outcomes[i].findings, isMinorAtSite) {
			pending = append(pending, &r.outcomes[i])
		}
	}
	if len(pending) == 0 || r.report().CutsMinor() {
		return
	}
	parallel.For(len(pending), func(i int) {
		if done := pending[i]; r.provesMinor(ctx, done.analysis) {
			done.addFixes(r.snapshot.Prover(ctx, done.analysis.Root), isMinor, true)
		}
	})
}

func (r *checkRun) showsFixes() bool {
	return r.flags.writeBaseline == "" && !r.flags.verdictsOnly && !r.flags.diff
}

func (r *checkRun) mayCutMinor() bool {
	return *r.flags.format == "text" && !r.flags.verbose && !r.flags.fixes()
}

func isMinor(finding *diag.Finding) bool { return finding.Severity < diag.Warning }

func isMinorAtSite(finding diag.Finding) bool {
	return isMinor(&finding) && finding.Site.Filename != ""
}

// provesMinor reports whether the fixes of a root's notes and hints are cheap enough to work out.
func (r *checkRun) provesMinor(ctx context.Context, result *workspace.Analysis) bool {
	if !slices.ContainsFunc(result.Findings, isMinorAtSite) {
		return true
	}
	if result.Steps > maxStepsForMinorFixes {
		return false
	}
	index, err := r.snapshot.RepositoryIndex(ctx, result.Root.Dir)
	return err == nil && len(index.RootsReaching(result.Root.Dir)) <= maxRootsForMinorFixes
}

// withFixes returns a copy of the findings with the proven fixes of those from a severity up, and
// any panics on the way.
func withFixes(ctx context.Context, snapshot *workspace.Snapshot, root unit.Root, findings []diag.Finding, least diag.Severity) (fixed []diag.Finding, crashes []string) {
	done := outcome{findings: findings}
	done.addFixes(snapshot.Prover(ctx, root), func(finding *diag.Finding) bool { return finding.Severity >= least }, false)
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

// addFixes replaces the findings with a copy in which the wanted ones have their fixes.
func (o *outcome) addFixes(prover *fix.Prover, isWanted func(*diag.Finding) bool, budgeted bool) {
	needsFixes := func(finding diag.Finding) bool { return isWanted(&finding) && finding.Code != diag.NotAnalysed }
	if !slices.ContainsFunc(o.findings, needsFixes) {
		return
	}
	o.findings = slices.Clone(o.findings)
	var pending []*diag.Finding
	for i := range o.findings {
		if finding := &o.findings[i]; needsFixes(*finding) {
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
			fixes, o.unproven = prover.WithSuppression, o.unproven+size
		}
		parallel.For(size, func(i int) {
			finding := pending[done+i]
			crashes[done+i] = parallel.Recovering(func() { *finding = fixes(*finding) })
		})
		done += size
	}
	o.crashes = append(o.crashes, slices.DeleteFunc(crashes, func(crash string) bool { return crash == "" })...)
}
