package fix

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// tree is the syntax of one whole file, with the way up from each node. The model of a module will
// not do for edits: it merges overrides, and leaves out blocks that have no say in a count.
type tree struct {
	// body is nil for a file that is missing, broken or JSON.
	body *hclsyntax.Body
	// nodes has the blocks, arguments and expressions by their start, outer before inner.
	nodes   []hclsyntax.Node
	parents map[hclsyntax.Node]hclsyntax.Node
	open    []hclsyntax.Node
}

func (p *problem) tree(path string) *tree {
	file := p.files[path]
	if file == nil || config.IsJSON(path) {
		return &tree{}
	}
	if p.trees[path] == nil {
		p.trees[path] = p.forest.treeOf(file)
	}
	return p.trees[path]
}

// forest shares trees among the problems of a project. It keeps the first version of each file,
// which is the unedited one: a file is parsed before it is edited.
type forest struct{ byPath sync.Map }

type planted struct {
	file *source.File
	tree func() *tree
}

func (f *forest) treeOf(file *source.File) *tree {
	entry, _ := f.byPath.LoadOrStore(file.Path, planted{file, sync.OnceValue(func() *tree { return newTree(file) })})
	if first := entry.(planted); bytes.Equal(first.file.Text, file.Text) {
		return first.tree()
	}
	return newTree(file)
}

func newTree(file *source.File) *tree {
	t := &tree{parents: map[hclsyntax.Node]hclsyntax.Node{}, open: []hclsyntax.Node{nil}}
	if t.body, _ = config.ParseBody(file); t.body != nil {
		_ = hclsyntax.Walk(t.body, t) // The walker reports nothing.
		slices.SortStableFunc(t.nodes, func(a, b hclsyntax.Node) int { return a.Range().Start.Byte - b.Range().Start.Byte })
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

func (p *problem) parent(node hclsyntax.Node) hclsyntax.Node {
	return p.tree(node.Range().Filename).parents[node]
}

// outer returns the nearest parent that is not a pair of parentheses, and its child on the way.
func (p *problem) outer(expr hclsyntax.Expression) (hclsyntax.Node, hclsyntax.Expression) {
	for {
		parentheses, ok := p.parent(expr).(*hclsyntax.ParenthesesExpr)
		if !ok {
			return p.parent(expr), expr
		}
		expr = parentheses
	}
}

// topBlock returns the top-level block that a node is in.
func (p *problem) topBlock(node hclsyntax.Node) *hclsyntax.Block {
	for p.parent(node) != nil {
		node = p.parent(node)
	}
	block, _ := node.(*hclsyntax.Block)
	return block
}

// nodeAt returns the innermost node with exactly this range, or nil.
func (p *problem) nodeAt(at hcl.Range) hclsyntax.Node {
	for _, node := range slices.Backward(p.tree(at.Filename).startingIn(at.Start.Byte, at.Start.Byte)) {
		if node.Range().End.Byte == at.End.Byte {
			return node
		}
	}
	return nil
}

func (p *problem) exprAt(at hcl.Range) hclsyntax.Expression {
	expr, _ := p.nodeAt(at).(hclsyntax.Expression)
	return expr
}

// exprAround returns the innermost expression that holds a range, or nil.
func (p *problem) exprAround(at hcl.Range) hclsyntax.Expression {
	for _, node := range slices.Backward(p.tree(at.Filename).startingIn(0, at.Start.Byte)) {
		if expr, ok := node.(hclsyntax.Expression); ok && covers(expr.Range(), at) {
			return expr
		}
	}
	return nil
}

// blockAt returns the block with this header, or nil.
func (p *problem) blockAt(header hcl.Range) *hclsyntax.Block {
	block, _ := p.statementAround(header).(*hclsyntax.Block)
	return block
}

// statementAround returns the innermost argument or block that holds a range, or nil.
func (p *problem) statementAround(at hcl.Range) hclsyntax.Node {
	for _, node := range slices.Backward(p.tree(at.Filename).startingIn(0, at.Start.Byte)) {
		if _, isExpression := node.(hclsyntax.Expression); !isExpression && covers(node.Range(), at) {
			return node
		}
	}
	return nil
}

// uses lists the references in a module that start with the given names. It reports false if a file
// that cannot be searched may have more.
func (p *problem) uses(module *placed, names ...string) ([]*hclsyntax.ScopeTraversalExpr, bool) {
	var found []*hclsyntax.ScopeTraversalExpr
	for _, file := range module.Files {
		if !bytes.Contains(file.Text, []byte(names[len(names)-1])) {
			continue
		}
		body := p.tree(file.Path).body
		if body == nil {
			return nil, false
		}
		found = append(found, p.usesIn(file.Range(0, len(file.Text)), names...)...)
	}
	return found, true
}

// usesIn lists the references within a range that start with the given names.
func (p *problem) usesIn(at hcl.Range, names ...string) []*hclsyntax.ScopeTraversalExpr {
	var found []*hclsyntax.ScopeTraversalExpr
	for _, node := range p.tree(at.Filename).startingIn(at.Start.Byte, at.End.Byte) {
		if reference, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && covers(at, reference.Range()) {
			if have := namesOf(reference); len(have) >= len(names) && slices.Equal(have[:len(names)], names) {
				found = append(found, reference)
			}
		}
	}
	return found
}

func covers(outer, inner hcl.Range) bool {
	return outer.Filename == inner.Filename && outer.Start.Byte <= inner.Start.Byte && inner.End.Byte <= outer.End.Byte
}

func (p *problem) slice(at hcl.Range) string { return string(p.files[at.Filename].Slice(at)) }

func (p *problem) text(node hclsyntax.Node) string { return p.slice(node.Range()) }

func (p *problem) brief(node hclsyntax.Node) string { return brief(p.text(node)) }

// brief puts code on one line and cuts it short, for a title.
func brief(code string) string {
	const limit = 60
	// A title's first colon starts what it says about effects.
	text := []rune(strings.ReplaceAll(strings.Join(strings.Fields(code), " "), ": ", ":"))
	if len(text) > limit {
		return string(text[:limit]) + "…"
	}
	return string(text)
}

// beforeOnLine is the text between the start of a range's line and the range.
func (p *problem) beforeOnLine(at hcl.Range) string {
	before := p.files[at.Filename].Text[:at.Start.Byte]
	return string(before[bytes.LastIndexByte(before, '\n')+1:])
}

func (p *problem) startsLine(at hcl.Range) bool { return strings.TrimSpace(p.beforeOnLine(at)) == "" }

func (p *problem) indentOf(at hcl.Range) string {
	before := p.beforeOnLine(at)
	return before[:len(before)-len(strings.TrimLeft(before, " \t"))]
}
