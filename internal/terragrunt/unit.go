// Package terragrunt reads what a Terragrunt unit gives the engine: the module, its inputs, generated
// files, arguments and state. It evaluates with the analyser's evaluator and runs nothing: what only
// a command, a secret store or a cloud could tell is opaque.
package terragrunt

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

// The names of Terragrunt's files and folders.
const (
	UnitFile   = "terragrunt.hcl"
	StackFile  = "terragrunt.stack.hcl"
	valuesFile = "terragrunt.values.hcl"
	// StackFolder holds the units that a stack generates.
	StackFolder = ".terragrunt-stack"
	// CacheFolder holds the copy of the source in which the engine runs.
	CacheFolder = ".terragrunt-cache"
)

// Reader reads units from one view of the files.
type Reader struct {
	Files files.View
	Cache *files.Decoded
	// Sources serves the functions that read files.
	Sources eval.Sources
	// Environ is the environment in which Terragrunt is taken to run.
	Environ map[string]string
	// Exact means that Environ is all there is, so that get_env and feature flags keep their defaults.
	Exact bool
	// FirstApply means that no dependency has outputs yet, so that its mocks stand in.
	FirstApply bool
}

// Location says where a unit is.
type Location struct {
	// Dir is the folder in which Terragrunt runs. Home has the unit's files: it is Dir, unless a stack
	// would copy them there.
	Dir, Home string
	// values is nil unless a stack gives them.
	values *value.Value
	// unmodelled is a block by which the stack changes the unit, such as autoinclude, or nil.
	unmodelled *hclsyntax.Block
}

// Unit is a terragrunt.hcl with all that it includes. It is not safe for concurrent use.
type Unit struct {
	*Reader
	Location
	// With any Problems, the unit may give the engine anything.
	Problems []Problem

	top *configuration
	// opened has each file that read_terragrunt_config was asked for, and nil while one is being opened.
	opened map[string]*configuration
}

// Problem is something that could not be read.
type Problem struct {
	config.Problem
	// IsUnseen means that nothing is wrong with it: it is only out of sight.
	IsUnseen bool
}

// IsUnitFile reports whether a file makes a Terragrunt unit of its folder.
func IsUnitFile(name string) bool { return name == UnitFile || name == UnitFile+".json" }

// Open reads the unit at a location. Nothing is evaluated but the paths of its includes.
func (r *Reader) Open(at Location) *Unit {
	u := &Unit{Reader: r, Location: at, opened: map[string]*configuration{}}
	path := filepath.Join(at.Home, UnitFile)
	if !r.Files.Exists(path) {
		path += ".json"
	}
	u.top = u.open(path, at.Dir)
	u.noteUnmodelled(at.unmodelled)
	u.noteOverlay(autoIncludeFile)
	return u
}

// noteOverlay notes a file that Terragrunt lays over the unit or stack, if there is one.
func (u *Unit) noteOverlay(name string) {
	if path := filepath.Join(u.Home, name); u.Files.Exists(path) {
		u.add(Problem{config.Problem{Range: source.StartOf(path), Message: "This file is not analysed"}, true})
	}
}

// Path is that of the unit's own file.
func (u *Unit) Path() string { return u.top.own.path }

// Includes lists the files that the unit includes.
func (u *Unit) Includes() []string {
	var paths []string
	for _, included := range u.top.includes {
		paths = append(paths, included.path)
	}
	return paths
}

// Binary returns the program that runs the plan, or "" if nothing names it, and what names it.
func (u *Unit) Binary() (binary, from string) {
	for _, name := range []string{"TG_TF_PATH", "TERRAGRUNT_TFPATH"} {
		if u.Environ[name] != "" {
			return u.Environ[name], name
		}
	}
	binary, _ = text(u.top.attribute("terraform_binary"))
	return binary, "terraform_binary"
}

// Backend is the remote_state of a unit.
type Backend struct {
	// Type is empty if it is out of sight. Path is that of the local backend.
	Type, Path    string
	HasUnseenPath bool
	// Key picks the state in a bucket. It is empty if it is out of sight.
	Key string
}

// Backend returns nil for a unit without remote_state.
func (u *Unit) Backend() *Backend {
	state := u.top.settings("remote_state")
	if state == nil {
		return nil
	}
	backend := &Backend{}
	backend.Type, _ = text(member(state, "backend"))
	if settings := member(state, "config"); settings != nil {
		backend.Key, _ = text(cmp.Or(member(settings, "key"), member(settings, "prefix")))
		path, inSight := text(member(settings, "path"))
		backend.Path, backend.HasUnseenPath = path, !inSight && (keyed(settings) == nil || member(settings, "path") != nil)
	}
	return backend
}

// note records once that a file cannot be read.
func (u *Unit) note(at hcl.Range, format string, arguments ...any) {
	u.add(Problem{Problem: config.Problem{Range: at, Message: fmt.Sprintf(format, arguments...)}})
}

func (u *Unit) noteUnseen(at hcl.Range, what string) {
	u.add(Problem{config.Problem{Range: at, Message: what + " is out of sight"}, true})
}

func (u *Unit) add(problem Problem) {
	if !slices.Contains(u.Problems, problem) {
		u.Problems = append(u.Problems, problem)
	}
}
