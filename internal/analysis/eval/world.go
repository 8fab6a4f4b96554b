// Package eval evaluates a module tree as a plan would, on demand: it starts at a count or
// for_each and works out only what that needs.
package eval

import (
	"context"
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Sources finds called modules and the files that functions read.
type Sources interface {
	funcs.Files
	// Callee returns the module that a call in caller names. The key joins the names of the calls
	// from the root with dots, as modules.json does. The error's text gives the reason and the cure.
	Callee(caller *config.Module, call *config.Block, key string) (*config.Module, error)
}

// World is what all evaluations of one root share. It is not safe for concurrent use.
type World struct {
	Root *Node

	ctx       context.Context
	sources   Sources
	providers provider.Catalog
	values    map[string]config.Assignment
	workspace string
	// host is nil for Terraform's own language.
	host Host

	// These caches hold what no scenario changes, and live as long as the world: inputs by name,
	// a vertex's dependencies, decoded files, templates by name and text, and the keys of counts and objects.
	inputs    map[string]*value.Input
	edges     map[vertex][]edge
	documents map[document]outcomeOfCall
	templates map[[2]string]hclsyntax.Expression
	indexes   []*repetition
	layouts   map[*hclsyntax.ObjectConsExpr]*layout
	// secretFiles tells for each file that was read whether it holds secrets.
	secretFiles map[string]bool

	limits                  []*value.Gap
	spent                   map[meter]int
	nodes, instances, steps int
	stopped                 bool
}

// NewWorld prepares the evaluation of a root. A later entry of values wins, and an empty
// workspace is one that is out of sight.
func NewWorld(ctx context.Context, root *config.Module, sources Sources, providers provider.Catalog,
	values []config.Assignment, workspace string,
) *World {
	w := &World{
		ctx: ctx, sources: sources, providers: providers, workspace: workspace,
		values: map[string]config.Assignment{}, inputs: map[string]*value.Input{}, edges: map[vertex][]edge{},
		documents: map[document]outcomeOfCall{}, templates: map[[2]string]hclsyntax.Expression{},
		layouts: map[*hclsyntax.ObjectConsExpr]*layout{}, spent: map[meter]int{}, secretFiles: map[string]bool{},
	}
	for _, assignment := range values {
		w.values[assignment.Name] = assignment
	}
	w.Root = &Node{Module: root, world: w}
	return w
}

// Absolute resolves a path that the configuration gives, as an engine that runs in the root does.
func (w *World) Absolute(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.Root.Module.Dir, path)
}
