package unit

import (
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
)

// IsDeclared reports whether the options or the settings make a root of a folder.
func (l Loader) IsDeclared(dir string) bool {
	return slices.Contains(l.Options.Roots, dir) || l.Settings(dir).Roots[dir] != nil
}

// IsPlanned reports whether someone plans a module by itself, whoever else calls it.
func (l Loader) IsPlanned(dir string) bool {
	projects, _, _ := l.atlantisProjects(dir)
	if l.IsDeclared(dir) || hasUnitFile(l.Files, dir) || len(projects) > 0 {
		return true
	}
	children, _ := l.Files.List(dir)
	if slices.ContainsFunc(children, func(item files.Child) bool {
		return item.Name == stateFile || item.Name == workspacesDir || config.IsAutoLoaded(item.Name)
	}) {
		return true
	}
	return l.hasBackend(dir)
}

// IsExampleOf reports whether a folder only shows, tests or wraps a module that it calls, as examples/basic does.
func (l Loader) IsExampleOf(caller, module string) bool {
	for dir := range files.Ancestors(caller) {
		if files.Within(dir, module) {
			break
		}
		if slices.Contains(exampleFolders, strings.ToLower(filepath.Base(dir))) {
			return !l.hasBackend(caller) && !hasUnitFile(l.Files, caller)
		}
	}
	return false
}

func (l Loader) hasBackend(dir string) bool {
	if !l.mayHaveBackend(dir) {
		return false
	}
	module, err := l.Module(dir, dialect.OpenTofu)
	return err == nil && module.Backend != nil
}

// isRoot tells a root from a reusable module, in a folder that is analysed by itself.
func (l Loader) isRoot(module *config.Module) bool {
	dir := module.Dir
	// While a file is broken, variables may be hiding in it.
	hasNoVariables := len(module.Variables) == 0 && len(module.Problems) == 0
	_, hasOwnInputs := l.Options.RootInputs[dir]
	if module.Backend != nil || len(module.ProviderConfigs) > 0 || hasNoVariables || hasOwnInputs {
		return true
	}
	// Someone may have run init in a module just to validate it.
	names := l.Files.FileNames(dir)
	if slices.Contains(names, lockFile) && !requiresVariables(module) || slices.ContainsFunc(names, config.IsVariablesFile) {
		return true
	}
	return l.seeksVarFiles(dir) && len(l.rootVarFiles(dir).files) > 0 || l.IsPlanned(dir)
}

func requiresVariables(module *config.Module) bool {
	for _, variable := range module.Variables {
		if variable.Default == nil {
			return true
		}
	}
	return false
}
