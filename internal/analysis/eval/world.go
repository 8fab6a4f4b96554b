// Package eval is the Terraform language: expressions, variables, and the instances of blocks and
// modules. It evaluates on demand, and asks its Resources for the value of a resource.
package eval

import (
	"context"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Sources finds called modules and the files that functions read.
type Sources interface {
	funcs.Files
	graph.Loader
	// EnginePath returns the path at which the engine finds a folder of the workspace. Terragrunt runs it in a copy.
	EnginePath(dir string) string
}

// World is what all evaluations of one root share. It is not safe for concurrent use.
type World struct {
	Root *graph.Node
	// Documents is shared with all other worlds, and Shared with those of the same Root. Either may be nil.
	Documents *Documents
	Shared    *Shared

	// dir is the folder that the engine runs in.
	dir       string
	ctx       context.Context
	sources   Sources
	values    map[string]*config.Assignment
	workspace string
	// host is nil for Terraform's own language.
	host Host

	// These caches hold what no scenario changes, and live as long as the world: inputs by name,
	// decoded files, templates by name and text, and the keys of counts.
	inputs    map[string]*value.Input
	documents map[document]Decoded
	templates map[[2]string]*parsedTemplate
	indexes   []*repetition
	// defaults has the converted default of each variable.
	defaults map[placedVariable]*value.Value
	// overflows has the modules with more instances than are looked at.
	overflows map[*graph.Node]*value.Gap
	// secretFiles tells for each file that was read whether it holds secrets.
	secretFiles map[string]bool

	limits           []*value.Gap
	instances, steps int
	stopped          bool
}

// NewWorld prepares the evaluation of a root. A later entry of values wins, and an empty
// workspace is one that is out of sight.
func NewWorld(ctx context.Context, root *graph.Node, sources Sources, values []config.Assignment, workspace string,
) *World {
	w := &World{
		Root: root, dir: sources.EnginePath(root.Module.Dir), ctx: ctx, sources: sources, workspace: workspace,
		values: map[string]*config.Assignment{}, inputs: map[string]*value.Input{},
		documents: map[document]Decoded{}, templates: map[[2]string]*parsedTemplate{},
		secretFiles: map[string]bool{},
		defaults:    map[placedVariable]*value.Value{}, overflows: map[*graph.Node]*value.Gap{},
	}
	for i := range values {
		w.values[values[i].Name] = &values[i]
	}
	return w
}

// Absolute resolves a path that the configuration gives, as an engine that runs in the root does.
func (w *World) Absolute(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.dir, path)
}

// Overflow returns a gap if Instances leaves out some of a module's instances.
func (w *World) Overflow(node *graph.Node) *value.Gap {
	for ; node != nil && len(w.overflows) > 0; node = node.Parent {
		if gap := w.overflows[node]; gap != nil {
			return gap
		}
	}
	return nil
}

// Beside makes the base's world use the same inputs as the change's, so that an opaque var.env is one value in
// both.
func (w *World) Beside(other *World) *World {
	w.inputs = other.inputs
	for name := range w.Root.Module.Variables {
		if variable := other.Root.Module.Variables[name]; variable != nil {
			other.VariableInput(variable) // a replay goes by the declaration that is planned
		}
	}
	return w
}

// Fallback is the value that a root variable takes unless something out of sight sets it, or cty.NilVal.
func (w *World) Fallback(name string) cty.Value {
	if given := w.assigned(name).Given; given != nil && given.IsWhollyKnown() {
		return *given
	}
	expr := w.assigned(name).Expr
	if variable := w.Root.Module.Variables[name]; expr == nil && variable != nil {
		expr = variable.Default
	}
	if expr != nil {
		if constant, diagnostics := expr.Value(nil); !diagnostics.HasErrors() {
			return constant
		}
	}
	return cty.NilVal
}

// Assignment returns what sets a root variable, if anything in sight does.
func (w *World) Assignment(name string) (config.Assignment, bool) {
	return w.assigned(name), w.values[name] != nil
}

// assigned is empty for a variable that nothing sets.
func (w *World) assigned(name string) config.Assignment {
	if assignment := w.values[name]; assignment != nil {
		return *assignment
	}
	return config.Assignment{}
}

// ReadFile reads a file of the revision that is evaluated.
func (w *World) ReadFile(path string) ([]byte, error) { return w.sources.ReadFile(path) }
