package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkFixManyBlocks shows how the cost of fixing grows with the failing blocks of one file.
func BenchmarkFixManyBlocks(b *testing.B) {
	const pair = `resource "random_pet" "p%[1]d" {}
resource "terraform_data" "d%[1]d" {
  for_each = toset([random_pet.p%[1]d.id])
}
`
	for _, blocks := range []int{500, 5000} {
		b.Run(fmt.Sprint(blocks), func(b *testing.B) {
			var text strings.Builder
			for i := range blocks {
				fmt.Fprintf(&text, pair, i)
			}
			process := &Process{Stdout: io.Discard, Stderr: io.Discard, Dir: b.TempDir()}
			for b.Loop() {
				if err := os.WriteFile(filepath.Join(process.Dir, "main.tf"), []byte(text.String()), 0o644); err != nil {
					b.Fatal(err)
				}
				if code := process.Run(b.Context(), []string{"check", "--unsafe-fixes"}); code != exitClean {
					b.Fatalf("exit code %d", code)
				}
			}
		})
	}
}
