// Package fix offers those edits of package recipes that a second analysis proves. It does no I/O.
package fix

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/analysis/fix/syntax"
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
	// HarmsOthers reports whether Harms holds for another root that reaches an edited file.
	HarmsOthers(ctx context.Context, edits []source.Edit) bool
}

// Suppress is the id of the fix that silences a finding and cures nothing.
const Suppress = recipes.Suppress

// Prover finds the fixes for the findings of one project. It is safe for concurrent use, and keeps
// the syntax of the files that it has looked at, so it should not outlive the job.
type Prover struct {
	ctx     context.Context
	project Project
	forest  syntax.Forest
	// unedited and baseline are nil if the root cannot be read or ctx ends.
	unedited func() *version
	baseline func() *baseline
	// offers holds a func() []diag.Fix for each cause, by the subject of its first finding.
	offers sync.Map
	work   atomic.Int64
}

// NewProver returns a prover that has read nothing yet. It finds nothing once ctx ends.
func NewProver(ctx context.Context, project Project) *Prover {
	pv := &Prover{ctx: ctx, project: project}
	pv.unedited = sync.OnceValue(func() *version { return pv.open(project) })
	pv.baseline = sync.OnceValue(func() *baseline {
		result, err := project.Analyze(ctx)
		if err != nil {
			return nil
		}
		return newBaseline(result)
	})
	return pv
}

// version is the root with some edits, or with none.
type version struct {
	*problem.Root
	target *analysis.Target
}

func (pv *Prover) open(project Project) *version {
	target, err := project.Target()
	if err != nil {
		return nil
	}
	return &version{problem.NewRoot(pv.ctx, target, project, &pv.forest), target}
}

// Work is what the analyses of the edited root have cost so far, in evaluation steps. It depends
// only on the findings that were asked about, not on their order or on timing.
func (pv *Prover) Work() int { return int(pv.work.Load()) }

// For returns the proven fixes for a finding, best first. The findings of one cause have the same.
func (pv *Prover) For(finding diag.Finding) []diag.Fix {
	var fixes []diag.Fix
	if len(recipes.For(finding.Code)) > 0 && pv.unedited() != nil && pv.baseline() != nil {
		cause := pv.baseline().causeOf(finding)
		key := [2]any{subjectOf(cause[0]), cause[0].Sink}
		offers, _ := pv.offers.LoadOrStore(key, sync.OnceValue(func() []diag.Fix { return slices.Collect(pv.proven(cause, true)) }))
		fixes = offers.(func() []diag.Fix)()
	}
	if pv.ctx.Err() != nil {
		return nil
	}
	return slices.Concat(finding.Fixes, fixes, pv.suppression(finding))
}

// WithoutProof returns only the fixes that need no analysis.
func (pv *Prover) WithoutProof(finding diag.Finding) []diag.Fix {
	return slices.Concat(finding.Fixes, pv.suppression(finding))
}

func (pv *Prover) suppression(finding diag.Finding) []diag.Fix {
	if finding.Code != diag.NotAnalysed && pv.unedited() != nil {
		if fix, possible := recipes.Suppression(pv.unedited().Problem(finding)); possible {
			return []diag.Fix{fix}
		}
	}
	return nil
}

// maxCandidates bounds the ways in which one recipe is tried for one finding.
const maxCandidates = 4

// proven yields for each recipe the first of its candidates that removes a cause and harms nothing.
func (pv *Prover) proven(cause []diag.Finding, unsafeToo bool) iter.Seq[diag.Fix] {
	return func(yield func(diag.Fix) bool) {
		p := pv.unedited().Problem(cause[0])
		var offered []diag.Fix
		for _, r := range recipes.For(p.Code) {
			candidates := r.Propose(p)
			for _, c := range candidates[:min(len(candidates), maxCandidates)] {
				if !c.Safe() && !unsafeToo {
					continue
				}
				fix, proven := pv.attempt(cause, step{p, r, c})
				if !proven {
					continue
				}
				// With sequels, two recipes may come to the same end.
				repeats := slices.ContainsFunc(offered, func(other diag.Fix) bool { return other.ID == fix.ID || slices.Equal(other.Edits, fix.Edits) })
				if offered = append(offered, fix); !repeats && (fix.Safe || unsafeToo) && !yield(fix) {
					return
				}
				break
			}
		}
	}
}
