package lsp

import (
	"context"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// job is one analysis under way.
type job struct {
	cancel context.CancelFunc
	view   *view
	typed  halfTyped
	urgent bool
	// previous is the root's last outcome, or nil.
	previous *outcome
	// isIncremental means that the analysis starts from basis, which may be nil, and can be the next one's.
	isIncremental bool
	basis         *workspace.Analysis
	// overtaken lists the buffers that changed since it began. It is guarded by the lock.
	overtaken []string
}

// run returns the whole analysis and what to keep of it, or nils if ctx ends. It needs no lock.
func (j *job) run(ctx context.Context, id unit.Root) (*workspace.Analysis, *outcome) {
	snapshot := j.view.snapshotFor(id.Dir)
	full, err := j.analyze(ctx, snapshot, id)
	if err != nil {
		return nil, nil
	}
	broken := slices.DeleteFunc(slices.Clone(j.typed.files), func(path string) bool {
		return !full.Read(path) || !isBroken(snapshot, path)
	})
	if len(broken) > 0 && full.Setup.Reusable && j.previous != nil && !j.previous.steadySetup.Reusable {
		// The backend or provider block that makes the folder a root is in the half-typed text.
		options := snapshot.Options()
		options.Roots = []string{id.Dir}
		if full, err = snapshot.WithOptions(options).Analyze(ctx, id); err != nil {
			return nil, nil
		}
	}

	result, earlier := newOutcome(full, j.view), j.earlierFindings()
	if len(broken) > 0 {
		result.holdSteady(j.previous, earlier, full.Sites, broken)
	}
	if result.line = j.typed.line; result.line.path != "" && full.Read(result.line.path) {
		result.withholdNew(earlier)
	}
	result.cured = curedCauses(earlier, result.shown)
	result.locate(ctx, j.view)
	watchIgnoreFiles(snapshot, full)
	if len(result.buffers) == 0 {
		snapshot.Release(id.Dir)
	}
	return full, result
}

func (j *job) analyze(ctx context.Context, snapshot *workspace.Snapshot, id unit.Root) (*workspace.Analysis, error) {
	if j.isIncremental {
		return snapshot.Reanalyze(ctx, id, j.basis)
	}
	return snapshot.Analyze(ctx, id)
}

// earlierFindings lists those that are not new, moved to where their text is now. Once the user
// types on another line, what was withheld for the last one is no longer new.
func (j *job) earlierFindings() []diag.Finding {
	if j.previous == nil {
		return nil
	}
	previous := *j.previous
	if previous.line != j.typed.line && j.typed.line.path != "" {
		previous.shown = slices.Concat(previous.withheld, previous.shown)
	}
	return previous.shifted(&j.view.texts).shown
}
