// Package funcs has the engines' built-in functions, true to them for unknown and marked arguments too.
//
// Call a function to learn its result type: many declare none, and many declare parameters that are
// more lenient than the engine's, to convert and check the arguments the way that engine does.
package funcs

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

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

// ErrOutOfSight is wrapped by a function whose result is opaque: the plan has it and we cannot, as with
// pathexpand("~"). It is no error of the plan.
var ErrOutOfSight = errors.New("only the plan can know the result")

// ErrTooLarge is wrapped by a function whose result would be over the size limit.
var ErrTooLarge = errors.New("the result is too large")

// Files is what the file functions read. Paths are absolute.
type Files interface {
	// ReadFile reads a regular file. Any error but fs.ErrNotExist makes the content opaque.
	ReadFile(path string) ([]byte, error)
	// Stat follows links.
	Stat(path string) (fs.FileInfo, error)
	// Glob lists what matches a pattern with ** and {a,b}, by absolute path or relative to dir.
	Glob(dir, pattern string) ([]string, error)
}

// Table finds the functions of one engine, run in one folder. It is safe for concurrent use.
type Table struct {
	engine dialect.Engine
	folder folder
	// built maps a name to its *Function, which is built on first use.
	built sync.Map
}

// NewTable builds no function yet. With nil files, every file is opaque.
func NewTable(engine dialect.Engine, dir string, files Files) *Table {
	if files == nil {
		files = noFiles{}
	}
	return &Table{engine: engine, folder: folder{dir, files}}
}

// Lookup finds a function by name. It lacks those that evaluate expressions: try, can,
// templatefile and templatestring. The second argument of convert is a type, so the call
// must be given that expression itself.
func (t *Table) Lookup(name string) (*Function, bool) {
	if built, ok := t.built.Load(name); ok {
		return built.(*Function), true
	}
	bare, ok := Resolve(t.engine, name)
	if !ok {
		return nil, false
	}
	entry := catalogue()[bare]
	var built function.Function
	switch {
	case entry.inFolder != nil:
		built = entry.inFolder(t.folder)
	case entry.build != nil:
		built = entry.build(t.engine)
	default:
		return nil, false
	}
	f := newFunction(t.engine, built, entry)
	t.built.Store(name, f)
	return f, true
}

const corePrefix = "core::"

// Resolve gives the name without core::, and whether the engine has a built-in function called so.
// Unlike Lookup, it knows the functions that evaluate expressions.
func Resolve(engine dialect.Engine, name string) (bare string, ok bool) {
	bare, prefixed := strings.CutPrefix(name, corePrefix)
	if prefixed && (!namespaces.in(engine) || strings.Contains(bare, "::")) {
		return bare, false
	}
	entry, ok := catalogue()[bare]
	return bare, ok && entry.since.in(engine)
}

// Names lists every built-in function of the engine, in order and without core::.
func Names(engine dialect.Engine) []string {
	var names []string
	for name, entry := range catalogue() {
		if entry.since.in(engine) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// ReadsFile reports whether the function's result depends on the file or folder that its first argument names.
func ReadsFile(name string) bool {
	return catalogue()[strings.TrimPrefix(name, corePrefix)].readsFile
}

// NeedsFolder reports whether the function's result depends on the folder that the engine runs in.
func NeedsFolder(name string) bool {
	entry := catalogue()[name]
	return entry.readsFile || entry.inFolder != nil
}
