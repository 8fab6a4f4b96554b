package workspace

import (
	"maps"
	"slices"
	"sync"

	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/unit"
)

// RemoteModules lists, in no order, the packages that a root looks for in the module cache, found
// or not. Those that a missing package calls are not yet in sight.
func (s *Snapshot) RemoteModules(root unit.Root) []modcache.Package {
	var mutex sync.Mutex
	wanted := map[modcache.Package]bool{}
	loader := s.Loader()
	loader.Wanted = func(one modcache.Package) {
		mutex.Lock()
		defer mutex.Unlock()
		wanted[one] = true
	}
	// Whatever goes wrong here, the root's analysis reports.
	parallel.Recovering(func() {
		// The base may call other versions, and without them what it declares cannot be told.
		if loaded, err := loader.Load(root); err == nil && loaded.Target.BaseIsApplied() {
			loaded.Target.Base.Target()
		}
	})
	return slices.Collect(maps.Keys(wanted))
}
