// Package unit works out what gets planned: which folders are roots, in which environments, and
// with which modules, values, engine and state. It reads only through a files.View.
package unit

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/git"
	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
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
	// Environment is empty for a plan that names no var file or workspace of its own.
	Environment string
	// MayBeSource means that the folder may be the source of a Terragrunt unit, which could set any variable.
	MayBeSource bool
	// IsReusable means that only examples, tests and wrappers call the folder, so it is no root whatever it looks like.
	IsReusable bool
}

// Loader loads units from one view of the files. With another view it loads them from there.
type Loader struct {
	Files   files.View
	Options *Options
	Cache   *Cache
	// Installs, if set, lets other roots' copies of remote modules stand in.
	Installs *Installs
	// Found, if set, keeps what several roots or environments share. It belongs to these Files and Options.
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
	Root   Root
	Target analysis.Target
	Setup  Setup
	// Tree has each module that the root reaches once, its own first.
	Tree []*config.Module
	// Skipped is what could not be read, apart from modules.
	Skipped []Skipped

	code        *rootCode
	environment environment
	// inputRanges has the place where a Terragrunt unit sets each variable.
	inputRanges map[string]hcl.Range
}

// Settings returns those that govern the root.
func (u *Unit) Settings() *settings.Settings { return u.code.sources.settings }

// Source returns the very text that was analysed, or nil.
func (u *Unit) Source(path string) *source.File { return u.code.sources.text(path) }

// Finish returns the findings of an analysis of the unit as its user is to see them, and places the sites likewise.
// It changes the slices that it is given, and nothing that they point to.
func (u *Unit) Finish(findings []diag.Finding, sites []diag.Site) []diag.Finding {
	if run := u.environment.test; run != nil {
		return run.keepCertain(findings, u.Target.Engine)
	}
	findings = append(u.environment.temper(findings), u.workspaceNote(sites)...)
	if u.code.terragrunt != nil {
		u.placeInUnit(findings, sites)
	}
	return findings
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

// note is a Skipped of the least severity.
func note(at hcl.Range, format string, arguments ...any) Skipped {
	return Skipped{Problem: config.Problem{Range: at, Message: fmt.Sprintf(format, arguments...)}, Severity: diag.Info}
}

// placeOf returns the place that names a file, or else the file's own start.
func placeOf(file settings.NamedFile) hcl.Range { return cmp.Or(file.Range, source.StartOf(file.Path)) }

// SourceError means that a root is not analysed at all, as when the module of a Terragrunt unit is not at hand.
type SourceError struct {
	// Skipped says why, at the place where the user can act.
	Skipped []Skipped
	// IsRemote means that fetch may supply the module.
	IsRemote bool
}

func (e *SourceError) Error() string { return e.Skipped[0].Message }

// Load gathers all that a plan of a root would see. Its error may be a *SourceError.
func (l Loader) Load(root Root) (*Unit, error) {
	found := l.environments(root.Dir)
	u, err := l.load(root, found.named(root.Environment))
	if err != nil {
		return nil, err
	}
	if pin, isTooOld := u.code.tooOld(); isTooOld {
		message := "This folder was not analysed: it allows only Terraform releases before 1.0, whose rules differ."
		return nil, &SourceError{Skipped: []Skipped{note(pin, "%s", message)}}
	}
	u.Skipped = append(u.Skipped, found.skipped...)
	return u, nil
}

func (l Loader) load(root Root, env environment) (*Unit, error) {
	code, err := l.sharedCode(root)
	if err != nil {
		return nil, err
	}
	chosen := code.sources.settings
	u := &Unit{Root: root, Tree: code.tree, Skipped: slices.Clone(code.skipped), code: code, environment: env}
	u.Target = analysis.Target{
		Module:         code.module,
		Calls:          code.calls,
		Shared:         code.shared,
		Reusable:       env.test == nil && (code.isReusable || root.IsReusable),
		Terragrunt:     code.terragrunt != nil,
		IsExample:      code.isExample,
		Engine:         code.engine.engine,
		OlderEngines:   code.olderEngines,
		FirstApply:     l.Options.FirstApply || chosen.FirstApply,
		NullableInputs: chosen.Severities[rules.NullableInput] != settings.Off,
		Documents:      l.Cache.documents,
		Brief:          l.Options.Brief,
		Providers:      code.providers,
		Sources:        code.sources,
		ReadLock:       code.lockFile,
	}
	u.Setup = Setup{
		Reusable: u.Target.Reusable, Engine: code.engine.engine, EngineFrom: code.engine.from,
		ModuleDir: code.module.Dir, State: "no state (reusable module)", MissingModules: code.missingModules,
	}
	if env.test != nil {
		l.setTestRun(u)
	} else if !u.Target.Reusable {
		backend := code.backend()
		l.setVariables(u, backend)
		l.setState(u, backend)
	}
	if code.terragrunt != nil {
		u.Skipped = append(u.Skipped, terragruntProblems(code.terragrunt.Problems)...)
	}
	l.setBase(u)
	return u, nil
}
