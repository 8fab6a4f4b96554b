package syntax

import (
	"slices"
	"sort"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// tree is the syntax of one whole file, with the way up from each node. The model of a module will
// not do for edits: it merges overrides, and leaves out some blocks.
type tree struct {
	// body is nil for a file that is missing, broken or JSON.
	body *hclsyntax.Body
	// nodes has the blocks, arguments and expressions by their start, outer before inner.
	nodes   []hclsyntax.Node
	parents map[hclsyntax.Node]hclsyntax.Node
	// references are keyed by their first two names, such as var.x.
	references map[[2]string][]*hclsyntax.ScopeTraversalExpr
	open       []hclsyntax.Node
}

// newTree takes the syntax from the file's module, unless that is nil.
func newTree(file *source.File, module *config.Module) *tree {
	t := &tree{parents: map[hclsyntax.Node]hclsyntax.Node{}, open: []hclsyntax.Node{nil}}
	if module != nil {
		t.body = module.BodyOf(file)
	} else {
		t.body, _ = config.ParseBody(file)
	}
	if t.body != nil {
		_ = hclsyntax.Walk(t.body, t) // The walker reports nothing.
		slices.SortStableFunc(t.nodes, func(a, b hclsyntax.Node) int { return a.Range().Start.Byte - b.Range().Start.Byte })
	}
	t.references = map[[2]string][]*hclsyntax.ScopeTraversalExpr{}
	for _, node := range t.nodes {
		if reference, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && len(NamesOf(reference)) >= 2 {
			start := [2]string(NamesOf(reference))
			t.references[start] = append(t.references[start], reference)
		}
	}
	return t
}

// startingIn returns the nodes that start between two offsets, both included.
func (t *tree) startingIn(first, last int) []hclsyntax.Node {
	from := func(offset int) int {
		return sort.Search(len(t.nodes), func(i int) bool { return t.nodes[i].Range().Start.Byte >= offset })
	}
	return t.nodes[from(first):from(last+1)]
}

// Enter records a node, unless it only groups others.
func (t *tree) Enter(node hclsyntax.Node) hcl.Diagnostics {
	parent := t.open[len(t.open)-1]
	switch node.(type) {
	case *hclsyntax.Body, hclsyntax.Attributes, hclsyntax.Blocks, hclsyntax.ChildScope:
		node = parent
	default:
		t.nodes, t.parents[node] = append(t.nodes, node), parent
	}
	t.open = append(t.open, node)
	return nil
}

// Exit leaves a node.
func (t *tree) Exit(hclsyntax.Node) hcl.Diagnostics {
	t.open = t.open[:len(t.open)-1]
	return nil
}

// Parent returns nil for a top-level block.
func (f *Files) Parent(node hclsyntax.Node) hclsyntax.Node {
	return f.tree(node.Range().Filename).parents[node]
}

// Outer returns the nearest parent that is not a pair of parentheses, and its child on the way.
func (f *Files) Outer(expr hclsyntax.Expression) (hclsyntax.Node, hclsyntax.Expression) {
	for {
		parentheses, ok := f.Parent(expr).(*hclsyntax.ParenthesesExpr)
		if !ok {
			return f.Parent(expr), expr
		}
		expr = parentheses
	}
}

// TopBlock returns the top-level block that a node is in.
func (f *Files) TopBlock(node hclsyntax.Node) *hclsyntax.Block {
	for f.Parent(node) != nil {
		node = f.Parent(node)
	}
	block, _ := node.(*hclsyntax.Block)
	return block
}

// NodeAt returns the innermost node with exactly this range, or nil.
func (f *Files) NodeAt(at hcl.Range) hclsyntax.Node {
	for _, node := range slices.Backward(f.tree(at.Filename).startingIn(at.Start.Byte, at.Start.Byte)) {
		if node.Range().End.Byte == at.End.Byte {
			return node
		}
	}
	return nil
}

// ExprAt is NodeAt for an expression.
func (f *Files) ExprAt(at hcl.Range) hclsyntax.Expression {
	expr, _ := f.NodeAt(at).(hclsyntax.Expression)
	return expr
}

// ExprAround returns the innermost expression that holds a range, or nil.
func (f *Files) ExprAround(at hcl.Range) hclsyntax.Expression {
	for _, node := range slices.Backward(f.tree(at.Filename).startingIn(0, at.Start.Byte)) {
		if expr, ok := node.(hclsyntax.Expression); ok && Covers(expr.Range(), at) {
			return expr
		}
	}
	return nil
}

// BlockAt returns the block with this header, or nil.
func (f *Files) BlockAt(header hcl.Range) *hclsyntax.Block {
	block, _ := f.StatementAround(header).(*hclsyntax.Block)
	return block
}

// StatementAround returns the innermost argument or block that holds a range, or nil.
func (f *Files) StatementAround(at hcl.Range) hclsyntax.Node {
	for _, node := range slices.Backward(f.tree(at.Filename).startingIn(0, at.Start.Byte)) {
		if _, isExpression := node.(hclsyntax.Expression); !isExpression && Covers(node.Range(), at) {
			return node
		}
	}
	return nil
}

// UsesIn lists the references within a range that start with the given names.
func (f *Files) UsesIn(at hcl.Range, names ...string) []*hclsyntax.ScopeTraversalExpr {
	var found []*hclsyntax.ScopeTraversalExpr
	for _, node := range f.tree(at.Filename).startingIn(at.Start.Byte, at.End.Byte) {
		if reference, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && Covers(at, reference.Range()) {
			found = append(found, reference)
		}
	}
	return startingWith(found, names)
}

// UsesInFile is UsesIn for a whole file, and at least two names.
func (f *Files) UsesInFile(path string, names ...string) []*hclsyntax.ScopeTraversalExpr {
	return startingWith(slices.Clone(f.tree(path).references[[2]string(names)]), names)
}

func startingWith(references []*hclsyntax.ScopeTraversalExpr, names []string) []*hclsyntax.ScopeTraversalExpr {
	return slices.DeleteFunc(references, func(reference *hclsyntax.ScopeTraversalExpr) bool {
		have := NamesOf(reference)
		return len(have) < len(names) || !slices.Equal(have[:len(names)], names)
	})
}

// UsesInstanceKey reports whether an expression refers to each or count, which only its own block has.
func (f *Files) UsesInstanceKey(expr hclsyntax.Expression) bool {
	return len(f.UsesIn(expr.Range(), "each"))+len(f.UsesIn(expr.Range(), "count")) > 0
}

// Covers reports whether one range lies within another.
func Covers(outer, inner hcl.Range) bool {
	return outer.Filename == inner.Filename && outer.Start.Byte <= inner.Start.Byte && inner.End.Byte <= outer.End.Byte
}

// KeyUses lists the references to a loop's key variable.
func (f *Files) KeyUses(loop *hclsyntax.ForExpr) []*hclsyntax.ScopeTraversalExpr {
	if loop.KeyVar == "" {
		return nil
	}
	return slices.DeleteFunc(f.UsesIn(loop.Range(), loop.KeyVar), func(use *hclsyntax.ScopeTraversalExpr) bool {
		return f.Binder(use, loop.KeyVar) != loop
	})
}

// Binder returns the loop that declares a name as a node sees it, or nil.
func (f *Files) Binder(node hclsyntax.Node, name string) *hclsyntax.ForExpr {
	for ; node != nil; node = f.Parent(node) {
		loop, ok := f.Parent(node).(*hclsyntax.ForExpr)
		if ok && node != loop.CollExpr && (loop.KeyVar == name || loop.ValVar == name) {
			return loop
		}
	}
	return nil
}

// IsInDependsOn reports whether a node is part of a depends_on argument.
func (f *Files) IsInDependsOn(node hclsyntax.Node) bool {
	argument, ok := f.StatementAround(node.Range()).(*hclsyntax.Attribute)
	return ok && argument.Name == "depends_on"
}

// Whole returns the chain of accesses that an expression starts.
func (f *Files) Whole(expr hclsyntax.Expression) hclsyntax.Expression {
	for Accessed(f.Parent(expr)) == expr {
		expr = f.Parent(expr).(hclsyntax.Expression)
	}
	return expr
}
