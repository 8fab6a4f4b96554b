package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

// BenchmarkEdit types in main.tf of the folder that TFKNOWN_BENCH_DIR names, or of a small one,
// and analyses the roots that reach it.
func BenchmarkEdit(b *testing.B) {
	dir := os.Getenv("TFKNOWN_BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte("resource \"terraform_data\" \"a\" { count = 1 }\n"), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	for _, edit := range []struct{ name, format string }{
		{"a local at the end", "%slocals { typed = %0*d }\n"},
		{"a failing block at the end", "%sresource \"terraform_data\" \"typed%0*d\" { count = null }\n"},
		{"a comment that moves every block", "# %0[2]*[3]d\n%[1]s"},
	} {
		b.Run(edit.name, func(b *testing.B) {
			snapshot := New(unit.Options{Folders: []string{dir}})
			file := must(snapshot.File(filepath.Join(dir, "main.tf")))
			last := map[unit.Root]*Analysis{}
			analyze := func(n int) {
				text := fmt.Appendf(nil, edit.format, file.Text, 8+n%2, n) // its length changes too
				snapshot = snapshot.WithBuffer(must(source.NewFile(file.Path, text)))
				for _, root := range must(snapshot.Index(b.Context())).RootsReaching(dir) {
					last[root] = must(snapshot.Reanalyze(b.Context(), root, last[root]))
				}
			}
			analyze(0)
			for n := 1; b.Loop(); n++ {
				analyze(n)
			}
		})
	}
}
