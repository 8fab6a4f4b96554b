package graph

import (
	"cmp"
	"math"
	"slices"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/config"
)

// Cycle is a loop of dependencies: each edge leads to the vertex that the next one starts at, and the
// last one back to where the first starts.
type Cycle []Edge

// Cycles returns the shortest loop of each group of declarations that wait for one another, among
// all that some vertices wait for.
func Cycles(from []Vertex) (found []Cycle) {
	if len(from) == 0 || !from[0].Node.tree.mayHaveCycle(from) {
		return nil
	}
	s := &cycleSearch{dependencies: Vertex.appendCertainDependencies}
	s.visitAll(from)
	for _, group := range s.groups {
		found = append(found, shortestLoop(group))
	}
	return found
}

// mayHaveCycle adds to the tree's own search, which visits each vertex once for all who ask.
func (t *tree) mayHaveCycle(from []Vertex) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.search.visitAll(from)
	return len(t.search.groups) > 0
}

// MayBeInCycle reports whether a declaration waits for itself, also through a module that is only partly read.
func (v Vertex) MayBeInCycle() bool {
	t := v.Node.tree
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.search.visitAll([]Vertex{v})
	return t.search.order[v] == inCycle
}

// CycleStarts lists a vertex of every loop in the module and below it.
func (n *Node) CycleStarts() []Vertex {
	var all []Vertex
	n.Descend(func(node *Node) bool {
		if node.Module == nil || config.Derived(node.Module, findOrder) == inOrder {
			return true
		}
		all = node.appendDeclarations(all)
		return false
	})
	return all
}

func (n *Node) appendDeclarations(all []Vertex) []Vertex {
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

// cycleSearch finds the groups of vertices that wait for one another, with Tarjan's algorithm.
type cycleSearch struct {
	dependencies func(Vertex, []Edge) []Edge
	// order numbers the vertices as they are met, from 1. Once their group is known it is finished or inCycle.
	order map[Vertex]int
	stack []Vertex
	// edges has those of each vertex that is being visited.
	edges  []Edge
	groups [][]Vertex
}

const finished, inCycle = math.MaxInt, math.MaxInt - 1

func (s *cycleSearch) visitAll(from []Vertex) {
	if s.order == nil {
		s.order = make(map[Vertex]int, 2*len(from))
	}
	for _, v := range from {
		if s.order[v] == 0 {
			s.visit(v)
		}
	}
}

// visit returns the earliest vertex on the stack that v leads back to.
func (s *cycleSearch) visit(v Vertex) int {
	own, depth := len(s.order)+1, len(s.stack)
	s.order[v], s.stack = own, append(s.stack, v)
	earliest, waitsForItself := own, false
	outer := len(s.edges)
	s.edges = s.dependencies(v, s.edges)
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
	group, state := s.stack[depth:], finished
	if len(group) > 1 || waitsForItself {
		s.groups, state = append(s.groups, slices.Clone(group)), inCycle
	}
	for _, member := range group {
		s.order[member] = state
	}
	s.stack = s.stack[:depth]
	return finished
}

// appendLikelyDependencies leaves out what is no edge for the engine: the checks that run after a
// declaration has its value, a block's depends_on of itself, and whatever a missing module may use.
func (v Vertex) appendLikelyDependencies(edges []Edge) []Edge {
	if v.Node.Module == nil && v.Kind == addrs.End || v.Name == addrs.Imports {
		return edges
	}
	all := v.appendDependencies(edges)
	likely := slices.DeleteFunc(all[len(edges):], func(edge Edge) bool {
		waitsForItself := edge.To == v && v.Block() != nil && v.Block().DependsOn.Holds(edge.Reference)
		return edge.late || waitsForItself || edge.To.isDefault()
	})
	return all[:len(edges)+len(likely)]
}

// appendCertainDependencies also leaves out a whole module that is partly read. An output in its broken text may be all that is meant.
func (v Vertex) appendCertainDependencies(edges []Edge) []Edge {
	all := v.appendLikelyDependencies(edges)
	certain := slices.DeleteFunc(all[len(edges):], func(edge Edge) bool { return edge.To.Kind == addrs.End && edge.To.Node.isPartlyRead() })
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
