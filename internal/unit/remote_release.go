package unit

import (
	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/modcache"
)

// Release is a version of a remote module that is in the cache, and how a call would ask for it.
type Release struct {
	// Version is the registry's version, or the git tag.
	Version string
	// Argument is "version" or "source", and Text its new value, unquoted.
	Argument, Text string
}

// NewerRelease returns the newest release of a call's module that fetch has seen, if the call uses an older one.
func (u *Unit) NewerRelease(call *config.Block) (release Release, found bool) {
	s := u.code.sources
	source, err := s.parseSource(call)
	newest, hasReleases := source.NewestRelease()
	if err != nil || !hasReleases {
		return release, false
	}
	record, isCached := s.cachedRecord(newest)
	if !isCached || record.Version == "" || !source.IsBefore(record.Version) || s.usesAtLeast(call, record) {
		return release, false
	}
	if source.URL == "" {
		return Release{record.Version, "version", record.Version}, true
	}
	return Release{record.Version, "source", modcache.WithRef(call.Source, record.Version)}, true
}

// usesAtLeast reports whether a call leads to a cached release, or to an installed version that is no older.
func (s *sources) usesAtLeast(call *config.Block, record modcache.Record) bool {
	manifest, _ := readManifest(s.Files, s.rootCache(), s.Options.manifestFile(s.root)) // without one nothing is installed
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for placed, callee := range s.callees {
		if placed.call.Header != call.Header || callee.module == nil {
			continue
		}
		installed := manifest[placed.key].Version
		if files.Within(s.Options.ModuleCache.Folder(record), callee.module.Dir) ||
			installed != "" && !isNewer(record.Version, installed) {
			return true
		}
	}
	return false
}

// FirstRemoteSource returns the source of the first of some module calls, given by their headers,
// that leaves the user's own code.
func (u *Unit) FirstRemoteSource(calls []hcl.Range) (modcache.Source, bool) {
	for _, header := range calls {
		for _, module := range u.Tree {
			for _, block := range module.Blocks {
				if block.Header == header && !config.IsLocalSource(block.Source) {
					source, err := u.code.sources.parseSource(block)
					return source, err == nil
				}
			}
		}
	}
	return modcache.Source{}, false
}
