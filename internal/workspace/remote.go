package workspace

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/unit"
)

// RemoteModules is what a root looks for in the module cache.
type RemoteModules struct {
	// Packages has those that are there and those that are not, in no order. What a missing package
	// calls shows only once it is fetched.
	Packages []modcache.Package
	// Unfetchable has the reason for each source that fetch cannot download, and nothing else supplies.
	Unfetchable map[hcl.Range]error
}

// RemoteModules finds the remote modules that a root has not installed.
func (s *Snapshot) RemoteModules(root unit.Root) RemoteModules {
	var mutex sync.Mutex
	wanted, unfetchable := map[modcache.Package]bool{}, map[hcl.Range]error{}
	loader := s.Loader()
	loader.Wanted = func(one modcache.Package) {
		mutex.Lock()
		defer mutex.Unlock()
		wanted[one] = true
	}
	loader.Unfetchable = func(at hcl.Range, reason error) {
		mutex.Lock()
		defer mutex.Unlock()
		unfetchable[at] = reason
	}
	// Whatever goes wrong here, the root's analysis reports.
	parallel.Recovering(func() {
		loaded, err := loader.Load(root)
		if err != nil || loaded.Target.Base == nil {
			return
		}
		// The base may call other versions, and without them what it declares cannot be told.
		// A source that is wrong only there needs no mending.
		own := maps.Clone(unfetchable)
		loaded.Target.Base.Target()
		unfetchable = own
	})
	return RemoteModules{slices.Collect(maps.Keys(wanted)), unfetchable}
}

// FailingRemoteModules lists the remote modules that a root calls and in which its plan can fail.
func (s *Snapshot) FailingRemoteModules(ctx context.Context, root unit.Root) []modcache.Source {
	result, err := s.Analyze(ctx, root)
	if err != nil || len(result.Findings) == 0 {
		return nil
	}
	loaded, err := s.Loader().Load(root)
	if err != nil {
		return nil
	}
	var failing []modcache.Source
	for _, finding := range result.Findings {
		if finding.Severity < diag.Warning || !finding.FailsPlan() {
			continue
		}
		if source, found := loaded.FirstRemoteSource(finding.Calls); found {
			failing = append(failing, source)
		}
	}
	return failing
}

// NewerRelease returns the newest release of a call's module that fetch has seen, if the call uses an older one.
func (s *Snapshot) NewerRelease(root unit.Root, call *config.Block) (release unit.Release, found bool) {
	loaded, err := s.Loader().Load(root)
	if err != nil {
		return release, false
	}
	return loaded.NewerRelease(call)
}
