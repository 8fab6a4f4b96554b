package unit

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
)

// Folder is what can be told of a folder before anything is analysed.
type Folder struct {
	// IsModule means that it has configuration files, of either product.
	IsModule bool
	// Callees lists the other folders that it calls, sorted.
	Callees []string
	// Terragrunt is nil unless it has a unit or a stack.
	Terragrunt *Feeding
	// ReadsFiles means that its code may read files outside the folders of its modules.
	ReadsFiles bool
	// mayHaveBackend spares most folders a parse.
	mayHaveBackend bool
}

type scannedFile struct {
	calls                      []string
	mayHaveBackend, readsFiles bool
}

var (
	cloudStart    = regexp.MustCompile(`cloud"?\s*[:{]`)
	backendStart  = regexp.MustCompile(`(?m)^\s*(backend\s+["\w]|cloud\s*\{)|"(backend|cloud)"\s*:`)
	settingsStart = regexp.MustCompile(`terraform"?\s*[:{]`)
)

// mayDeclareBackend asks the quick questions first, which rule out most files.
func mayDeclareBackend(text []byte) bool {
	return bytes.Contains(text, []byte("terraform")) && settingsStart.Match(text) &&
		(bytes.Contains(text, []byte("backend")) || cloudStart.Match(text)) && backendStart.Match(text)
}

// Scan looks at the configuration files in a folder without parsing them.
func (l Loader) Scan(dir string) Folder {
	var folder Folder
	for _, name := range l.Files.FileNames(dir) {
		if !config.IsConfigFile(name) {
			continue
		}
		// The analysis reports a file that cannot be read.
		scanned, _ := files.Decode(l.Files, &l.Cache.Shared, "scan", filepath.Join(dir, name), func(found files.Content) (scannedFile, error) {
			text, err := found.Bytes(config.MaxFileSize)
			return scannedFile{config.ScanCalls(text), mayDeclareBackend(text), config.ScanPaths(text)}, err
		})
		folder.IsModule, folder.mayHaveBackend = true, folder.mayHaveBackend || scanned.mayHaveBackend
		folder.ReadsFiles = folder.ReadsFiles || scanned.readsFiles
		for _, written := range scanned.calls {
			if callee := l.Files.Follow(dir, written); callee != dir {
				folder.Callees = append(folder.Callees, callee)
			}
		}
	}
	if folder.Terragrunt = l.scanTerragrunt(dir); folder.Terragrunt != nil {
		folder.IsModule = folder.IsModule || folder.Terragrunt.isPlanned
		folder.Callees = append(folder.Callees, folder.Terragrunt.Sources...)
	}
	slices.Sort(folder.Callees)
	folder.Callees = slices.Compact(folder.Callees)
	return folder
}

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
	if !l.Scan(dir).mayHaveBackend {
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
