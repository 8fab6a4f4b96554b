package unit

import (
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

func (c *rootCode) readLock() {
	type parsedLock struct {
		lock     *config.Lock
		problems []config.Problem
	}
	path := filepath.Join(c.dir, lockFile)
	parsed, err := files.Decode(c.sources.Files, c.sources.rootCache(), "lock", path, func(found files.Content) (parsedLock, error) {
		file, err := found.File()
		if err != nil {
			return parsedLock{}, err
		}
		lock, problems := config.ParseLock(file)
		return parsedLock{lock, problems}, nil
	})
	c.lock = parsed.lock
	if c.isReusable {
		return // no plan reads it
	}
	if err != nil && !files.IsMissing(err) {
		c.skipped = append(c.skipped, note(source.StartOf(path), "The lock file is not checked: %v.", err))
	}
	for _, problem := range parsed.problems {
		c.skipped = append(c.skipped, note(problem.Range, "The lock file is not checked: %s.", problem.Message))
	}
}

// lockedVersions maps provider addresses, without their registry, to the versions in a lock file, which may be nil.
func lockedVersions(lock *config.Lock) map[string]string {
	if lock == nil {
		return nil
	}
	versions := map[string]string{}
	for source, locked := range lock.Providers {
		_, address, _ := strings.Cut(source, "/")
		if other, isLocked := versions[address]; isLocked && other != locked.Version {
			locked.Version = "" // the two registries disagree
		}
		versions[address] = locked.Version
	}
	return versions
}

// lockFile returns what the rules for lock files need. It may run git.
func (c *rootCode) lockFile() plan.LockFile {
	found := plan.LockFile{Lock: c.lock, IsExampleOfModule: c.isExample}
	found.LockIgnored = !found.IsExampleOfModule && c.sources.isKeptOutOfGit(filepath.Join(c.dir, lockFile))
	return found
}

// exampleFolders are where a reusable module keeps the roots that show or test it.
var exampleFolders = []string{"example", "examples", "_example", "_examples", "test", "tests", "fixtures", "wrappers"}

// isExampleOfModule reports whether the root calls a folder above itself, or lies in a folder of
// examples beside a module. A root with a backend is deployed, wherever it lies.
func (c *rootCode) isExampleOfModule() bool {
	if c.module.Backend != nil {
		return false
	}
	view := c.sources.Files
	callsInto := func(isWanted func(dir string) bool) bool {
		return slices.ContainsFunc(c.tree[1:], func(module *config.Module) bool {
			return c.sources.own[module.Dir] && !files.Within(c.dir, module.Dir) && isWanted(module.Dir)
		})
	}
	if callsInto(func(dir string) bool { return files.Within(dir, c.dir) }) {
		return true
	}
	top, _ := view.Repository(c.dir)
	for dir := range files.Ancestors(c.dir) {
		if dir == top {
			break
		}
		name, parent := strings.ToLower(filepath.Base(dir)), filepath.Dir(dir)
		if !slices.Contains(exampleFolders, name) {
			continue
		}
		if strings.Contains(name, "example") || slices.ContainsFunc(view.FileNames(parent), config.IsConfigFile) {
			return true
		}
		// test/basic is a test if it calls a module nearby. envs/test is an environment, though it does too.
		if dir != c.dir && callsInto(func(callee string) bool { return files.Within(parent, callee) }) {
			return true
		}
	}
	return false
}
