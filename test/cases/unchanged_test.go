package cases_test

import (
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/gittest"
)

// Every construct of the cases must come out equal to itself when it is compared with the base.
func TestWhatIsAsTheBaseHasItIsNeverNew(t *testing.T) {
	t.Parallel()
	for _, c := range recordedCases(t) {
		_, files := c.Files.Split()
		if len(c.Want) == 0 || len(c.Header("unit")) > 0 || strings.Contains(string(c.Format()), "backend ") {
			continue
		}
		files = files.Visible()
		delete(files, "terraform.tfstate")
		files["remote.tf"] = "terraform {\n  backend \"s3\" {}\n}\n"
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			dir := extract(t, files)
			gittest.Commit(t, dir)
			for _, d := range check(t, casefile.FixEngine, dir, "--no-fixes") {
				doubtsTheBase := strings.Contains(d.Message, "out of sight") && strings.Contains(d.Message, "whether") ||
					strings.Contains(d.Message, "what HEAD declares")
				if d.New || doubtsTheBase {
					t.Errorf("%s: %s", d.Sink.Place(), d.Message)
				}
			}
		})
	}
}
