// Package analysis runs the rules on a root module, and returns their findings. It does no I/O.
package analysis

import (
	"context"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/reads"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/search"
)

// Target is one folder to analyse, with all that a plan there would see.
type Target = plan.Target

// Sources is the analyser's only way to the outside.
type Sources = plan.Sources

// Result is all that an analysis found. It keeps no module alive.
type Result struct {
	Findings []diag.Finding
	Sites    []diag.Site
	// Reached has the folders of the modules that were analysed. With Target.OnlyReached, an edit to
	// any other module changes no finding, unless it changes the module's variables or outputs.
	Reached map[string]bool
	// Steps is the work that it took, and Judged the number of sites whose verdicts were not kept
	// from an earlier analysis.
	Steps, Judged int
	// Record is what Reanalyze needs to start from this result. It may be nil.
	Record *Record
}

// Analyze predicts the plan of a target. It fails only when ctx ends. The result has a Record if
// a site has a finding, since the proof of a fix starts from that.
func Analyze(ctx context.Context, target *Target) (*Result, error) {
	r := newRun(ctx, reads.Watch(target))
	result, err := r.finish(ctx)
	if err == nil && slices.ContainsFunc(result.Findings, func(f diag.Finding) bool { return f.Site.Filename != "" }) {
		result.Record = r.record(reads.Of(r.Plan, nil))
	}
	return result, err
}

// Reanalyze returns what Analyze would, with a Record. It keeps each verdict of an earlier record,
// which may be nil, that read nothing which has changed since.
func Reanalyze(ctx context.Context, target *Target, earlier *Record) (*Result, error) {
	r := newRun(ctx, reads.Watch(target))
	var read *reads.Record
	if earlier == nil {
		read = reads.Of(r.Plan, nil)
	} else {
		read = reads.Of(r.Plan, earlier.reads)
		r.earlier, r.changes = earlier, read.Since(earlier.reads, r.Plan)
	}
	if r.changes != nil {
		r.Earlier = history{r.changes, earlier}
	}
	result, err := r.finish(ctx)
	if err == nil && r.changes != nil && (r.hasCycle() || r.keptWrongOrder()) {
		return Reanalyze(ctx, target, nil)
	}
	if err == nil {
		result.Record = r.record(read)
	}
	return result, err
}

// run is one analysis.
type run struct {
	*rules.Pass
	searcher *search.Searcher
	change   change
	// judged has every site, module by module and in source order.
	judged []judged
	result Result

	// hints is by the name of their variable, and checks has the findings about the root as a whole.
	hints  map[string]hints
	checks []diag.Finding
	// changes is nil where nothing of earlier can be kept.
	earlier *Record
	changes *reads.Changes
}

func newRun(ctx context.Context, target *Target) *run {
	p := plan.New(ctx, target)
	searcher := search.New(p)
	r := &run{Pass: rules.NewPass(p), searcher: searcher, change: change{ctx: ctx, now: searcher}, hints: map[string]hints{}}
	r.result.Reached = map[string]bool{}
	r.Report = func(finding diag.Finding) { r.result.Findings = append(r.result.Findings, finding) }
	return r
}

func (r *run) finish(ctx context.Context) (*Result, error) {
	r.judgeSites()
	r.reportSites()
	r.reportFailures()
	r.reportHints()
	r.runChecks()
	rules.Skipped(r.Pass)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := r.result // a copy, which does not point into the run
	result.Steps = r.World.Steps()
	return &result, nil
}

// runChecks runs the rules that look at the root as a whole.
func (r *run) runChecks() {
	first := len(r.result.Findings)
	if kept, ok := r.keptChecks(); ok {
		r.result.Findings = append(r.result.Findings, kept...)
	} else {
		r.check(false)
	}
	r.checks = slices.Clone(r.result.Findings[first:])
	r.check(true)
}

func (r *run) check(always bool) {
	for _, rule := range rules.All() {
		if rule.Check != nil && rule.Always == always {
			rule.Check(r.Pass)
		}
	}
}
