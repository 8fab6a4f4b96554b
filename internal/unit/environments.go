package unit

import (
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/terragrunt"
)

// foundEnvironment is a variables file that someone passes to the plan of a root, alone or with others.
type foundEnvironment struct {
	name, path string
	values     parsedValues
}

// seeksVarFiles reports whether variables files that nothing names may be meant for a root.
func (l Loader) seeksVarFiles(dir string) bool {
	declared, inputs := l.Settings(dir).Roots[dir], l.Options.inputs(dir)
	if declared != nil && len(declared.Environments)+len(declared.Shared.VarFiles) > 0 || inputs.namesVarFiles() || hasUnitFile(l.Files, dir) {
		return false
	}
	return !l.Options.BarePlan || inputs.Environment != ""
}

// findEnvironments lists the variables files in and below a root that set its variables.
func (l Loader) findEnvironments(dir string) []foundEnvironment {
	if !l.seeksVarFiles(dir) {
		return nil
	}
	if l.Found == nil {
		return l.varFileEnvironments(dir)
	}
	known, _ := l.Found.Load(dir)
	result, ok := known.(*search)
	if !ok {
		result = &search{reads: files.NewReads()}
		recording := l
		recording.Files = l.Files.Recording(result.reads)
		if result.found = recording.varFileEnvironments(dir); len(result.found) > maxLayered {
			l.Found.Store(dir, result)
		}
	}
	l.Files.Reads().Add(result.reads)
	return result.found
}

// search is the outcome of findEnvironments, with what it read.
type search struct {
	found []foundEnvironment
	reads *files.Reads
}

// varFileEnvironments is findEnvironments, whether or not something names the variables files.
func (l Loader) varFileEnvironments(dir string) []foundEnvironment {
	l.Files.Watch(dir, varFileFilter)
	paths := slices.DeleteFunc(l.varFilesUnder(dir, math.MaxInt), func(path string) bool {
		// The file for -backend-config may set a region, which is the name of a variable too.
		return filepath.Dir(path) == dir && config.IsAutoLoaded(path) || strings.Contains(filepath.Base(path), "backend")
	})
	if len(paths) == 0 {
		return nil
	}
	module, err := l.Module(dir, dialect.OpenTofu)
	if err != nil || len(module.Variables) == 0 {
		return nil
	}
	var found []foundEnvironment
	for _, path := range paths {
		// A file that cannot be read, such as an encrypted one, may set anything.
		if values := l.readValues(dir, path); values.isIncomplete() || values.setsAny(module) {
			found = append(found, foundEnvironment{path: path, values: values})
		}
	}
	nameEnvironments(dir, found)
	return found
}

// varFileFilter picks variables files, and what may be a folder of them.
var varFileFilter = &files.Filter{Matches: func(_, path string) bool {
	return config.IsVariablesFile(path) || filepath.Ext(path) == ""
}}

// varFilesUnder lists the variables files in a folder and, to a depth, those below it that no
// module there takes for its own. It records only the folders that have any.
func (l Loader) varFilesUnder(dir string, depth int) []string {
	children, _ := l.Files.Recording(nil).List(dir)
	var paths []string
	for _, item := range children {
		if !item.IsDir {
			if config.IsVariablesFile(item.Name) {
				paths = append(paths, filepath.Join(dir, item.Name))
			}
		} else if below := filepath.Join(dir, item.Name); depth > 0 && !l.Options.Skips(below) {
			paths = append(paths, l.withoutOwn(below, l.varFilesUnder(below, depth-1))...)
		}
	}
	if len(paths) > 0 {
		_, _ = l.Files.List(dir)
		paths = slices.DeleteFunc(paths, l.Settings(dir).Excludes)
	}
	return paths
}

// withoutOwn drops the variables files that belong to the module in a folder, if there is one.
func (l Loader) withoutOwn(dir string, paths []string) []string {
	if len(paths) == 0 || !isModule(l.Files, dir) {
		return paths
	}
	module, err := l.Module(dir, dialect.OpenTofu)
	if err != nil || hasUnitFile(l.Files, dir) {
		return nil
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		if filepath.Dir(path) == dir {
			return true
		}
		values := l.readValues(dir, path)
		return len(module.Variables) > 0 && values.isIncomplete() || values.setsAny(module)
	})
}

func isModule(view files.View, dir string) bool {
	children, _ := view.List(dir)
	return slices.ContainsFunc(children, func(item files.Child) bool {
		return !item.IsDir && (config.IsConfigFile(item.Name) || terragrunt.IsUnitFile(item.Name))
	})
}

// nameEnvironments calls each after its file, or after its folder where the file's name does not
// tell it apart, or else by its path.
func nameEnvironments(dir string, found []foundEnvironment) {
	stems := make([]string, len(found))
	bases, folders := map[string]int{}, map[string]int{}
	for i, environment := range found {
		stems[i] = strings.TrimSuffix(strings.TrimSuffix(files.Relative(dir, environment.path), ".json"), ".tfvars")
		bases[path.Base(stems[i])]++
		folders[path.Dir(stems[i])]++
	}
	taken := map[string]int{}
	for i, stem := range stems {
		switch base, folder := path.Base(stem), path.Dir(stem); {
		case bases[base] == 1 && !config.IsAutoLoaded(found[i].path):
			found[i].name = base
		case folders[folder] == 1 && folder != ".":
			found[i].name = path.Base(folder)
		default:
			found[i].name = stem
		}
		taken[found[i].name]++
	}
	for i := range found {
		if taken[found[i].name] > 1 || found[i].name == "" {
			found[i].name = files.Relative(dir, found[i].path)
		}
	}
}

// hasOwnValues reports whether the auto-loaded files give a variable a value that no environment
// keeps. They are then an environment too, or else nobody would judge that value.
func (l Loader) hasOwnValues(dir string, found []foundEnvironment) bool {
	for _, name := range slices.Concat(autoLoaded(l.Files.FileNames(dir))) {
		for _, assignment := range l.readValues(dir, filepath.Join(dir, name)).assignments {
			if !slices.ContainsFunc(found, func(environment foundEnvironment) bool { return !environment.values.sets[assignment.Name] }) {
				return true
			}
		}
	}
	return false
}

// varFileFolders are where teams keep the variables files of roots that lie elsewhere.
var varFileFolders = []string{"config", "configs", "env", "envs", "environment", "environments", "tfvars", "variables", "vars"}

// nearbyReach is how many folders up, and then down, such files are looked for.
const nearbyReach = 3

var nearbyFilter = &files.Filter{Matches: func(dir, path string) bool {
	first, _, _ := strings.Cut(files.Relative(dir, path), "/")
	return config.IsVariablesFile(first) || slices.Contains(varFileFolders, first) && varFileFilter.Matches(dir, path)
}}

// nearbyVarFiles lists the variables files beside a root that belong to no module. Nothing says
// that they are the root's, so they are no environments of it.
func (l Loader) nearbyVarFiles(root string) []string {
	top, inRepository := l.Files.Repository(root)
	unrecorded := l.Files.Recording(nil)
	var paths []string
	for dir, level := filepath.Dir(root), 0; level < nearbyReach && dir != filepath.Dir(dir); dir, level = filepath.Dir(dir), level+1 {
		inFolders := slices.ContainsFunc(l.Options.Folders, func(folder string) bool { return files.Within(folder, dir) })
		if !inFolders && (!inRepository || !files.Within(top, dir)) || isModule(unrecorded, dir) {
			break
		}
		l.Files.Watch(dir, nearbyFilter)
		children, _ := unrecorded.List(dir)
		for _, item := range children {
			if !item.IsDir && config.IsVariablesFile(item.Name) {
				paths = append(paths, filepath.Join(dir, item.Name))
			} else if item.IsDir && slices.Contains(varFileFolders, item.Name) {
				if folder := filepath.Join(dir, item.Name); !files.Within(folder, root) && !isModule(unrecorded, folder) {
					paths = append(paths, l.varFilesUnder(folder, nearbyReach)...)
				}
			}
		}
	}
	return paths
}
