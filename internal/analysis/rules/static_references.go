package rules

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
)

// notStatic finds what keeps OpenTofu from evaluating an expression before it plans: a reference
// to a resource, data source or module, also in a branch that is not taken, directly or through
// locals and inputs. The engine reports that reference, and each expression on the way from it (provider-for-each-data).
func notStatic(n *graph.Node, expr hclsyntax.Expression) []*eval.Outcome {
	w := staticWalk{ways: map[graph.Vertex]*value.Trail{}}
	w.follow(n, expr)
	return w.outcomes
}

type staticWalk struct {
	// ways has the trail from a block to each declaration that was followed, or nil.
	ways     map[graph.Vertex]*value.Trail
	outcomes []*eval.Outcome
}

// follow returns the way from the first block that an expression depends on, or nil.
func (w *staticWalk) follow(n *graph.Node, expr hclsyntax.Expression) (first *value.Trail) {
	for _, reference := range graph.References(expr) {
		way := w.wayTo(n, reference)
		if way == nil {
			continue
		}
		at := value.Span(reference.SourceRange())
		way = way.Then(value.Step{Kind: value.Reference, At: at, Module: n.Key})
		sink := at.Range()
		if block, _ := graph.BlockOf(n.Module, reference); block == nil {
			sink = expr.Range()
		}
		w.outcomes = append(w.outcomes, &eval.Outcome{Problem: value.UnknownValue, Static: true, Trail: way, Sink: sink})
		if first == nil {
			first = way
		}
	}
	return first
}

func (w *staticWalk) wayTo(n *graph.Node, reference hcl.Traversal) *value.Trail {
	if block, _ := graph.BlockOf(n.Module, reference); block != nil {
		return value.Begin(value.Step{Kind: value.Planned, At: value.Span(block.Header), Name: block.Address, Module: n.Key})
	}
	v, declared := n.Resolve(reference)
	if way, followed := w.ways[v]; followed || !declared {
		return way
	}
	w.ways[v] = nil
	switch d := v.Name; d.Kind {
	case addrs.Local:
		if local := n.Module.Locals[d.Name]; !local.Broken {
			w.ways[v] = w.follow(n, local.Expr)
		}
	case addrs.Variable:
		if n.Parent == nil || n.Call.Body.Attributes[d.Name] == nil {
			break
		}
		argument := n.Call.Body.Attributes[d.Name]
		if way := w.follow(n.Parent, argument.Expr); way != nil {
			w.ways[v] = way.Then(value.Step{Kind: value.Argument, At: argument, Name: d.Name, Module: n.Key})
		}
	}
	return w.ways[v]
}
