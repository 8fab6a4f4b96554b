package fetchtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// Repository is a git repository in a temporary folder, on the branch main.
type Repository struct {
	Dir string
	t   *testing.T
}

// NewRepository returns a repository without commits.
func NewRepository(t *testing.T) Repository {
	r := Repository{t.TempDir(), t}
	r.Git("init", "--initial-branch=main")
	return r
}

// Source is the repository as a module source.
func (r Repository) Source() string {
	return "git::file:///" + strings.TrimPrefix(filepath.ToSlash(r.Dir), "/")
}

// Commit writes the files of a txtar archive, and commits them with a tag.
func (r Repository) Commit(tag, files string) {
	for _, file := range txtar.Parse([]byte(files)).Files {
		path := filepath.Join(r.Dir, filepath.FromSlash(file.Name))
		check(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(r.t, os.WriteFile(path, file.Data, 0o644))
	}
	r.Git("add", "--all")
	r.Git("commit", "--message", tag)
	r.Git("tag", "--force", tag)
}

// Git runs git in the repository, without the user's configuration, and returns its output.
func (r Repository) Git(arguments ...string) string {
	r.t.Helper()
	command := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, arguments...)...)
	command.Dir, command.Env = r.Dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := command.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", arguments, err, output)
	}
	return strings.TrimSpace(string(output))
}
