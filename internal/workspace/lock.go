package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/lock"
	"tfknown-ls/internal/config"
)

// exampleFolders are where a reusable module keeps the roots that show or test it.
var exampleFolders = []string{"example", "examples", "_example", "_examples", "test", "tests", "fixtures", "wrappers"}

func (r *loadedRoot) checkLock() []diag.Finding {
	if r.target.Reusable {
		return nil
	}
	path := filepath.Join(r.root, lockFile)
	input := lock.Input{Target: &r.target, LockIgnored: r.gitIgnores(path), IsExampleOfModule: r.isExampleOfModule()}
	file, err := r.file(path)
	if err == nil {
		input.LockIgnored = input.LockIgnored && !r.gitTracks(path)
		var problems []config.Problem
		input.Lock, problems = config.ParseLock(file)
		for _, problem := range problems {
			r.skip(NamedFile{Range: problem.Range}, "The lock file is not checked: %s.", problem.Message)
		}
	} else if !isMissing(err) {
		r.skip(NamedFile{Path: path}, "The lock file is not checked: %v.", err)
	}
	return lock.Check(input)
}

// isExampleOfModule reports whether the root calls a folder above itself, or lies in a folder of
// examples beside a module. A root with a backend is deployed, wherever it lies.
func (r *loadedRoot) isExampleOfModule() bool {
	if r.target.Module.Backend != nil {
		return false
	}
	callsInto := func(isWanted func(dir string) bool) bool {
		return slices.ContainsFunc(r.tree[1:], func(module *config.Module) bool {
			return r.own[module.Dir] && !within(r.root, module.Dir) && isWanted(module.Dir)
		})
	}
	if callsInto(func(dir string) bool { return within(dir, r.root) }) {
		return true
	}
	top, _ := r.repository(r.root)
	for dir := range ancestors(r.root) {
		if dir == top {
			break
		}
		name, parent := strings.ToLower(filepath.Base(dir)), filepath.Dir(dir)
		if !slices.Contains(exampleFolders, name) {
			continue
		}
		// envs/test is an environment, though it too calls modules nearby.
		isExample := strings.Contains(name, "example")
		if isExample || slices.ContainsFunc(r.fileNames(parent), IsConfigFile) || dir != r.root && callsInto(func(callee string) bool { return within(parent, callee) }) {
			return true
		}
	}
	return false
}
