//go:build platforms

package platforms

import (
	"bytes"
	"flag"
	"strings"
	"testing"

	"tfknown-ls/internal/cli"
	"tfknown-ls/internal/testing/casefile"
)

var folders = flag.String("cases", "core,estates,modules,roots", "the folders of testdata/cases to run, or . for all")

// The cases run in this process, because an emulated one is slow to start.
func TestCases(t *testing.T) {
	t.Parallel()
	for folder := range strings.SplitSeq(*folders, ",") {
		cases, err := casefile.Collect(recordedCases + folder)
		if err != nil || len(cases) == 0 {
			t.Fatalf("read %d cases in %s: %v", len(cases), folder, err)
		}
		for _, c := range cases {
			if c.IsChange() { // it needs git, which Wine lacks
				continue
			}
			t.Run(c.Name(), func(t *testing.T) {
				t.Parallel()
				score(t, c)
			})
		}
	}
}

func score(t *testing.T, c *casefile.Case) {
	dir := newDir(t)
	must(t, c.Show(dir))
	for _, engine := range c.Engines() {
		var stdout, stderr bytes.Buffer
		process := &cli.Process{Stdin: &bytes.Buffer{}, Stdout: &stdout, Stderr: &stderr, Dir: dir, Environ: c.Header("env")}
		code := process.Run(t.Context(), c.CheckArgs(engine))
		found, err := casefile.ParseReport(stdout.Bytes())
		if err != nil {
			t.Fatalf("%s: exit code %d: %v\n%s", engine, code, err, &stderr)
		}
		for _, miss := range c.Score(engine, found) {
			t.Errorf("%s: %s", engine, miss)
		}
	}
}
