package workspace

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/unit"
)

// Index has the module folders under Options.Folders and the local calls between them. It is
// immutable, and is made with next to no parsing.
type Index struct {
	// callees and callers are sorted. Every module folder is a key of callees.
	callees, callers map[string][]string
	// planned has the folders that are analysed by themselves. What to analyse for one is worked out when it is
	// first asked for, since its environments may take a parse.
	planned map[string]plannedFolder
	// units has the folders with a Terragrunt unit or stack. usedByUnits has their sources and the files that
	// they include, sourceNames the names by which they may mean other folders.
	units                    map[string]*unit.TerragruntRefs
	usedByUnits, sourceNames map[string]bool
	// links maps each configuration file that is a symbolic link to the file that it leads to.
	links map[string]string
	// Unreadable says why each folder that could not be listed was skipped.
	Unreadable map[string]error
	// Settings lists the settings files that govern the folders, by path.
	Settings []*settings.Settings
}

type plannedFolder struct {
	role  role
	roots func() []unit.Root
}

// Index finds the modules. The first call reads every configuration file; after a change only
// what changed is read, and an edit that touches no call returns the same *Index.
func (s *Snapshot) Index(ctx context.Context) (*Index, error) {
	s.indexMutex.Lock()
	defer s.indexMutex.Unlock()
	if s.index == nil || slices.ContainsFunc(s.unindexed, s.changesIndex) {
		index, err := s.buildIndex(ctx)
		if err != nil {
			return nil, err
		}
		s.index = index
	}
	s.unindexed = nil
	return s.index, nil
}

// RepositoryIndex is like Index, but also covers the whole git repository that a folder is in, or
// without one the folder itself, with what the settings exclude. A change to a module's interface
// must reach the callers there too.
func (s *Snapshot) RepositoryIndex(ctx context.Context, dir string) (*Index, error) {
	if top, found := s.view.Repository(dir); found {
		dir = top
	}
	if slices.ContainsFunc(s.options.Folders, func(folder string) bool { return files.Within(folder, dir) }) {
		index, err := s.Index(ctx)
		if err != nil || !slices.ContainsFunc(index.Settings, func(file *settings.Settings) bool { return len(file.Patterns) > 0 }) {
			return index, err
		}
	}
	options := s.options
	options.Folders = slices.DeleteFunc(slices.Clone(options.Folders), func(folder string) bool { return files.Within(dir, folder) })
	options.Folders = append(options.Folders, dir)
	wider := s.WithOptions(options)
	wider.indexExcluded = true
	kept, _ := s.repositories.LoadOrStore(dir, wider)
	return kept.(*Snapshot).Index(ctx)
}

// RootsAt returns what to analyse for a folder as if nothing called it. It needs no index, so it
// serves for a first answer about an opened file.
func (s *Snapshot) RootsAt(dir string) []unit.Root { return s.Loader().RootsAt(dir) }

// Skips reports whether the index leaves a path out, because of a folder's name or an exclude.
func (s *Snapshot) Skips(path string) bool {
	for dir := range files.Ancestors(path) {
		if slices.Contains(s.options.Folders, dir) {
			break
		}
		if s.options.Skips(dir) {
			return true
		}
	}
	return s.Settings(filepath.Dir(path)).Excludes(path)
}

// Modules lists the module folders, sorted.
func (x *Index) Modules() []string { return slices.Sorted(maps.Keys(x.callees)) }

// RootDirs lists the folders that a full check analyses, sorted. It parses nothing.
func (x *Index) RootDirs() []string { return slices.Sorted(maps.Keys(x.planned)) }

// Roots lists what a full check analyses, by folder.
func (x *Index) Roots() []unit.Root { return x.RootsIn(x.RootDirs()...) }

// RootsIn lists what to analyse for those of some folders that are RootDirs.
func (x *Index) RootsIn(dirs ...string) []unit.Root {
	found := make([][]unit.Root, len(dirs))
	parallel.For(len(dirs), func(i int) {
		if folder, isPlanned := x.planned[dirs[i]]; isPlanned {
			found[i] = folder.roots()
		}
	})
	return slices.Concat(found...)
}

// IsShownByExamples reports whether a module has callers, and all of them are examples, tests or wrappers.
// It is then analysed through them, and as a reusable module too.
func (x *Index) IsShownByExamples(dir string) bool { return x.planned[dir].role == shownByExamples }

// Has reports whether a folder is a module in the index.
func (x *Index) Has(dir string) bool {
	_, found := x.callees[dir]
	return found
}

// Owner returns the module that a file is in, or else the nearest above it, or "".
func (x *Index) Owner(path string) string {
	for dir := range files.Ancestors(filepath.Dir(path)) {
		if x.Has(dir) {
			return dir
		}
	}
	return ""
}

// Including lists the Terragrunt units and stacks that include a file, or read it to find their source.
func (x *Index) Including(path string) []string {
	var dirs []string
	for dir, refs := range x.units {
		if refs.Reads.Has(path) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs
}

// Reached lists a folder and those that it calls, however indirectly.
func (x *Index) Reached(dir string) []string {
	reached := map[string]bool{}
	unit.Reach(x.callees, dir, reached)
	return slices.Collect(maps.Keys(reached))
}

// Callers lists the folders that call a module directly.
func (x *Index) Callers(dir string) []string { return x.callers[dir] }

// Sharing lists the folders that have a configuration file: its own, and those that share it by links.
func (x *Index) Sharing(path string) []string {
	owner := cmp.Or(x.links[path], path)
	dirs := []string{filepath.Dir(path), filepath.Dir(owner)}
	for link, target := range x.links {
		if target == owner {
			dirs = append(dirs, filepath.Dir(link))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// RootDirsReaching lists the RootDirs that are one of the folders or call one, however indirectly.
func (x *Index) RootDirsReaching(dirs ...string) []string {
	reaching := map[string]bool{}
	for _, dir := range dirs {
		unit.Reach(x.callers, dir, reaching)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(reaching)), func(dir string) bool { return x.planned[dir].role == called })
}

// RootsReaching lists what to analyse for the RootDirsReaching some folders.
func (x *Index) RootsReaching(dirs ...string) []unit.Root {
	return x.RootsIn(x.RootDirsReaching(dirs...)...)
}
