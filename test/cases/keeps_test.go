package cases_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
)

var updateKeeps = flag.Bool("update-keeps", false, "rewrite the golden file of the fixes that must keep objects")

// keepsCases are changes whose failing plan protects an object.
func keepsCases(t *testing.T) []*casefile.Case {
	t.Helper()
	cases, err := casefile.Collect("../../testdata/cases/keeps")
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

// shown returns a folder with a case's base as its last commit.
func shown(t *testing.T, c *casefile.Case) string {
	t.Helper()
	dir := t.TempDir()
	if err := c.Show(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// reread returns some files as a folder has them now.
func reread(t *testing.T, dir string, files casefile.Files) casefile.Files {
	t.Helper()
	now := casefile.Files{}
	for name := range files {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		now[name] = string(text)
	}
	return now
}

func TestFixesSayWhatTheyDestroyAndCheckAppliesNoneThatDoes(t *testing.T) {
	t.Parallel()
	const golden = "../../testdata/cases/keeps/fixes.golden"
	var got strings.Builder
	for _, c := range keepsCases(t) {
		dir := shown(t, c)
		_, after := c.Files.Split()
		fmt.Fprintln(&got, "==", c.Name())
		for _, fix := range run(t, dir, c.CheckArgs(casefile.FixEngine), nil)[0].Fixes {
			if fix.ID != "suppress" {
				fmt.Fprintln(&got, fix.Title)
			}
		}
		for _, flag := range []string{"--fix", "--unsafe-fixes"} {
			run(t, dir, append(c.CheckArgs(casefile.FixEngine), flag), nil)
			if fmt.Sprint(reread(t, dir, after)) != fmt.Sprint(after) {
				fmt.Fprintln(&got, "->", flag, "edits files")
			}
		}
		fmt.Fprintln(&got)
	}
	if *updateKeeps {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(golden); err != nil || strings.ReplaceAll(string(want), "\r\n", "\n") != got.String() {
		t.Errorf("%s differs (%v), and is now:\n%s", golden, err, &got)
	}
}
