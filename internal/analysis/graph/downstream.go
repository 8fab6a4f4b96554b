package graph

import (
	"strings"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/config"
)

// Reach is a set of vertices that holds, with each, all that reads it: what an edit may change, or
// where a value may flow. A module's Start stands for everything in the module.
type Reach struct {
	// Stop, if set, picks the vertices whose readers are left out.
	Stop func(Vertex) bool

	names map[*Node]map[addrs.Name]bool
}

// Add puts in a vertex and all that is downstream of it. It need not be declared any more.
func (r *Reach) Add(first Vertex) {
	if r.names == nil {
		r.names = map[*Node]map[addrs.Name]bool{}
	}
	var pending []Vertex
	visit := func(v Vertex) {
		if r.names[v.Node] == nil {
			r.names[v.Node] = map[addrs.Name]bool{}
		}
		if !r.Has(v) {
			r.names[v.Node][v.Name] = true
			pending = append(pending, v)
		}
	}
	for visit(first); len(pending) > 0; {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if r.Stop == nil || !r.Stop(v) {
			v.dependents(visit)
		}
	}
}

// Has reports whether a vertex is in the set.
func (r *Reach) Has(v Vertex) bool {
	names := r.names[v.Node]
	return names[v.Name] || names[addrs.Name{Kind: addrs.Start}]
}

// Touches reports whether anything in a module is in the set.
func (r *Reach) Touches(node *Node) bool { return r.names[node] != nil }

// Any reports whether any vertex that was added or reached passes a test.
func (r *Reach) Any(test func(Vertex) bool) bool {
	for node, names := range r.names {
		for name := range names {
			if test(Vertex{node, name}) {
				return true
			}
		}
	}
	return false
}

// dependents visits what waits for a vertex directly.
func (v Vertex) dependents(visit func(Vertex)) {
	n := v.Node
	if n.Module != nil {
		for _, reader := range Readers(n.Module, v.Name) {
			visit(Vertex{n, reader})
		}
	}
	switch v.Kind {
	case addrs.Local, addrs.Instances, addrs.Result, addrs.Files:
		return
	case addrs.Output:
		n.results(visit, func(output string) bool { return output == v.Name.Name })
	case addrs.Block:
		if child := n.Called(v.Name.Name); child != nil {
			visit(child.start())
		}
	case addrs.Argument:
		if child := n.Called(v.Name.Name); child != nil {
			visit(Vertex{child, addrs.Name{Kind: addrs.Variable, Name: v.Part}})
		}
	case addrs.Provider:
		n.users(v.Name.Name, visit)
	case addrs.Start:
		n.results(visit, func(string) bool { return true })
		n.Walk(func(below *Node) { visit(below.start()) })
		n = n.Parent
	case addrs.End:
		n.results(visit, func(output string) bool { return !n.hasOutput(output) })
		n = n.Parent
	}
	if n != nil {
		visit(n.end())
	}
}

// results visits what the caller reads of some of the module's outputs.
func (n *Node) results(visit func(Vertex), wanted func(output string) bool) {
	if n.Parent == nil {
		return
	}
	for _, result := range Results(n.Parent.Module, n.Call.Address) {
		if wanted(result.Part) {
			visit(Vertex{n.Parent, result})
		}
	}
}

// users visits the blocks that may use a provider configuration, under whatever name it is passed to them.
func (n *Node) users(configuration string, visit func(Vertex)) {
	localName, _, _ := strings.Cut(configuration, ".")
	address := n.Module.ProviderAddress(localName)
	n.Walk(func(node *Node) {
		if node.Module == nil {
			return
		}
		for _, b := range node.Module.Blocks {
			if b.Kind != config.Call && (b.Provider == localName || node.Module.ProviderAddress(b.Provider) == address) {
				visit(Vertex{node, addrs.Of(b)})
			}
		}
	})
}
