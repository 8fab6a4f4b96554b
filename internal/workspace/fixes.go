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
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/fix"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

// Fixes returns the proven fixes for a finding of a root, best first.
func (s *Snapshot) Fixes(ctx context.Context, root unit.Root, finding diag.Finding) []diag.Fix {
	return s.Prover(ctx, root).For(finding)
}

// WithFixes returns a finding of a root with its Fixes and UpstreamFixes, and the Advice that goes with them.
func (s *Snapshot) WithFixes(ctx context.Context, root unit.Root, finding diag.Finding) diag.Finding {
	finding.Fixes = s.Fixes(ctx, root, finding)
	finding.Advice = explain.AdviceFor(finding)
	return finding
}

// proofCache holds what the proofs of fixes have worked out in one snapshot. Its zero value is empty.
type proofCache struct{}

// Prover returns what finds the fixes for many findings of a root.
func (s *Snapshot) Prover(ctx context.Context, root unit.Root) *fix.Prover {
	return fix.NewProver(ctx, &project{snapshot: s, unedited: s, root: root})
}

// project is a root of a snapshot, as package fix sees it.
type project struct {
	snapshot, unedited *Snapshot
	root               unit.Root
}

func (p *project) Target() (*analysis.Target, error) { return p.snapshot.Target(p.root) }

func (p *project) Analyze(ctx context.Context) (*analysis.Result, error) {
	outcome, err := p.unedited.baseline(ctx, p.root)
	if err == nil && p.snapshot != p.unedited {
		outcome, err = p.snapshot.Reanalyze(ctx, p.root, outcome)
	}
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

func (p *project) Callers(ctx context.Context, dir string, most int) ([]*config.Module, error) {
	// No fix adds or removes a call, so the index needs no second scan.
	index, err := p.unedited.RepositoryIndex(ctx, p.root.Dir)
	if err != nil {
		return nil, err
	}
	if !index.Has(dir) {
		return nil, fmt.Errorf("%s is outside the repository, where its other callers may be too", dir)
	}
	if len(index.Callers(dir)) > most {
		return nil, fmt.Errorf("%s has more than %d callers", dir, most)
	}
	if slices.ContainsFunc(index.RootsReaching(dir), func(root unit.Root) bool { return root.Dir == dir }) {
		if target, err := p.snapshot.Target(unit.Root{Dir: dir}); err != nil || !target.Reusable {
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
	// The findings of many roots lead to the same edit in a module that they share. So the other folders
	// are asked once about it, without the edits that only this folder sees.
	shared := slices.DeleteFunc(slices.Clone(edits), func(edit source.Edit) bool {
		return len(index.Callers(p.root.Dir)) == 0 && slices.Equal(index.Sharing(edit.Range.Filename), []string{p.root.Dir})
	})
	var key strings.Builder
	for _, edit := range shared {
		fmt.Fprintf(&key, "%q %d %d %q\n", edit.Range.Filename, edit.Range.Start.Byte, edit.Range.End.Byte, edit.Text)
	}
	harmed, err := remembered(p.snapshot, key.String(), func() ([]unit.Root, error) {
		var dirs []string
		for _, edit := range shared {
			dirs = append(dirs, index.Sharing(edit.Range.Filename)...)
		}
		return p.snapshot.harmedBy(ctx, shared, index.RootsReaching(dirs...))
	})
	if err != nil || slices.ContainsFunc(harmed, func(root unit.Root) bool { return root.Dir != p.root.Dir }) {
		return true
	}
	environments := slices.DeleteFunc(p.snapshot.RootsAt(p.root.Dir), func(root unit.Root) bool { return root == p.root })
	harmed, err = p.snapshot.harmedBy(ctx, edits, environments)
	return err != nil || len(harmed) > 0
}

// harmedBy lists those of some roots that edits make worse.
func (s *Snapshot) harmedBy(ctx context.Context, edits []source.Edit, roots []unit.Root) ([]unit.Root, error) {
	if len(roots) == 0 {
		return nil, nil
	}
	edited, err := s.WithEdits(edits)
	if err != nil {
		return nil, err
	}
	var harmed []unit.Root
	for _, root := range roots {
		before, err := s.baseline(ctx, root)
		if err != nil {
			return nil, err
		}
		after, err := edited.Reanalyze(ctx, root, before)
		if err != nil {
			return nil, err
		}
		if fix.Harms(before.result(), after.result()) {
			harmed = append(harmed, root)
		}
	}
	return harmed, nil
}

// Keep makes an analysis of this snapshot the one that its root's fixes are proven against, which
// saves making another.
func (s *Snapshot) Keep(made *Analysis) {
	_, _ = remembered(s, made.Root, func() (*Analysis, error) { return made, nil })
}

// baseline is the analysis that the fixes of every finding are compared with.
func (s *Snapshot) baseline(ctx context.Context, root unit.Root) (*Analysis, error) {
	return remembered(s, root, func() (*Analysis, error) { return s.Analyze(ctx, root) })
}

func (a *Analysis) result() *analysis.Result {
	return &analysis.Result{Findings: a.Findings, Sites: a.Sites, Steps: a.Steps}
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
