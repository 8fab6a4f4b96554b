package unit

import (
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/terragrunt"
)

// varFile is what could be read of a var file.
type varFile struct {
	path        string
	assignments []config.Assignment
	// values has the expression of each name, or nil for one that cannot be read.
	values   map[string]hclsyntax.Expression
	problems []config.Problem
	err      error
}

// readVarFile reads a var file, and keeps the parse as long as those of a folder.
func (l Loader) readVarFile(dir, path string) varFile {
	read, err := files.Decode(l.Files, &l.Cache.folder(dir).decoded, "values", path, parseVarFile)
	read.path, read.err = path, err
	return read
}

// readVarFiles reads several on all cores. A root may have hundreds.
func (l Loader) readVarFiles(dir string, paths []string) []varFile {
	read := make([]varFile, len(paths))
	parallel.For(len(paths), func(i int) { read[i] = l.readVarFile(dir, paths[i]) })
	return read
}

func parseVarFile(found files.Content) (varFile, error) {
	file, err := found.File()
	if err != nil {
		return varFile{}, err
	}
	read := varFile{values: map[string]hclsyntax.Expression{}}
	read.assignments, read.problems = config.ParseValues(file)
	for _, assignment := range read.assignments {
		read.values[assignment.Name] = assignment.Expr
	}
	return read, nil
}

// isIncomplete means that the file may set any variable, as an encrypted one may.
func (f varFile) isIncomplete() bool { return f.err != nil || len(f.problems) > 0 }

func (f varFile) sets(name string) bool {
	_, isSet := f.values[name]
	return isSet
}

// valueOf evaluates one of a var file's values. One that cannot be read is unknown.
func valueOf(written hclsyntax.Expression) cty.Value {
	if written == nil {
		return cty.DynamicVal
	}
	constant, _ := written.Value(nil)
	return constant
}

func (f varFile) setsAny(isWanted func(name string) bool) bool {
	return slices.ContainsFunc(f.assignments, func(assignment config.Assignment) bool { return isWanted(assignment.Name) })
}

func (f varFile) setsVariableOf(module *config.Module) bool {
	return f.setsAny(func(name string) bool { return module.Variables[name] != nil })
}

// backendArguments are the arguments of backends that teams keep in a file for -backend-config.
var backendArguments = slices.Concat(stateNames, strings.Fields(`
	access_key acl assume_role bucket client_id container_name credentials dynamodb_table encrypt endpoint endpoints
	environment hostname impersonate_service_account kms_key_id organization profile region resource_group_name role_arn
	secret_key storage_account_name subscription_id tenant_id use_azuread_auth use_lockfile use_oidc workspace_key_prefix`))

// configuresBackend reports whether the file is meant for `init -backend-config`. Such a file may set a region,
// which is the name of a variable too, but it also says where the state is, and sets no other variable.
func (f varFile) configuresBackend(module *config.Module) bool {
	isVariable := func(name string) bool { return module.Variables[name] != nil }
	return f.setsAny(func(name string) bool { return !isVariable(name) && slices.Contains(backendArguments, name) }) &&
		!f.setsAny(func(name string) bool { return isVariable(name) && !slices.Contains(backendArguments, name) })
}

// autoLoaded picks, from the names of a folder's files, the var files that every plan reads, in the engine's order.
func autoLoaded(names []string) (plain, auto []string) {
	for _, name := range names {
		if name == "terraform.tfvars" || name == "terraform.tfvars.json" {
			plain = append(plain, name)
		} else if config.IsAutoLoaded(name) {
			auto = append(auto, name)
		}
	}
	return plain, auto
}

// VarFiles lists the var files in and below a root that set its variables, and that a plan reads only
// if they are named. It leaves out those that belong to another module.
func (l Loader) VarFiles(dir string) []string {
	var paths []string
	for _, file := range l.rootVarFiles(dir).files {
		paths = append(paths, file.path)
	}
	return paths
}

// rootVarFiles are the files that VarFiles lists, each of which makes an environment.
type rootVarFiles struct {
	files []namedVarFile
	layers
}

// namedVarFile is a var file with the name of its environment.
type namedVarFile struct {
	varFile
	name string
}

// at returns the file at a path, or nil.
func (r *rootVarFiles) at(path string) *namedVarFile {
	return r.find(func(file namedVarFile) bool { return file.path == path })
}

// named returns the file of an environment, or nil.
func (r *rootVarFiles) named(name string) *namedVarFile {
	return r.find(func(file namedVarFile) bool { return file.name == name })
}

func (r *rootVarFiles) find(isWanted func(namedVarFile) bool) *namedVarFile {
	if i := slices.IndexFunc(r.files, isWanted); i >= 0 {
		return &r.files[i]
	}
	return nil
}

func (l Loader) rootVarFiles(dir string) *rootVarFiles {
	type key string
	return remember(l, key(dir), func(l Loader) *rootVarFiles {
		found := &rootVarFiles{}
		l.Files.Watch(dir, varFileFilter)
		paths := slices.DeleteFunc(l.varFilesUnder(dir, math.MaxInt), func(path string) bool { return isAutoLoaded(dir, path) })
		if len(paths) == 0 {
			return found
		}
		module, err := l.Module(dir, dialect.OpenTofu)
		if err != nil || len(module.Variables) == 0 {
			return found
		}
		for _, file := range l.readVarFiles(dir, paths) {
			if file.isIncomplete() || file.setsVariableOf(module) && !file.configuresBackend(module) {
				found.files = append(found.files, namedVarFile{varFile: file})
			}
		}
		nameEnvironments(dir, found.files)
		found.layers = layersOf(found.files, module)
		return found
	})
}

// varFileFilter picks var files, and what may be a folder of them.
var varFileFilter = &files.Filter{Matches: func(_, path string) bool {
	return config.IsVariablesFile(path) || filepath.Ext(path) == ""
}}

// varFilesUnder lists the var files in a folder and, to a depth, those below it that no
// module there takes for its own. It records only the folders that have any.
func (l Loader) varFilesUnder(dir string, depth int) []string {
	children, _ := l.Files.Recording(nil).List(dir)
	var paths []string
	for _, item := range children {
		switch {
		case !item.IsDir && config.IsVariablesFile(item.Name):
			paths = append(paths, filepath.Join(dir, item.Name))
		case item.IsDir && depth > 0:
			if below := filepath.Join(dir, item.Name); !l.Options.Skips(below) {
				paths = append(paths, l.withoutOwn(below, l.varFilesUnder(below, depth-1))...)
			}
		}
	}
	if len(paths) > 0 {
		_, _ = l.Files.List(dir)
		paths = slices.DeleteFunc(paths, l.Settings(dir).Excludes)
	}
	return paths
}

// withoutOwn drops the var files that belong to the module in a folder, if there is one.
func (l Loader) withoutOwn(dir string, paths []string) []string {
	if len(paths) == 0 || !isModule(l.Files, dir) {
		return paths
	}
	module, err := l.Module(dir, dialect.OpenTofu)
	if err != nil || hasUnitFile(l.Files, dir) {
		return nil
	}
	var others []string
	below := slices.DeleteFunc(paths, func(path string) bool { return filepath.Dir(path) == dir })
	for _, file := range l.readVarFiles(dir, below) {
		if isOwn := len(module.Variables) > 0 && file.isIncomplete() || file.setsVariableOf(module); !isOwn {
			others = append(others, file.path)
		}
	}
	return others
}

func isModule(view files.View, dir string) bool {
	children, _ := view.List(dir)
	return slices.ContainsFunc(children, func(item files.Child) bool { return !item.IsDir && makesModule(item.Name) })
}

func makesModule(name string) bool { return config.IsConfigFile(name) || terragrunt.IsUnitFile(name) }

// nameEnvironments calls each after its file (env/prod.tfvars), or after its folder where the file's
// name does not tell it apart (prod/terraform.tfvars), or else by its path.
func nameEnvironments(dir string, found []namedVarFile) {
	stems := make([]string, len(found))
	bases, folders := map[string]int{}, map[string]int{}
	for i, file := range found {
		stems[i] = strings.TrimSuffix(strings.TrimSuffix(files.Relative(dir, file.path), ".json"), ".tfvars")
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
