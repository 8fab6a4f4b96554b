package unit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
)

// sources finds the modules of one root, and with workDir is all that its analysis sees. It holds on to each
// module that it has handed out, so that a folder is one *config.Module however the cache changes.
// It is safe for concurrent use.
type sources struct {
	Loader
	*workDir
	root     string
	product  dialect.Product
	settings *settings.Settings
	// isRemoteSource means that the root is a Terragrunt unit whose module is not the user's own.
	isRemoteSource bool

	mutex   sync.Mutex
	modules map[string]*config.Module
	// callees has what each call has led to.
	callees map[placedCall]callee
	// own has the folders that the root reaches by local calls alone.
	own map[string]bool
	// uninstalled has the keys of the calls that init or fetch would supply.
	uninstalled map[string]bool
}

type placedCall struct {
	call *config.Block
	key  string
}

type callee struct {
	module *config.Module
	err    error
}

func (l Loader) newSources(root string) *sources {
	return &sources{
		Loader: l, workDir: &workDir{view: l.Files, options: l.Options, dir: root}, root: root, settings: l.Settings(root),
		modules: map[string]*config.Module{}, callees: map[placedCall]callee{},
		own: map[string]bool{}, uninstalled: map[string]bool{},
	}
}

// Callee implements analysis.Sources.
func (s *sources) Callee(caller *config.Module, call *config.Block, key string) (*config.Module, error) {
	s.mutex.Lock()
	found, known := s.callees[placedCall{call, key}]
	s.mutex.Unlock()
	if !known {
		found.module, found.err = s.findCallee(caller, call, key)
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.callees[placedCall{call, key}] = found
	}
	return found.module, found.err
}

func (s *sources) findCallee(caller *config.Module, call *config.Block, key string) (*config.Module, error) {
	if config.IsLocalSource(call.Source) {
		dir := s.Files.Follow(caller.Dir, strings.ReplaceAll(call.Source, `\`, "/"))
		module, err := s.loadModule(s.find(dir, "."))
		if err != nil {
			return nil, fmt.Errorf("the folder %s cannot be read (%w): check the module's source", call.Source, err)
		}
		return module, nil
	}
	return s.remote(call, key)
}

// rootCache is for what is made of the root's own files. It lives as long as the root's parses.
func (s *sources) rootCache() *files.Decoded { return &s.Cache.folder(s.root).decoded }

func command(product dialect.Product) string {
	if product == dialect.OpenTofu {
		return "tofu"
	}
	return "terraform"
}

func (s *sources) loadModule(dir string) (*config.Module, error) {
	s.mutex.Lock()
	module := s.modules[dir]
	s.mutex.Unlock()
	if module != nil {
		return module, nil
	}
	module, err := s.readModule(dir)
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

// readModule returns the module that the engine finds in a folder.
func (s *sources) readModule(dir string) (*config.Module, error) {
	if s.EnginePath(dir) == dir {
		return s.Module(dir, s.product)
	}
	var contents []files.Content
	for _, name := range config.SelectFiles(s.fileNames(dir), s.product == dialect.OpenTofu) {
		contents = append(contents, s.Files.Content(s.find(dir, name)))
	}
	// The units of one source share the parses of its files, and the whole module where they add none.
	shared, err := s.cachedModule(dir, s.product)
	switch {
	case len(contents) == 0:
		return nil, cmp.Or(err, ErrNoConfiguration)
	case shared.isMadeOf(contents):
		return shared.module, nil
	}
	return s.Cache.module(s.origins(s.EnginePath(dir))[0].path, dir, contents, shared).module, nil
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
					key := strings.TrimPrefix(parent.key+"."+block.Name, ".")
					edges = append(edges, edge{caller: parent.callee, call: block, key: key})
				}
			}
		}
		parallel.For(len(edges), func(i int) {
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
	if !s.isRemoteSource {
		Reach(localCalls, root.Dir, s.own)
	}
	return tree
}

// passedAsSecrets picks the variables of the root that a call gives to a sensitive variable, as in
// password = var.db_password. Their values are secrets, though the root does not say so.
func (s *sources) passedAsSecrets(root *config.Module) map[string]bool {
	secrets := map[string]bool{}
	for _, call := range root.Blocks {
		callee := s.callees[placedCall{call, call.Name}].module
		if callee == nil {
			continue
		}
		for name, argument := range call.Body.Attributes {
			reference, isReference := argument.Expr.(*hclsyntax.ScopeTraversalExpr)
			if !isReference || callee.Variables[name] == nil || !callee.Variables[name].Sensitive {
				continue
			}
			passed, used := addrs.Parse(reference.Traversal)
			if passed.Kind == addrs.Variable && used == len(reference.Traversal) {
				secrets[passed.Name] = true
			}
		}
	}
	return secrets
}

// Editable implements analysis.Sources. A checkout that stands for a remote module is not
// editable, because the plan would not see the edit.
func (s *sources) Editable(path string) bool {
	if _, isGenerated := s.generated[path]; isGenerated {
		return false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if dir := filepath.Dir(path); s.modules[dir] != nil && !s.own[dir] || s.Options.IsCached(path) {
		return false
	}
	relative, _ := filepath.Rel(s.root, path)
	return !slices.Contains(strings.Split(relative, string(filepath.Separator)), defaultDataDir)
}

// text returns the very text that was analysed, or nil.
func (s *sources) text(path string) *source.File {
	s.mutex.Lock()
	module := s.modules[filepath.Dir(path)]
	s.mutex.Unlock()
	if module != nil {
		if i := slices.IndexFunc(module.Files, func(file *source.File) bool { return file.Path == path }); i >= 0 {
			return module.Files[i]
		}
	}
	file, _ := s.Files.File(path)
	return file
}

// Reach adds a folder, and all that edges lead to from it, to reached.
func Reach(edges map[string][]string, dir string, reached map[string]bool) {
	if !reached[dir] {
		reached[dir] = true
		for _, next := range edges[dir] {
			Reach(edges, next, reached)
		}
	}
}
