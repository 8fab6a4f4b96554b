// Package gittest runs git for tests and tools, untouched by the user's own configuration.
package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Run runs a command line that has no quoting, and returns what it prints.
func Run(dir, line string) (string, error) {
	options := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main", "-c", "protocol.file.allow=always"}
	command := exec.Command("git", append(options, strings.Fields(line)...)...)
	command.Dir = dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", line, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// Must runs command lines in turn, and returns what the last one prints.
func Must(t testing.TB, dir string, lines ...string) (output string) {
	t.Helper()
	for _, line := range lines {
		var err error
		if output, err = Run(dir, line); err != nil {
			t.Fatal(err)
		}
	}
	return output
}

// Commit makes a repository in dir unless there is one, commits all that is there, and returns the commit.
func Commit(t testing.TB, dir string) string {
	t.Helper()
	return Must(t, dir, "init -q", "add -A", "commit -q --allow-empty -m change", "rev-parse HEAD")
}
