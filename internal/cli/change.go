package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tfknown-ls/internal/git"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/report"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/workspace"
)

// changeScope compares the checked folders with their bases, and decides what the check is judged on.
type changeScope struct {
	// byBase has the change since each base that can be read. A settings file or a second repository
	// may give some roots another base.
	byBase map[*git.Base]*workspace.Change
	report.Scope
	// baseName is that of the first base from which some file differs.
	baseName string
}

// fetchBases downloads what the clones lack of the bases. Whether a failure matters shows later.
func (r *checkRun) fetchBases(ctx context.Context) error {
	type clone struct{ top, since string }
	var fetched []clone
	options := r.snapshot.Options()
	for _, dir := range r.candidates() {
		top, inRepository := r.snapshot.Files().Repository(dir)
		wanted := clone{top, options.Since}
		if wanted.since == "" {
			wanted.since = r.snapshot.Settings(dir).Since
		}
		if !inRepository || slices.Contains(fetched, wanted) {
			continue
		}
		fetched = append(fetched, wanted)
		if err := options.Bases.Fetch(ctx, wanted.top, wanted.since); err != nil && ctx.Err() == nil {
			r.note("%v", err)
		}
	}
	return ctx.Err()
}

// askGitEarly lets git find the change while the folders are searched.
func (r *checkRun) askGitEarly(snapshot *workspace.Snapshot) {
	if !r.flags.fetchBase && r.flags.root == "" {
		r.askingGit.Go(func() {
			if base := snapshot.Base(r.Dir); base != nil && base.Err == nil {
				_, _ = snapshot.Loader().BaseTree(base).Changes() // the tree keeps the answer, for findChanges
			}
		})
	}
}

// findChanges fills in r.change.
func (r *checkRun) findChanges() {
	r.askingGit.Wait()
	c := &r.change
	c.byBase = map[*git.Base]*workspace.Change{}
	isAsked := *r.flags.scope == report.ScopeChange
	c.Scope = report.Scope{Name: report.ScopeAll, Reason: "there is no base revision"}
	for _, dir := range r.candidates() {
		base := r.snapshot.Base(dir)
		if _, seen := c.byBase[base]; seen || base == nil {
			continue
		}
		scope := r.compare(base, isAsked)
		if c.Name != report.ScopeChange {
			c.Scope, c.baseName = scope, base.Name
		}
	}
	switch {
	case *r.flags.scope == report.ScopeAll:
		c.Scope = report.Scope{Name: report.ScopeAll, Reason: "--scope all asks for it"}
	case r.flags.writeBaseline != "":
		c.Scope = report.Scope{Name: report.ScopeAll, Reason: "a baseline holds the findings of every root"}
	}
}

// compare finds the change since a base, and returns the scope that this base calls for.
func (r *checkRun) compare(base *git.Base, isAsked bool) report.Scope {
	r.change.byBase[base] = nil
	if base.Err != nil {
		return report.Scope{Name: report.ScopeAll, Reason: fmt.Sprintf("there is no base revision: %v", base.Err)}
	}
	change, err := r.snapshot.Change(base)
	if err != nil {
		return report.Scope{Name: report.ScopeAll, Reason: err.Error()}
	}
	r.change.byBase[base] = change
	differs := fmt.Sprintf("%s changed since %s", report.Count(change.Files, "file"), base.Name)
	switch {
	case isAsked:
		return report.Scope{Name: report.ScopeChange, Reason: "--scope change asks for it; " + differs}
	case change.Files == 0:
		return report.Scope{Name: report.ScopeAll, Reason: "no file differs from " + base.Name}
	case change.IsIncidental && !base.IsNamed:
		return report.Scope{Name: report.ScopeAll, Reason: "no file that git tracks differs from " + base.Name}
	case base.IsNamed || git.InPipeline(r.Environ):
		return report.Scope{Name: report.ScopeChange, Reason: differs}
	}
	return report.Scope{Name: report.ScopeAll, Reason: "this is no pipeline, and nothing names a base"}
}

func (c *changeScope) isChange() bool { return c.Name == report.ScopeChange }

// changeAt returns nil for a folder that has no base, or whose base cannot be read.
func (r *checkRun) changeAt(dir string) *workspace.Change {
	return r.change.byBase[r.snapshot.Base(dir)]
}

// mayJudgeChange is false where every root is analysed whatever has changed, so that the analysis need not wait for git.
func (r *checkRun) mayJudgeChange() bool {
	namesBase := func(file *settings.Settings) bool { return file.Since != "" }
	return *r.flags.scope == report.ScopeChange || git.InPipeline(r.Environ) ||
		r.snapshot.Options().Since != "" || slices.ContainsFunc(r.settings, namesBase)
}

// leaveOutUnreached drops the folders that a change run is sure not to reach.
func (r *checkRun) leaveOutUnreached() {
	if r.awaitChanges(); !r.change.isChange() {
		return
	}
	mayBeReached := func(dirs []string) []string {
		parallel.For(len(dirs), func(i int) {
			if change := r.changeAt(dirs[i]); change != nil && !change.MayReach(dirs[i]) {
				dirs[i] = ""
			}
		})
		return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
	}
	r.dirs, r.possibleReaders = mayBeReached(r.dirs), mayBeReached(r.possibleReaders)
}

// isLeftOut reports whether an analysis shows that its root is no part of the check after all.
func (r *checkRun) isLeftOut(result *workspace.Analysis) bool {
	if result.Crash != "" || r.flags.root != "" {
		return false
	}
	change := r.changeAt(result.Root.Dir)
	return r.change.isChange() && change != nil && !change.Reaches(result) || r.readsNoPath(result)
}

// markNew tells the new findings of a root from the older ones. In a change run all count for a root with no base.
func (r *checkRun) markNew(ctx context.Context, result *workspace.Analysis) (*workspace.Analysis, error) {
	if change := r.changeAt(result.Root.Dir); change != nil {
		return r.snapshot.MarkNew(ctx, result, change)
	}
	if r.change.isChange() {
		return result.WithAllNew(r.change.baseName), nil
	}
	return result, nil
}

// baseError describes the first base that was named, is needed, and cannot be read.
func (r *checkRun) baseError() error {
	if err := r.checkSince(r.flags.since); err != nil {
		return r.withFetchAdvice(err)
	}
	needed := workspace.BasesOf(r.analyses())
	for _, outcome := range r.outcomes {
		if change := r.changeAt(outcome.analysis.Root.Dir); change != nil && r.change.isChange() {
			needed = append(needed, change.Base)
		}
	}
	for _, base := range needed {
		if err := base.Problem(); err != nil && base.IsNamed {
			return r.withFetchAdvice(fmt.Errorf("the base cannot be read: %w", err))
		}
	}
	return nil
}

func (r *checkRun) withFetchAdvice(err error) error {
	if r.flags.fetchBase || errors.Is(err, errNoRepository) {
		return err
	}
	return fmt.Errorf("%w. With --fetch, check downloads what a clone lacks", err)
}
