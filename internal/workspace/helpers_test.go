package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/tools/txtar"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

// tree is a temporary folder of files.
type tree struct {
	t   *testing.T
	dir string
}

func newTree(t *testing.T, archive string) tree {
	t.Helper()
	files := tree{t, t.TempDir()}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files.write(file.Name, string(file.Data))
	}
	return files
}

func (f tree) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f tree) name(path string) string { return filepath.ToSlash(must(filepath.Rel(f.dir, path))) }

func (f tree) write(name, text string) {
	f.t.Helper()
	f.check(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	f.check(os.WriteFile(f.path(name), []byte(text), 0o644))
}

func (f tree) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f tree) snapshot() *Snapshot { return New(unit.Options{Folders: []string{f.dir}}) }

func (f tree) buffer(name, text string) *source.File {
	return must(source.NewFile(f.path(name), []byte(text)))
}

func (f tree) analyze(snapshot *Snapshot, name string) *Analysis {
	return must(snapshot.Analyze(f.t.Context(), unit.Root{Dir: f.path(name)}))
}

func (f tree) target(snapshot *Snapshot, name string) *analysis.Target {
	return must(snapshot.Target(unit.Root{Dir: f.path(name)}))
}

func (f tree) roots(snapshot *Snapshot) []string {
	return f.names(must(snapshot.Index(f.t.Context())).Roots())
}

func (f tree) names(roots []unit.Root) []string {
	var names []string
	for _, root := range roots {
		name := f.name(root.Dir)
		if root.Environment != "" {
			name += ":" + root.Environment
		}
		names = append(names, name)
	}
	return names
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
