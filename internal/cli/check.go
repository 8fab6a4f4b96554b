package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/report"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/workspace"
)

const checkUsage = `Usage: tfknown-ls check [flags] [PATH...]

Predicts whether the plan will fail, in every root and module under PATH
(default .). A PATH also stands for the roots that read it.

In a pipeline, or with --since, it judges the change: it analyses the roots that
the change reaches, and only new findings decide the exit code.

Examples:
  tfknown-ls check
  tfknown-ls check --fetch
  tfknown-ls check --scope change
  tfknown-ls check --root envs/prod --var-file prod.tfvars
  tfknown-ls check --diff
  tfknown-ls check --format sarif > tfknown.sarif

Exit code: 0 nothing at or above --fail-on, 1 findings, 2 the check could not be done.

Flags:
`

type checkFlags struct {
	planFlags
	format, failOn, color, scope *string
	fix, unsafeFixes, diff       bool
	fetch, fetchBase             bool
	verdictsOnly, verbose        bool
	baseline, writeBaseline      string
	paths                        []string
}

func (p *Process) parseCheckFlags(arguments []string) (*checkFlags, error) {
	f := &checkFlags{planFlags: planFlags{brief: true}}
	flags := pflag.NewFlagSet("check", pflag.ContinueOnError)
	f.format = addChoice(flags, "format", "the `FORMAT` of the report", "text", "json", "sarif", "github")
	f.failOn = addChoice(flags, "fail-on", "exit with 1 from this `SEVERITY` up", "error", "warning", "info", "hint", "never")
	f.scope = addChoice(flags, "scope", "judge only what a change brings about, or everything (`SCOPE`)",
		"auto", report.ScopeChange, report.ScopeAll)
	f.register(flags)
	flags.BoolVar(&f.fetch, "fetch", false, "first download the remote modules, and what the clone lacks of the base")
	flags.BoolVar(&f.fetchBase, "fetch-base", false, "first download what the clone lacks of the base, and no modules")
	flags.BoolVar(&f.fix, "fix", false, "apply safe fixes until none is left")
	flags.BoolVar(&f.unsafeFixes, "unsafe-fixes", false,
		"as --fix, then also the best fix that changes addresses, ordering or an interface")
	flags.BoolVar(&f.diff, "diff", false, "print the fixes as a diff and change nothing")
	flags.BoolVar(&f.verdictsOnly, "no-fixes", false, "list no fixes, which saves an analysis for each")
	flags.StringVar(&f.baseline, "baseline", "", "report only findings that are not in `FILE`")
	flags.StringVar(&f.writeBaseline, "write-baseline", "", "accept all present findings by writing them to `FILE`")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "tell each finding in full, instead of each cause once")
	f.color = addColorFlag(flags)
	if err := p.parseFlags(flags, checkUsage, arguments); err != nil {
		return nil, err
	}
	f.paths, f.fetchBase = flags.Args(), f.fetchBase || f.fetch
	switch {
	case f.diff && *f.format != "text":
		return nil, errors.New("--diff prints a diff in place of the report, so it takes no --format; " +
			"json and sarif list the edits of each fix")
	case f.verdictsOnly && f.fixes():
		return nil, errors.New("--no-fixes cannot be used with --fix, --unsafe-fixes or --diff")
	case f.diff && f.writeBaseline != "":
		return nil, errors.New("--diff changes nothing, so it cannot be used with --write-baseline")
	case *f.scope == report.ScopeChange && f.writeBaseline != "":
		return nil, errors.New("--write-baseline needs the findings of every root, so it cannot be used with --scope change")
	}
	return f, nil
}

func (f *checkFlags) fixes() bool { return f.fix || f.unsafeFixes || f.diff }

func (p *Process) check(ctx context.Context, arguments []string) (int, error) {
	flags, err := p.parseCheckFlags(arguments)
	if err != nil {
		return exitFailure, err
	}

	run := &checkRun{Process: p, flags: flags, progress: p.startProgress(analysisProgress)}
	changes, err := run.analyzeAndFix(ctx)
	run.progress.stop()
	if err != nil {
		return exitFailure, err
	}
	return run.finish(changes)
}

// finish writes the fixes, the baseline and the report, and chooses the exit code.
func (r *checkRun) finish(changes *changes) (code int, err error) {
	flags := r.flags
	r.noteUndone()
	result := r.report()
	unfinished := cmp.Or(r.noteCrashes(), r.inputError(result.Files.Name), r.baseError())
	switch {
	case flags.diff:
		err = r.printDiff(changes, result.Files)
	case flags.fixes() && unfinished != nil:
		return exitFailure, fmt.Errorf("nothing was fixed: %w", unfinished)
	case flags.fixes():
		err = r.writeChanges(changes, result.Files)
	}
	if err == nil && unfinished == nil && flags.writeBaseline != "" {
		err = r.writeBaseline(result)
	}
	if err == nil && !flags.diff {
		err = report.Formats[*flags.format](result, r.Stdout)
	}
	if err != nil {
		return exitFailure, err
	}
	// A check that crashed, or ran on other settings, inputs or base than were meant, must not pass.
	if unfinished != nil {
		return exitFailure, unfinished
	}
	threshold, fails := settings.ParseSeverity(*flags.failOn)
	isGrave := func(finding diag.Finding) bool { return finding.Severity >= threshold }
	if fails && slices.ContainsFunc(result.Counted(), isGrave) {
		return exitFindings, nil
	}
	return exitClean, nil
}

func (r *checkRun) report() *report.Report {
	result := &report.Report{
		Files:   r.files(),
		Version: r.Version,
		Verbose: r.flags.verbose,
		Color:   r.useColor(*r.flags.color),
	}
	if *r.flags.format == "github" {
		result.Files.Repository = r.repository()
	}
	result.Summary = report.Summarize(r.analyses())
	result.Summary.Scope = r.change.Scope
	baseProblems := workspace.BaseProblems(r.analyses())
	if len(baseProblems) > 0 && !r.change.isChange() {
		result.Summary.Scope.Reason = "the base revision cannot be read" // the finding says why
	}
	if r.change.isChange() {
		result.Summary.NotReached = max(0, r.foldersFound-result.Summary.Roots-result.Summary.ReusableModules)
		for i := range baseProblems {
			baseProblems[i].NewSince = r.change.baseName
		}
	}
	parts := [][]diag.Finding{r.unreadable, baseProblems}
	for _, settings := range r.settings {
		for _, problem := range r.snapshot.SettingsProblems(settings) {
			// Each root tells of the mistakes that it meets, but none meets the block of a missing root.
			if len(r.roots) == 0 || !slices.Contains(settings.Problems, problem) {
				parts = append(parts, []diag.Finding{workspace.NotAnalysed(filepath.Dir(settings.Path), problem)})
			}
		}
	}
	for _, outcome := range r.outcomes {
		parts = append(parts, outcome.findings, outcome.older)
		result.Summary.Baselined += len(outcome.analysis.Findings) - len(outcome.findings) - len(outcome.older)
	}
	result.Findings = workspace.SortFindings(workspace.MergeEnvironments(slices.Concat(parts...)))
	return result
}
