package terragrunt

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

// functions are Terragrunt's own, as far as their results can be worked out. Each takes arguments
// that are strings in sight. Any other that Terraform lacks, such as run_cmd, is opaque.
var functions map[string]func(f *file, args []string) *value.Value

func init() {
	functions = map[string]func(*file, []string) *value.Value{
		"get_terragrunt_dir":          func(f *file, _ []string) *value.Value { return pathValue(f.dir) },
		"get_original_terragrunt_dir": func(f *file, _ []string) *value.Value { return pathValue(f.Dir) },
		"get_parent_terragrunt_dir":   func(f *file, args []string) *value.Value { return pathValue(f.parentDir(args)) },
		"path_relative_to_include":    func(f *file, args []string) *value.Value { return relativeValue(f.parentDir(args), f.dir) },
		"path_relative_from_include":  func(f *file, args []string) *value.Value { return relativeValue(f.dir, f.parentDir(args)) },
		"get_repo_root":               func(f *file, _ []string) *value.Value { return pathValue(f.repository()) },
		"get_path_from_repo_root":     func(f *file, _ []string) *value.Value { return relativeValue(f.repository(), f.dir) },
		"get_path_to_repo_root":       func(f *file, _ []string) *value.Value { return relativeValue(f.dir, f.repository()) },
		"abspath":                     (*file).absolutePath,
		"find_in_parent_folders":      (*file).findInParentFolders,
		"read_tfvars_file":            (*file).readTfvars,
		"mark_as_read":                func(_ *file, args []string) *value.Value { return textValue(cmp.Or(args...)) },
		"get_terraform_command":       func(*file, []string) *value.Value { return textValue("plan") },

		"get_terraform_commands_that_need_vars":        commands("apply console destroy import plan push refresh"),
		"get_terraform_commands_that_need_input":       commands("apply import init plan refresh"),
		"get_terraform_commands_that_need_locking":     commands("apply destroy import plan refresh taint untaint"),
		"get_terraform_commands_that_need_parallelism": commands("apply plan destroy"),
	}
}

// Has implements eval.Host.
func (f *file) Has(function string) bool {
	_, isTerraforms := funcs.Resolve(f.instance.Evaluator().Engine, function)
	return !isTerraforms || functions[function] != nil
}

// Call implements eval.Host.
func (f *file) Call(function string, args []*value.Value) *value.Value {
	// These two take any value as their fallback.
	var fallback *value.Value
	if (function == "get_env" || function == "read_terragrunt_config") && len(args) == 2 {
		args, fallback = args[:1], args[1]
	}
	written, inSight := textList(value.NewSequence(value.Tuple, args))
	switch {
	case !inSight:
	case function == "get_env" && len(args) == 1:
		return f.getEnv(written[0], fallback)
	case function == "read_terragrunt_config" && len(args) == 1:
		return f.readConfig(files.Resolve(f.dir, written[0]), fallback)
	case functions[function] != nil:
		return functions[function](f, written)
	}
	return opaque
}

func commands(names string) func(*file, []string) *value.Value {
	var list []cty.Value
	for name := range strings.FieldsSeq(names) {
		list = append(list, cty.StringVal(name))
	}
	return func(*file, []string) *value.Value { return value.Of(cty.ListVal(list)) }
}

// pathValue and relativeValue take "" for a folder that is out of sight.
func pathValue(path string) *value.Value {
	if path == "" {
		return opaque
	}
	return textValue(filepath.ToSlash(path))
}

func relativeValue(from, to string) *value.Value {
	if from == "" || to == "" {
		return opaque
	}
	return textValue(files.Relative(from, to))
}

func (f *file) repository() string {
	top, _ := f.Files.Repository(f.dir)
	return top
}

// parentDir is the folder of the include that a call means: the one that it stands in, or the one
// that it names, or the only one.
func (f *file) parentDir(args []string) string {
	switch {
	case f != f.own:
		return filepath.Dir(f.path)
	case len(f.includes) == 0:
		return f.dir
	}
	for _, included := range f.includes {
		if len(f.includes) == 1 || slices.Contains(args, included.name) {
			return filepath.Dir(included.path)
		}
	}
	return ""
}

// absolutePath starts at the folder in which Terragrunt was started, and not at the file as Terraform's
// other functions do. With `run --all` that need not be the unit's.
func (f *file) absolutePath(args []string) *value.Value {
	written := cmp.Or(args...)
	if !f.Exact && !filepath.IsAbs(filepath.FromSlash(written)) {
		return opaque
	}
	return pathValue(files.Resolve(f.Dir, written))
}

func (f *file) findInParentFolders(args []string) *value.Value {
	name := UnitFile
	if len(args) > 0 {
		name = args[0]
	}
	for dir := range files.Ancestors(filepath.Dir(f.dir)) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if _, err := f.Sources.Stat(path); err == nil {
			return pathValue(path)
		}
	}
	if len(args) > 1 {
		return textValue(args[1])
	}
	return opaque
}

// getEnv never shows what it reads, since the environment of a pipeline holds secrets.
func (f *file) getEnv(name string, fallback *value.Value) *value.Value {
	if set, isSet := f.Environ[name]; isSet {
		return textValue(set).WithMarks(value.Private)
	}
	if converted, inSight := text(fallback); inSight {
		return f.overridable(textValue(converted))
	}
	return opaque
}

func (f *file) readConfig(path string, fallback *value.Value) *value.Value {
	info, err := f.Sources.Stat(path)
	if err == nil && info.IsDir() {
		path = filepath.Join(path, UnitFile)
		_, err = f.Sources.Stat(path)
	}
	if files.IsMissing(err) {
		return cmp.Or(fallback, opaque)
	}
	switch {
	case err != nil || filepath.Base(path) == StackFile:
		return opaque
	case strings.HasSuffix(path, valuesFile):
		path = filepath.Join(filepath.Dir(path), valuesFile) // Terragrunt reads that one, whatever comes before the name
	}
	read, isOpened := f.opened[path]
	if !isOpened && len(f.opened) < maxOpenedFiles {
		f.opened[path] = nil
		read = f.open(path, filepath.Dir(path))
		f.opened[path] = read
	}
	if read == nil {
		return opaque
	}
	if filepath.Base(path) == valuesFile {
		return read.own.arguments()
	}
	return read.exposed(read.merged())
}

// readTfvars returns the values in a variables file as JSON.
func (f *file) readTfvars(args []string) *value.Value {
	path := files.Resolve(f.dir, cmp.Or(args...))
	raw, err := f.Sources.ReadFile(path)
	if err != nil {
		return opaque
	}
	content, err := source.NewFile(path, raw)
	if err != nil {
		return opaque
	}
	assignments, problems := config.ParseValues(content)
	values := map[string]cty.Value{}
	for _, assignment := range assignments {
		if assignment.Expr == nil {
			return opaque
		}
		values[assignment.Name], _ = assignment.Expr.Value(nil) // what fails is unknown, which has no JSON
	}
	encoded, err := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(values)}.MarshalJSON()
	if err != nil || len(problems) > 0 {
		return opaque
	}
	return textValue(string(encoded))
}
