package graph

import (
	"cmp"
	"math"
	"slices"

	"tfknown-ls/internal/analysis/addrs"
)

// Cycle is a loop of dependencies: each edge leads to the vertex that the next one starts at, and the
// last one back to where the first starts.
type Cycle []Edge

// Cycles returns the shortest loop of each group of declarations that wait for one another, among
// all that some vertices wait for. It finds the groups with Tarjan's algorithm.
func Cycles(from []Vertex) []Cycle {
	s := &cycleSearch{order: make(map[Vertex]int, 2*len(from))}
	for _, v := range from {
		if s.order[v] == 0 {
			s.visit(v)
		}
	}
	return s.found
}

// Declarations lists a vertex of every loop in the module and below it.
func (n *Node) Declarations() []Vertex {
	var all []Vertex
	n.Walk(func(node *Node) {
		if node.Module == nil {
			return
		}
		// Every loop passes through a block, an output or a local.
		for _, block := range node.Module.Blocks {
			all = append(all, Place{Node: node, Block: block}.Vertex())
		}
		for name := range node.Module.Locals {
			all = append(all, Vertex{node, addrs.Name{Kind: addrs.Local, Name: name}})
		}
		for name := range node.Module.Outputs {
			all = append(all, Vertex{node, addrs.Name{Kind: addrs.Output, Name: name}})
		}
		all = append(all, node.end())
	})
	return all
}

type cycleSearch struct {
	// order numbers the vertices as they are met, from 1. It is finished once their group is known.
	order map[Vertex]int
	stack []Vertex
	// edges has those of each vertex that is being visited.
	edges []Edge
	found []Cycle
}

const finished = math.MaxInt

// visit returns the earliest vertex on the stack that v leads back to.
func (s *cycleSearch) visit(v Vertex) int {
	own, depth := len(s.order)+1, len(s.stack)
	s.order[v], s.stack = own, append(s.stack, v)
	earliest, waitsForItself := own, false
	outer := len(s.edges)
	s.edges = v.appendCertainDependencies(s.edges)
	for _, edge := range s.edges[outer:] {
		order := s.order[edge.To]
		if order == 0 {
			order = s.visit(edge.To)
		}
		earliest, waitsForItself = min(earliest, order), waitsForItself || edge.To == v
	}
	s.edges = s.edges[:outer]
	if earliest < own {
		return earliest
	}
	group := s.stack[depth:]
	if len(group) > 1 || waitsForItself {
		s.found = append(s.found, shortestLoop(group))
	}
	for _, member := range group {
		s.order[member] = finished
	}
	s.stack = s.stack[:depth]
	return finished
}

// appendCertainDependencies leaves out what may not be an edge for the engine: the checks that run after a
// declaration has its value, a block's depends_on of itself, and whatever a missing module may use.
func (v Vertex) appendCertainDependencies(edges []Edge) []Edge {
	if v.Node.Module == nil && v.Kind == addrs.End || v.Name == addrs.Imports {
		return edges
	}
	all := v.appendDependencies(edges)
	certain := slices.DeleteFunc(all[len(edges):], func(edge Edge) bool {
		waitsForItself := edge.To == v && v.Block() != nil && v.Block().DependsOn.Holds(edge.Reference)
		return edge.late || waitsForItself || edge.To.isDefault() || edge.To.Kind == addrs.End && edge.To.Node.isPartlyRead()
	})
	return all[:len(edges)+len(certain)]
}

// isDefault picks out a variable that no call sets. It waits only for its module's Start, as its readers do.
func (v Vertex) isDefault() bool {
	return v.Kind == addrs.Variable && (v.Node.Parent == nil || v.Node.Call.Body.Attributes[v.Name.Name] == nil)
}

func (n *Node) isPartlyRead() bool { return n.Module == nil || len(n.Module.Problems) > 0 }

// maxLoopStarts bounds the members of a group from which a loop is looked for.
const maxLoopStarts = 32

// shortestLoop gives the same loop in whatever order the group was found.
func shortestLoop(group []Vertex) (shortest Cycle) {
	members := make(map[Vertex]bool, len(group))
	for _, v := range group {
		members[v] = true
	}
	starts := slices.SortedFunc(slices.Values(group), func(a, b Vertex) int {
		return cmp.Or(cmp.Compare(a.Node.Key, b.Node.Key), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name.Name, b.Name.Name))
	})
	for _, start := range starts[:min(len(starts), maxLoopStarts)] {
		if loop := loopThrough(start, members); shortest == nil || len(loop) < len(shortest) {
			shortest = loop
		}
	}
	return shortest
}

func loopThrough(start Vertex, members map[Vertex]bool) Cycle {
	// back has, for each vertex, the edge that first led to it, turned round.
	back := map[Vertex]Edge{}
	for queue := []Vertex{start}; back[start].To.Node == nil; queue = queue[1:] {
		for _, edge := range queue[0].appendCertainDependencies(nil) {
			if _, seen := back[edge.To]; !seen && members[edge.To] {
				back[edge.To], queue = Edge{To: queue[0], Reference: edge.Reference}, append(queue, edge.To)
			}
		}
	}
	var loop Cycle
	for at := start; len(loop) == 0 || at != start; at = back[at].To {
		loop = append(loop, Edge{To: at, Reference: back[at].Reference})
	}
	slices.Reverse(loop)
	return loop
}

// String is the address of the declaration, or of the module for its Start or End.
func (v Vertex) String() string {
	if v.Kind == addrs.Start || v.Kind == addrs.End {
		return v.Node.Address()
	}
	return addrs.Qualify(v.Node.Address(), v.Name.String())
}
