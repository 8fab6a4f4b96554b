// Package funcs has the engines' built-in functions, true to them for unknown and marked arguments too.
package funcs

import (
	"errors"
	"io/fs"

	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

// Mark is a cty mark that the engines put on values.
type Mark string

// The marks.
const (
	Sensitive Mark = "sensitive"
	Ephemeral Mark = "ephemeral"
)

// ErrOutOfSight is wrapped by a function whose result the plan will know and we cannot.
var ErrOutOfSight = errors.New("the result is out of sight")

// ErrTooLarge is wrapped by a function whose result would be over the size limit.
var ErrTooLarge = errors.New("the result is too large")

// Files is what the file functions read. Paths are absolute.
type Files interface {
	ReadFile(path string) ([]byte, error)
	Stat(path string) (fs.FileInfo, error)
	Glob(dir, pattern string) ([]string, error)
}

// Table finds the functions of one engine, run in one folder.
type Table struct{}

// NewTable is cheap: what does not depend on the folder is built once for each engine.
func NewTable(engine dialect.Engine, dir string, files Files) *Table { return &Table{} }

// Lookup finds a function by name. It lacks those that evaluate expressions: try, can,
// templatefile and templatestring.
func (t *Table) Lookup(name string) (function.Function, bool) { return function.Function{}, false }
