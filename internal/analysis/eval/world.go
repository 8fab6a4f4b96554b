// Package eval evaluates a module tree as a plan would, on demand: it starts at a count or
// for_each and works out only what that needs.
package eval

import (
	"context"
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Sources finds called modules and the files that functions read.
type Sources interface {
	funcs.Files
	graph.Loader
}

// World is what all evaluations of one root share. It is not safe for concurrent use.
type World struct {
	Root *graph.Node

	ctx       context.Context
	sources   Sources
	providers provider.Catalog
	values    map[string]config.Assignment
	workspace string
	// host is nil for Terraform's own language.
	host Host

	// These caches hold what no scenario changes, and live as long as the world: inputs by name,
	// decoded files, templates by name and text, and the keys of counts and objects.
	inputs    map[string]*value.Input
	documents map[document]outcomeOfCall
	templates map[[2]string]hclsyntax.Expression
	indexes   []*repetition
	layouts   map[*hclsyntax.ObjectConsExpr]*layout
	// defaults has the converted default of each variable.
	defaults map[graph.Vertex]*value.Value
	// overflows has the modules with more instances than are looked at.
	overflows map[*graph.Node]*value.Gap
	// secretFiles tells for each file that was read whether it holds secrets.
	secretFiles map[string]bool

	limits           []*value.Gap
	spent            map[meter]int
	instances, steps int
	stopped          bool
}

// NewWorld prepares the evaluation of a root. A later entry of values wins, and an empty
// workspace is one that is out of sight.
func NewWorld(ctx context.Context, root *config.Module, sources Sources, providers provider.Catalog,
	values []config.Assignment, workspace string,
) *World {
	w := &World{
		ctx: ctx, sources: sources, providers: providers, workspace: workspace,
		values: map[string]config.Assignment{}, inputs: map[string]*value.Input{},
		documents: map[document]outcomeOfCall{}, templates: map[[2]string]hclsyntax.Expression{},
		layouts: map[*hclsyntax.ObjectConsExpr]*layout{}, spent: map[meter]int{}, secretFiles: map[string]bool{},
		defaults: map[graph.Vertex]*value.Value{}, overflows: map[*graph.Node]*value.Gap{},
	}
	for _, assignment := range values {
		w.values[assignment.Name] = assignment
	}
	w.Root = graph.NewRoot(root, sources)
	return w
}

// Absolute resolves a path that the configuration gives, as an engine that runs in the root does.
func (w *World) Absolute(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.Root.Module.Dir, path)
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
