package workspace

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/terragrunt"
)

// maxScannedData is the size of the largest data file that is searched for paths. A larger one counts as having some.
const maxScannedData = 4 << 20

// Reach tells which roots may read some files, without parsing any module. It errs towards yes, and only
// a root's analysis can tell for sure. It is safe for concurrent use.
//
// It misses one thing: a downloaded module that leaves the root's folder by a path of its own making.
type Reach struct {
	snapshot *Snapshot
	// Paths lists the files, also under the names that links give them.
	Paths []string
	// holders has the folders above any path, and the paths themselves. shared has the folders with a
	// path that may apply to all the roots below, as .terraform-version and .gitignore do.
	holders, paths, shared map[string]bool
	// hasData means that some path is no configuration file, and isEverywhere that any root may read one.
	hasData, isEverywhere bool
	// modules has a moduleReach for each folder that was asked about.
	modules sync.Map
}

// moduleReach is the answer for a module folder, without the modules that it calls.
type moduleReach struct {
	mayRead bool
	callees []string
}

// Reach prepares to ask about files and folders, which need not exist.
func (s *Snapshot) Reach(paths []string) *Reach {
	r := &Reach{
		snapshot: s, Paths: s.withLinks(paths),
		holders: map[string]bool{}, paths: map[string]bool{}, shared: map[string]bool{},
	}
	for _, path := range r.Paths {
		r.add(path)
	}
	options := s.options
	namesFiles := len(options.Inputs.Values)+len(options.PlanArguments.Values)+len(options.Ambient) > 0 ||
		options.Inputs.HasState() || options.PlanArguments.HasState() || len(options.RootInputs) > 0
	r.isEverywhere = r.isEverywhere || r.hasData && namesFiles
	return r
}

func (r *Reach) add(path string) {
	r.paths[path] = true
	for dir := range files.Ancestors(path) {
		r.holders[dir] = true
	}
	r.hasData = r.hasData || !config.IsConfigFile(path)
	switch name := filepath.Base(path); {
	case filepath.Ext(name) == ".toml":
		r.isEverywhere = true // mise pins the engine in files such as .config/mise/config.toml
	case config.IsVariablesFile(name):
		// Outside a module, as in envs/prod.tfvars, it may belong to any root. So it may if Atlantis names it.
		owner := r.snapshot.moduleAbove(path)
		r.shared[owner] = true
		r.isEverywhere = r.isEverywhere || owner == "" || r.snapshot.atlantisNamesPaths(owner)
	case strings.HasPrefix(name, "."), name == atlantisFile, config.IsConfigFile(name):
		r.shared[filepath.Dir(path)] = true
	}
}

const atlantisFile = "atlantis.yaml"

func (s *Snapshot) atlantisNamesPaths(dir string) bool {
	for dir := range files.Ancestors(dir) {
		if text, err := s.view.Content(filepath.Join(dir, atlantisFile)).Bytes(files.MaxFileSize); err == nil {
			return config.ScanPaths(text)
		}
	}
	return false
}

func isDocument(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }

func (s *Snapshot) moduleAbove(path string) string {
	for dir := range files.Ancestors(filepath.Dir(path)) {
		if slices.ContainsFunc(s.view.FileNames(dir), config.IsConfigFile) {
			return dir
		}
	}
	return ""
}

// MayRead reports whether the root, Terragrunt unit or stack in a folder may read one of the files.
func (r *Reach) MayRead(root string) bool {
	if len(r.Paths) == 0 {
		return false
	}
	chosen := r.snapshot.Settings(r.snapshot.governing(root))
	settingsNameFiles := chosen.Roots[root] != nil || len(chosen.SchemaFiles) > 0
	if r.isEverywhere || chosen.HasCheckouts() || r.hasData && settingsNameFiles || isBelow(r.shared, root) {
		return true
	}
	visited := map[string]bool{}
	var mayRead func(dir string) bool
	mayRead = func(dir string) bool {
		if visited[dir] {
			return false
		}
		visited[dir] = true
		module := r.module(dir)
		return module.mayRead || slices.ContainsFunc(module.callees, mayRead)
	}
	return mayRead(root)
}

func (r *Reach) module(dir string) moduleReach {
	if known, found := r.modules.Load(dir); found {
		return known.(moduleReach)
	}
	folder := r.snapshot.Loader().Scan(dir)
	module := moduleReach{callees: folder.Callees}
	module.mayRead = r.holders[dir] || isBelow(r.paths, dir) || folder.ReadsFiles ||
		folder.Terragrunt != nil && r.unitMayRead(dir) || r.snapshot.dataNamesPaths(dir)
	r.modules.Store(dir, module)
	return module
}

// unitMayRead evaluates a unit's Terragrunt files, which look for others in too many ways to tell from their text.
func (r *Reach) unitMayRead(dir string) bool {
	mayRead := true // after a crash, which the unit's analysis reports
	parallel.Recovering(func() {
		reads, isAll := r.snapshot.Loader().TerragruntReads(dir)
		mayRead = !isAll || slices.ContainsFunc(r.Paths, reads.DependsOn)
	})
	return mayRead
}

// isBelow reports whether dir, or a folder above it, is in a set.
func isBelow(folders map[string]bool, dir string) bool {
	for dir := range files.Ancestors(dir) {
		if folders[dir] {
			return true
		}
	}
	return false
}

// dataNamesPaths reports whether a var file, template or data file in or below a module may hold a path
// that leads out of it, or a link does.
func (s *Snapshot) dataNamesPaths(module string) bool {
	for path, child := range s.filesUnder(module) {
		if config.IsConfigFile(child.Name) && !child.IsLink || isDocument(child.Name) || terragrunt.IsUnitFile(child.Name) {
			continue
		}
		text, err := s.view.Content(path).Bytes(maxScannedData)
		if err != nil || config.ScanPaths(text) || child.IsLink && !s.isSearched(path) {
			return true
		}
	}
	return false
}

// isSearched reports whether a path is in the folders that are checked.
func (s *Snapshot) isSearched(path string) bool {
	return slices.ContainsFunc(s.options.Folders, func(folder string) bool { return files.Within(folder, path) })
}

// filesUnder yields the files and links in and below a folder, but for what tools have put there.
func (s *Snapshot) filesUnder(top string) iter.Seq2[string, files.Child] {
	return func(yield func(string, files.Child) bool) {
		for pending := []string{top}; len(pending) > 0; pending = pending[1:] {
			children, _ := s.view.List(pending[0])
			for _, child := range children {
				path := pending[0] + string(filepath.Separator) + child.Name
				if !child.IsDir && !yield(path, child) {
					return
				}
				if child.IsDir && !s.options.Skips(path) {
					pending = append(pending, path)
				}
			}
		}
	}
}

// withLinks adds to some paths the names that they have through the links in the checked folders.
func (s *Snapshot) withLinks(paths []string) []string {
	// A link that is among the paths may lead elsewhere than it did, and so may all that lead through it.
	named := map[string][]string{}
	isAnyGone := false
	for _, path := range paths {
		physical := s.view.Physical(path)
		for dir := range files.Ancestors(physical) {
			named[dir] = append(named[dir], physical[len(dir):])
		}
		isAnyGone = isAnyGone || !s.view.Exists(path)
	}
	all := slices.Clone(paths)
	for _, path := range paths {
		if info, err := s.view.Stat(path); err == nil && info.IsDir() {
			all = append(all, s.view.Follow(filepath.Dir(path), filepath.Base(path)))
		}
	}
	for _, folder := range s.options.Folders {
		for link, child := range s.filesUnder(folder) {
			if !child.IsLink {
				continue
			}
			if isAnyGone && !s.view.Exists(link) {
				all = append(all, link)
			}
			for _, rest := range named[s.view.Physical(link)] {
				all = append(all, link+rest)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
