package fetch

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/testing/fetchtest"
)

// bench is a cache and a registry that stands for the public ones. Sources are written as
// "SOURCE" or "SOURCE VERSION".
type bench struct {
	*fetchtest.Registry
	t       *testing.T
	store   store
	options Options
}

func newBench(t *testing.T) *bench {
	b := &bench{Registry: fetchtest.NewRegistry(t), t: t, store: store{modcache.Cache(t.TempDir())}}
	b.Start()
	b.options.Environ = b.Environ()
	return b
}

func (b *bench) parse(written string) modcache.Source {
	source, version, _ := strings.Cut(written, " ")
	if strings.HasPrefix(source, "tfr:") {
		return must(modcache.ParseTerragrunt(source, "", false))
	}
	return must(modcache.Parse(source, version, false))
}

func (b *bench) fetchUntil(ctx context.Context, sources ...string) Result {
	var wanted []modcache.Package
	for _, written := range sources {
		wanted = append(wanted, b.parse(written).Package)
	}
	f := must(newFetcher(b.store.Cache, b.options))
	f.fetchAll(ctx, wanted)
	return f.result
}

// fetch expects no failure, and returns the number of downloads.
func (b *bench) fetch(sources ...string) int {
	b.t.Helper()
	result := b.fetchUntil(b.t.Context(), sources...)
	equal(b.t, "failures", result.Failures, nil)
	return result.Downloaded
}

// fails expects one failure that has all the parts in it, and returns its text.
func (b *bench) fails(source string, parts ...string) string {
	b.t.Helper()
	failures := b.fetchUntil(b.t.Context(), source).Failures
	if len(failures) != 1 {
		b.t.Fatalf("%s: the failures are %v", source, failures)
	}
	for _, part := range parts {
		if !strings.Contains(failures[0].String(), part) {
			b.t.Errorf("%q is missing from: %s", part, failures[0])
		}
	}
	return failures[0].String()
}

// read returns a file of a cached module, or "" if it is not there.
func (b *bench) read(written, name string) string {
	source := b.parse(written)
	record, found := b.store.find(source.Package)
	if !found {
		return ""
	}
	text, _ := os.ReadFile(filepath.Join(b.store.Dir(record), source.Subdir, name))
	return strings.TrimSpace(string(text))
}

func (b *bench) isEmpty() bool {
	return len(must(filepath.Glob(filepath.Join(string(b.store.Cache), "*", "*")))) == 0
}

func module(text string) string { return "-- main.tf --\n" + text }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
