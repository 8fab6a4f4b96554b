package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
)

// vertex is a declaration in the engine's dependency graph, which ignores instances and values.
type vertex struct {
	node *Node
	// declaration is a *config.Block other than a call, a Variable, Local or Output, a
	// providerConfig or a boundary.
	declaration any
}

// edge joins a vertex to another one. Its reference is nil where no text causes it.
type edge struct {
	to        vertex
	reference hcl.Traversal
}

// providerConfig is a provider block, by name or name.alias.
type providerConfig string

type boundary uint8

const (
	// opening precedes everything in a module: the call's count, for_each and depends_on.
	opening boundary = iota
	// closing follows everything in it, and is what a reference to the whole call means.
	closing
)

// References lists what some syntax refers to, in source order.
func References(nodes ...hclsyntax.Node) []hcl.Traversal {
	var traversals []hcl.Traversal
	var visit func(hclsyntax.Expression)
	visit = func(expr hclsyntax.Expression) {
		if reference, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok {
			traversals = append(traversals, reference.Traversal)
		}
		config.EachOperand(expr, visit)
	}
	for _, node := range nodes {
		switch node := node.(type) {
		case *hclsyntax.Block:
			config.EachArgument(node.Body, visit)
		case *hclsyntax.Body:
			config.EachArgument(node, visit)
		case *hclsyntax.Attribute:
			visit(node.Expr)
		case hclsyntax.Expression:
			visit(node)
		}
	}
	slices.SortStableFunc(traversals, func(a, b hcl.Traversal) int {
		return a[0].SourceRange().Start.Byte - b[0].SourceRange().Start.Byte
	})
	return traversals
}

// repetitionSyntax returns the block's count, for_each and enabled.
func repetitionSyntax(block *config.Block) []hclsyntax.Node {
	var nodes []hclsyntax.Node
	for _, attribute := range []*hclsyntax.Attribute{block.Count, block.ForEach, block.Enabled} {
		if attribute != nil {
			nodes = append(nodes, attribute.Expr)
		}
	}
	return nodes
}

func conditionSyntax(conditions []config.Condition) []hclsyntax.Node {
	var nodes []hclsyntax.Node
	for _, condition := range conditions {
		if nodes = append(nodes, condition.Test); condition.Message != nil {
			nodes = append(nodes, condition.Message)
		}
	}
	return nodes
}

func entriesOf(dependsOn *config.DependsOn) []hcl.Traversal {
	if dependsOn == nil {
		return nil
	}
	return dependsOn.Entries
}

// target returns the vertex that a reference in the module leads to.
func (n *Node) target(traversal hcl.Traversal) (vertex, bool) {
	switch name := config.NameAt(traversal, 1); traversal.RootName() {
	case "var":
		variable, ok := n.Module.Variables[name]
		return vertex{n, variable}, ok
	case "local":
		local, ok := n.Module.Locals[name]
		return vertex{n, local}, ok
	}
	block, used := BlockOf(n.Module, traversal)
	if block == nil || block.Kind != config.Call {
		return vertex{n, block}, block != nil
	}
	child := n.Child(block)
	name := config.NameAt(traversal, used)
	if name == "" {
		name = config.NameAt(traversal, used+1)
	}
	if child.Module != nil && child.Module.Outputs[name] != nil {
		return vertex{child, child.Module.Outputs[name]}, true
	}
	return vertex{child, closing}, true
}

func (n *Node) targets(traversals []hcl.Traversal) []edge {
	var edges []edge
	for _, traversal := range traversals {
		if v, ok := n.target(traversal); ok {
			edges = append(edges, edge{to: v, reference: traversal})
		}
	}
	return edges
}

// dependencies returns what a vertex waits for directly.
func (w *World) dependencies(v vertex) []edge {
	edges, ok := w.edges[v]
	if !ok {
		edges = v.findDependencies()
		if v.declaration != opening {
			edges = append(edges, edge{to: vertex{v.node, opening}})
		}
		w.edges[v] = edges
	}
	return edges
}

func (v vertex) findDependencies() []edge {
	n := v.node
	switch d := v.declaration.(type) {
	case *config.Local:
		if d.Expr != nil {
			return n.targets(References(d.Expr))
		}
	case *config.Output:
		if d.Expr != nil {
			return n.targets(append(References(append(conditionSyntax(d.Conditions), d.Expr)...), entriesOf(d.DependsOn)...))
		}
	case *config.Variable:
		edges := n.targets(References(conditionSyntax(d.Validations)...))
		if n.Parent != nil && n.Call.Body.Attributes[d.Name] != nil {
			return append(n.Parent.targets(References(n.Call.Body.Attributes[d.Name].Expr)), edges...)
		}
		return edges
	case *config.Block:
		syntax := append(slices.Concat(repetitionSyntax(d), conditionSyntax(d.Conditions)), d.Body)
		for _, expr := range d.ReplaceTriggeredBy {
			syntax = append(syntax, expr)
		}
		for _, block := range d.Provisioning {
			syntax = append(syntax, block)
		}
		edges := n.targets(append(References(syntax...), entriesOf(d.DependsOn)...))
		if home, name := n.providerOf(d); home != nil && home.Module.ProviderBodies[name] != nil {
			edges = append(edges, edge{to: vertex{home, providerConfig(name)}})
		}
		return edges
	case providerConfig:
		var syntax []hclsyntax.Node
		for _, body := range n.Module.ProviderBodies[string(d)] {
			syntax = append(syntax, body)
		}
		return n.targets(References(syntax...))
	case boundary:
		if d == closing {
			return n.contents()
		}
		if n.Parent != nil {
			edges := n.Parent.targets(append(References(repetitionSyntax(n.Call)...), entriesOf(n.Call.DependsOn)...))
			return append(edges, edge{to: vertex{n.Parent, opening}})
		}
	}
	return nil
}

// contents leaves out locals and outputs, which lead to nothing that is not here already.
func (n *Node) contents() []edge {
	if n.Module == nil {
		return n.Parent.targets(References(n.Call.Body))
	}
	var edges []edge
	for _, block := range n.Module.Blocks {
		if block.Kind == config.Call {
			edges = append(edges, edge{to: vertex{n.Child(block), closing}})
		} else {
			edges = append(edges, edge{to: vertex{n, block}})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.Module.Variables)) {
		edges = append(edges, edge{to: vertex{n, n.Module.Variables[name]}})
	}
	return edges
}

// upstream visits start and all that it waits for, nearest first, until visit returns false. It
// returns, for each vertex that it met, the edge back towards start.
func (w *World) upstream(start vertex, visit func(vertex) bool) map[vertex]edge {
	ways, queue := map[vertex]edge{start: {}}, []vertex{start}
	for i := 0; i < len(queue) && visit(queue[i]); i++ {
		for _, next := range w.dependencies(queue[i]) {
			if _, seen := ways[next.to]; !seen {
				ways[next.to] = edge{queue[i], next.reference}
				queue = append(queue, next.to)
			}
		}
	}
	return ways
}

// Place is a block at one place in the call tree.
type Place struct {
	Node  *Node
	Block *config.Block
	// Input narrows a call to the value that it gives one variable.
	Input string
}

func (p Place) vertex() vertex {
	switch module, name := p.Node.Module, p.Block.Name; p.Block.Kind {
	case config.Call:
		child := p.Node.Child(p.Block)
		if child.Module != nil && child.Module.Variables[p.Input] != nil {
			return vertex{child, child.Module.Variables[p.Input]}
		} else if p.Input != "" {
			return vertex{child, closing}
		}
		return vertex{child, opening}
	case config.LocalValue:
		return vertex{p.Node, module.Locals[name]}
	case config.OutputValue:
		return vertex{p.Node, module.Outputs[name]}
	case config.InputVariable:
		return vertex{p.Node, module.Variables[name]}
	case config.ProviderBlock:
		return vertex{p.Node, providerConfig(name)}
	default:
		return vertex{p.Node, p.Block}
	}
}

func (w *World) upstreamOf(block Place) map[vertex]bool {
	all := map[vertex]bool{}
	w.upstream(block.vertex(), func(v vertex) bool {
		all[v] = true
		return true
	})
	return all
}

// FirstOf returns a function that finds the first of some blocks that the engine evaluates before another.
func (w *World) FirstOf(blocks []Place) func(later Place) (Place, bool) {
	byVertex := make(map[vertex]Place, len(blocks))
	for _, block := range blocks {
		byVertex[block.vertex()] = block
	}
	return func(later Place) (found Place, ok bool) {
		start := later.vertex()
		if _, own := byVertex[start]; len(byVertex) > 1 || len(byVertex) == 1 && !own {
			w.upstream(start, func(v vertex) bool {
				found, ok = byVertex[v]
				ok = ok && v != start
				return !ok
			})
		}
		return found, ok
	}
}
