package unit

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
)

// Var files that nothing names may be passed to one plan together:
//
//	terraform plan -var-file=common.tfvars -var-file=prod.tfvars
//
// So a variable that one environment leaves out need not have its default. This file works out which
// defaults other files replace, once for all environments.

// sharedNames are the names of var files that other files are laid over.
var sharedNames = []string{"base", "common", "default", "defaults", "global", "globals", "shared"}

func (f *namedVarFile) isShared() bool { return slices.Contains(sharedNames, path.Base(f.name)) }

// layers says which defaults the var files of a root replace.
type layers struct {
	// all covers every file, and shared those with one of the sharedNames.
	all, shared plan.Layers
	// inFolder groups the files of each folder by the names that they set. Even hundreds of files make few groups.
	inFolder map[string]map[string]*fileGroup
	// setters counts the files that set each variable.
	setters map[string]int
}

// fileGroup stands for var files that set the same names.
type fileGroup struct {
	names []string
	// replaced has the defaults that they replace, and switches those of them that become a bool, number or string.
	replaced, switches plan.Layers
}

func layersOf(found []namedVarFile, module *config.Module) layers {
	made := layers{inFolder: map[string]map[string]*fileGroup{}, setters: map[string]int{}}
	for _, file := range found {
		group := made.groupOf(file.varFile)
		own := plan.Layers{Variables: map[string]bool{}, Any: file.isIncomplete()}
		for name, written := range file.values {
			made.setters[name]++
			variable := module.Variables[name]
			if variable == nil {
				continue
			}
			if fillsEmptyDefault(written, variable) {
				own.Variables[name] = true
			} else if given := valueOf(written); !isDefault(given, variable) {
				own.Variables[name] = true
				if given.Type().IsPrimitiveType() {
					group.switches.Variables[name] = true
				}
			}
		}
		addLayers(&group.replaced, &own)
		addLayers(&made.all, &own)
		if file.isShared() {
			addLayers(&made.shared, &own)
		}
	}
	return made
}

func (l *layers) groupOf(file varFile) *fileGroup {
	dir, names := filepath.Dir(file.path), slices.Sorted(maps.Keys(file.values))
	key := strings.Join(names, " ")
	if l.inFolder[dir] == nil {
		l.inFolder[dir] = map[string]*fileGroup{}
	}
	if l.inFolder[dir][key] == nil {
		l.inFolder[dir][key] = &fileGroup{names: names, switches: plan.Layers{Variables: map[string]bool{}}}
	}
	return l.inFolder[dir][key]
}

func addLayers(sum, more *plan.Layers) {
	if sum.Variables == nil {
		sum.Variables = map[string]bool{}
	}
	maps.Copy(sum.Variables, more.Variables)
	sum.Any = sum.Any || more.Any
}

// around sorts out what is set by the files that may go with one file.
//
// Any value is tried for the likely variables: those that the shared files set, and the switches of the
// files in or above its folder. To try maps and lists too would invent objects that nobody has.
//
// Those of the files that set only other variables are the other parts of its environment, as
// network.tfvars is to database.tfvars. parts has what they set, and is nil without any.
func (l *layers) around(own varFile) (likely, parts *plan.Layers) {
	likely = &plan.Layers{}
	addLayers(likely, &l.shared)
	for dir := range files.Ancestors(filepath.Dir(own.path)) {
		for _, group := range l.inFolder[dir] {
			addLayers(likely, &group.switches)
			if !slices.ContainsFunc(group.names, own.sets) && !group.replaced.Any {
				parts = cmp.Or(parts, &plan.Layers{})
				addLayers(parts, &group.replaced)
			}
		}
	}
	return likely, parts
}

// fillsEmptyDefault tells, without evaluating it, that a map with entries is not the default = {}. Most of
// a large var file is such maps.
func fillsEmptyDefault(written hclsyntax.Expression, variable *config.Variable) bool {
	given, isMap := written.(*hclsyntax.ObjectConsExpr)
	fallback, hasMap := variable.Default.(*hclsyntax.ObjectConsExpr)
	return isMap && hasMap && len(given.Items) > 0 && len(fallback.Items) == 0
}

func isDefault(given cty.Value, variable *config.Variable) bool {
	if variable.Default == nil {
		return false
	}
	fallback, _ := variable.Default.Value(nil)
	return given.RawEquals(fallback) && given.IsWhollyKnown()
}

// varFileFolders are where teams keep the var files of roots that lie elsewhere.
var varFileFolders = strings.Fields("config configs env envs environment environments tfvars variables vars")

// outsideReach is how many folders up, and then down, such files are looked for.
const outsideReach = 3

var outsideFilter = &files.Filter{Matches: func(dir, path string) bool {
	first, _, _ := strings.Cut(files.Relative(dir, path), "/")
	return config.IsVariablesFile(first) || slices.Contains(varFileFolders, first) && varFileFilter.Matches(dir, path)
}}

// setFromOutside lists the variables of a root whose defaults are replaced by var files beside it, as by
// vars/app.tfvars for stacks/app. Nothing says that these files are the root's, so they are no environments.
func (l Loader) setFromOutside(root string, module *config.Module) []string {
	var names []string
	for _, given := range l.valuesOutside(root) {
		for name, variable := range module.Variables {
			replaces := func(value cty.Value) bool { return !isDefault(value, variable) }
			if slices.ContainsFunc(given[name], replaces) {
				names = append(names, name)
			}
		}
	}
	return names
}

// givenValues has, for each name, the values that some var files give it. Two that differ stand for
// all, since one of them is not the default.
type givenValues map[string][]cty.Value

func (l Loader) valuesOutside(root string) []givenValues {
	top, inRepository := l.Files.Repository(root)
	var all []givenValues
	dir := root
	for range outsideReach {
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
		inFolders := slices.ContainsFunc(l.Options.Folders, func(folder string) bool { return files.Within(folder, dir) })
		if !inFolders && (!inRepository || !files.Within(top, dir)) {
			break
		}
		folders, isOutside := l.varFileFoldersIn(dir)
		if !isOutside {
			break
		}
		all = append(all, l.valuesUnder(dir, 0))
		for _, folder := range folders {
			if !files.Within(folder, root) {
				all = append(all, l.valuesUnder(folder, outsideReach))
			}
		}
	}
	return all
}

// varFileFoldersIn lists the varFileFolders in a folder. It reports false if the folder is a module.
func (l Loader) varFileFoldersIn(dir string) ([]string, bool) {
	type key string
	type listing struct {
		folders   []string
		isOutside bool
	}
	found := remember(l, key(dir), func(l Loader) listing {
		unrecorded := l.Files.Recording(nil)
		if isModule(unrecorded, dir) {
			return listing{}
		}
		l.Files.Watch(dir, outsideFilter)
		children, _ := unrecorded.List(dir)
		var folders []string
		for _, item := range children {
			folder := filepath.Join(dir, item.Name)
			if item.IsDir && slices.Contains(varFileFolders, item.Name) && !isModule(unrecorded, folder) {
				folders = append(folders, folder)
			}
		}
		return listing{folders, true}
	})
	return found.folders, found.isOutside
}

// valuesUnder reads the var files in a folder, and to a depth below it, once for all the roots around.
func (l Loader) valuesUnder(dir string, depth int) givenValues {
	type key struct {
		dir   string
		depth int
	}
	return remember(l, key{dir, depth}, func(l Loader) givenValues {
		given := givenValues{}
		for _, path := range l.varFilesUnder(dir, depth) {
			for name, written := range l.readVarFile(dir, path).values {
				known := given[name]
				if len(known) > 1 {
					continue
				}
				if value := valueOf(written); !slices.ContainsFunc(known, value.RawEquals) {
					given[name] = append(known, value)
				}
			}
		}
		return given
	})
}
