package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/terragrunt"
	"tfknown-ls/internal/unit"
)

func (s *Snapshot) buildIndex(ctx context.Context) (*Index, error) {
	index := &Index{
		callees: map[string][]string{}, callers: map[string][]string{}, links: map[string]string{},
		units: map[string]*unit.TerragruntRefs{}, usedByUnits: map[string]bool{}, sourceNames: map[string]bool{},
		Unreadable: map[string]error{},
	}
	var mutex sync.Mutex
	governing := map[string]*settings.Settings{}
	var walk func(dir string, chosen *settings.Settings)
	walk = func(dir string, chosen *settings.Settings) {
		if ctx.Err() != nil || chosen.Excludes(dir) && !s.indexExcluded {
			return
		}
		children, err := s.view.List(dir)
		var below []string
		for _, item := range children {
			// Links to folders are not followed, as git does not; a call through one is.
			if item.IsDir {
				below = append(below, filepath.Join(dir, item.Name))
			} else if item.Name == settings.FileName {
				chosen = s.Settings(dir)
			}
		}
		below = slices.DeleteFunc(below, s.options.Skips)
		folder := s.Loader().Scan(dir)
		links := s.linksIn(dir, children)
		mutex.Lock()
		maps.Copy(index.links, links)
		governing[chosen.Path] = chosen
		if folder.Terragrunt != nil {
			index.addTerragrunt(dir, folder.Terragrunt)
		}
		if folder.IsModule {
			index.callees[dir] = folder.Callees
		} else if err != nil && !files.IsMissing(err) {
			index.Unreadable[dir] = err
		}
		mutex.Unlock()
		parallel.For(len(below), func(i int) { walk(below[i], chosen) })
	}
	for _, folder := range s.options.Folders {
		walk(folder, s.Settings(folder))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	delete(governing, settings.None.Path)
	for _, path := range slices.Sorted(maps.Keys(governing)) {
		index.Settings = append(index.Settings, governing[path])
	}
	s.findRoots(index)
	return index, nil
}

func (x *Index) addTerragrunt(dir string, refs *unit.TerragruntRefs) {
	x.units[dir] = refs
	for _, path := range slices.Concat(refs.Sources, refs.Includes) {
		x.usedByUnits[path] = true
	}
	for _, name := range refs.Names {
		x.sourceNames[name] = true
	}
}

func (s *Snapshot) linksIn(dir string, children []files.Child) map[string]string {
	links := map[string]string{}
	for _, item := range children {
		if !item.IsDir && config.IsConfigFile(item.Name) {
			if found := s.view.Content(filepath.Join(dir, item.Name)); found.Owner != found.Path {
				links[found.Path] = found.Owner
			}
		}
	}
	return links
}

func (s *Snapshot) findRoots(index *Index) {
	dirs := slices.Sorted(maps.Keys(index.callees))
	for _, dir := range dirs {
		for _, callee := range index.callees[dir] {
			index.callers[callee] = append(index.callers[callee], dir)
		}
	}
	roles := make([]role, len(dirs))
	parallel.For(len(dirs), func(i int) { roles[i] = s.roleOf(index, dirs[i]) })
	reached := map[string]bool{}
	for i, dir := range dirs {
		if roles[i] != called {
			unit.Reach(index.callees, dir, reached)
		}
	}
	index.planned = map[string]plannedFolder{}
	for i, dir := range dirs {
		// Modules that call each other in a cycle would otherwise all go unseen.
		if !reached[dir] && !index.isIncluded(dir) {
			unit.Reach(index.callees, dir, reached)
			roles[i] = standsAlone
		}
		if roles[i] != called {
			index.planned[dir] = plannedFolder{roles[i], sync.OnceValue(func() []unit.Root { return s.rootsOf(dir, roles[i]) })}
		}
	}
}

// role says how a module folder is analysed.
type role uint8

const (
	// called is for a module that is analysed only through its callers.
	called role = iota
	// standsAlone is for a root, and for a module that nothing calls.
	standsAlone
	// shownByExamples is for a module that only examples, tests and wrappers call.
	shownByExamples
	// mayBeSource is for a module that a Terragrunt unit may name by a remote address.
	mayBeSource
)

func (s *Snapshot) roleOf(index *Index, dir string) role {
	loader, callers := s.Loader(), index.callers[dir]
	switch {
	case loader.IsDeclared(dir):
	case index.usedByUnits[dir] || index.isIncluded(dir):
		return called
	case len(callers) > 0 && !loader.IsPlanned(dir):
		if slices.ContainsFunc(callers, func(caller string) bool { return !loader.IsExampleOf(caller, dir) }) {
			return called
		}
		return shownByExamples
	case index.units[dir] == nil && (index.sourceNames[""] || index.sourceNames[filepath.Base(dir)]):
		return mayBeSource
	}
	return standsAlone
}

// isIncluded reports whether the terragrunt.hcl in a folder only holds settings for the units that include it.
func (x *Index) isIncluded(dir string) bool {
	return x.usedByUnits[filepath.Join(dir, terragrunt.UnitFile)]
}

func (s *Snapshot) rootsOf(dir string, role role) []unit.Root {
	switch role {
	case called:
		return nil
	case standsAlone:
		return s.RootsAt(dir)
	}
	alone := unit.Root{Dir: dir, MayBeSource: role == mayBeSource, IsReusable: role == shownByExamples}
	return append([]unit.Root{alone}, s.Loader().TestRuns(dir)...)
}

// hasOtherRoots reports whether what to analyse for a folder is no longer what the index says.
func (s *Snapshot) hasOtherRoots(dir string) bool {
	return !slices.Equal(s.rootsOf(dir, s.roleOf(s.index, dir)), s.index.RootsIn(dir))
}

// changesIndex reports whether the buffer at a path makes the index out of date.
func (s *Snapshot) changesIndex(path string) bool {
	dir := filepath.Dir(path)
	including := s.index.Including(path)
	if name := filepath.Base(path); terragrunt.IsUnitFile(name) || name == terragrunt.StackFile {
		including = append(including, dir)
	}
	if slices.ContainsFunc(including, func(dir string) bool {
		return !s.Skips(dir) && (!s.Loader().Scan(dir).Terragrunt.Equal(s.index.units[dir]) || s.hasOtherRoots(dir))
	}) {
		return true
	}
	switch {
	case config.IsVariablesFile(path):
		if dir = s.index.Owner(path); dir == "" {
			return false
		}
	case !config.IsConfigFile(path):
		return filepath.Base(path) == settings.FileName
	case !s.index.Has(dir):
		inFolders := slices.ContainsFunc(s.options.Folders, func(folder string) bool { return files.Within(folder, dir) })
		return inFolders && !s.Skips(dir)
	}
	return !slices.Equal(s.Loader().Scan(dir).Callees, s.index.callees[dir]) || s.hasOtherRoots(dir)
}
