package unit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
)

// environment is one way of planning a root.
type environment struct {
	// Environment has the var files, state and workspace that are declared for it.
	settings.Environment
	// varFile is the var file that makes it, if nothing declares that file.
	varFile string
	// values come last, as on the command line: those of an Atlantis project, or the inferred one.
	values         []Value
	isFromAtlantis bool
	// test is nil unless it is a run block of a test file.
	test *testRun
	// isPartial means that the code names only a part of the inferred value, and the rest is a stand-in.
	isPartial bool
	// isWorkspaceOpen means that the workspace cannot be the default one. With namesAllWorkspaces, it
	// can only be one of those that are inferred.
	isWorkspaceOpen, namesAllWorkspaces bool
	// isFurther means that another environment of the root comes first, and covers the modules without instances.
	isFurther bool
}

// environments are those of one root.
type environments struct {
	// plain is the plan that names no environment. It is analysed if hasPlain is set, or list is empty.
	plain    environment
	hasPlain bool
	list     []environment
	// tests has the runs of its test files. A reusable module has these too.
	tests []environment
	// declaresWorkspaces means that the settings or Atlantis say which workspaces there are.
	declaresWorkspaces bool
	skipped            []Skipped
}

// named returns an environment, or the plain one for a name that the root lacks.
func (e *environments) named(name string) environment {
	for _, list := range [][]environment{e.list, e.tests} {
		if i := slices.IndexFunc(list, func(env environment) bool { return env.Name == name }); i >= 0 {
			return list[i]
		}
	}
	return e.plain
}

// pair gives a workspace to the environments that are called after it, and reports whether there are any.
func (e *environments) pair(workspace string, isPartial bool) bool {
	isPaired := false
	for i, env := range e.list {
		if !env.Inferred && env.Workspace == "" && isWorkspaceOf(workspace, env.Name) {
			e.list[i].Workspace, e.list[i].isPartial = workspace, isPartial
		}
		isPaired = isPaired || e.list[i].Workspace == workspace || env.Name == workspace
	}
	return isPaired
}

// isWorkspaceOf reports whether a workspace is that of an environment, as prod and app-prod are of prod.
func isWorkspaceOf(workspace, environment string) bool {
	return workspace == environment ||
		strings.HasSuffix(workspace, "-"+environment) || strings.HasSuffix(workspace, "_"+environment)
}

// addWorkspace adds a workspace that is declared.
func (e *environments) addWorkspace(workspace string) {
	e.declaresWorkspaces = true
	if !e.pair(workspace, false) {
		env := e.plain
		env.Name, env.Workspace, env.isFurther = workspace, workspace, len(e.list) > 0
		e.list = append(e.list, env)
	}
}

// Environments lists those of a root: from the settings, Atlantis, its var files and its code.
func (l Loader) Environments(dir string) []settings.Environment {
	var all []settings.Environment
	for _, env := range l.environmentsOrNone(dir).list {
		if env.varFile != "" {
			env.VarFiles = append(slices.Clip(env.VarFiles), settings.NamedFile{Path: env.varFile})
		}
		for _, value := range env.values {
			if value.File != "" {
				env.VarFiles = append(slices.Clip(env.VarFiles), settings.NamedFile{Path: value.File})
			}
		}
		all = append(all, env.Environment)
	}
	return all
}

// RootsAt returns what to analyse for a folder as if nothing called it: the chosen environment, or else all.
func (l Loader) RootsAt(dir string) []Root {
	found, chosen := l.environmentsOrNone(dir), l.Options.inputs(dir).Environment
	if chosen != "" && found.named(chosen).Name == chosen {
		return []Root{{Dir: dir, Environment: chosen}}
	}
	var roots []Root
	members, _ := l.newSources(dir).stack(dir)
	for _, member := range members {
		roots = append(roots, Root{Dir: member.Dir})
	}
	isGuessed := func(env environment) bool { return env.varFile != "" || env.Inferred }
	if l.hasOneState(dir) && slices.ContainsFunc(found.list, isGuessed) {
		return []Root{{Dir: dir}} // the state belongs to one environment, and nothing says to which
	}
	if found.hasPlain || len(roots)+len(found.list) == 0 {
		roots = append(roots, Root{Dir: dir})
	}
	for _, env := range found.list {
		roots = append(roots, Root{Dir: dir, Environment: env.Name})
	}
	return append(roots, l.TestRuns(dir)...)
}

// TestRuns returns what to analyse for the run blocks of a module's test files.
func (l Loader) TestRuns(dir string) []Root {
	var roots []Root
	for _, env := range l.environmentsOrNone(dir).tests {
		roots = append(roots, Root{Dir: dir, Environment: env.Name})
	}
	return roots
}

// hasOneState reports whether a state is named for a root, whichever environment is planned.
func (l Loader) hasOneState(dir string) bool {
	return l.Options.inputs(dir).HasState() || l.Options.PlanArguments.HasState() ||
		l.Settings(dir).Environment(dir, "").State.Path != ""
}

// environmentsOrNone survives a bug in the analyser. Loading the root meets that again, and reports it.
func (l Loader) environmentsOrNone(dir string) *environments {
	found := &environments{}
	parallel.Recovering(func() { found = l.environments(dir) })
	return found
}

func (l Loader) environments(dir string) *environments {
	type key string
	return remember(l, key(dir), func(l Loader) *environments {
		chosen := l.Settings(dir)
		found := &environments{plain: environment{Environment: chosen.Environment(dir, "")}}
		declared := cmp.Or(chosen.Roots[dir], &settings.Root{})
		for _, env := range declared.Environments {
			found.list = append(found.list, environment{Environment: chosen.Environment(dir, env.Name)})
		}
		if l.seeksVarFiles(dir) {
			l.addVarFileEnvironments(found, dir)
			l.addAtlantisProjects(found, dir)
		}
		if l.Options.Workspace == "" {
			for _, workspace := range settings.Expand(declared.Workspaces, dir) {
				found.addWorkspace(workspace)
			}
		}
		l.addInferred(found, dir)
		l.addTestRuns(found, dir)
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

// addAtlantisProjects adds the projects that name var files or a workspace.
func (l Loader) addAtlantisProjects(found *environments, dir string) {
	projects, path, err := l.atlantisProjects(dir)
	if err != nil {
		found.skipped = append(found.skipped, note(source.StartOf(path), "The projects of Atlantis are not used: %v.", err))
	}
	for _, project := range projects {
		switch {
		case len(project.values) > 0:
			found.addProject(project, dir)
		case project.Workspace != "":
			found.addWorkspace(project.Workspace)
		case len(l.rootVarFiles(dir).files) == 0:
			found.hasPlain = true
		}
	}
	for i := range found.list {
		found.list[i].isFurther = i > 0
	}
}

// addProject adds an Atlantis project that names its values, in place of the environments of its var files.
func (e *environments) addProject(project atlantisProject, dir string) {
	env := e.plain
	env.Workspace, env.isFromAtlantis = project.Workspace, true
	name := "" // that of its last var file
	for _, value := range project.values {
		if value.File != "" {
			value.File = files.Resolve(dir, value.File)
			name, _, _ = strings.Cut(filepath.Base(value.File), ".")
			e.list = slices.DeleteFunc(e.list, func(other environment) bool { return other.varFile == value.File })
		}
		env.values = append(env.values, value)
	}
	env.Name = cmp.Or(project.Name, project.Workspace, name, defaultWorkspace)
	if e.named(env.Name).Name == env.Name {
		env.Name += fmt.Sprintf(" (%d)", len(e.list)+1)
	}
	e.list, e.declaresWorkspaces = append(e.list, env), e.declaresWorkspaces || project.Workspace != ""
}

func (l Loader) autoLoadedFiles(dir string) []varFile {
	var read []varFile
	for _, name := range slices.Concat(autoLoaded(l.Files.FileNames(dir))) {
		read = append(read, l.readVarFile(dir, files.Resolve(dir, name)))
	}
	return read
}
