package unit

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/infer"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/settings"
)

// inference finds the environments that the code of one root names.
type inference struct {
	Loader
	found *environments
	// plain is the root with no environment.
	plain *Unit
	// now reads the code as it is. applied reads that of the base, or without one is now.
	now, applied *infer.Names
}

// addInferred adds the workspaces, and the values of required variables, that a root's code names.
func (l Loader) addInferred(found *environments, dir string) {
	if hasUnitFile(l.Files, dir) {
		return
	}
	mentioned := l.mentionsIn(dir)
	if !mentioned.workspace && (!mentioned.values || len(found.list) > 0) {
		return
	}
	// This spares most folders a load of their modules.
	module, err := l.Module(dir, dialect.OpenTofu)
	if err != nil || !l.isRoot(module) || !mentioned.workspace && !requiresVariables(module) {
		return
	}
	plain, err := l.load(Root{Dir: dir}, found.plain)
	if err != nil || plain.Target.Reusable {
		return
	}
	var variables []string
	if len(found.list) == 0 {
		variables = unsetVariables(&plain.Target)
	}
	if !mentioned.workspace && len(variables) == 0 {
		return
	}
	in := &inference{Loader: l, found: found, plain: plain, now: infer.Of(&plain.Target, variables)}
	if mentioned.workspace {
		in.addWorkspaces()
	}
	// A workspace that is declared may come with its variables.
	if !slices.ContainsFunc(found.list, func(env environment) bool { return !env.Inferred }) {
		for _, name := range variables {
			in.addValues(name)
		}
	}
}

// unsetVariables lists the required variables that nothing in sight sets, and whose values may be shown.
func unsetVariables(target *analysis.Target) []string {
	unset := maps.Clone(target.Module.Variables)
	for _, assignment := range target.Values {
		if !assignment.Unseen {
			delete(unset, assignment.Name)
		}
	}
	maps.DeleteFunc(unset, func(_ string, variable *config.Variable) bool {
		isText := variable.Type == cty.String || variable.TypeExpr == nil
		return !isText || variable.Default != nil || variable.Broken || variable.Sensitive || variable.Ephemeral
	})
	return slices.Sorted(maps.Keys(unset))
}

// isInUse reports whether somebody can be planning with a value: the base has every key and file that it needs.
func (in *inference) isInUse(subject, text string) bool {
	if in.applied == nil {
		in.applied = in.now
		if base := in.plain.Target.Base; base != nil && base.Target() != nil {
			in.applied = infer.Of(base.Target(), unsetVariables(&in.plain.Target))
		}
	}
	return !in.now.Refuses(subject, text) && !in.applied.Refuses(subject, text) && !in.applied.Lacks(subject, text)
}

func (in *inference) addValues(variable string) {
	for _, named := range in.now.Values(variable) {
		if in.isInUse(variable, named.Text) {
			env := in.newEnvironment(variable+"="+named.Name, named)
			env.values = []Value{{Name: variable, Text: named.Text}}
			in.found.list, in.found.hasPlain = append(in.found.list, env), true
		}
	}
}

func (in *inference) newEnvironment(name string, named infer.Value) environment {
	env := in.found.plain
	env.Name, env.Inferred, env.isPartial, env.isFurther = name, true, named.IsPartial, true
	return env
}

func (in *inference) addWorkspaces() {
	dir, found := in.plain.Root.Dir, in.found
	isChosen := found.plain.Workspace != "" || in.Options.Workspace != "" ||
		in.Options.BarePlan && in.plain.Target.Workspace != ""
	if isChosen || found.declaresWorkspaces {
		return
	}
	if in.addMatchingWorkspaces() {
		return
	}
	// Without a key for it, the default workspace is no more than a guess. With a local backend it would be assumed.
	found.plain.isWorkspaceOpen = in.now.Lacks(infer.Workspace, defaultWorkspace)
	named := slices.DeleteFunc(in.now.Values(infer.Workspace), func(named infer.Value) bool {
		return !in.isInUse(infer.Workspace, named.Text)
	})
	// Code that needs a key for each workspace names them all.
	found.plain.namesAllWorkspaces = len(named) > 0 && in.now.Lacks(infer.Workspace, "a workspace that nobody has")
	for i := range found.list {
		found.list[i].isWorkspaceOpen = found.plain.isWorkspaceOpen
	}

	areDeclared := !in.seeksVarFiles(dir) && len(found.list) > 0
	// -var-file=prod.tfvars goes with the workspace prod, and with no other.
	if own := slices.DeleteFunc(slices.Clone(named), in.lacksVarFile); len(own) > 0 {
		named = own
	}
	hadEnvironments := len(found.list) > 0
	for _, workspace := range named {
		if found.pair(workspace.Text, workspace.IsPartial) || areDeclared {
			continue
		}
		env := in.newEnvironment(workspace.Name, workspace)
		env.Workspace = workspace.Text
		found.list, found.hasPlain = append(found.list, env), found.hasPlain || !hadEnvironments
	}
}

// lacksVarFile reports whether none of the var files that are named for the plan is called after a workspace.
func (in *inference) lacksVarFile(workspace infer.Value) bool {
	return !slices.ContainsFunc(in.plain.Setup.VarFiles, func(path string) bool {
		stem, _, _ := strings.Cut(filepath.Base(path), ".")
		return !config.IsAutoLoaded(path) && isWorkspaceOf(workspace.Text, stem)
	})
}

// addMatchingWorkspaces adds those that the patterns at the top of the settings give the root, less
// those that it does not use. It reports whether there are any.
func (in *inference) addMatchingWorkspaces() bool {
	dir := in.plain.Root.Dir
	for _, workspace := range settings.Expand(in.Settings(dir).Workspaces, dir) {
		if in.isInUse(infer.Workspace, workspace) {
			in.found.addWorkspace(workspace)
		}
	}
	return in.found.declaresWorkspaces
}

// temper lowers what an inferred environment reports. Nobody has said that it is in use, so only what a
// change breaks there is an error.
func (e *environment) temper(findings []diag.Finding) []diag.Finding {
	if e.isPartial {
		// A stand-in for a part of the name may fail a validation, but makes nothing unknown, null or sensitive.
		forAnyName := []value.Problem{value.UnknownValue, value.NullValue, value.SensitiveValue}
		findings = slices.DeleteFunc(findings, func(finding diag.Finding) bool {
			return finding.FailsPlan() && !slices.Contains(forAnyName, finding.Problem)
		})
	}
	if !e.Inferred {
		return findings
	}
	if slices.ContainsFunc(findings, e.showsUnused) {
		return nil
	}
	for i, finding := range findings {
		if finding.FailsPlan() && finding.NewSince == "" {
			findings[i].Severity = min(finding.Severity, diag.Warning)
		}
	}
	return findings
}

// showsUnused reports whether a failure that is not new shows that nobody plans an inferred environment. The
// base lacks a key or a file deeper down than inference looks, or refuses the name of the workspace.
func (e *environment) showsUnused(finding diag.Finding) bool {
	switch finding.Problem {
	case value.MissingKey, value.MissingFile:
		return finding.NewSince == ""
	case value.FailedFunction, value.FailedValidation, value.FailedCondition:
		return finding.NewSince == "" && e.Workspace != ""
	}
	return false
}

// workspaceNote says that the workspace, which is out of sight, decides whether some arguments fail.
func (u *Unit) workspaceNote(sites []diag.Site) []diag.Finding {
	i := slices.IndexFunc(sites, func(site diag.Site) bool { return site.NeedsWorkspace })
	if i < 0 || u.environment.Inferred || u.environment.namesAllWorkspaces {
		return nil
	}
	site, at := sites[i], sites[i].Range
	if !u.code.sources.Editable(at.Filename) {
		at = u.code.start()
	}
	message := fmt.Sprintf("Some workspaces were not checked. Whether the %s of %s can be planned "+
		"depends on terraform.workspace, and only the workspaces "+
		"that the code names were checked. List yours as `workspaces` in %s, or set TF_WORKSPACE.",
		site.Argument, site.Address, settings.FileName)
	return []diag.Finding{{
		Code: diag.NotAnalysed, Severity: diag.Info, Message: message, Root: u.Root.Dir, Range: at, Sink: site.Range,
	}}
}
