package workspace

import (
	"context"
	"errors"
	"slices"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/unit"
)

// Contract finds what the module in a folder needs from its callers, and with compare, how that differs
// from the base revision. It returns nil for a folder that is not a reusable module.
func (s *Snapshot) Contract(ctx context.Context, index *Index, dir string, compare bool) (*diag.Contract, error) {
	loaded, err := s.Loader().Load(unit.Root{Dir: dir})
	if _, isUnit := errors.AsType[*unit.SourceError](err); isUnit || errors.Is(err, unit.ErrNoConfiguration) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	target := &loaded.Target
	isCalled := len(index.Callers(dir)) > 0 && !s.Loader().IsPlanned(dir)
	if !isCalled && (!target.Reusable || target.IsExample) {
		return nil, nil
	}
	contract, err := analysis.Contract(ctx, target)
	if err != nil || !compare || target.Base == nil || target.Base.Target() == nil {
		return contract, err
	}
	old, err := analysis.Contract(ctx, target.Base.Target())
	if err != nil {
		return nil, err
	}
	contract.Change = contract.Since(target.Base.Name(), old)
	contract.Change.Broken, err = s.brokenCalls(ctx, dir, contract.Change.Added)
	return contract, err
}

// brokenCalls lists the new failures, in the repository's roots, of the lines that have some requirements.
func (s *Snapshot) brokenCalls(ctx context.Context, dir string, added []diag.Requirement) ([]diag.Finding, error) {
	if len(added) == 0 {
		return nil, nil
	}
	index, err := s.RepositoryIndex(ctx, dir)
	if err != nil {
		return nil, err
	}
	var broken []diag.Finding
	for _, root := range index.RootsReaching(dir) {
		if root.Dir == dir {
			continue
		}
		result, err := s.Analyze(ctx, root)
		if err != nil {
			return nil, err
		}
		for _, finding := range result.Findings {
			atSink := func(r diag.Requirement) bool { return slices.Contains(r.Sinks, finding.Sink) }
			if finding.FailsPlan() && finding.NewSince != "" && slices.ContainsFunc(added, atSink) {
				broken = append(broken, finding)
			}
		}
	}
	return SortFindings(MergeEnvironments(broken)), nil
}
