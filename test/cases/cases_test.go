// Package cases_test holds the command to what real engines said of the recorded cases.
package cases_test

import (
	"bytes"
	"maps"
	"regexp"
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
					found := run(t, dir, c.CheckArgs(engine), c.Header("env"))
					for _, miss := range c.Score(engine, found) {
						t.Error(miss)
					}
					outcomes, _ := c.Outcomes(engine)
					checkWords(t, found, outcomes)
				})
			}
		})
	}
}

// With no --engine, check also tries the older engines that required_version allows. What it finds
// there is only advice, so the verdicts stay those of the newest.
func TestCasesWithNoEngineNamed(t *testing.T) {
	t.Parallel()
	for _, c := range recordedCases(t) {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := allowingOldEngines(c).Show(dir); err != nil {
				t.Fatal(err)
			}
			found := run(t, dir, c.CheckArgs(""), c.Header("env"))
			if _, isRecorded := c.Outcomes(casefile.FixEngine); !isRecorded || choosesEngine.Match(c.Format()) {
				return
			}
			for _, miss := range c.Score(casefile.FixEngine, found) {
				if miss.Kind == casefile.Verdicts {
					t.Error(miss)
				}
			}
		})
	}
}

// choosesEngine matches what may lead check to another engine than the newest Terraform.
var choosesEngine = regexp.MustCompile(`required_version|\.tofu|registry\.opentofu\.org|terraform_version|terragrunt`)

// allowingOldEngines returns a case whose root module has required_version = ">= 1.5".
func allowingOldEngines(c *casefile.Case) *casefile.Case {
	changed := *c
	changed.Files = maps.Clone(c.Files)
	for _, folder := range []string{"", casefile.Applied} {
		if c.Files[folder+"main.tf"] != "" {
			changed.Files[folder+"allowed_engines.tf"] = "terraform {\n  required_version = \">= 1.5\"\n}\n"
		}
	}
	return &changed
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
