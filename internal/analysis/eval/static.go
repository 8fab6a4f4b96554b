package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// NotStatic finds what keeps OpenTofu from evaluating an expression before it plans: a reference
// to a resource, data source or module, also in a branch that is not taken, directly or through
// locals and inputs. The engine reports that reference, and each expression on the way from it (provider-for-each-data).
func (n *Node) NotStatic(expr hclsyntax.Expression) []*Outcome {
	w := staticWalk{ways: map[vertex]*value.Trail{}}
	w.follow(n, expr)
	return w.outcomes
}

type staticWalk struct {
	// ways has the trail from a block to each declaration that was followed, or nil.
	ways     map[vertex]*value.Trail
	outcomes []*Outcome
}

// follow returns the way from the first block that an expression depends on, or nil.
func (w *staticWalk) follow(n *Node, expr hclsyntax.Expression) (first *value.Trail) {
	for _, reference := range expr.Variables() {
		way := w.wayTo(n, reference)
		if way == nil {
			continue
		}
		at := value.Span(reference.SourceRange())
		way = way.Then(value.Step{Kind: value.Reference, At: at, Module: n.Key})
		sink := at.Range()
		if block, _ := BlockOf(n.Module, reference); block == nil {
			sink = expr.Range()
		}
		w.outcomes = append(w.outcomes, &Outcome{Problem: value.UnknownValue, Static: true, Trail: way, Sink: sink})
		if first == nil {
			first = way
		}
	}
	return first
}

func (w *staticWalk) wayTo(n *Node, reference hcl.Traversal) *value.Trail {
	if block, _ := BlockOf(n.Module, reference); block != nil {
		return value.Begin(value.Step{Kind: value.Planned, At: value.Span(block.Header), Name: block.Address, Module: n.Key})
	}
	v, declared := n.target(reference)
	if way, followed := w.ways[v]; followed || !declared {
		return way
	}
	w.ways[v] = nil
	switch d := v.declaration.(type) {
	case *config.Local:
		if !d.Broken {
			w.ways[v] = w.follow(n, d.Expr)
		}
	case *config.Variable:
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
