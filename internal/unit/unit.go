// Package unit works out what gets planned: which folders are roots, in which environments, and
// with which modules, values, engine and state. It reads only through a files.View.
package unit

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/terragrunt"
)

// The names that the engines give their files.
const (
	lockFile      = ".terraform.lock.hcl"
	stateFile     = "terraform.tfstate"
	workspacesDir = "terraform.tfstate.d"
)

// Root is one analysis: a root module in one of its environments, or an uncalled reusable module.
type Root struct {
	Dir string
	// Environment is empty for a plan that names no variables file of its own.
	Environment string
	// MayBeSource means that the folder may be the source of a Terragrunt unit, which could set any variable.
	MayBeSource bool
}

// Loader loads units from one view of the files. With another view it loads them from there.
type Loader struct {
	Files   files.View
	Options *Options
	Cache   *Cache
	// Installs, if set, lets other roots' copies of remote modules stand in.
	Installs *Installs
	// Found, if set, keeps the environments of the roots that have many, so that each need not look
	// for the others. It belongs to these Files and Options.
	Found *sync.Map
	// Wanted, if set, is told each package that is looked for in the module cache, by any goroutine.
	Wanted func(modcache.Package)
	// Unfetchable, if set, is told of each remote source that fetch cannot download.
	Unfetchable func(at hcl.Range, reason error)
}

// Settings returns the nearest settings file in or above a folder.
func (l Loader) Settings(dir string) *settings.Settings {
	return settings.Nearest(l.Files, &l.Cache.Shared, dir)
}

// Unit is a root that is ready to analyse.
type Unit struct {
	*sources
	Root   Root
	Target analysis.Target
	Setup  Setup
	// Tree has each module that the root reaches once, its own first.
	Tree []*config.Module
	// Skipped is what could not be read, apart from modules.
	Skipped []Skipped

	inputs      Inputs
	environment settings.Environment
	// found lists the environments that variables files make, where nothing names any.
	found []foundEnvironment
	// terragrunt is nil unless the root is a Terragrunt unit. inputRanges then has where it sets each variable.
	terragrunt  *terragrunt.Unit
	inputRanges map[string]hcl.Range
}

// Setup says with what a root was analysed.
type Setup struct {
	// Reusable means that the folder is a module with no caller in sight.
	Reusable bool
	Engine   dialect.Engine
	// EngineFrom names what chose the engine: a file, "required_version", "the default".
	EngineFrom string
	// State says in a few words which state was used, or why none was.
	State    string
	VarFiles []string
	// ModuleDir is the folder of the root module: for a Terragrunt unit, that of its source.
	ModuleDir string
	// Base is the revision that says what exists, or with its Err, would have. Anchor is where to tell of it.
	Base   *git.Base
	Anchor hcl.Range
	// Workspace is empty when it is out of sight.
	Workspace string
	// MissingModules counts the calls that init or fetch would supply.
	MissingModules int
}

// Skipped is a file, or a part of one, that is not used.
type Skipped struct {
	config.Problem
	Severity diag.Severity
	// Named means that the user asked for the file, so that the plan in sight is not the one meant.
	Named bool
	// IsSyntaxError means that the file may be half typed.
	IsSyntaxError bool
}

// Load gathers all that a plan of a root would see. Its error is a *SourceError for a Terragrunt
// unit whose module is not at hand.
func (l Loader) Load(root Root) (*Unit, error) {
	sources := l.newSources(root.Dir)
	chosen := sources.settings
	choice := l.chooseEngine(root.Dir, chosen, func() string { return l.signOfOpenTofu(root.Dir) })
	sources.product = choice.engine.Product
	u := &Unit{
		sources:     sources,
		Root:        root,
		inputs:      l.Options.inputs(root.Dir),
		environment: chosen.Environment(root.Dir, root.Environment),
		found:       l.findEnvironments(root.Dir),
	}
	for _, problem := range chosen.Problems {
		u.Skipped = append(u.Skipped, Skipped{Problem: problem, Severity: diag.Info})
	}
	if err := u.openTerragrunt(); err != nil {
		return nil, err
	}
	if u.terragrunt != nil {
		choice = l.chooseEngine(root.Dir, chosen, u.signOfOpenTofuInUnit)
		u.product = choice.engine.Product
	}
	module, err := u.loadRootModule()
	if err != nil {
		return nil, err
	}
	u.Tree = u.loadTree(module)
	u.Target = analysis.Target{
		Module:         module,
		Reusable:       !u.isRoot(module),
		FirstApply:     l.Options.FirstApply || chosen.FirstApply,
		NullableInputs: chosen.Severities[rules.NullableInput] != settings.Off,
		Brief:          l.Options.Brief,
		Providers:      u.providers(),
		Sources:        u.sources,
		ReadLock:       u.readLock,
	}
	u.Setup = Setup{Reusable: u.Target.Reusable, ModuleDir: module.Dir, State: "no state (reusable module)", MissingModules: len(u.uninstalled)}
	u.setEngine(choice)
	if !u.Target.Reusable {
		backend := u.backend()
		u.setValues(backend)
		u.setState(backend)
		u.Setup.Workspace = u.Target.Workspace
	}
	if u.terragrunt != nil {
		u.Skipped = append(u.Skipped, terragruntProblems(u.terragrunt.Problems)...)
	}
	u.setBase()
	return u, nil
}

// Settings returns those that govern the root.
func (u *Unit) Settings() *settings.Settings { return u.settings }

func (u *Unit) providers() provider.Catalog {
	catalogs := append([]provider.Catalog{provider.BuiltinFor(u.providerVersions())}, u.Options.Schemas...)
	for _, file := range u.settings.SchemaFiles {
		catalog, err := files.Decode(u.Files, &u.Cache.Shared, "schemas", file.Path, func(found files.Content) (provider.Catalog, error) {
			raw, err := found.Bytes(MaxStateSize)
			if err != nil {
				return nil, err
			}
			return provider.FromSchemaJSON(raw)
		})
		if err != nil {
			u.skip(Skipped{Severity: diag.Info}, file, "The provider schemas in %s are not used: %v. Write the file with `%s providers schema -json`.",
				u.relative(file.Path), err, command(u.product))
			continue
		}
		catalogs = append(catalogs, catalog)
	}
	return provider.Chain(catalogs...)
}

// skip notes a file that is not used, at the place that names it, or else at its own start.
func (u *Unit) skip(skipped Skipped, file settings.NamedFile, format string, arguments ...any) {
	skipped.Problem = config.Problem{Range: cmp.Or(file.Range, source.StartOf(file.Path)), Message: fmt.Sprintf(format, arguments...)}
	u.Skipped = append(u.Skipped, skipped)
}

// relative names a path as someone in the root's folder would.
func (u *Unit) relative(path string) string { return files.Relative(u.root, path) }
