package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tfknown-ls/internal/source"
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
	snapshot := New(Options{Folders: []string{dir}})
	file := must(snapshot.File(filepath.Join(dir, "main.tf")))
	edit := func(n int) {
		snapshot = snapshot.WithBuffer(must(source.NewFile(file.Path, fmt.Appendf(slices.Clip(file.Text), "locals { typed = %d }\n", n))))
		for _, root := range must(snapshot.Index(b.Context())).RootsReaching(dir) {
			must(snapshot.Analyze(b.Context(), root))
		}
	}
	edit(0)
	for n := 1; b.Loop(); n++ {
		edit(n)
	}
}
