package unit

import (
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/terragrunt"
)

// workingCopy is the folder in which Terragrunt runs the engine: the source, with the unit's own
// files and the generated ones laid over it. Each file keeps the path that it has in the workspace,
// and a generated one has that of a file in the unit.
type workingCopy struct {
	// dir is the source, and home has the unit's files.
	dir, home string
	// generated is keyed by path.
	generated map[string]terragrunt.Generated
}

// locate returns the file that stands at a path when the engine runs.
func (s *sources) locate(path string) string {
	if s.copy == nil || s.copy.dir == s.copy.home || !files.Within(s.copy.dir, path) {
		return path
	}
	over := filepath.Join(s.copy.home, path[len(s.copy.dir):])
	if info, err := s.Files.Stat(over); err == nil && (!info.IsDir() || !s.Files.Exists(path)) {
		return over
	}
	return path
}

// list returns the entries that a folder has when the engine runs.
func (s *sources) list(dir string) ([]files.Child, error) {
	children, err := s.Files.List(dir)
	if s.copy == nil || s.copy.dir == s.copy.home || !files.Within(s.copy.dir, dir) {
		return children, err
	}
	over, overErr := s.Files.List(filepath.Join(s.copy.home, dir[len(s.copy.dir):]))
	if overErr != nil {
		return children, err
	}
	children = slices.Concat(over, children)
	slices.SortStableFunc(children, files.CompareChildren)
	return slices.CompactFunc(children, func(a, b files.Child) bool { return a.Name == b.Name }), nil
}

// rootDir is the folder of the root module.
func (s *sources) rootDir() string {
	if s.copy != nil {
		return s.copy.dir
	}
	return s.root
}

// rootFiles lists the files that the engine finds in the root module's folder, by name.
func (s *sources) rootFiles() []string {
	children, _ := s.list(s.rootDir())
	var names []string
	for _, item := range children {
		if !item.IsDir {
			names = append(names, item.Name)
		}
	}
	return names
}

// rootFile returns the path of one of those.
func (s *sources) rootFile(name string) string { return s.locate(filepath.Join(s.rootDir(), name)) }

// loadRootModule reads the module that the engine is started in.
func (s *sources) loadRootModule() (*config.Module, error) {
	if s.copy == nil {
		return s.loadModule(s.root)
	}
	var contents []files.Content
	for _, name := range config.SelectFiles(s.rootFiles(), s.product == dialect.OpenTofu) {
		contents = append(contents, s.Files.Content(s.rootFile(name)))
	}
	if len(contents) == 0 {
		return nil, ErrNoConfiguration
	}
	// The units of one source share the parses of its files.
	shared, _ := s.cachedModule(s.copy.dir, s.product)
	module := s.Cache.module(s.root, s.copy.dir, contents, shared).module
	s.modules[s.copy.dir] = module
	return module, nil
}

// unseenText stands for a generated file whose content is out of sight. It does not parse, so that
// nothing is concluded from what the module seems to lack.
const unseenText = "?\n"

func (u *Unit) generate(generated []terragrunt.Generated) {
	u.copy.generated = map[string]terragrunt.Generated{}
	for _, file := range generated {
		if present, err := u.Files.File(u.rootFile(file.Name)); err == nil && !file.Overwrites {
			if !file.OverwritesOwn || !strings.Contains(string(present.Line(1)), terragrunt.Signature) {
				continue
			}
		}
		text := []byte(file.Text)
		if file.IsUnseen {
			text, file.CopyOf = []byte(unseenText), ""
		} else if file.CopyOf != "" {
			text, _ = u.ReadFile(file.CopyOf) // it was just read
		}
		path := filepath.Join(u.copy.home, file.Name)
		if content, err := source.NewFile(path, text); err == nil {
			u.Files, u.copy.generated[path] = u.Files.WithDerived(content), file
		}
	}
}

// generatedAt returns the generate block that writes a path.
func (s *sources) generatedAt(path string) (terragrunt.Generated, bool) {
	if s.copy == nil {
		return terragrunt.Generated{}, false
	}
	file, isGenerated := s.copy.generated[path]
	return file, isGenerated
}
