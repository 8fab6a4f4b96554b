package fetch

import (
	"cmp"
	"context"
	"slices"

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
	// Loading a root is what finds its calls, so a root is loaded again when it has more to see.
	for range maxRounds {
		wanted := make([][]modcache.Package, len(roots))
		parallel.For(len(roots), func(i int) {
			if ctx.Err() == nil {
				wanted[i] = slices.DeleteFunc(snapshot.RemoteModules(roots[i]), f.wasAskedFor)
			}
		})
		var waiting []unit.Root
		for i, root := range roots {
			if len(wanted[i]) > 0 {
				waiting = append(waiting, root)
			}
		}
		packages := slices.Concat(wanted...)
		slices.SortFunc(packages, func(a, b modcache.Package) int {
			return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.URL, b.URL))
		})
		changed := f.fetchAll(ctx, packages)
		if len(changed) == 0 {
			break
		}
		roots, snapshot = waiting, snapshot.Invalidate(changed...)
	}
	return f.result, ctx.Err()
}
