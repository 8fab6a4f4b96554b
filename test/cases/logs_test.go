//go:build engines

package cases_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfknown-ls/internal/cli"
	"tfknown-ls/internal/testing/casefile"
)

// The engines word and place these errors each in their own way.
func TestRealLogsOfOtherErrorsAreExplained(t *testing.T) {
	t.Parallel()
	for _, c := range recordedCases(t) {
		if !strings.HasPrefix(c.Name(), "errors/") || c.Has("recorded-with", "provider", "apply-first") {
			continue
		}
		for _, record := range c.Want {
			if len(record.Outcomes) == 0 {
				continue
			}
			t.Run(c.Name()+"/"+record.Engine, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				if err := c.Show(dir); err != nil {
					t.Fatal(err)
				}
				var output bytes.Buffer
				process := &cli.Process{Stdin: bytes.NewReader(planLog(t, c, record.Engine)), Stdout: &output, Stderr: &output, Dir: dir}
				code := process.Run(t.Context(), []string{"explain", "--log", "-", "--root", ".", "--engine", record.Engine})
				if text := output.String(); code != 0 || strings.Contains(text, "not explained") || !strings.Contains(text, "error[") {
					t.Errorf("exit code %d:\n%s", code, text)
				}
			})
		}
	}
}

func planLog(t *testing.T, c *casefile.Case, engine string) []byte {
	t.Helper()
	before, after := c.Files.Split()
	if len(before) > 0 {
		applied := extract(t, before)
		must(engines.Apply(t.Context(), engine, applied))
		after["terraform.tfstate"] = string(must(os.ReadFile(filepath.Join(applied, "terraform.tfstate"))))
	}
	return must(engines.Plan(t.Context(), engine, extract(t, after))).Stdout
}
