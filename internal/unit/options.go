package unit

import (
	"cmp"
	"slices"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/modcache"
)

// Options are the choices of the user, which outrank the settings file.
type Options struct {
	// Folders are searched for roots and modules. A module whose callers are all elsewhere is uncalled.
	Folders []string
	// Roots are analysed as roots, whatever they look like.
	Roots []string
	// BarePlan takes no notice of variables files that nothing names, as a plan takes none.
	BarePlan bool
	// Restricted lets file functions read only inside Folders.
	Restricted bool
	// Brief is for a caller who counts the sites that pass, and does not show them.
	Brief bool

	// Engine is the zero Engine when it is to be detected for each root.
	Engine     dialect.Engine
	FirstApply bool
	// Bases finds base revisions; with nil there are none. Since names one, or is git.None.
	Bases *git.Bases
	Since string
	// Workspace selects a workspace, as TF_WORKSPACE does.
	Workspace string
	// DataDir is where init keeps a root's modules, as TF_DATA_DIR says; empty means .terraform.
	DataDir string
	// ModuleCache is where fetch keeps remote modules.
	ModuleCache modcache.Cache
	// FailedDownloads says, by Package.Key, why check --fetch could not download a package. It is nil without --fetch.
	FailedDownloads map[string]string
	// Ambient holds the TF_VAR_ values, which every variables file outranks.
	Ambient []config.Assignment
	// Environ has all environment variables, for Terragrunt's get_env.
	Environ map[string]string
	// PlanArguments come from TF_CLI_ARGS_plan and TF_CLI_ARGS. Their paths are relative to each root.
	PlanArguments Inputs
	// Schemas describe providers that are not built in.
	Schemas []provider.Catalog
	// Inputs apply to every root, RootInputs to the root in one folder; the latter win.
	Inputs     Inputs
	RootInputs map[string]Inputs
}

// Inputs are what a user would add to the plan command.
type Inputs struct {
	// Environment picks one of the environments of a root. Empty means all.
	Environment string
	// Values come after the root's own variables files; a later one wins.
	Values []Value
	// State, or else StateFile, replaces the state that the root would use.
	State     *config.State
	StateFile string
	// States does so for single environments, by name.
	States map[string]*config.State
}

// Value is a variables file, or one variable's value as text when File is empty.
type Value struct {
	File       string
	Name, Text string
}

func (i Inputs) namesVarFiles() bool {
	return slices.ContainsFunc(i.Values, func(value Value) bool { return value.File != "" })
}

// HasState reports whether the inputs give one state to whichever environment is planned.
func (i Inputs) HasState() bool { return i.State != nil || i.StateFile != "" }

// inputs gathers those of the root in a folder.
func (o *Options) inputs(dir string) Inputs {
	ambient, shared, own := o.PlanArguments, o.Inputs, o.RootInputs[dir]
	inputs := Inputs{
		Environment: cmp.Or(own.Environment, shared.Environment),
		Values:      slices.Concat(ambient.Values, shared.Values, own.Values),
		State:       cmp.Or(own.State, shared.State),
		StateFile:   cmp.Or(own.StateFile, shared.StateFile),
		States:      own.States,
	}
	for i, value := range ambient.Values {
		if value.File != "" {
			inputs.Values[i].File = files.Resolve(dir, value.File)
		}
	}
	return inputs
}
