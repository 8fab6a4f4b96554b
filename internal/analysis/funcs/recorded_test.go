package funcs

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/dialect"
)

const (
	resultsFile = "testdata/results.tsv"
	namesFile   = "testdata/names.tsv"
	failed      = "error"
)

func TestResultsEqualTheEngines(t *testing.T) {
	recorded := readRecording(t, resultsFile)
	probes := loadProbes(t)
	if !slices.Equal(probes, slices.Sorted(maps.Keys(recorded.rows))) {
		t.Fatal("the probes have changed: record them again, as testdata/probes.txt says")
	}
	dir, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	engines := recorded.parsedEngines(t)
	var scopes []*hcl.EvalContext
	for _, engine := range engines {
		scopes = append(scopes, scope(engine, dir, disk{}))
	}
	for _, probe := range probes {
		expression := parse(t, probe)
		results := make([]string, len(engines))
		for i, engine := range engines {
			results[i] = resultOf(expression, engine, scopes[i])
		}
		if want := recorded.rows[probe]; !slices.Equal(results, want) {
			t.Errorf("%s\n got %s\nwant %s", probe, recorded.format(results), recorded.format(want))
		}
	}
}

// resultOf is an expression's value as the recordings spell it.
func resultOf(expression hcl.Expression, engine dialect.Engine, scope *hcl.EvalContext) string {
	v, diagnostics := expression.Value(scope)
	switch {
	case refusal(diagnostics) != nil:
		return refusal(diagnostics).Error()
	case diagnostics.HasErrors():
		return failed
	case refinements.in(engine):
		return describe(v)
	}
	return describe(unrefined(v))
}

// refusal is the ErrTooLarge or ErrOutOfSight behind the diagnostics, if any.
func refusal(diagnostics hcl.Diagnostics) error {
	for _, diagnostic := range diagnostics {
		if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diagnostic); ok {
			for _, sentinel := range []error{ErrTooLarge, ErrOutOfSight} {
				if errors.Is(call.FunctionCallError(), sentinel) {
					return sentinel
				}
			}
		}
	}
	return nil
}

func TestNamesEqualTheEngines(t *testing.T) {
	recorded := readRecording(t, namesFile)
	probes := strings.Join(loadProbes(t), "\n")
	for i, engine := range recorded.parsedEngines(t) {
		table := NewTable(engine, "/", nil)
		for name, row := range recorded.rows {
			listed := row[i] == "yes"
			evaluates := slices.Contains([]string{"try", "can", "templatefile", "templatestring"}, name)
			_, resolved := Resolve(engine, name)
			if _, found := table.Lookup(name); resolved != listed || found != (listed && !evaluates) {
				t.Errorf("%s, %s: listed %t, resolved %t, found %t", engine, name, listed, resolved, found)
			}
			if !evaluates && !strings.Contains(probes, "\n"+name+"(") {
				t.Errorf("%s has no probe", name)
			}
		}
		for _, name := range Names(engine) {
			if recorded.rows[name] == nil && !strings.Contains(name, "::") {
				t.Errorf("%s has no function %s", engine, name)
			}
		}
	}
}

// recording has an answer from each engine for each row. In the file a row has the first engine's
// answer, and then ENGINE:ANSWER wherever an engine differs from the one before it.
type recording struct {
	engines []string
	rows    map[string][]string
}

func readRecording(t *testing.T, path string) recording {
	t.Helper()
	lines := readLines(t, path)
	r := recording{strings.Split(lines[0], "\t"), map[string][]string{}}
	for _, line := range lines[1:] {
		fields := strings.Split(line, "\t")
		answers := slices.Repeat(fields[1:2], len(r.engines))
		for _, change := range fields[2:] {
			engine, answer, _ := strings.Cut(change, ":")
			for i := slices.IndexFunc(r.engines, func(name string) bool { return short(name) == engine }); i < len(answers); i++ {
				answers[i] = answer
			}
		}
		r.rows[fields[0]] = answers
	}
	return r
}

func (r recording) format(answers []string) string {
	fields := []string{answers[0]}
	for i := 1; i < len(answers); i++ {
		if answers[i] != answers[i-1] {
			fields = append(fields, short(r.engines[i])+":"+answers[i])
		}
	}
	return strings.Join(fields, "\t")
}

// short turns terraform-1.15.5 into t15.
func short(engine string) string { return engine[:1] + strings.Split(engine, ".")[1] }

func (r recording) parsedEngines(t *testing.T) []dialect.Engine {
	t.Helper()
	var engines []dialect.Engine
	for _, name := range r.engines {
		engine, err := dialect.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		engines = append(engines, engine)
	}
	return engines
}

type disk struct{}

func (disk) ReadFile(path string) ([]byte, error)  { return os.ReadFile(path) }
func (disk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
func (disk) Glob(dir, pattern string) ([]string, error) {
	return doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFilesOnly())
}
