package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/fetch"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/report"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

const analysisProgress = "Analysed %d of %d folders"

// maxKeptSites bounds the memory for the analyses that proofs start from. A proof makes the others again.
const maxKeptSites = 30_000

// checkRun is one run of check.
type checkRun struct {
	*Process
	*scope
	flags    *checkFlags
	progress *progress
	baseline *report.Baseline
	// change is set once awaitChanges has returned.
	change       changeScope
	awaitChanges func()
	askingGit    sync.WaitGroup
	// foldersFound counts the folders to check, whether or not a change reaches them.
	foldersFound int
	// outcomes has an entry for each root, for the scope's snapshot.
	outcomes []outcome
	verdicts seenVerdicts
	// keptSites adds up those of the analyses so far, which the snapshot keeps for the proofs of fixes.
	keptSites atomic.Int64
}

type outcome struct {
	analysis *workspace.Analysis
	// findings are those that count, with their fixes. older has those that a change run does not count.
	// Neither has those that the baseline holds.
	findings, older []diag.Finding
	// isLeftOut means that the analysis showed the root to be no part of the check.
	isLeftOut bool
	crashes   []string
	// unproven counts the findings for which the budget left no fixes to be sought.
	unproven int
}

// analyzeAndFix analyses every root, and works out in memory the changes that the flags ask for.
func (r *checkRun) analyzeAndFix(ctx context.Context) (*changes, error) {
	defer r.askingGit.Wait()
	if err := r.findWork(ctx); err != nil {
		return nil, err
	}
	if err := r.readBaseline(); err != nil {
		return nil, err
	}
	if r.flags.fetch {
		r.progress.stop()
		// A module that is still missing is reported as not analysed, and the rest is checked.
		if _, err := r.fetchWith(ctx, r.scope, fetch.Options{}); err != nil {
			return nil, err
		}
		r.progress = r.startProgress(analysisProgress)
	}
	r.outcomes = make([]outcome, len(r.roots))
	if err := r.analyze(ctx, nil); err != nil {
		return nil, err
	}
	r.awaitChanges()
	r.outcomes = slices.DeleteFunc(r.outcomes, func(o outcome) bool { return o.isLeftOut })
	r.roots = r.roots[:0]
	for _, outcome := range r.outcomes {
		r.roots = append(r.roots, outcome.analysis.Root)
	}
	made := &changes{original: r.snapshot}
	if !r.flags.fixes() {
		r.listMinorFixes(ctx)
		return made, ctx.Err()
	}
	unfixed := slices.Clone(r.outcomes)
	err := r.fixAll(ctx, made)
	if r.flags.diff {
		r.snapshot, r.outcomes = made.original, unfixed
	}
	return made, err
}

// findWork finds the roots to analyse, and the change since their bases.
func (r *checkRun) findWork(ctx context.Context) error {
	snapshot, err := r.newSnapshot(&r.flags.planFlags)
	if err != nil {
		return err
	}
	r.askGitEarly(snapshot)
	if r.scope, err = r.findFolders(ctx, snapshot, r.flags.root, r.flags.paths); err != nil {
		return err
	}
	r.foldersFound = len(r.dirs)
	if r.flags.fetchBase {
		if err := r.fetchBases(ctx); err != nil {
			return err
		}
	}
	r.awaitChanges = sync.OnceFunc(r.findChanges)
	// Flags that describe a plan are checked against all the roots, whichever the change reaches.
	options := r.snapshot.Options()
	if r.mayJudgeChange() && r.flags.root == "" && !describesOnePlan(options) && r.flags.environment == "" {
		r.leaveOutUnreached()
	}
	if err := r.findRoots(); err != nil {
		return err
	}
	r.addPossibleReaders()
	return nil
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
	// The roots that take longest go first, so that no core is left with one at the end. Those are the
	// modules whose inputs are all tried, and then the roots that call many modules.
	modules := r.modulesOf(stale)
	cost := func(i int) int {
		if root := r.roots[i]; root.IsReusable {
			return 2 * len(modules[root.Dir])
		}
		return len(modules[r.roots[i].Dir])
	}
	slices.SortStableFunc(stale, func(a, b int) int { return cost(b) - cost(a) })
	r.progress.total.Add(int64(len(stale)))
	files, release := r.files(), r.releaser(stale, modules)
	parallel.For(len(stale), func(n int) {
		i := stale[n]
		if ctx.Err() == nil {
			r.outcomes[i] = r.analyzeRoot(ctx, r.roots[i], files)
		}
		release(r.roots[i].Dir)
		r.progress.done.Add(1)
	})
	return ctx.Err()
}

func (r *checkRun) analyzeRoot(ctx context.Context, root unit.Root, files *report.Files) outcome {
	result, err := r.snapshot.AnalyzeOnce(ctx, root)
	if err != nil {
		return outcome{} // ctx has ended, which the caller reports
	}
	r.awaitChanges()
	if r.isLeftOut(result) {
		return outcome{analysis: result, isLeftOut: true}
	}
	if result, err = r.markNew(ctx, result); err != nil {
		return outcome{}
	}
	findings := result.Findings
	if r.baseline != nil {
		findings = r.baseline.NewFindings(result, files)
	}
	done := outcome{analysis: result, findings: findings}
	if r.change.isChange() {
		done.findings = slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool { return f.NewSince == "" })
		done.older = slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool { return f.NewSince != "" })
	}
	if !r.flags.fixes() {
		r.listFixes(ctx, &done)
		done.analysis = r.verdicts.withoutRepeats(result)
		if r.keptSites.Add(int64(len(result.Sites))) > maxKeptSites {
			r.snapshot.Forget(root)
		}
	}
	return done
}

// noteUndone tells of the work that was left undone.
func (r *checkRun) noteUndone() {
	if len(r.roots)+r.foldersFound == 0 {
		r.note("nothing was checked: there are no Terraform or OpenTofu files here that the settings do not exclude")
	}
	for _, outcome := range r.outcomes {
		if outcome.unproven > 0 {
			r.note("to stay quick, no fixes were sought for %d findings in %s: explain FILE:LINE shows them",
				outcome.unproven, r.files().Name(outcome.analysis.Root.Dir))
		}
	}
}

// errCrashed ends a command that has printed what it could.
var errCrashed = errors.New("the result is incomplete because of a bug in tfknown-ls")

// noteCrashes shows each crash, and returns errCrashed if there was one.
func (r *checkRun) noteCrashes() (err error) {
	for _, outcome := range r.outcomes {
		for _, crash := range append(outcome.crashes, outcome.analysis.Crash) {
			if crash != "" {
				r.noteCrash(outcome.analysis.Root, crash)
				err = errCrashed
			}
		}
	}
	return err
}

// inputError describes the first mistake in the settings, or else the first named file that cannot be used.
func (r *checkRun) inputError(name func(path string) string) error {
	err := r.settingsError(name)
	for _, outcome := range r.outcomes {
		err = cmp.Or(err, firstProblem(outcome.analysis.Unusable, name))
	}
	return err
}

func (p *Process) noteCrash(root unit.Root, crash string) {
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
	return &report.Files{Dir: r.Dir, Read: r.snapshot.File, Secrets: r.snapshot.Secrets, Physical: physicalPath}
}
