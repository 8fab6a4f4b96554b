package cases_test

import (
	"path/filepath"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/gittest"
)

// Every construct of the cases must come out equal to itself when it is compared with the base.
func TestWhatIsAsTheBaseHasItIsNeverNew(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	var dirs []string
	for _, c := range recordedCases(t) {
		_, files := c.Files.Split()
		if len(c.Want) == 0 || len(c.Header("unit")) > 0 || strings.Contains(string(c.Format()), "backend ") {
			continue
		}
		files = files.Visible()
		delete(files, "terraform.tfstate")
		files["remote.tf"] = "terraform {\n  backend \"s3\" {}\n}\n"
		dirs = append(dirs, filepath.Join(top, c.Name()))
		if err := files.Extract(dirs[len(dirs)-1]); err != nil {
			t.Fatal(err)
		}
	}
	gittest.Commit(t, top)
	for _, dir := range dirs {
		for _, d := range check(t, casefile.FixEngine, dir, "--no-fixes") {
			if d.New || strings.Contains(d.Message, "out of sight") && strings.Contains(d.Message, "whether") || strings.Contains(d.Message, "what HEAD declares") {
				t.Errorf("%s %s: %s", dir[len(top)+1:], d.Sink.Place(), d.Message)
			}
		}
	}
}
