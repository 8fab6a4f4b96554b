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
	// byCause holds a func() []offer for each cause, by the ID of its first finding.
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
	if len(recipes.For(finding.Code)) > 0 && pv.unedited() != nil {
		cause := pv.unedited().causeOf(finding)
		once, _ := pv.byCause.LoadOrStore(cause[0].ID(), sync.OnceValue(func() []offer { return pv.offers(cause, false) }))
		for _, o := range once.(func() []offer)() {
			finding.Fixes = append(slices.Clip(finding.Fixes), o.Fix)
		}
	}
	if len(finding.Fixes) > 0 {
		finding.Advice = cmp.Or(finding.Fixes[0].Advice, finding.Advice)
	}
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

// offers returns for each recipe the best of its candidates that remove a cause and harm nothing.
func (pv *Prover) offers(cause []diag.Finding, upstream bool) []offer {
	p := pv.unedited().Problem(cause[0], upstream)
	var offers []offer
	// Where moved blocks alone are the cure, the other fixes are for those who do want a new object.
	withMoves := true
	for _, r := range recipes.For(p.Code) {
		var best *offer
		for _, first := range stepsOf(p, r) {
			t := pv.attempt([]*job{{cause: cause, steps: []step{first}}}, withMoves)
			if !t.proven {
				continue
			}
			if found := t.offer(); best == nil || found.losses < best.losses {
				best = &found
			}
			if best.losses == 0 {
				break
			}
		}
		// With sequels, two recipes may come to the same end.
		if best != nil && !slices.ContainsFunc(offers, func(o offer) bool { return o.ID == best.ID || slices.Equal(o.Edits, best.Edits) }) {
			offers, withMoves = append(offers, *best), withMoves && r != recipes.AddMovedBlock
		}
	}
	slices.SortStableFunc(offers, compareOffers)
	return offers
}
