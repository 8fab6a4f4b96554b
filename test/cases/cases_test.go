// Package cases_test holds the command to what real engines said of the recorded cases.
package cases_test

import (
	"bytes"
	"testing"

	"tfknown-ls/internal/cli"
	"tfknown-ls/internal/testing/casefile"
)

func TestCases(t *testing.T) {
	t.Parallel()
	for _, c := range recordedCases(t) {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := c.Show(dir); err != nil {
				t.Fatal(err)
			}
			for _, engine := range c.Engines() {
				t.Run(engine, func(t *testing.T) {
					t.Parallel()
					for _, miss := range c.Score(engine, run(t, dir, c.CheckArgs(engine), c.Header("env"))) {
						t.Error(miss)
					}
				})
			}
		})
	}
}

func recordedCases(t *testing.T) []*casefile.Case {
	t.Helper()
	cases, err := casefile.Collect("../../testdata/cases")
	if err != nil || len(cases) == 0 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	return cases
}

func extract(t *testing.T, files casefile.Files) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := files.Extract(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// check runs the command, with an empty environment, on the root module in dir.
func check(t *testing.T, engine, dir string, flags ...string) []casefile.Diagnostic {
	t.Helper()
	return run(t, dir, append(casefile.CheckArgs(engine), flags...), nil)
}

func run(t *testing.T, dir string, arguments, environ []string) []casefile.Diagnostic {
	t.Helper()
	var stdout, stderr bytes.Buffer
	process := &cli.Process{Stdin: &bytes.Buffer{}, Stdout: &stdout, Stderr: &stderr, Dir: dir, Environ: environ}
	if code := process.Run(t.Context(), arguments); code != 0 && code != 1 {
		t.Fatalf("exit code %d: %s", code, &stderr)
	}
	found, err := casefile.ParseReport(stdout.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return found
}
