// Package syntax finds its way around HCL files and writes edits to them. It knows nothing of what
// names mean.
package syntax

import (
	"bytes"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// Files is the syntax of some files. It is not safe for concurrent use.
type Files struct {
	forest *Forest
	files  map[string]*source.File
	// modules has the module of each file that has one.
	modules map[string]*config.Module
	trees   map[string]*tree
}

// NewFiles returns an empty set of files, whose trees come from a forest.
func NewFiles(forest *Forest) *Files {
	return &Files{forest: forest, files: map[string]*source.File{}, modules: map[string]*config.Module{}, trees: map[string]*tree{}}
}

// Add makes a file known. It is parsed when it is first needed.
func (f *Files) Add(file *source.File) { f.files[file.Path] = file }

// AddModule makes the files of a module known, which then need no second parse.
func (f *Files) AddModule(module *config.Module) {
	for _, file := range module.Files {
		f.files[file.Path], f.modules[file.Path] = file, module
	}
}

// File returns a file that was added, or nil.
func (f *Files) File(path string) *source.File { return f.files[path] }

// Body returns nil for a file that is missing, broken or JSON.
func (f *Files) Body(path string) *hclsyntax.Body { return f.tree(path).body }

func (f *Files) tree(path string) *tree {
	file := f.files[path]
	if file == nil || config.IsJSON(path) {
		return &tree{}
	}
	if f.trees[path] == nil {
		f.trees[path] = f.forest.treeOf(file, f.modules[path])
	}
	return f.trees[path]
}

// Forest shares trees among sets of files, and is safe for concurrent use. It keeps the first version
// of each file, which is the unedited one: a file is parsed before it is edited.
type Forest struct{ byPath sync.Map }

type planted struct {
	file *source.File
	tree func() *tree
}

func (f *Forest) treeOf(file *source.File, module *config.Module) *tree {
	entry, _ := f.byPath.LoadOrStore(file.Path, planted{file, sync.OnceValue(func() *tree { return newTree(file, module) })})
	if first := entry.(planted); first.file == file || bytes.Equal(first.file.Text, file.Text) {
		return first.tree()
	}
	return newTree(file, module)
}
