// Package filestest lays files out for tests.
package filestest

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"tfknown-ls/internal/files"
)

// Folder is a temporary folder of files.
type Folder struct {
	t   testing.TB
	Dir string
}

// New writes the members of a txtar archive to a folder that lasts as long as the test.
func New(t testing.TB, archive string) Folder {
	t.Helper()
	folder := Folder{t, t.TempDir()}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		folder.Write(file.Name, string(file.Data))
	}
	return folder
}

// Path is the absolute path of a name with forward slashes.
func (f Folder) Path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// Name is the reverse of Path.
func (f Folder) Name(path string) string { return files.Relative(f.Dir, path) }

// Write creates or replaces a file, and the folders above it.
func (f Folder) Write(name, text string) {
	f.t.Helper()
	f.Check(os.MkdirAll(filepath.Dir(f.Path(name)), 0o755))
	f.Check(os.WriteFile(f.Path(name), []byte(text), 0o644))
}

// Link makes a symbolic link.
func (f Folder) Link(name, target string) {
	f.t.Helper()
	f.Check(os.Symlink(filepath.FromSlash(target), f.Path(name)))
}

// Check ends the test on an error.
func (f Folder) Check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}
