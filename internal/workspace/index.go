package workspace

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"tfknown-ls/internal/config"
)

// Root is one analysis: a root module in one of its environments, or an uncalled reusable module.
type Root struct {
	Dir string
	// Environment is empty unless the settings give the root environments.
	Environment string
}

// Index has the module folders under Options.Folders and the local calls between them. It is
// immutable, and is made without parsing.
type Index struct {
	// callees and callers are sorted. Every module folder is a key of callees.
	callees, callers map[string][]string
	roots            []Root
	// links maps each configuration file that is a symbolic link to the file that it leads to.
	links map[string]string
	// Unreadable says why each folder that could not be listed was skipped.
	Unreadable map[string]error
	// Settings lists the settings files that govern the folders, by path.
	Settings []*Settings
}

// Index finds the modules. The first call reads every configuration file; after a change only
// what changed is read, and an edit that touches no call returns the same *Index.
func (s *Snapshot) Index(ctx context.Context) (*Index, error) {
	s.indexMutex.Lock()
	defer s.indexMutex.Unlock()
	if s.index == nil || slices.ContainsFunc(s.unindexed, s.changesIndex) {
		index, err := s.view().buildIndex(ctx)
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
	if top, found := s.view().repository(dir); found {
		dir = top
	}
	if slices.ContainsFunc(s.options.Folders, func(folder string) bool { return within(folder, dir) }) {
		index, err := s.Index(ctx)
		if err != nil || !slices.ContainsFunc(index.Settings, func(settings *Settings) bool { return len(settings.Excludes) > 0 }) {
			return index, err
		}
	}
	options := s.options
	options.Folders = slices.DeleteFunc(slices.Clone(options.Folders), func(folder string) bool { return within(dir, folder) })
	options.Folders, options.indexExcluded = append(options.Folders, dir), true
	wider, _ := s.repositories.LoadOrStore(dir, s.WithOptions(options))
	return wider.(*Snapshot).Index(ctx)
}

// RootsAt returns what to analyse for a folder as if nothing called it. It needs no index, so it
// serves for a first answer about an opened file.
func (s *Snapshot) RootsAt(dir string) []Root {
	var roots []Root
	if declared := s.Settings(dir).Roots[dir]; declared != nil {
		chosen := s.inputs(dir).Environment
		for _, environment := range declared.Environments {
			if environment.Name == chosen {
				return []Root{{dir, chosen}}
			}
			roots = append(roots, Root{dir, environment.Name})
		}
	}
	if len(roots) == 0 {
		return []Root{{Dir: dir}}
	}
	return roots
}

// Skips reports whether the index leaves a path out, because of a folder's name or an exclude.
func (s *Snapshot) Skips(path string) bool {
	for dir := range ancestors(path) {
		if slices.Contains(s.options.Folders, dir) {
			break
		}
		if s.options.skips(dir) {
			return true
		}
	}
	return s.Settings(filepath.Dir(path)).excludes(path)
}

// Roots lists what a full check analyses, by folder.
func (x *Index) Roots() []Root { return x.roots }

// Has reports whether a folder is a module in the index.
func (x *Index) Has(dir string) bool {
	_, found := x.callees[dir]
	return found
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

// RootsReaching lists the roots that are one of the folders or call one, however indirectly.
func (x *Index) RootsReaching(dirs ...string) []Root {
	reaching := map[string]bool{}
	for _, dir := range dirs {
		reach(x.callers, dir, reaching)
	}
	var roots []Root
	for _, root := range x.roots {
		if reaching[root.Dir] {
			roots = append(roots, root)
		}
	}
	return roots
}

func reach(edges map[string][]string, dir string, reached map[string]bool) {
	if !reached[dir] {
		reached[dir] = true
		for _, next := range edges[dir] {
			reach(edges, next, reached)
		}
	}
}

func (s *Snapshot) changesIndex(path string) bool {
	if !IsConfigFile(path) {
		return filepath.Base(path) == SettingsFile
	}
	dir := filepath.Dir(path)
	if !s.index.Has(dir) {
		inFolders := slices.ContainsFunc(s.options.Folders, func(folder string) bool { return within(folder, dir) })
		return inFolders && !s.Skips(dir)
	}
	callees, _ := s.view().callees(dir)
	return !slices.Equal(callees, s.index.callees[dir])
}

func (v view) buildIndex(ctx context.Context) (*Index, error) {
	index := &Index{callees: map[string][]string{}, callers: map[string][]string{}, links: map[string]string{}, Unreadable: map[string]error{}}
	var mutex sync.Mutex
	governing := map[string]*Settings{}
	var walk func(dir string, settings *Settings)
	walk = func(dir string, settings *Settings) {
		if ctx.Err() != nil || settings.excludes(dir) && !v.options.indexExcluded {
			return
		}
		children, err := v.list(dir)
		var below []string
		for _, item := range children {
			// Links to folders are not followed, as git does not; a call through one is.
			if item.isDir {
				below = append(below, filepath.Join(dir, item.name))
			} else if item.name == SettingsFile {
				settings = v.settings(dir)
			}
		}
		below = slices.DeleteFunc(below, v.options.skips)
		callees, isModule := v.callees(dir)
		links := v.linksIn(dir, children)
		mutex.Lock()
		maps.Copy(index.links, links)
		governing[settings.Path] = settings
		if isModule {
			index.callees[dir] = callees
		} else if err != nil && !isMissing(err) {
			index.Unreadable[dir] = err
		}
		mutex.Unlock()
		Parallel(len(below), func(i int) { walk(below[i], settings) })
	}
	for _, folder := range v.options.Folders {
		walk(folder, v.settings(folder))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	delete(governing, noSettings.Path)
	for _, path := range slices.Sorted(maps.Keys(governing)) {
		index.Settings = append(index.Settings, governing[path])
	}
	v.findRoots(index)
	return index, nil
}

func (v view) linksIn(dir string, children []child) map[string]string {
	links := map[string]string{}
	for _, item := range children {
		if !item.isDir && IsConfigFile(item.name) {
			if found := v.content(filepath.Join(dir, item.name)); found.owner != found.path {
				links[found.path] = found.owner
			}
		}
	}
	return links
}

func (v view) findRoots(index *Index) {
	dirs := slices.Sorted(maps.Keys(index.callees))
	for _, dir := range dirs {
		for _, callee := range index.callees[dir] {
			index.callers[callee] = append(index.callers[callee], dir)
		}
	}
	isRoot, reached := map[string]bool{}, map[string]bool{}
	for _, dir := range dirs {
		if len(index.callers[dir]) == 0 || v.isDeclaredRoot(dir) {
			isRoot[dir] = true
			reach(index.callees, dir, reached)
		}
	}
	for _, dir := range dirs {
		// Modules that call each other in a cycle would otherwise all go unseen.
		if isRoot[dir] || !reached[dir] {
			reach(index.callees, dir, reached)
			index.roots = append(index.roots, v.RootsAt(dir)...)
		}
	}
}

func (v view) isDeclaredRoot(dir string) bool {
	return slices.Contains(v.options.Roots, dir) || v.settings(dir).Roots[dir] != nil
}

// callees lists the other folders that the files in dir call, for either product.
func (v view) callees(dir string) (callees []string, isModule bool) {
	for _, name := range v.fileNames(dir) {
		if !IsConfigFile(name) {
			continue
		}
		isModule = true
		for _, written := range v.content(filepath.Join(dir, name)).calls() {
			if callee := v.calleeDir(dir, written); callee != dir {
				callees = append(callees, callee)
			}
		}
	}
	slices.Sort(callees)
	return slices.Compact(callees), isModule
}

func (c content) calls() []string {
	if c.buffer != nil {
		return config.ScanCalls(c.buffer.file.Text)
	}
	c.entry.scanOnce.Do(func() {
		text, _ := c.bytes(config.MaxFileSize) // the analysis reports a file that cannot be read
		c.entry.calls = config.ScanCalls(text)
	})
	return c.entry.calls
}

// calleeDir resolves a relative source as init does: by its text, and then through links.
func (v view) calleeDir(caller, written string) string {
	dir := resolve(caller, written)
	if physical := v.physical(dir); physical != dir {
		v.record(dir, inItself)
		return v.respell(caller, physical)
	}
	return dir
}
