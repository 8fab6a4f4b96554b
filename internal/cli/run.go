package cli

import (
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
		done.findings, done.crashes = withFixes(ctx, r.snapshot, root, done.findings, r.provesFrom(ctx, result))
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
	fixed, crashes = slices.Clone(findings), make([]string, len(findings))
	workspace.Parallel(len(fixed), func(i int) {
		if fixed[i].Severity >= least {
			crashes[i] = workspace.Recovering(func() { fixed[i].Fixes = snapshot.Fixes(ctx, root, fixed[i]) })
		}
	})
	return fixed, slices.Clone(slices.DeleteFunc(crashes, func(crash string) bool { return crash == "" }))
}

func (r *checkRun) noteCrashes() {
	for _, outcome := range r.outcomes {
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
