package files

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestARecordBesideAnotherSaysTheSame(t *testing.T) {
	first, second := NewReads(), NewReads()
	for path, extent := range map[string]interest{"/a/both.tf": inItself, "/a/first.tfvars": inItself, "/b": inEntries, "/c": inItself} {
		first.record(filepath.FromSlash(path), extent)
	}
	for path, extent := range map[string]interest{"/a/both.tf": inItself, "/a/second.tfvars": inItself, "/b": inItself, "/c": inEntries} {
		second.record(filepath.FromSlash(path), extent)
	}
	beside := second.Beside(first)
	if !slices.Equal(beside.Paths(), second.Paths()) {
		t.Errorf("paths: got %v, want %v", beside.Paths(), second.Paths())
	}
	for _, path := range []string{"/a", "/a/both.tf", "/a/first.tfvars", "/a/second.tfvars", "/b/new.tf", "/c/new.tf", "/d"} {
		if path = filepath.FromSlash(path); beside.Has(path) != second.Has(path) || beside.DependsOn(path) != second.DependsOn(path) {
			t.Errorf("the records differ on %s", path)
		}
	}
}
