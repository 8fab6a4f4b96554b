// Package behaviour tests what the product promises beyond the verdict of one real plan.
package behaviour

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"tfknown-ls/test/example"
)

// TestScenarios runs testdata/*.txtar. Each member is an example, named for what it shows.
func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, member := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+member.Name, func(t *testing.T) {
				t.Parallel()
				example.Parse(string(member.Data)).Verify(t)
			})
		}
	}
}
