package unit

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
)

// Folder is what can be told of a folder before anything is analysed.
type Folder struct {
	// IsModule means that it has configuration files, of either product.
	IsModule bool
	// Callees lists the other folders that it calls, sorted.
	Callees []string
	// Terragrunt is nil unless it has a unit or a stack.
	Terragrunt *Feeding
	// mayHaveBackend spares most folders a parse.
	mayHaveBackend bool
}

type scannedFile struct {
	calls          []string
	mayHaveBackend bool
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
			return scannedFile{config.ScanCalls(text), mayDeclareBackend(text)}, err
		})
		folder.IsModule, folder.mayHaveBackend = true, folder.mayHaveBackend || scanned.mayHaveBackend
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
	if l.IsDeclared(dir) || hasUnitFile(l.Files, dir) {
		return true
	}
	children, _ := l.Files.List(dir)
	if slices.ContainsFunc(children, func(item files.Child) bool {
		return item.Name == stateFile || item.Name == workspacesDir || config.IsAutoLoaded(item.Name)
	}) {
		return true
	}
	if !l.Scan(dir).mayHaveBackend {
		return false
	}
	module, err := l.Module(dir, dialect.OpenTofu)
	return err == nil && module.Backend != nil
}

// isRoot tells a root from a reusable module, in a folder that is analysed by itself.
func (u *Unit) isRoot(module *config.Module) bool {
	// While a file is broken, variables may be hiding in it.
	hasNoVariables := len(module.Variables) == 0 && len(module.Problems) == 0
	_, hasOwnInputs := u.Options.RootInputs[u.root]
	if module.Backend != nil || len(module.ProviderConfigs) > 0 || hasNoVariables || hasOwnInputs || len(u.found) > 0 || u.terragrunt != nil {
		return true
	}
	hasFile := slices.ContainsFunc(u.Files.FileNames(u.root), func(name string) bool { return name == lockFile || config.IsVariablesFile(name) })
	return hasFile || u.IsPlanned(u.root)
}

// RootsAt returns what to analyse for a folder as if nothing called it: the chosen environment, or else all.
func (l Loader) RootsAt(dir string) []Root {
	inputs, environments := l.Options.inputs(dir), l.Environments(dir)
	if slices.ContainsFunc(environments, func(e settings.Environment) bool { return e.Name == inputs.Environment }) {
		return []Root{{Dir: dir, Environment: inputs.Environment}}
	}
	members, _ := l.newSources(dir).stack(dir)
	var roots []Root
	for _, member := range members {
		roots = append(roots, Root{Dir: member.Dir})
	}
	if found := l.findEnvironments(dir); len(found) > 0 {
		// One state belongs to one environment, and nothing says to which.
		if inputs.HasState() || l.Options.PlanArguments.HasState() || l.Settings(dir).Environment(dir, "").State.Path != "" {
			return []Root{{Dir: dir}}
		}
		if l.hasOwnValues(dir, found) {
			roots = append(roots, Root{Dir: dir})
		}
	}
	for _, environment := range environments {
		roots = append(roots, Root{Dir: dir, Environment: environment.Name})
	}
	if len(roots) == 0 {
		return []Root{{Dir: dir}}
	}
	return roots
}

// Environments lists those that the settings give a root, or else those that its variables files make.
func (l Loader) Environments(dir string) []settings.Environment {
	var environments []settings.Environment
	if declared := l.Settings(dir).Roots[dir]; declared != nil {
		environments = slices.Clone(declared.Environments)
	}
	for _, found := range l.findEnvironments(dir) {
		environments = append(environments, settings.Environment{Name: found.name, VarFiles: []settings.NamedFile{{Path: found.path}}})
	}
	return environments
}
