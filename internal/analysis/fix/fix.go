// Package fix proposes edits that remove a finding, and offers those that a second analysis proves.
// It does no I/O.
//
// The analyser judges only count, for_each and enabled. That an edit breaks no other expression is
// therefore up to the recipe that writes it, and a recipe that cannot tell proposes nothing.
package fix

import (
	"context"
	"slices"
	"sync/atomic"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// Project is one root in one consistent view of the files.
type Project interface {
	// Target is the root as the analyser sees it.
	Target() (*analysis.Target, error)
	// Analyze returns the root's sites, and its findings as the user is told them.
	Analyze(ctx context.Context) (*analysis.Result, error)
	// WithEdits returns the same root with edits made in memory.
	WithEdits(edits []source.Edit) (Project, error)
	// Callers lists the modules of the repository that call the one in a folder. It fails if the
	// list may be incomplete, or if the folder is also planned by itself.
	Callers(ctx context.Context, dir string) ([]*config.Module, error)
	// HarmsOthers reports whether Harms holds for another root that reaches an edited file.
	HarmsOthers(ctx context.Context, edits []source.Edit) bool
}

// Suppress is the id of the fix that silences a finding and cures nothing.
const Suppress = "suppress"

// recipe is one kind of fix.
type recipe struct {
	id string
	// propose lists the ways to make the fix, best first. The first that is proven is offered.
	propose func(*problem) []candidate
	// rounds is how often the recipe may be applied in a row, for a failure with several like causes.
	rounds int
}

// candidate is a fix that is not yet proven. Its texts end lines with \n and need no alignment.
type candidate struct {
	title string
	safe  bool
	edits []source.Edit
	// alone means that it is to be offered only if it needs no further step.
	alone bool
}

// Prover finds the fixes for the findings of one project. It is safe for concurrent use, and keeps
// the syntax of the files that it has looked at, so it should not outlive the job.
type Prover struct {
	project Project
	forest  forest
	work    atomic.Int64
}

// NewProver returns a prover that has read nothing yet.
func NewProver(project Project) *Prover { return &Prover{project: project} }

// Work is what the analyses of the edited root have cost so far, in evaluation steps. It depends
// only on the findings that were asked about, not on their order or on timing.
func (pv *Prover) Work() int { return int(pv.work.Load()) }

// For returns the proven fixes for a finding, best first.
func (pv *Prover) For(ctx context.Context, finding diag.Finding) []diag.Fix {
	return pv.from(ctx, finding, recipesFor(finding.Code))
}

// WithoutProof returns only the fixes that need no analysis.
func (pv *Prover) WithoutProof(ctx context.Context, finding diag.Finding) []diag.Fix {
	return pv.from(ctx, finding, nil)
}

func (pv *Prover) from(ctx context.Context, finding diag.Finding, recipes []recipe) []diag.Fix {
	p := newProblem(ctx, pv.project, &pv.forest, finding)
	if p == nil || ctx.Err() != nil {
		return nil
	}
	var fixes []diag.Fix
	proof := &proof{original: p}
	for _, r := range recipes {
		fix, proven := proof.first(r)
		// With sequels, two recipes may come to the same end.
		repeats := func(other diag.Fix) bool { return other.ID == fix.ID || slices.Equal(other.Edits, fix.Edits) }
		if proven && !slices.ContainsFunc(fixes, repeats) {
			fixes = append(fixes, fix)
		}
	}
	pv.work.Add(int64(proof.work))
	if fix, possible := p.suppression(); possible {
		fixes = append(fixes, fix)
	}
	return fixes
}
