package casefile

import (
	"maps"
	"os"
	"path/filepath"
	"strings"

	"tfknown-ls/internal/testing/gittest"
)

// Applied is the folder of a case whose files were applied before the others were planned.
const Applied = "before/"

const (
	backendFile   = "remote.tf"
	remoteBackend = "terraform {\n  backend \"s3\" {}\n}\n"
)

// Split returns the files that were applied first, and those that were planned.
func (f Files) Split() (before, after Files) {
	before, after = Files{}, Files{}
	for name, text := range f {
		if applied, found := strings.CutPrefix(name, Applied); found {
			before[applied] = text
		} else {
			after[name] = text
		}
	}
	return before, after
}

// WithApplied returns the files with others as those that were applied first.
func (f Files) WithApplied(before Files) Files {
	all := maps.Clone(f)
	for name, text := range before {
		all[Applied+name] = text
	}
	return all
}

// IsChange reports whether the case is judged against a commit.
func (c *Case) IsChange() bool {
	before, _ := c.Files.Split()
	return len(before) > 0 || c.Has("since")
}

// Show writes what the analyser may see under dir. Of a change it sees no state, but a remote
// backend and what was applied as the last commit.
func (c *Case) Show(dir string) error {
	before, after := c.Files.Split()
	before, after = before.Visible(), after.Visible()
	if !c.IsChange() {
		return after.Extract(dir)
	}
	after[backendFile] = remoteBackend
	if len(before) > 0 {
		before[backendFile] = remoteBackend
	}
	if err := before.Extract(dir); err != nil {
		return err
	}
	for _, line := range []string{"init -q", "add -A", "commit -q --allow-empty -m applied"} {
		if _, err := gittest.Run(dir, line); err != nil {
			return err
		}
	}
	for name := range before {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(filepath.Join(dir, ".terraform")); err != nil {
		return err
	}
	return after.Extract(dir)
}
