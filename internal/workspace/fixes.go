package workspace

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// Fixes returns the proven fixes for a finding of a root, best first.
func (s *Snapshot) Fixes(ctx context.Context, root Root, finding diag.Finding) []diag.Fix {
	return s.Prover(root).Fixes(ctx, finding)
}

// Prover finds the fixes for many findings of a root, and parses each file once for all of them.
// It is safe for concurrent use.
type Prover struct{ prover *fix.Prover }

// Prover returns a prover for a root.
func (s *Snapshot) Prover(root Root) Prover {
	return Prover{fix.NewProver(&project{snapshot: s, unedited: s, root: root})}
}

// Fixes returns the proven fixes for a finding, best first.
func (p Prover) Fixes(ctx context.Context, finding diag.Finding) []diag.Fix {
	if finding.Code == diag.NotAnalysed {
		return finding.Fixes
	}
	return slices.Concat(finding.Fixes, p.prover.For(ctx, finding))
}

// FixesWithoutProof returns those of Fixes that take no analysis.
func (p Prover) FixesWithoutProof(ctx context.Context, finding diag.Finding) []diag.Fix {
	if finding.Code == diag.NotAnalysed {
		return finding.Fixes
	}
	return slices.Concat(finding.Fixes, p.prover.WithoutProof(ctx, finding))
}

// Work is what the proofs so far have cost, in evaluation steps.
func (p Prover) Work() int { return p.prover.Work() }

// project is a root of a snapshot, as package fix sees it.
type project struct {
	snapshot, unedited *Snapshot
	root               Root
}

func (p *project) Target() (*analysis.Target, error) { return p.snapshot.Target(p.root) }

func (p *project) Analyze(ctx context.Context) (*analysis.Result, error) {
	analyze := p.snapshot.Analyze
	if p.snapshot == p.unedited {
		analyze = p.snapshot.baseline
	}
	outcome, err := analyze(ctx, p.root)
	if err != nil {
		return nil, err
	}
	return outcome.result(), nil
}

func (p *project) WithEdits(edits []source.Edit) (fix.Project, error) {
	edited, err := p.snapshot.WithEdits(edits)
	if err != nil {
		return nil, err
	}
	return &project{edited, p.unedited, p.root}, nil
}

var errPlannedAlone = errors.New("the module is a root too, so its inputs may be set out of sight")

func (p *project) Callers(ctx context.Context, dir string) ([]*config.Module, error) {
	// No fix adds or removes a call, so the index needs no second scan.
	index, err := p.unedited.RepositoryIndex(ctx, p.root.Dir)
	if err != nil {
		return nil, err
	}
	if !index.Has(dir) {
		return nil, fmt.Errorf("%s is outside the repository, where its other callers may be too", dir)
	}
	if slices.ContainsFunc(index.RootsReaching(dir), func(root Root) bool { return root.Dir == dir }) {
		if target, err := p.snapshot.Target(Root{Dir: dir}); err != nil || !target.Reusable {
			return nil, errPlannedAlone
		}
	}
	target, err := p.Target()
	if err != nil {
		return nil, err
	}
	var callers []*config.Module
	for _, caller := range index.Callers(dir) {
		module, err := p.snapshot.Module(caller, target.Engine.Product)
		if err != nil {
			return nil, err
		}
		callers = append(callers, module)
	}
	return callers, nil
}

func (p *project) HarmsOthers(ctx context.Context, edits []source.Edit) bool {
	index, err := p.snapshot.RepositoryIndex(ctx, p.root.Dir)
	if err != nil {
		return true
	}
	edited, err := p.snapshot.WithEdits(edits)
	if err != nil {
		return true
	}
	asked := map[Root]bool{p.root: true}
	for _, edit := range edits {
		for _, root := range index.RootsReaching(index.Sharing(edit.Range.Filename)...) {
			if !asked[root] && p.snapshot.harms(ctx, root, edited, edits) {
				return true
			}
			asked[root] = true
		}
	}
	return false
}

// harms compares a root before and after edits. Many findings in a shared module lead to the same
// edit there, so the answer is kept under the edits that the root can see.
func (s *Snapshot) harms(ctx context.Context, root Root, edited *Snapshot, edits []source.Edit) bool {
	before, err := s.baseline(ctx, root)
	if err != nil {
		return true
	}
	var visible strings.Builder
	for _, edit := range edits {
		if before.Read(s.view.Content(edit.Range.Filename).Owner) {
			fmt.Fprintf(&visible, "%q %d %d %q\n", edit.Range.Filename, edit.Range.Start.Byte, edit.Range.End.Byte, edit.Text)
		}
	}
	harmed, err := remembered(s, trial{root, visible.String()}, func() (bool, error) {
		after, err := edited.Analyze(ctx, root)
		return err == nil && fix.Harms(before.result(), after.result()), err
	})
	return harmed || err != nil
}

// baseline is the analysis that the fixes of every finding are compared with.
func (s *Snapshot) baseline(ctx context.Context, root Root) (*Analysis, error) {
	return remembered(s, root, func() (*Analysis, error) { return s.Analyze(ctx, root) })
}

func (a *Analysis) result() *analysis.Result {
	return &analysis.Result{Findings: a.Findings, Sites: a.Sites, Steps: a.Steps}
}

type trial struct {
	root  Root
	edits string
}

// proofs has a *sync.Map of answers for each live snapshot that fixes were asked of.
var proofs sync.Map

// remembered returns what compute once returned for a key, for as long as the snapshot lives.
func remembered[T any](s *Snapshot, key any, compute func() (T, error)) (T, error) {
	handle := weak.Make(s)
	entry, existed := proofs.LoadOrStore(handle, &sync.Map{})
	if !existed {
		runtime.AddCleanup(s, func(handle weak.Pointer[Snapshot]) { proofs.Delete(handle) }, handle)
	}
	answers := entry.(*sync.Map)
	if answer, found := answers.Load(key); found {
		return answer.(T), nil
	}
	answer, err := compute()
	if err == nil {
		answers.Store(key, answer)
	}
	return answer, err
}
