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

func TestPathsThatEnvironmentsShareAreListedOnce(t *testing.T) {
	code, dev, prod := NewReads(), NewReads(), NewReads()
	code.record("main.tf", inItself)
	for name, environment := range map[string]*Reads{"dev": dev, "prod": prod} {
		environment.Include(code)
		environment.record(name+".tfvars", inItself)
		environment.record("terraform.tfvars", inItself)
	}
	want := []string{"dev.tfvars", "main.tf", "prod.tfvars", "terraform.tfvars"}
	if got := PathsOf([]*Reads{dev, prod}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
