package files

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestARecordHasAllThatItIncludes(t *testing.T) {
	path := filepath.FromSlash
	own, shared := NewReads(), NewReads()
	own.record(path("/a/prod.tfvars"), inItself)
	own.Include(shared)
	shared.record(path("/a/prod.tfvars"), inItself)
	shared.record(path("/b"), inEntries)
	if got, want := own.Paths(), []string{path("/a/prod.tfvars"), path("/b")}; !slices.Equal(got, want) {
		t.Errorf("paths: got %v, want %v", got, want)
	}
	for changed, want := range map[string]bool{"/a": true, "/b": true, "/b/new.tf": true, "/a/dev.tfvars": false, "/c": false} {
		if got := own.DependsOn(path(changed)); got != want {
			t.Errorf("depends on %s: got %v", changed, got)
		}
	}
}
