package unit

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/testing/filestest"
)

// tree is a temporary folder of files.
type tree struct {
	filestest.Folder
	options Options
}

func newTree(t *testing.T, archive string) tree {
	t.Helper()
	folder := filestest.New(t, archive)
	return tree{folder, Options{Folders: []string{folder.Dir}}}
}

func (f tree) loader() Loader {
	return Loader{Files: files.NewView(files.NewDisk()), Options: &f.options, Cache: NewCache()}
}

// load takes DIR or DIR:ENVIRONMENT.
func (f tree) load(name string) *Unit {
	dir, environment, _ := strings.Cut(name, ":")
	return must(f.loader().Load(Root{Dir: f.Path(dir), Environment: environment}))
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
