package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/report"
	"tfknown-ls/internal/workspace"
)

// checkRun is one run of check.
type checkRun struct {
	*Process
	*scope
	flags    *checkFlags
	progress *progress
	baseline *report.Baseline
	// outcomes has an entry for each root, for the scope's snapshot.
	outcomes []outcome
}

type outcome struct {
	analysis *workspace.Analysis
	// findings are those that the baseline does not hold, with their fixes.
	findings []analysis.Finding
	crashes  []string
	// unproven counts the findings for which the budget left no fixes to be sought.
	unproven int
}

// analyzeAndFix analyses every root, and works out in memory the changes that the flags ask for.
func (r *checkRun) analyzeAndFix(ctx context.Context) (*changes, error) {
	var err error
	if r.scope, err = r.findScope(ctx, &r.flags.planFlags, r.flags.paths); err != nil {
		return nil, err
	}
	if err := r.readBaseline(); err != nil {
		return nil, err
	}
	r.outcomes = make([]outcome, len(r.roots))
	if err := r.analyze(ctx, nil); err != nil {
		return nil, err
	}
	made := &changes{original: r.snapshot}
	if !r.flags.fixes() {
		return made, nil
	}
	unfixed := slices.Clone(r.outcomes)
	err = r.fixAll(ctx, made)
	if r.flags.diff {
		r.snapshot, r.outcomes = made.original, unfixed
	}
	return made, err
}

// analyze brings the outcomes up to date on all cores: the missing ones, and those that the
// changed paths reach.
func (r *checkRun) analyze(ctx context.Context, changed []string) error {
	var stale []int
	for i, outcome := range r.outcomes {
		if outcome.analysis == nil || slices.ContainsFunc(changed, outcome.analysis.DependsOn) {
			stale = append(stale, i)
		}
	}
	r.progress.total.Add(int64(len(stale)))
	files := r.files()
	workspace.Parallel(len(stale), func(n int) {
		i := stale[n]
		if ctx.Err() == nil {
			r.outcomes[i] = r.analyzeRoot(ctx, r.roots[i], files)
		}
		// Nothing calls a root, so its syntax trees would only crowd out those of shared modules.
		if isLastEnvironment := i+1 == len(r.roots) || r.roots[i+1].Dir != r.roots[i].Dir; isLastEnvironment {
			r.snapshot.Release(r.roots[i].Dir)
		}
		r.progress.done.Add(1)
	})
	return ctx.Err()
}

func (r *checkRun) analyzeRoot(ctx context.Context, root workspace.Root, files *report.Files) outcome {
	result, err := r.snapshot.AnalyzeOnce(ctx, root)
	if err != nil {
		return outcome{} // ctx has ended, which the caller reports
	}
	done := outcome{analysis: result, findings: result.Findings}
	if r.baseline != nil {
		done.findings = r.baseline.NewFindings(result, files)
	}
	if r.flags.fixes() || *r.flags.format != "github" && r.flags.writeBaseline == "" && !r.flags.verdictsOnly {
		done.addFixes(ctx, r.snapshot.Prover(root), r.provesFrom(ctx, result), !r.flags.fixes())
	}
	return done
}

// Past these, a report's notes and hints come without fixes: each proof is another analysis of the
// whole root, and of every root that calls it.
const (
	maxStepsForMinorFixes = 10_000
	maxRootsForMinorFixes = 3
)

// provesFrom returns the least severity whose fixes are worked out.
func (r *checkRun) provesFrom(ctx context.Context, result *workspace.Analysis) analysis.Severity {
	switch {
	case r.flags.fixes() || !slices.ContainsFunc(result.Findings, func(f analysis.Finding) bool { return f.Severity < analysis.Warning && f.Site.Filename != "" }):
		return analysis.Hint
	case result.Steps > maxStepsForMinorFixes:
		return analysis.Warning
	}
	if index, err := r.snapshot.RepositoryIndex(ctx, result.Root.Dir); err != nil || len(index.RootsReaching(result.Root.Dir)) > maxRootsForMinorFixes {
		return analysis.Warning
	}
	return analysis.Hint
}

// withFixes returns a copy of the findings with the proven fixes of those from a severity up, and
// any panics on the way.
func withFixes(ctx context.Context, snapshot *workspace.Snapshot, root workspace.Root, findings []analysis.Finding, least analysis.Severity) (fixed []analysis.Finding, crashes []string) {
	done := outcome{findings: findings}
	done.addFixes(ctx, snapshot.Prover(root), least, false)
	return done.findings, done.crashes
}

// Each proof analyses the whole root, so all of them cost the square of its size. A report proves the
// fixes of a root's gravest findings whatever that takes, and of more while the steps last. It looks
// at the steps only between batches, so that the cut does not depend on which core was quicker.
const (
	alwaysProven  = 50
	maxProofSteps = 600_000
	proofBatch    = 10
)

// addFixes replaces the findings with a copy in which those from a severity up have their fixes.
func (o *outcome) addFixes(ctx context.Context, prover workspace.Prover, least analysis.Severity, budgeted bool) {
	o.findings = slices.Clone(o.findings)
	var pending []*analysis.Finding
	for i := range o.findings {
		if finding := &o.findings[i]; finding.Severity >= least && finding.Code != analysis.NotAnalysed {
			pending = append(pending, finding)
		}
	}
	slices.SortStableFunc(pending, func(a, b *analysis.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	crashes := make([]string, len(pending))
	for done := 0; done < len(pending); {
		size, fixes := len(pending)-done, prover.Fixes
		switch {
		case !budgeted:
		case done == 0:
			size = min(size, alwaysProven)
		case prover.Work() < maxProofSteps:
			size = min(size, proofBatch)
		default:
			fixes, o.unproven = prover.FixesWithoutProof, size
		}
		workspace.Parallel(size, func(i int) {
			finding := pending[done+i]
			crashes[done+i] = workspace.Recovering(func() { finding.Fixes = fixes(ctx, *finding) })
		})
		done += size
	}
	o.crashes = slices.Clone(slices.DeleteFunc(crashes, func(crash string) bool { return crash == "" }))
}

// noteCrashes tells of the work that was left undone: by a bug, or for the sake of speed.
func (r *checkRun) noteCrashes() {
	for _, outcome := range r.outcomes {
		if outcome.unproven > 0 {
			r.note("to stay quick, no fixes were sought for %d findings in %s: explain FILE:LINE shows them",
				outcome.unproven, r.files().Name(outcome.analysis.Root.Dir))
		}
		for _, crash := range append(outcome.crashes, outcome.analysis.Crash) {
			r.noteCrash(outcome.analysis.Root, crash)
		}
	}
}

func (p *Process) noteCrash(root workspace.Root, crash string) {
	if crash == "" {
		return
	}
	p.note("a bug in tfknown-ls stopped work on %s:", root.Dir)
	for line := range strings.SplitSeq(crash, "\n") {
		_, _ = fmt.Fprintln(p.Stderr, "   ", report.Printable(line))
	}
}

func (r *checkRun) analyses() []*workspace.Analysis {
	analyses := make([]*workspace.Analysis, len(r.outcomes))
	for i, outcome := range r.outcomes {
		analyses[i] = outcome.analysis
	}
	return analyses
}

func (r *checkRun) files() *report.Files {
	return &report.Files{Dir: r.Dir, Read: r.snapshot.File, Physical: physicalPath}
}
