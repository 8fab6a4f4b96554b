package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/files"
)

// Changes is how the disk differs from a base. Its paths are absolute.
type Changes struct {
	// Paths lists the files that were added, edited or deleted, committed or not. A renamed file is
	// there under both names, and a submodule that is at another commit as its folder.
	Paths []string
	// Untracked lists those of them that have not been added to git.
	Untracked []string
	// Foreign lists the folders of which git knows nothing: ignored ones, and other repositories.
	Foreign []string
}

// Changes compares the disk with the base, once.
func (t *Tree) Changes() (Changes, error) { return t.changes() }

func (t *Tree) findChanges() (Changes, error) {
	var changes Changes
	r := t.base.repository
	committed, err := r.differing(t.base.Commit, cmp.Or(r.commit("HEAD"), "HEAD"))
	if err == nil {
		err = t.addUncommitted(&changes, r)
	}
	if err != nil {
		return Changes{}, fmt.Errorf("git cannot tell what has changed since %s: %w", t.base.Name, err)
	}
	for _, name := range committed {
		changes.Paths = append(changes.Paths, files.Resolve(r.top, name))
	}
	slices.Sort(changes.Paths)
	changes.Paths = slices.Compact(changes.Paths)
	return changes, nil
}

// differing lists the files in which two commits differ.
func (r *repository) differing(from, to string) ([]string, error) {
	if from == to {
		return nil, nil
	}
	return r.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", from, to, "--")
}

// addUncommitted adds what differs from HEAD in a repository and its submodules.
func (t *Tree) addUncommitted(changes *Changes, r *repository) error {
	options, err := r.withoutFilters()
	if err != nil {
		return err
	}
	// Git would look into submodules itself, but with their own filters.
	entries, err := r.run(append(options, "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty")...)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		state, name := entry[:2], entry[3:]
		switch path := files.Resolve(r.top, name); {
		case strings.HasSuffix(name, "/"):
			changes.Foreign = append(changes.Foreign, path)
		case state != "!!" && t.Differs(path):
			changes.Paths = append(changes.Paths, path)
			if state == "??" {
				changes.Untracked = append(changes.Untracked, path)
			}
		}
	}
	for _, name := range r.submodules() {
		top := files.Resolve(r.top, name)
		if top == r.top || !files.Within(r.top, top) || !t.disk.Exists(filepath.Join(top, ".git")) {
			continue
		}
		if err := t.addUncommitted(changes, t.base.submodule(top)); err != nil {
			return err
		}
	}
	return nil
}

// Differs reports whether the base has something else at a path than the disk has.
func (t *Tree) Differs(path string) bool {
	before, now := t.Entry(path), t.disk.Tree().Entry(path)
	if files.IsMissing(before.Err) && files.IsMissing(now.Err) {
		return false
	}
	return before.Version != now.Version || before.Target != now.Target
}

// withoutFilters returns the options that keep git status from running filters such as git-crypt's.
func (r *repository) withoutFilters() ([]string, error) {
	// It fails if none is set.
	keys, _ := r.run("config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	var options []string
	for _, key := range keys {
		if strings.Contains(key, "=") {
			return nil, fmt.Errorf("the setting %s cannot be turned off", key)
		}
		options = append(options, "-c", key+"=")
	}
	return options, nil
}

// submodules lists their folders, relative to the top.
func (r *repository) submodules() []string {
	file := filepath.Join(r.top, ".gitmodules")
	if _, err := os.Stat(file); err != nil {
		return nil
	}
	entries, _ := r.run("config", "-z", "--file", file, "--get-regexp", `^submodule\..*\.path$`)
	for i, entry := range entries {
		_, entries[i], _ = strings.Cut(entry, "\n")
	}
	return entries
}
