package unit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
)

// variables gathers the values of a root's variables, from the weakest source to the strongest.
type variables struct {
	code        *rootCode
	environment environment

	// values has a later entry win.
	values []config.Assignment
	// isHidden means that something out of sight may set any variable.
	isHidden bool
	// files lists the var files that were read.
	files   []string
	skipped []Skipped
	// inputRanges has the place where a Terragrunt unit sets each variable.
	inputRanges map[string]hcl.Range
}

// setVariables gives a unit the values that its plan would get.
func (l Loader) setVariables(u *Unit, backend backend) {
	dir := u.Root.Dir
	// A remote run takes variables from its workspace too.
	v := &variables{code: u.code, environment: u.environment, isHidden: u.Root.MayBeSource || backend.runsRemotely()}
	v.mayBeSet(secretsWithDefaults(u.code.module))
	if u.code.terragrunt != nil {
		v.addUnit()
	} else {
		l.addEnvironment(v, u)
	}
	for _, value := range u.environment.values {
		v.add(value, false)
	}
	for i, value := range l.Options.inputs(dir).Values {
		// TF_CLI_ARGS reaches every root of a monorepo, and may be meant for some of them only.
		v.add(value, i >= len(l.Options.PlanArguments.Values) || slices.Contains(l.Options.Roots, dir))
	}
	v.giveTo(u)
}

func (v *variables) giveTo(u *Unit) {
	for i, assignment := range v.values {
		v.values[i].Private = assignment.Private || u.code.secrets[assignment.Name]
	}
	u.Target.Values, u.Target.HiddenInputs, u.Setup.VarFiles = v.values, v.isHidden, v.files
	u.Skipped, u.inputRanges = append(u.Skipped, v.skipped...), v.inputRanges
}

// secretsWithDefaults lists the sensitive variables that need no value. A pipeline may set one for the
// plan alone, where a check without credentials does not see it.
func secretsWithDefaults(module *config.Module) []string {
	var names []string
	for name, variable := range module.Variables {
		if variable.Default != nil && variable.Sensitive {
			names = append(names, name)
		}
	}
	return names
}

// addEnvironment adds the values of a root that Terragrunt does not run.
func (l Loader) addEnvironment(v *variables, u *Unit) {
	dir, module := u.Root.Dir, u.code.module
	found := &rootVarFiles{}
	if l.seeksVarFiles(dir) && !v.environment.isFromAtlantis {
		found = l.rootVarFiles(dir)
		v.mayBeSet(l.setFromOutside(dir, module))
		if len(found.files) == 0 && l.isSetByAnotherTool(dir, module) {
			v.mayBeSet(blankByDefault(module))
		}
	}
	own, likely := found.at(v.environment.varFile), &found.all
	if own != nil {
		likely, u.Target.OtherParts = found.around(own.varFile)
		u.Target.Layers = &found.all
	}
	v.mayBeSet(slices.Collect(maps.Keys(likely.Variables)))
	v.isHidden = v.isHidden || likely.Any
	u.Target.OnlyReached = v.environment.isFurther && l.Options.inputs(dir).Environment == ""

	v.values = append(v.values, l.Options.Ambient...)
	v.addRootFiles(nil)
	if v.environment.varFile != "" {
		v.addFile(settings.NamedFile{Path: v.environment.varFile}, false)
	}
	if own != nil && !own.isShared() {
		return
	}
	// Another file may be laid over these values.
	for i, assignment := range v.values {
		others := found.setters[assignment.Name]
		if own != nil && own.sets(assignment.Name) {
			others--
		}
		v.values[i].Unseen = assignment.Unseen || others > 0
	}
}

// isSetByAnotherTool reports whether a root has no auto-loaded var file, and yet requires a variable that
// is not set. A tool such as Atmos then supplies its inputs, and a blank default asks for one more.
func (l Loader) isSetByAnotherTool(dir string, module *config.Module) bool {
	if slices.ContainsFunc(l.Files.FileNames(dir), config.IsAutoLoaded) {
		return false
	}
	given := l.Options.inputs(dir).Values
	for name, variable := range module.Variables {
		isSet := slices.ContainsFunc(l.Options.Ambient, func(set config.Assignment) bool { return set.Name == name }) ||
			slices.ContainsFunc(given, func(value Value) bool { return value.Name == name })
		if variable.Default == nil && !isSet {
			return true
		}
	}
	return false
}

// blankByDefault lists the variables whose default is null, or is {} with no type to fill in attributes.
func blankByDefault(module *config.Module) []string {
	var names []string
	for name, variable := range module.Variables {
		literal, isLiteral := variable.Default.(*hclsyntax.LiteralValueExpr)
		object, isObject := variable.Default.(*hclsyntax.ObjectConsExpr)
		if isLiteral && literal.Val.IsNull() || isObject && len(object.Items) == 0 && variable.Type == cty.DynamicPseudoType {
			names = append(names, name)
		}
	}
	return names
}

// mayBeSet notes that something out of sight may replace the defaults of some variables.
func (v *variables) mayBeSet(names []string) {
	slices.Sort(names)
	for _, name := range names {
		v.values = append(v.values, config.Assignment{Name: name, Unseen: true})
	}
}

// addRootFiles adds the auto-loaded files, with some values as the first *.auto.tfvars, and then the
// files that the environment declares.
func (v *variables) addRootFiles(firstAuto []config.Assignment) {
	dir := v.code.sources.workDir
	plain, auto := autoLoaded(dir.fileNames(dir.dir))
	for _, name := range plain {
		v.addFile(settings.NamedFile{Path: dir.find(dir.dir, name)}, false)
	}
	v.values = append(v.values, firstAuto...)
	for _, name := range auto {
		v.addFile(settings.NamedFile{Path: dir.find(dir.dir, name)}, false)
	}
	for _, file := range v.environment.VarFiles {
		v.addFile(file, true)
	}
}

// add adds a -var or -var-file argument.
func (v *variables) add(value Value, isNamed bool) {
	if value.File != "" {
		v.addFile(settings.NamedFile{Path: value.File}, isNamed)
	} else {
		v.values = append(v.values, config.Assignment{Name: value.Name, Raw: &value.Text})
	}
}

// addFile adds a var file. With isNamed, the user asked for it, and a plan without it is not the one meant.
func (v *variables) addFile(file settings.NamedFile, isNamed bool) {
	v.files = append(v.files, file.Path)
	read, name := v.code.sources.readVarFile(v.code.dir, file.Path), v.code.relative(file.Path)
	skip := func(skipped Skipped, severity diag.Severity) {
		skipped.Severity, skipped.Named = severity, isNamed
		v.skipped = append(v.skipped, skipped)
	}
	if read.err != nil {
		at, severity := placeOf(file), diag.Warning
		if files.IsMissing(read.err) {
			at = cmp.Or(file.Range, v.code.start())
			if !isNamed {
				severity = diag.Info // a pipeline may write it
			}
		}
		skip(note(at, "The variables file %s cannot be read: %v.", name, read.err), severity)
	}
	for _, problem := range read.problems {
		skip(note(problem.Range, "Part of the variables file %s cannot be read. The problem: %s.", name, problem.Message), diag.Warning)
	}
	if read.isIncomplete() {
		v.hide()
	}
	v.values = append(v.values, read.assignments...)
}

// hide allows for something that may set any variable, overriding all that came before it.
func (v *variables) hide() { v.isHidden, v.values = true, nil }
