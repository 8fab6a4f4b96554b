// Package plan has what the parts of an analysis share: the target and its evaluations, the sites
// that rules ask for, and the failures found at them. It makes no sentences.
package plan

import (
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// Plan is one analysis of one target. It is not safe for concurrent use.
type Plan struct {
	*Target
	World *eval.World
	// Next is the next plan, as far as it is in sight.
	Next *eval.Evaluator
	// variants holds the evaluations that differ from Next in one respect, made when first needed.
	variants map[Variant]*eval.Evaluator
	// baseWorld returns the root as the base revision has it, or nil.
	baseWorld func() *eval.World
}

// New prepares the plans of a target. No work is done until something is asked of them.
func New(ctx context.Context, target *Target) *Plan {
	p := &Plan{
		Target:   target,
		World:    target.newWorld(ctx),
		variants: map[Variant]*eval.Evaluator{},
	}
	p.baseWorld = sync.OnceValue(func() *eval.World {
		if before := target.Base.Target(); before != nil {
			return before.newWorld(ctx).Beside(p.World)
		}
		return nil
	})
	p.Next = p.Evaluator(Variant{Engine: target.Engine})
	return p
}

func (t *Target) newWorld(ctx context.Context) *eval.World {
	world := eval.NewWorld(ctx, t.callTree(), t.Sources, t.Values, t.Workspace)
	world.Documents, world.Shared = t.Documents, t.Shared
	return world
}

func (t *Target) callTree() *graph.Node {
	if t.Calls != nil {
		return t.Calls()
	}
	return graph.NewRoot(t.Module, t.Sources)
}

// EachModule visits the modules of the call tree that could be loaded.
func (p *Plan) EachModule(visit func(*graph.Node)) {
	p.World.Root.Walk(func(node *graph.Node) {
		if node.Module != nil {
			visit(node)
		}
	})
}

// EachCoveredModule is EachModule without those that OnlyReached leaves to another environment.
func (p *Plan) EachCoveredModule(visit func(*graph.Node)) {
	p.World.Root.Descend(func(node *graph.Node) bool {
		isCovered := node.Module != nil && (!p.OnlyReached || len(p.Next.Instances(node)) > 0)
		if isCovered {
			visit(node)
		}
		return isCovered
	})
}

// Editable returns a range in a module, or else the nearest call to it that is the user's own.
func (p *Plan) Editable(at hcl.Range, node *graph.Node) hcl.Range {
	for ; !p.Sources.Editable(at.Filename) && node.Parent != nil; node = node.Parent {
		at = node.Call.Header
	}
	return at
}

// CallsTo lists the headers of the calls that lead from the root to a module.
func CallsTo(node *graph.Node) []hcl.Range {
	var calls []hcl.Range
	for ; node.Parent != nil; node = node.Parent {
		calls = append(calls, node.Call.Header)
	}
	slices.Reverse(calls)
	return calls
}

// FileOf returns a file of a module, or nil.
func FileOf(module *config.Module, path string) *source.File {
	if module != nil {
		for _, file := range module.Files {
			if file.Path == path {
				return file
			}
		}
	}
	return nil
}
