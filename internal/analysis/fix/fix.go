// Package fix offers those edits of package recipes that a second analysis proves. It does no I/O.
package fix

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/source"
)

// Project is one root in one consistent view of the files.
type Project interface {
	problem.Repository
	// Target is the root as the analyser sees it.
	Target() (*analysis.Target, error)
	// Analyze returns the root's sites, and its findings as the user is told them.
	Analyze(ctx context.Context) (*analysis.Result, error)
	// WithEdits returns the same root with edits made in memory.
	WithEdits(edits []source.Edit) (Project, error)
	// Elsewhere returns the ImpactOn the other roots and environments that read an edited file.
	Elsewhere(ctx context.Context, edits []source.Edit, rekeys bool) (Impact, error)
}

// Prover finds the fixes for the findings of one project. It is safe for concurrent use, and keeps
// the syntax of the files that it has looked at, so it should not outlive the job.
type Prover struct {
	ctx context.Context
	// unedited is nil if the root cannot be read or ctx ends.
	unedited func() *version
	// byCause holds what finds the fixes of each cause, once, by the ID of its first finding.
	byCause sync.Map
	work    atomic.Int64
}

// NewProver returns a prover that has read nothing yet. It finds nothing once ctx ends.
func NewProver(ctx context.Context, project Project) *Prover {
	return &Prover{ctx: ctx, unedited: sync.OnceValue(func() *version { return open(ctx, project) })}
}

// Work is what the analyses of the edited root have cost so far, in evaluation steps. It depends
// only on the findings that were asked about, not on their order or on timing.
func (pv *Prover) Work() int { return int(pv.work.Load()) }

// WithFixes returns a finding with its proven fixes, and the advice that goes with the best. The safe ones
// come first, and last those whose plans keep the fewest objects. The findings of one cause have the same.
func (pv *Prover) WithFixes(finding diag.Finding) diag.Finding {
	if len(recipes.For(&finding)) > 0 && pv.unedited() != nil {
		cause := pv.unedited().causeOf(finding)
		once, _ := pv.byCause.LoadOrStore(cause[0].ID(), sync.OnceValues(func() (own, upstream []diag.Fix) {
			own = pv.fixes(cause, false)
			if len(own) == 0 || !own[0].Safe {
				upstream = pv.upstreamFixes(cause)
			}
			return own, upstream
		}))
		own, upstream := once.(func() (own, upstream []diag.Fix))()
		finding.Fixes, finding.UpstreamFixes = slices.Concat(finding.Fixes, own), upstream
	}
	finding.Advice = explain.AdviceFor(finding)
	return pv.WithSuppression(finding)
}

// WithSuppression adds to a finding only the fix that silences it, which needs no analysis.
func (pv *Prover) WithSuppression(finding diag.Finding) diag.Finding {
	if finding.Code != diag.NotAnalysed && pv.unedited() != nil {
		finding.Fixes = slices.Concat(finding.Fixes, recipes.Suppression(pv.unedited().Problem(finding, false)))
	}
	return finding
}

// offer is a proven fix, with the number of objects that its plan does not keep.
type offer struct {
	diag.Fix
	losses int
}

func compareOffers(a, b offer) int {
	rank := func(o offer) int {
		switch {
		case o.Safe:
			return 0
		case o.Manual:
			return 2
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.losses, b.losses), cmp.Compare(rank(a), rank(b)))
}

// fixes returns for each recipe the best of its candidates that remove a cause and harm nothing. With
// upstream, they are those that begin with an edit of a downloaded module.
func (pv *Prover) fixes(cause []diag.Finding, upstream bool) []diag.Fix {
	p := pv.unedited().Problem(cause[0], upstream)
	var offers []offer
	// Where moved blocks alone are the cure, the other fixes are for those who do want a new object.
	withMoves := true
	for _, r := range recipes.For(&p.Finding) {
		if r.LastResort && (len(offers) > 0 || upstream) {
			continue
		}
		best := pv.best(cause, stepsOf(p, r), withMoves)
		// With sequels, two recipes may come to the same end.
		repeats := func(o offer) bool { return o.ID == best.ID || slices.Equal(o.Edits, best.Edits) }
		if best != nil && !slices.ContainsFunc(offers, repeats) {
			offers, withMoves = append(offers, *best), withMoves && r != recipes.AddMovedBlock
		}
	}
	slices.SortStableFunc(offers, compareOffers)
	fixes := make([]diag.Fix, len(offers))
	for i, o := range offers {
		fixes[i] = o.Fix
	}
	return fixes
}

// best tries some first steps, and returns the first proven fix that keeps the most objects, or nil.
func (pv *Prover) best(cause []diag.Finding, steps []step, withMoves bool) (best *offer) {
	for _, first := range steps {
		p := first.problem
		if p.Upstream && !slices.ContainsFunc(first.Edits, func(edit source.Edit) bool { return p.IsDownloaded(edit.Range) }) {
			continue
		}
		t := pv.attempt([]*job{{cause: cause, steps: []step{first}}}, withMoves)
		if t.proven && (best == nil || len(t.losses) < best.losses) {
			best = &offer{t.jobs[0].describe(t.edits, t.losses), len(t.losses)}
		}
		if best != nil && best.losses == 0 {
			break
		}
	}
	return best
}
