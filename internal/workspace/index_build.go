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
		feeding: map[string]*unit.Feeding{}, fed: map[string]bool{}, sourceNames: map[string]bool{},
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
			index.addFeeding(dir, folder.Terragrunt)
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

func (x *Index) addFeeding(dir string, feeding *unit.Feeding) {
	x.feeding[dir] = feeding
	for _, path := range slices.Concat(feeding.Sources, feeding.Includes) {
		x.fed[path] = true
	}
	for _, name := range feeding.Names {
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
	found := make([][]unit.Root, len(dirs))
	parallel.For(len(dirs), func(i int) { found[i] = s.rootsOf(index, dirs[i]) })
	reached := map[string]bool{}
	for i, dir := range dirs {
		if found[i] != nil {
			unit.Reach(index.callees, dir, reached)
		}
	}
	index.rootsAt = map[string][]unit.Root{}
	for i, dir := range dirs {
		// Modules that call each other in a cycle would otherwise all go unseen.
		if !reached[dir] && !index.fed[filepath.Join(dir, terragrunt.UnitFile)] {
			unit.Reach(index.callees, dir, reached)
			found[i] = s.RootsAt(dir)
		}
		index.roots, index.rootsAt[dir] = append(index.roots, found[i]...), found[i]
	}
}

// rootsOf returns nil for a module that is analysed only through its callers.
func (s *Snapshot) rootsOf(index *Index, dir string) []unit.Root {
	switch loader := s.Loader(); {
	case loader.IsDeclared(dir):
	case index.fed[dir], index.fed[filepath.Join(dir, terragrunt.UnitFile)], len(index.callers[dir]) > 0 && !loader.IsPlanned(dir):
		return nil
	case index.feeding[dir] == nil && (index.sourceNames[""] || index.sourceNames[filepath.Base(dir)]):
		return []unit.Root{{Dir: dir, MayBeSource: true}}
	}
	return s.RootsAt(dir)
}

// changesIndex reports whether the buffer at a path makes the index out of date.
func (s *Snapshot) changesIndex(path string) bool {
	dir := filepath.Dir(path)
	including := s.index.Including(path)
	if name := filepath.Base(path); terragrunt.IsUnitFile(name) || name == terragrunt.StackFile {
		including = append(including, dir)
	}
	if slices.ContainsFunc(including, func(dir string) bool {
		return !s.Skips(dir) && (!s.Loader().Scan(dir).Terragrunt.Equal(s.index.feeding[dir]) || !slices.Equal(s.rootsOf(s.index, dir), s.index.rootsAt[dir]))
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
	return !slices.Equal(s.Loader().Scan(dir).Callees, s.index.callees[dir]) || !slices.Equal(s.rootsOf(s.index, dir), s.index.rootsAt[dir])
}
