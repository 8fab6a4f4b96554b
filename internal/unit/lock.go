package unit

import (
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
)

// exampleFolders are where a reusable module keeps the roots that show or test it.
var exampleFolders = []string{"example", "examples", "_example", "_examples", "test", "tests", "fixtures", "wrappers"}

// readLock reads the lock file for its rules. What it cannot read joins Skipped.
func (u *Unit) readLock() plan.LockFile {
	path := filepath.Join(u.root, lockFile)
	input := plan.LockFile{IsExampleOfModule: u.isExampleOfModule()}
	input.LockIgnored = !input.IsExampleOfModule && u.gitIgnores(path)
	file, err := u.Files.File(path)
	if err == nil {
		input.LockIgnored = input.LockIgnored && !u.gitTracks(path)
		var problems []config.Problem
		input.Lock, problems = config.ParseLock(file)
		for _, problem := range problems {
			u.skip(Skipped{Severity: diag.Info}, settings.NamedFile{Range: problem.Range}, "The lock file is not checked: %s.", problem.Message)
		}
	} else if !files.IsMissing(err) {
		u.skip(Skipped{Severity: diag.Info}, settings.NamedFile{Path: path}, "The lock file is not checked: %v.", err)
	}
	return input
}

// isExampleOfModule reports whether the root calls a folder above itself, or lies in a folder of
// examples beside a module. A root with a backend is deployed, wherever it lies.
func (u *Unit) isExampleOfModule() bool {
	if u.Target.Module.Backend != nil {
		return false
	}
	callsInto := func(isWanted func(dir string) bool) bool {
		return slices.ContainsFunc(u.Tree[1:], func(module *config.Module) bool {
			return u.own[module.Dir] && !files.Within(u.root, module.Dir) && isWanted(module.Dir)
		})
	}
	if callsInto(func(dir string) bool { return files.Within(dir, u.root) }) {
		return true
	}
	top, _ := u.Files.Repository(u.root)
	for dir := range files.Ancestors(u.root) {
		if dir == top {
			break
		}
		name, parent := strings.ToLower(filepath.Base(dir)), filepath.Dir(dir)
		if !slices.Contains(exampleFolders, name) {
			continue
		}
		// envs/test is an environment, though it too calls modules nearby.
		isExample := strings.Contains(name, "example")
		if isExample || slices.ContainsFunc(u.Files.FileNames(parent), config.IsConfigFile) || dir != u.root && callsInto(func(callee string) bool { return files.Within(parent, callee) }) {
			return true
		}
	}
	return false
}
