// Package syntax finds its way around HCL files and writes edits to them. It knows nothing of what
// names mean.
package syntax

import (
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// Files is the syntax of some files, by path. Its zero value is empty, and it is safe for concurrent use.
type Files struct{ byPath sync.Map }

type entry struct {
	file *source.File
	tree func() *tree
}

// Add makes a file known. Its syntax is read when first needed: from its module, unless that is nil.
func (f *Files) Add(file *source.File, module *config.Module) {
	if f.File(file.Path) == nil {
		f.byPath.LoadOrStore(file.Path, entry{file, sync.OnceValue(func() *tree { return newTree(file, module) })})
	}
}

// File returns a file that was added, or nil.
func (f *Files) File(path string) *source.File {
	if found, ok := f.byPath.Load(path); ok {
		return found.(entry).file
	}
	return nil
}

// Body returns nil for a file that is missing, broken or JSON.
func (f *Files) Body(path string) *hclsyntax.Body { return f.tree(path).body }

func (f *Files) tree(path string) *tree {
	if found, ok := f.byPath.Load(path); ok && !config.IsJSON(path) {
		return found.(entry).tree()
	}
	return &tree{}
}
