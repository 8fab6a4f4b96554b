package cli

import (
	"strings"
	"testing"

	"tfknown-ls/internal/parallel"
)

func init() { parallel.CrashesAreFatal = true }

func TestACrashFailsTheCheckAndKeepsTheReport(t *testing.T) {
	t.Parallel()
	for name, crash := range map[string]func(*outcome){
		"in the analysis": func(o *outcome) { o.analysis.Crash = "panic: a bug" },
		"in a proof":      func(o *outcome) { o.crashes = []string{"panic: a bug"} },
	} {
		var stdout, stderr strings.Builder
		process := &Process{Stdout: &stdout, Stderr: &stderr, Dir: newProject(t, nullTest).dir}
		flags, err := process.parseCheckFlags([]string{"--fail-on", "never"})
		if err != nil {
			t.Fatal(err)
		}
		run := &checkRun{Process: process, flags: flags, progress: process.startProgress(analysisProgress)}
		changes, err := run.analyzeAndFix(t.Context())
		if run.progress.stop(); err != nil {
			t.Fatal(err)
		}
		crash(&run.outcomes[0])
		code, _ := run.finish(changes)
		equal(t, name, code, exitFailure)
		mentions(t, stdout.String(), "unknown-count")
		mentions(t, stderr.String(), "panic: a bug")
	}
}
