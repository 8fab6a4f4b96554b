package unit

import (
	"slices"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
)

// environment is one way of planning a root.
type environment struct {
	// Environment has the var files, state and workspace that are declared for it.
	settings.Environment
	// varFile is the var file that makes it, if nothing declares that file.
	varFile string
	// variable is the value of a required variable that makes it, if it is inferred from one.
	variable       *config.Assignment
	isFromAtlantis bool
	// isFurther means that another environment of the root comes first, and covers the modules without instances.
	isFurther bool
}

// environments are those of one root.
type environments struct {
	// plain is the plan that names no environment. It is analysed if hasPlain is set, or list is empty.
	plain    environment
	hasPlain bool
	list     []environment
}

// named returns an environment, or the plain one for a name that the root lacks.
func (e *environments) named(name string) environment {
	if i := slices.IndexFunc(e.list, func(env environment) bool { return env.Name == name }); i >= 0 {
		return e.list[i]
	}
	return e.plain
}

// Environments lists those that the settings give a root, or else those that its var files make.
func (l Loader) Environments(dir string) []settings.Environment {
	var all []settings.Environment
	for _, env := range l.environments(dir).list {
		if env.varFile != "" {
			env.VarFiles = append(slices.Clip(env.VarFiles), settings.NamedFile{Path: env.varFile})
		}
		all = append(all, env.Environment)
	}
	return all
}

// RootsAt returns what to analyse for a folder as if nothing called it: the chosen environment, or else all.
func (l Loader) RootsAt(dir string) []Root {
	found, chosen := l.environments(dir), l.Options.inputs(dir).Environment
	if chosen != "" && found.named(chosen).Name == chosen {
		return []Root{{Dir: dir, Environment: chosen}}
	}
	var roots []Root
	members, _ := l.newSources(dir).stack(dir)
	for _, member := range members {
		roots = append(roots, Root{Dir: member.Dir})
	}
	if l.hasOneState(dir) && slices.ContainsFunc(found.list, func(env environment) bool { return env.varFile != "" }) {
		return []Root{{Dir: dir}} // the state belongs to one environment, and nothing says to which
	}
	if found.hasPlain || len(roots)+len(found.list) == 0 {
		roots = append(roots, Root{Dir: dir})
	}
	for _, env := range found.list {
		roots = append(roots, Root{Dir: dir, Environment: env.Name})
	}
	return roots
}

// hasOneState reports whether a state is named for a root, whichever environment is planned.
func (l Loader) hasOneState(dir string) bool {
	return l.Options.inputs(dir).HasState() || l.Options.PlanArguments.HasState() ||
		l.Settings(dir).Environment(dir, "").State.Path != ""
}

func (l Loader) environments(dir string) *environments {
	type key string
	return remember(l, key(dir), func(l Loader) *environments {
		chosen := l.Settings(dir)
		found := &environments{plain: environment{Environment: chosen.Environment(dir, "")}}
		if declared := chosen.Roots[dir]; declared != nil {
			for _, env := range declared.Environments {
				found.list = append(found.list, environment{Environment: chosen.Environment(dir, env.Name)})
			}
		}
		if l.seeksVarFiles(dir) {
			l.addVarFileEnvironments(found, dir)
		}
		return found
	})
}

// seeksVarFiles reports whether var files that nothing names may be meant for a root.
func (l Loader) seeksVarFiles(dir string) bool {
	declared, inputs := l.Settings(dir).Roots[dir], l.Options.inputs(dir)
	areDeclared := declared != nil && len(declared.Environments)+len(declared.Shared.VarFiles) > 0
	if areDeclared || inputs.namesVarFiles() || hasUnitFile(l.Files, dir) {
		return false
	}
	return !l.Options.BarePlan || inputs.Environment != ""
}

func (l Loader) addVarFileEnvironments(found *environments, dir string) {
	varFiles := l.rootVarFiles(dir)
	for i, file := range varFiles.files {
		env := found.plain
		env.Name, env.varFile, env.isFurther = file.name, file.path, i > 0
		found.list = append(found.list, env)
	}
	// Where every environment replaces a value of terraform.tfvars, only a plain plan judges that value.
	isAlwaysReplaced := func(name string) bool { return varFiles.setters[name] == len(varFiles.files) }
	found.hasPlain = len(varFiles.files) > 0 && slices.ContainsFunc(l.autoLoadedFiles(dir), func(file varFile) bool {
		return file.setsAny(isAlwaysReplaced)
	})
}

func (l Loader) autoLoadedFiles(dir string) []varFile {
	var read []varFile
	for _, name := range slices.Concat(autoLoaded(l.Files.FileNames(dir))) {
		read = append(read, l.readVarFile(dir, files.Resolve(dir, name)))
	}
	return read
}
