//go:build engines

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/cli"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/gittest"
	"tfknown-ls/internal/testing/oracle"
)

var (
	sampleReleases = flag.String("releases", "aws=6.46.0 github=5.45.0", "the releases to draw from, which must be installed")
	sampleSize     = flag.Int("edits", 8, "how many resource types to draw from each release")
	sampleSeed     = flag.Uint64("seed", 1, "the seed of the draw")
	sampleSchemas  = flag.String("schemas", "", "the folder of an earlier -resume, which saves reading the schemas")
)

// The tables come from edits of many arguments at once, with no engine. This edits one argument of
// random types, and compares a real plan with check, given the state and given the base revision.
func TestRandomEditsGiveNoFalseError(t *testing.T) {
	for _, r := range releases(strings.Fields(*sampleReleases)...) {
		t.Run(r.Name()+"-"+r.Version, func(t *testing.T) {
			s := newSample(t, r)
			failing := s.plan(t)
			s.compare(t, "the state", failing, s.check(t))
			s.commitBefore(t)
			s.compare(t, "the base", failing, s.check(t, "--since", "HEAD"))
		})
	}
}

// sample is a root module of edited resources, with their state.
type sample struct {
	dir, before, after, attach string
	edits                      map[string]string
}

const emptyState = `{"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "sample", "outputs": {}, "resources": %s}`

// openProvider prepares a release to be called for the length of a test.
func openProvider(t *testing.T, r oracle.Release, cloud http.Handler) (*tfjson.ProviderSchema, *plugin) {
	t.Helper()
	l, err := openLab(cloud)
	must(t, err)
	t.Cleanup(func() { must(t, l.close()) })
	source, err := l.schema(t.Context(), r, filepath.Join(cmp.Or(*sampleSchemas, l.dir), r.Name()+"-"+r.Version+".json"))
	must(t, err)
	server, err := l.plugin(r, source)
	must(t, err)
	t.Cleanup(server.stop)
	return source, server
}

func newSample(t *testing.T, r oracle.Release) *sample {
	t.Helper()
	source, server := openProvider(t, r, standIn())
	head := requirements(r)
	if r.Name() == "azurerm" {
		head += "provider \"azurerm\" {\nfeatures {}\n}\n"
	}
	s := &sample{dir: t.TempDir(), before: head, after: head + "resource \"terraform_data\" \"new\" {}\n", edits: map[string]string{}}
	random := rand.New(rand.NewPCG(*sampleSeed, uint64(crc32.ChecksumIEEE([]byte(r.String())))))
	names, stored := slices.Sorted(maps.Keys(source.ResourceSchemas)), []any{}
	for _, i := range random.Perm(len(names)) {
		if len(s.edits) == *sampleSize {
			break
		}
		described := source.ResourceSchemas[names[i]]
		d, ok := draw(t, random, &subject{server: server, name: names[i], schema: provider.FromBlock(described.Block, provider.Managed)})
		if !ok {
			continue
		}
		s.edits[d.name], s.after = d.edit, s.after+d.resource(d.after)+d.probes()
		if !d.before.state.IsNull() {
			s.before, stored = s.before+d.resource(d.before.configuration), append(stored, d.stored(t, r.Source, described.Version))
		}
	}
	resources, err := json.Marshal(stored)
	must(t, err)
	s.write(t, "main.tf", s.after)
	s.write(t, "terraform.tfstate", fmt.Sprintf(emptyState, resources))
	s.write(t, "other.json", fmt.Sprintf(emptyState, "[]"))
	s.attach = relay(t, r, server)
	return s
}

// plan returns the places at which a real plan fails.
func (s *sample) plan(t *testing.T) map[string]bool {
	t.Helper()
	result, err := engines.Run(t.Context(), oracle.Command{
		Engine: engine, Dir: s.dir, Args: []string{"plan", "-json", "-refresh=false", "-input=false", "-lock=false"}, Env: []string{s.attach},
	})
	must(t, err)
	failing := map[string]bool{}
	for _, d := range result.Errors {
		if d.Outcome().Code == casefile.Other {
			t.Fatalf("the sample is not valid at %s: %s: %s", d.Outcome().Place, d.Summary, d.Detail)
		}
		failing[d.Outcome().Place] = true
	}
	return failing
}

// commitBefore swaps the state for a remote one and a commit of what was applied.
func (s *sample) commitBefore(t *testing.T) {
	t.Helper()
	must(t, os.Remove(filepath.Join(s.dir, "terraform.tfstate")))
	s.write(t, "remote.tf", "terraform {\n  backend \"s3\" {}\n}\n")
	s.write(t, "main.tf", s.before)
	for _, step := range []string{"init -q", "add -A", "commit -q -m applied"} {
		_, err := gittest.Run(s.dir, step)
		must(t, err)
	}
	s.write(t, "main.tf", s.after)
}

func (s *sample) check(t *testing.T, flags ...string) []casefile.Diagnostic {
	t.Helper()
	var stdout, stderr bytes.Buffer
	process := &cli.Process{Stdin: &bytes.Buffer{}, Stdout: &stdout, Stderr: &stderr, Dir: s.dir}
	if code := process.Run(t.Context(), append(casefile.CheckArgs(engine), flags...)); code > 1 {
		t.Fatalf("exit code %d: %s", code, &stderr)
	}
	found, err := casefile.ParseReport(stdout.Bytes())
	must(t, err)
	return found
}

func (s *sample) compare(t *testing.T, given string, failing map[string]bool, found []casefile.Diagnostic) {
	t.Helper()
	right, missed := map[string]int{}, maps.Clone(failing)
	for _, d := range found {
		typeName, _, _ := strings.Cut(strings.TrimPrefix(d.Address, "terraform_data."), "-")
		if failing[d.Sink.Place()] {
			right[d.Severity]++
			delete(missed, d.Sink.Place())
		} else if d.Severity == "error" {
			t.Errorf("given %s, a false error at %s after %q: %s", given, d.Address, s.edits[typeName], d.Message)
		}
	}
	for i, line := range strings.Split(s.after, "\n") {
		if missed[fmt.Sprint("main.tf:", i+1)] {
			probe := strings.Split(line, `"`)[3]
			typeName, _, _ := strings.Cut(probe, "-")
			t.Logf("given %s, %s is missed after %q", given, probe, s.edits[typeName])
		}
	}
	if len(failing) > 0 && right["error"] == 0 {
		t.Errorf("given %s, none of the failures is an error", given)
	}
	t.Logf("given %s: %d types, %d counts fail, %d as errors, %d as warnings", given, len(s.edits), len(failing), right["error"], right["warning"])
}

func (s *sample) write(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
