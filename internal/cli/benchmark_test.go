package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkCheck runs a cold check of 200 roots that share a module, or of the folder that
// TFKNOWN_BENCH_DIR names.
func BenchmarkCheck(b *testing.B) {
	dir := os.Getenv("TFKNOWN_BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
		files := map[string]string{"shared": "variable \"n\" {}\n"}
		for i := range 200 {
			files["shared"] += fmt.Sprintf("resource \"terraform_data\" \"r%d\" { count = var.n > %d ? 1 : 0 }\n", i, i)
			files[fmt.Sprint("root", i)] = fmt.Sprintf("module \"m\" {\n  source = \"../shared\"\n  n = %d\n}\n", i)
		}
		for name, text := range files {
			if err := os.Mkdir(filepath.Join(dir, name), 0o755); err != nil {
				b.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(dir, name, "main.tf"), []byte(text), 0o644); err != nil {
				b.Fatal(err)
			}
		}
	}
	for b.Loop() {
		var stderr strings.Builder
		if (&Process{Stdout: io.Discard, Stderr: &stderr, Dir: dir}).Run(b.Context(), []string{"check"}) == exitFailure {
			b.Fatal(stderr.String())
		}
	}
}
