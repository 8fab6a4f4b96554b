package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

// WithFixes returns a finding of a root with its Fixes and UpstreamFixes, and the Advice that goes with
// them. The snapshot keeps the answer, since editors ask at each move of the cursor.
func (s *Snapshot) WithFixes(ctx context.Context, root unit.Root, finding diag.Finding) diag.Finding {
	answer, err := s.proofs.findings.get(rootedID{root, finding.ID()}, func() (diag.Finding, error) {
		return s.Prover(ctx, root).WithFixes(finding), ctx.Err()
	})
	if err == nil {
		finding.Fixes, finding.UpstreamFixes, finding.Advice = answer.Fixes, answer.UpstreamFixes, answer.Advice
	}
	return finding
}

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
	return &analysis.Result{Findings: outcome.Findings, Sites: outcome.Sites, Steps: outcome.Steps}, nil
}

func (p *project) WithEdits(edits []source.Edit) (fix.Project, error) {
	edited, err := p.snapshot.WithEdits(edits)
	if err != nil {
		return nil, err
	}
	return &project{edited, p.unedited, p.root}, nil
}

func (p *project) NewerRelease(call *config.Block) (version, argument, text string) {
	release, _ := p.snapshot.NewerRelease(p.root, call)
	return release.Version, release.Argument, release.Text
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

func (p *project) Elsewhere(ctx context.Context, edits []source.Edit, rekeys bool) (fix.Impact, error) {
	index, err := p.snapshot.RepositoryIndex(ctx, p.root.Dir)
	if err != nil {
		return fix.Impact{}, err
	}
	// The findings of many roots lead to the same edit in a module that they share. So the other folders
	// are asked once about it, without the edits that only this folder sees.
	shared := slices.DeleteFunc(slices.Clone(edits), func(edit source.Edit) bool {
		return len(index.Callers(p.root.Dir)) == 0 && slices.Equal(index.Sharing(edit.Range.Filename), []string{p.root.Dir})
	})
	all := p.snapshot.everyEnvironment()
	others, err := all.impacts(ctx, shared, rekeys, "", func() []string {
		var dirs []string
		for _, edit := range shared {
			dirs = append(dirs, index.Sharing(edit.Range.Filename)...)
		}
		var reaching []string
		for _, root := range index.RootsReaching(dirs...) {
			reaching = append(reaching, root.Dir)
		}
		return slices.Compact(slices.Sorted(slices.Values(reaching)))
	})
	if err != nil {
		return fix.Impact{}, err
	}
	impacts := slices.DeleteFunc(slices.Clone(others), func(i rootImpact) bool { return i.root.Dir == p.root.Dir })
	if p.root.Environment != "" || len(all.RootsAt(p.root.Dir)) > 1 {
		own, err := all.impacts(ctx, edits, rekeys, p.root.Dir, func() []string { return []string{p.root.Dir} })
		if err != nil {
			return fix.Impact{}, err
		}
		impacts = append(impacts, own...)
	}
	return p.sum(impacts), nil
}

// sum adds up the impacts on other roots, and says where each loss is.
func (p *project) sum(impacts []rootImpact) (total fix.Impact) {
	for _, impact := range impacts {
		if impact.root == p.root {
			continue
		}
		where := impact.root.Environment
		if impact.root.Dir != p.root.Dir || where == "" {
			where = strings.TrimSpace(filepath.Base(impact.root.Dir) + " " + where)
		}
		total.Harms = total.Harms || impact.Harms
		for _, loss := range impact.Losses {
			loss.Where = where
			total.Losses = append(total.Losses, loss)
		}
	}
	return total
}

// impacts lists the environments of some folders that edits harm, or in which they cost an object. The
// answer is kept by the edits and a name for the folders.
func (s *Snapshot) impacts(ctx context.Context, edits []source.Edit, rekeys bool, name string, dirs func() []string) ([]rootImpact, error) {
	var key strings.Builder
	fmt.Fprintln(&key, name, rekeys)
	for _, edit := range edits {
		fmt.Fprintf(&key, "%q %d %d %q\n", edit.Range.Filename, edit.Range.Start.Byte, edit.Range.End.Byte, edit.Text)
	}
	return s.proofs.impacts.get(key.String(), func() (impacts []rootImpact, err error) {
		edited, err := s.WithEdits(edits)
		if err != nil {
			return nil, err
		}
		for _, dir := range dirs() {
			for _, root := range s.RootsAt(dir) {
				impact := fix.ImpactOn(ctx, &project{s, s, root}, &project{edited, s, root}, rekeys)
				if impact.Harms || len(impact.Losses) > 0 {
					impacts = append(impacts, rootImpact{root, impact})
				}
			}
		}
		return impacts, ctx.Err()
	})
}

// everyEnvironment returns the snapshot without the user's choice of an environment, nor the state that
// goes with it: all environments share the edited files.
func (s *Snapshot) everyEnvironment() *Snapshot {
	all, _ := s.proofs.unchosen.get(struct{}{}, func() (*Snapshot, error) {
		options, isChosen := s.Options(), false
		unchoose := func(inputs unit.Inputs) unit.Inputs {
			if inputs.Environment != "" {
				inputs, isChosen = unit.Inputs{Values: inputs.Values, States: inputs.States}, true
			}
			return inputs
		}
		options.Inputs, options.RootInputs = unchoose(options.Inputs), maps.Clone(options.RootInputs)
		for dir, inputs := range options.RootInputs {
			options.RootInputs[dir] = unchoose(inputs)
		}
		if isChosen {
			return s.WithOptions(options), nil
		}
		return s, nil
	})
	return all
}

// Keep offers an earlier analysis of a root as the starting point of its proofs, which saves most of another.
func (s *Snapshot) Keep(earlier *Analysis) {
	_, _ = s.proofs.earlier.get(earlier.Root, func() (*Analysis, error) { return earlier, nil })
}

// baseline is the analysis that the fixes of every finding are compared with.
func (s *Snapshot) baseline(ctx context.Context, root unit.Root) (*Analysis, error) {
	return s.proofs.baselines.get(root, func() (*Analysis, error) {
		if earlier, _ := s.proofs.earlier.get(root, func() (*Analysis, error) { return nil, nil }); earlier != nil {
			return s.Reanalyze(ctx, root, earlier)
		}
		return s.Analyze(ctx, root)
	})
}
