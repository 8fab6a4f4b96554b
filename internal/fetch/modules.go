package fetch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// maxRounds ends a chain of modules that has no end. Each round goes one remote call deeper.
const maxRounds = 50

// Modules brings into the snapshot's cache the remote modules that the roots call and have not
// installed, nested ones too. A package that fails is in the result and stops no other. An error
// means that the cache cannot be written or that ctx has ended; Result.Changed holds even then.
func Modules(ctx context.Context, snapshot *workspace.Snapshot, roots []unit.Root, options Options) (Result, error) {
	f, err := newFetcher(snapshot.Options().ModuleCache, options)
	if err != nil {
		return Result{}, err
	}
	snapshot = f.fetchCalls(ctx, snapshot, roots)
	f.reportUnfetchable()
	if options.Newer {
		f.fetchNewer(ctx, snapshot, roots)
	}
	f.result.Notes = append(f.result.Notes, f.registry.notes...)
	return f.result, ctx.Err()
}

// fetchCalls fetches what the roots call, and returns a snapshot that sees it.
func (f *fetcher) fetchCalls(ctx context.Context, snapshot *workspace.Snapshot, roots []unit.Root) *workspace.Snapshot {
	// Loading a root is what finds its calls, so a root is loaded again when it has more to see.
	for range maxRounds {
		needs := make([]workspace.RemoteModules, len(roots))
		parallel.For(len(roots), func(i int) {
			if ctx.Err() == nil {
				needs[i] = snapshot.RemoteModules(roots[i])
			}
		})
		var waiting []unit.Root
		var wanted []modcache.Package
		for i, root := range roots {
			if fresh := slices.DeleteFunc(needs[i].Packages, f.wasAskedFor); len(fresh) > 0 {
				waiting, wanted = append(waiting, root), append(wanted, fresh...)
			}
			for at, reason := range needs[i].Unfetchable {
				f.unfetchable[fmt.Sprintf("%s:%d", f.fileName(at.Filename), at.Start.Line)] = reason
			}
		}
		changed := f.fetchAll(ctx, wanted)
		if len(changed) == 0 {
			break
		}
		roots, snapshot = waiting, snapshot.Invalidate(changed...)
	}
	return snapshot
}

func (f *fetcher) fileName(path string) string {
	if f.Dir == "" {
		return path
	}
	return files.Relative(f.Dir, path)
}

// reportUnfetchable makes a failure of a source that is not valid, and a note of one that only init can download.
func (f *fetcher) reportUnfetchable() {
	for _, place := range slices.Sorted(maps.Keys(f.unfetchable)) {
		reason := f.unfetchable[place]
		failure := Failure{Source: "the module at " + place, Cause: reason.Error(), Cure: "Correct the source."}
		if errors.Is(reason, modcache.ErrUnsupported) {
			failure.Cure = otherWays
			f.result.Notes = append(f.result.Notes, failure.String())
		} else {
			f.result.Failures = append(f.result.Failures, failure)
		}
	}
}

// fetchNewer fetches the newest release of each module in which a plan fails, and what that release calls.
func (f *fetcher) fetchNewer(ctx context.Context, snapshot *workspace.Snapshot, roots []unit.Root) {
	failing := make([][]modcache.Source, len(roots))
	parallel.For(len(roots), func(i int) { failing[i] = snapshot.FailingRemoteModules(ctx, roots[i]) })
	var newest []modcache.Source
	var wanted []modcache.Package
	for _, source := range slices.Concat(failing...) {
		if release, hasReleases := source.NewestRelease(); hasReleases {
			newest = append(newest, modcache.Source{Package: release, Subdir: source.Subdir})
			wanted = append(wanted, release)
		}
	}
	if changed := f.fetchAll(ctx, wanted); len(changed) > 0 {
		snapshot = snapshot.Invalidate(changed...)
	}
	var releases []unit.Root
	for _, source := range newest {
		record, found := f.store.find(source.Package)
		release := unit.Root{Dir: filepath.Join(f.store.Dir(record), source.Subdir)}
		if found && !slices.Contains(releases, release) {
			releases = append(releases, release)
		}
	}
	f.fetchCalls(ctx, snapshot, releases)
}
