package example

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/cli"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// verdictWords has the words in which explain gives each verdict.
var verdictWords = map[string]string{
	"known":  ": known at plan time\n",
	"opaque": ": known at plan time, ",
	"unsure": ": not analysed\n",
}

// Verify fails the test unless all that the example states is true, and nothing more is reported.
func (e *Example) Verify(t *testing.T) {
	t.Helper()
	dir := Write(t, e.Files)
	found := Check(t, dir, e.Flags...)
	for _, want := range e.Findings {
		if i := slices.IndexFunc(found, want.matches); i >= 0 {
			found = slices.Delete(found, i, i+1)
		} else {
			t.Errorf("missing: %s: %s: %s (%s)", want.Place, want.Severity, want.Code, want.Words)
		}
	}
	for _, got := range found {
		t.Errorf("not stated: %s: %s: %s (%s)", got.Range.Place(), got.Severity, got.Code, got.Message)
	}
	for _, want := range e.verdicts {
		if got := Run(t, dir, append([]string{"explain", want.place}, e.Flags...)...); !strings.Contains(got, verdictWords[want.name]) {
			t.Errorf("%s is not %s:\n%s", want.place, want.name, got)
		}
	}
	for _, want := range e.hovers {
		var texts []string
		for _, insight := range Inspect(t, dir, want.file, want.offset) {
			texts = append(texts, insight.Text)
		}
		if !strings.Contains(strings.Join(texts, "\n"), want.words) {
			t.Errorf("the hover at byte %d of %s lacks %q: %q", want.offset, want.file, want.words, texts)
		}
	}
}

func (f Finding) matches(got casefile.Diagnostic) bool {
	return got.Range.Place() == f.Place && got.Severity == f.Severity && got.Code == f.Code && strings.Contains(got.Message, f.Words)
}

// Write puts files in a new temporary folder, and returns it.
func Write(t testing.TB, files casefile.Files) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = files.Extract(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Run runs the command in a folder, and returns its stdout followed by its stderr. It fails the
// test if the command could not do its job.
func Run(t testing.TB, dir string, arguments ...string) string {
	t.Helper()
	const couldNotRun = 2
	var stdout, stderr strings.Builder
	process := &cli.Process{Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Dir: dir}
	if process.Run(t.Context(), arguments) == couldNotRun {
		t.Fatalf("%v failed: %s%s", arguments, &stdout, &stderr)
	}
	return stdout.String() + stderr.String()
}

// Check returns the findings in a folder.
func Check(t testing.TB, dir string, flags ...string) []casefile.Diagnostic {
	t.Helper()
	output := Run(t, dir, append([]string{"check", "--format", "json"}, flags...)...)
	// A slow run adds lines of progress after the report.
	found, err := casefile.ParseReport([]byte(output[:strings.LastIndexByte(output, '}')+1]))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// Inspect returns what a hover at a byte of a file says, for every root that uses the file.
func Inspect(t testing.TB, dir, file string, offset int) []diag.Insight {
	t.Helper()
	snapshot, path := workspace.New(unit.Options{Folders: []string{dir}}), filepath.Join(dir, file)
	index, err := snapshot.Index(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var all []diag.Insight
	for _, root := range index.RootsReaching(filepath.Dir(path)) {
		insights, err := snapshot.Inspect(t.Context(), root, path, offset)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, insights...)
	}
	return all
}
