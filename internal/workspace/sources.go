package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/go-version"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// maxGlobFolders bounds a fileset, which may run into a loop of links or a whole disk.
const maxGlobFolders = 5000

var errRestricted = errors.New("it is outside the workspace, which is not trusted")

// sources is what the analysis of one root sees. It holds on to each module that it has handed
// out, so that a folder is one *config.Module however the cache changes.
type sources struct {
	view
	root     string
	product  dialect.Product
	settings *Settings

	mutex   sync.Mutex
	modules map[string]*config.Module
	// own has the folders that the root reaches by local calls alone.
	own map[string]bool
	// uninstalled has the keys of the calls that init would supply.
	uninstalled map[string]bool
}

// Callee implements analysis.Sources.
func (s *sources) Callee(caller *config.Module, call *config.Block, key string) (*config.Module, error) {
	if config.IsLocalSource(call.Source) {
		module, err := s.loadModule(s.calleeDir(caller.Dir, strings.ReplaceAll(call.Source, `\`, "/")))
		if err != nil {
			return nil, fmt.Errorf("the folder %s cannot be read (%w): check the module's source", call.Source, err)
		}
		return module, nil
	}
	module, err := s.installed(call, key)
	if err == nil {
		return module, nil
	}
	dir, found := s.settings.mapped(call.Source)
	if !found && filepath.IsAbs(call.Source) {
		dir, found = filepath.Clean(call.Source), true
	}
	if !found {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.uninstalled[key] = true
		return nil, err
	}
	if module, err = s.loadModule(dir); err != nil {
		return nil, fmt.Errorf("the folder that stands for its source cannot be read (%w): check the path", err)
	}
	return module, nil
}

// installed finds a downloaded module. Its errors never quote a source, which may hold a token.
func (s *sources) installed(call *config.Block, key string) (*config.Module, error) {
	install := "run `" + command(s.product) + " init`"
	manifest, err := decode(s.view, s.rootCache(), "manifest", s.options.dataFile(s.root, "modules", "modules.json"), func(found content) (config.Manifest, error) {
		raw, err := found.bytes(maxFileSize)
		if err != nil {
			return nil, fmt.Errorf("the list of installed modules cannot be read: %w", err)
		}
		return config.ParseManifest(raw)
	})
	record, found := manifest[key]
	switch {
	case err != nil && !isMissing(err):
		return nil, err
	case !found && call.Source == "":
		return nil, fmt.Errorf("its source is not a constant string, and it is not installed: %s", install)
	case !found:
		return nil, fmt.Errorf("it is not installed: %s, or map its source to a local checkout in %s", install, SettingsFile)
	case call.Source != "" && parseSourceAddress(call.Source) != parseSourceAddress(record.Source):
		return nil, fmt.Errorf("its source has changed since it was installed: %s", install)
	case !versionAllowed(call.Version, record.Version):
		return nil, fmt.Errorf("the installed version %s does not meet %q: %s", record.Version, call.Version, install)
	}
	module, err := s.loadModule(resolve(s.root, record.Dir))
	if err != nil {
		return nil, fmt.Errorf("its installed copy cannot be read (%w): %s", err, install)
	}
	return module, nil
}

// rootCache is for what is made of the root's own files. It lives as long as the root's parses.
func (s *sources) rootCache() *sync.Map { return &s.parses.folder(s.root).decoded }

func command(product dialect.Product) string {
	if product == dialect.OpenTofu {
		return "tofu"
	}
	return "terraform"
}

func versionAllowed(constraint, installed string) bool {
	constraints, constraintErr := version.NewConstraint(constraint)
	number, numberErr := version.NewVersion(installed)
	return constraintErr != nil || numberErr != nil || constraints.Check(number)
}

func (s *sources) loadModule(dir string) (*config.Module, error) {
	s.mutex.Lock()
	module := s.modules[dir]
	s.mutex.Unlock()
	if module != nil {
		return module, nil
	}
	module, err := s.module(dir, s.product)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.modules[dir] == nil {
		s.modules[dir] = module
	}
	return s.modules[dir], nil
}

// loadTree loads every module that the root calls, a level at a time on all cores, and returns
// each once, the root first.
func (s *sources) loadTree(root *config.Module) []*config.Module {
	type edge struct {
		caller, callee *config.Module
		call           *config.Block
		key            string
	}
	tree := []*config.Module{root}
	seen := map[*config.Module]bool{root: true}
	localCalls := map[string][]string{}
	for level := []edge{{callee: root}}; len(level) > 0; {
		var edges []edge
		for _, parent := range level {
			for _, block := range parent.callee.Blocks {
				if block.Kind == config.Call {
					edges = append(edges, edge{caller: parent.callee, call: block, key: strings.TrimPrefix(parent.key+"."+block.Name, ".")})
				}
			}
		}
		Parallel(len(edges), func(i int) {
			edges[i].callee, _ = s.Callee(edges[i].caller, edges[i].call, edges[i].key) // the analyser reports the error
		})
		level = nil
		for _, edge := range edges {
			if edge.callee == nil {
				continue
			}
			if config.IsLocalSource(edge.call.Source) {
				localCalls[edge.caller.Dir] = append(localCalls[edge.caller.Dir], edge.callee.Dir)
			}
			if !seen[edge.callee] {
				seen[edge.callee] = true
				tree, level = append(tree, edge.callee), append(level, edge)
			}
		}
	}
	reach(localCalls, root.Dir, s.own)
	return tree
}

// Editable implements analysis.Sources. A checkout that stands for a remote module is not
// editable, because the plan would not see the edit.
func (s *sources) Editable(path string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if dir := filepath.Dir(path); s.modules[dir] != nil && !s.own[dir] {
		return false
	}
	relative, _ := filepath.Rel(s.root, path)
	return !slices.Contains(strings.Split(relative, string(filepath.Separator)), defaultDataDir)
}

// source returns the very text that was analysed, or nil.
func (s *sources) source(path string) *source.File {
	s.mutex.Lock()
	module := s.modules[filepath.Dir(path)]
	s.mutex.Unlock()
	if module != nil {
		if i := slices.IndexFunc(module.Files, func(file *source.File) bool { return file.Path == path }); i >= 0 {
			return module.Files[i]
		}
	}
	file, _ := s.file(path)
	return file
}

// ReadFile implements analysis.Sources.
func (s *sources) ReadFile(path string) ([]byte, error) {
	if !s.mayRead(path) {
		return nil, errRestricted
	}
	return s.content(filepath.Clean(path)).bytes(maxFileSize)
}

// Stat implements analysis.Sources.
func (s *sources) Stat(path string) (fs.FileInfo, error) {
	if !s.mayRead(path) {
		return nil, errRestricted
	}
	return s.stat(filepath.Clean(path))
}

func (s *sources) mayRead(path string) bool {
	return !s.options.Restricted || slices.ContainsFunc(s.options.Folders, func(folder string) bool {
		return within(s.physical(folder), s.physical(filepath.Clean(path)))
	})
}

// Glob implements analysis.Sources.
func (s *sources) Glob(dir, pattern string) ([]string, error) {
	fixed, rest := doublestar.SplitPattern(path.Clean(pattern))
	files := &globFiles{sources: s, top: filepath.Join(dir, filepath.FromSlash(fixed))}
	if strings.Contains(rest, "/") || strings.Contains(rest, "**") {
		s.record(files.top, inAllBelow)
	}
	matches, err := doublestar.Glob(files, rest, doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, err
	}
	var found []string
	for _, match := range matches {
		switch info, err := files.Stat(match); {
		case errors.Is(err, errRestricted):
			return nil, err
		case err == nil && info.Mode().IsRegular():
			found = append(found, strings.TrimPrefix(path.Join(fixed, match), "/"))
		}
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// globFiles shows the snapshot to the glob library, which only lists and describes.
type globFiles struct {
	sources *sources
	top     string
	listed  int
}

func (g *globFiles) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (g *globFiles) Stat(name string) (fs.FileInfo, error) {
	return g.sources.Stat(filepath.Join(g.top, filepath.FromSlash(name)))
}

func (g *globFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	dir := filepath.Join(g.top, filepath.FromSlash(name))
	if g.listed++; g.listed > maxGlobFolders {
		return nil, fmt.Errorf("the pattern is over the limit of %d folders", maxGlobFolders)
	}
	if !g.sources.mayRead(dir) {
		return nil, errRestricted
	}
	children, err := g.sources.list(dir)
	entries := make([]fs.DirEntry, len(children))
	for i, item := range children {
		info := fileInfo{name: item.name}
		if item.isDir {
			info.mode = fs.ModeDir
		} else if item.isLink {
			info.mode = fs.ModeSymlink
		}
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, err
}
