package graph

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/config"
)

// Vertex is a declaration at one module path.
type Vertex struct {
	Node *Node
	addrs.Name
}

// Edge leads to what a vertex waits for.
type Edge struct {
	To Vertex
	// Reference is nil where no text causes the wait.
	Reference hcl.Traversal
	late      bool
}

// Block returns the resource, data source or call that the vertex is, or nil.
func (v Vertex) Block() *config.Block {
	if v.Kind != addrs.Block {
		return nil
	}
	return v.Node.Module.ByAddress[v.Name.Name]
}

func (n *Node) start() Vertex { return Vertex{n, addrs.Name{Kind: addrs.Start}} }
func (n *Node) end() Vertex   { return Vertex{n, addrs.Name{Kind: addrs.End}} }

// Place is a block at one module path.
type Place struct {
	Node  *Node
	Block *config.Block
	// Input narrows a call to the value that it gives one variable.
	Input string
}

// Vertex returns the vertex that the engine evaluates the place for.
func (p Place) Vertex() Vertex {
	if p.Block.Kind != config.Call {
		return Vertex{p.Node, addrs.Of(p.Block)}
	}
	switch child := p.Node.Child(p.Block); {
	case p.Input == "":
		return child.start()
	case child.Module != nil && child.Module.Variables[p.Input] != nil:
		return Vertex{child, addrs.Name{Kind: addrs.Variable, Name: p.Input}}
	default:
		return child.end()
	}
}

// Resolve returns the vertex that a reference in the module leads to, if that is declared.
func (n *Node) Resolve(reference hcl.Traversal) (Vertex, bool) {
	name, _ := addrs.Parse(reference)
	return n.resolve(name)
}

func (n *Node) resolve(name addrs.Name) (Vertex, bool) {
	switch {
	case name.Kind == addrs.BuiltIn || name.Kind == addrs.Files || !name.IsIn(n.Module):
		return Vertex{}, false
	case name.Kind != addrs.Result:
		return Vertex{n, name}, true
	}
	child := n.Called(name.Name)
	if child.hasOutput(name.Part) {
		return Vertex{child, addrs.Name{Kind: addrs.Output, Name: name.Part}}, true
	}
	return child.end(), true
}

// hasOutput is false for the empty name, which stands for all of module.a.
func (n *Node) hasOutput(name string) bool {
	return name != "" && n.Module != nil && n.Module.Outputs[name] != nil
}

// Edges resolves the references in some syntax of the module.
func (n *Node) Edges(syntax ...hclsyntax.Node) []Edge {
	var edges []Edge
	for _, reference := range References(syntax...) {
		if to, declared := n.Resolve(reference); declared {
			edges = append(edges, Edge{To: to, Reference: reference})
		}
	}
	return edges
}

// appendEdges adds what one of the module's declarations refers to. A block's count is part of the block.
func (n *Node) appendEdges(edges []Edge, from addrs.Name) []Edge {
	for _, r := range referencesIn(n.Module)[from] {
		if r.to.Kind == addrs.Instances {
			if r.written == nil {
				edges = n.appendEdges(edges, r.to)
			}
		} else if to, declared := n.resolve(r.to); declared {
			edges = append(edges, Edge{to, r.written, r.late})
		}
	}
	return edges
}

// Dependencies lists what a vertex waits for directly.
func (v Vertex) Dependencies() []Edge { return v.appendDependencies(nil) }

func (v Vertex) appendDependencies(edges []Edge) []Edge {
	switch n := v.Node; v.Kind {
	case addrs.Start:
		if n.Parent == nil {
			return edges
		}
		return append(n.Parent.appendEdges(edges, addrs.Of(n.Call)), Edge{To: n.Parent.start()})
	case addrs.End:
		edges = n.appendContents(edges)
	case addrs.Variable:
		if n.Parent != nil {
			edges = n.Parent.appendEdges(edges, addrs.Name{Kind: addrs.Argument, Name: n.Call.Address, Part: v.Name.Name})
		}
		edges = n.appendEdges(edges, v.Name)
	default:
		edges = n.appendEdges(edges, v.Name)
		if block := v.Block(); block != nil {
			if home, name := n.ProviderOf(block); home != nil && home.Module.ProviderBodies[name] != nil {
				edges = append(edges, Edge{To: Vertex{home, addrs.Name{Kind: addrs.Provider, Name: name}}})
			}
		}
	}
	return append(edges, Edge{To: v.Node.start()})
}

// appendContents leaves out locals and outputs, which lead to nothing that is not here already. A module
// that cannot be loaded is taken to use all that it is given.
func (n *Node) appendContents(edges []Edge) []Edge {
	if n.Module == nil {
		return append(edges, n.Parent.Edges(n.Call.Body)...)
	}
	for _, block := range n.Module.Blocks {
		if block.Kind == config.Call {
			edges = append(edges, Edge{To: n.Child(block).end()})
		} else {
			edges = append(edges, Edge{To: Vertex{n, addrs.Of(block)}})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.Module.Variables)) {
		edges = append(edges, Edge{To: Vertex{n, addrs.Name{Kind: addrs.Variable, Name: name}}})
	}
	return edges
}

// Upstream visits a vertex and all that it waits for, nearest first, until visit returns false. It
// returns, for each vertex that it met, the edge back towards the first.
func (v Vertex) Upstream(visit func(Vertex) bool) map[Vertex]Edge {
	ways, queue := map[Vertex]Edge{v: {}}, []Vertex{v}
	var edges []Edge
	for i := 0; i < len(queue) && visit(queue[i]); i++ {
		edges = queue[i].appendDependencies(edges[:0])
		for _, next := range edges {
			if _, seen := ways[next.To]; !seen {
				ways[next.To] = Edge{To: queue[i], Reference: next.Reference}
				queue = append(queue, next.To)
			}
		}
	}
	return ways
}

// FirstOf returns a function that finds the nearest of some blocks that another one waits for.
func FirstOf(blocks []Place) func(later Place) (Place, bool) {
	byVertex := make(map[Vertex]Place, len(blocks))
	for _, block := range blocks {
		byVertex[block.Vertex()] = block
	}
	return func(later Place) (found Place, ok bool) {
		start := later.Vertex()
		if _, own := byVertex[start]; len(byVertex) > 1 || len(byVertex) == 1 && !own {
			start.Upstream(func(v Vertex) bool {
				found, ok = byVertex[v]
				ok = ok && v != start
				return !ok
			})
		}
		return found, ok
	}
}

// Prerequisites lists the nearest resources that an expression of the module needs, through
// variables, locals, outputs and data sources. Once they are applied, the plan knows its value.
func (n *Node) Prerequisites(expr hclsyntax.Expression) []Place {
	var found []Place
	seen := map[Vertex]bool{}
	for queue := n.Edges(expr); len(queue) > 0; queue = queue[1:] {
		v := queue[0].To
		if seen[v] {
			continue
		}
		seen[v] = true
		if block := v.Block(); block != nil && block.Kind == config.Managed {
			found = append(found, Place{Node: v.Node, Block: block})
			continue
		}
		for _, next := range v.Dependencies() {
			// Of all that is in a module, only its data sources are unknown for its depends_on.
			if next.To.Kind != addrs.Start || v.Kind == addrs.Block || v.Kind == addrs.Start {
				queue = append(queue, next)
			}
		}
	}
	return found
}
