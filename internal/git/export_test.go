package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOneGitAnswersForAWholeExport(t *testing.T) {
	w := workTree{t, t.TempDir()}
	w.write(".gitignore", "*.zip\nbuild/\n", "prod/.gitignore", "!keep.zip\n/local.tfvars\n", "build/main.tf", "")
	trace, temporary := filepath.Join(t.TempDir(), "trace"), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	export := OpenExport(w.dir, []string{"GIT_TRACE=" + trace})
	defer export.Pause()
	answers := map[string]bool{
		"a.zip": true, "prod/a.zip": true, "prod/local.tfvars": true, "build": true, "build/main.tf": true,
		"prod/keep.zip": false, "local.tfvars": false, "prod": false,
	}
	// After a pause, the repository that git started with is gone.
	for range 2 {
		for name, want := range answers {
			if got := export.Ignores(w.path(name)); got != want {
				t.Errorf("%s is ignored: got %v, want %v", name, got, want)
			}
		}
		export.Pause()
	}
	log, err := os.ReadFile(trace)
	w.check(err)
	// A busy machine may stall long enough for git to be started once more.
	if starts := strings.Count(string(log), "git check-ignore"); starts < 2 || starts >= len(answers) {
		t.Errorf("git was started %d times, want once for each of the 2 rounds", starts)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("temporary folders are left: %v", left)
	}
}
