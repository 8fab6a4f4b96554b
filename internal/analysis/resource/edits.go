package resource

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// editBehindCreation finds the line that makes an object new since the base: the header of the
// outermost block that the base lacks, or else what gives a block its new instance.
func (o *object) editBehindCreation() (hcl.Range, bool) {
	if o.planner.before() == nil {
		return hcl.Range{}, false
	}
	blocks := []*eval.Expansion{o.made}
	for in := o.in; in.Parent != nil; in = in.Parent {
		blocks = slices.Insert(blocks, 0, in.Parent.Expand(in.Node.Call))
	}
	in, path := o.planner.before().Root, o.path()
	for depth, x := range blocks {
		if in.Node.Module == nil {
			return x.In.Node.Call.Header, true
		}
		block := in.Node.Module.ByAddress[x.Block.Address]
		if block == nil {
			return x.Block.Header, true
		}
		i, found := in.Expand(block).Position(path[depth].Index)
		if !found {
			return o.planner.editBehindInstances(x)
		}
		if block.Kind == config.Call {
			in = in.Expand(block).Child(i)
		}
	}
	return hcl.Range{}, false
}

// editBehindInstances finds the line that changes which instances a block has.
func (p *planner) editBehindInstances(x *eval.Expansion) (hcl.Range, bool) {
	if p.ev.RepetitionArgument(x.Block) == nil {
		return x.Block.Header, true
	}
	return p.editBehind(x.In, x.Outcome.Value, func(module *config.Module) []hclsyntax.Node {
		if block := module.ByAddress[x.Block.Address]; block != nil {
			return graph.RepetitionSyntax(block)
		}
		return nil
	})
}

// editBehindArgument finds the line that changes an argument.
func (o *object) editBehindArgument(name string) (hcl.Range, bool) {
	return o.planner.editBehind(o.in, o.set(name), func(module *config.Module) []hclsyntax.Node {
		return argumentSyntax(module.ByAddress[o.block.Address], name)
	})
}

// argumentSyntax returns what a block, which may be nil, writes for an argument. If that refers to
// each, it includes the block's for_each.
func argumentSyntax(block *config.Block, name string) []hclsyntax.Node {
	if block == nil {
		return nil
	}
	var nodes []hclsyntax.Node
	if attribute := block.Body.Attributes[name]; attribute != nil {
		nodes = append(nodes, attribute)
	}
	for _, nested := range block.Body.Blocks {
		if config.BlockName(nested) == name {
			nodes = append(nodes, nested)
		}
	}
	if slices.ContainsFunc(graph.References(nodes...), func(t hcl.Traversal) bool { return t.RootName() == "each" }) {
		nodes = append(nodes, graph.RepetitionSyntax(block)...)
	}
	return nodes
}

// passage is a declaration's syntax. It is found by name, so that the base's version can be found too.
type passage struct {
	node *graph.Node
	find func(*config.Module) []hclsyntax.Node
}

// editBehind searches the text that a value comes from, nearest first, and then the files that it
// reads, for a line that the base does not have.
func (p *planner) editBehind(in *eval.Instance, v *value.Value, find func(*config.Module) []hclsyntax.Node) (hcl.Range, bool) {
	now, before := p.ev.World, p.before().World
	seen := map[graph.Vertex]bool{}
	for queue := []passage{{in.Node, find}}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		syntax := next.find(next.node.Module)
		if old := before.Root.Counterpart(next.node); old != nil {
			if at, found := newLine(now, rangesOf(syntax), before, rangesOf(next.find(old.Module))); found {
				return at, true
			}
		}
		for _, edge := range next.node.Edges(syntax...) {
			if seen[edge.To] {
				continue
			}
			seen[edge.To] = true
			if name := edge.To.Name; name.Kind == addrs.Variable && edge.To.Node.Parent == nil {
				if at, found := newLine(now, assigned(now, name.Name), before, assigned(before, name.Name)); found {
					return at, true
				}
			}
			queue = append(queue, passagesOf(edge.To)...)
		}
	}
	if v == nil {
		return hcl.Range{}, false
	}
	for _, input := range value.Examine(v).Inputs.Only(value.FileContent) {
		whole := []hcl.Range{{Filename: input.Path, Start: hcl.InitialPos, End: hcl.Pos{Line: maxLines}}}
		if at, found := newLine(now, whole, before, whole); found {
			return at, true
		}
	}
	return hcl.Range{}, false
}

const maxLines = 1 << 30

// passagesOf returns the syntax that gives a vertex its value.
func passagesOf(v graph.Vertex) []passage {
	node := v.Node
	own := func(find func(*config.Module) hclsyntax.Expression) passage {
		return passage{node, func(module *config.Module) []hclsyntax.Node {
			if expr := find(module); expr != nil {
				return []hclsyntax.Node{expr}
			}
			return nil
		}}
	}
	switch d := v.Name; d.Kind {
	case addrs.Local:
		return []passage{own(func(m *config.Module) hclsyntax.Expression { return orZero(m.Locals[d.Name]).Expr })}
	case addrs.Output:
		return []passage{own(func(m *config.Module) hclsyntax.Expression { return orZero(m.Outputs[d.Name]).Expr })}
	case addrs.Variable:
		if node.Parent != nil && node.Call.Body.Attributes[d.Name] != nil {
			return []passage{{node.Parent, func(m *config.Module) []hclsyntax.Node { return argumentSyntax(m.ByAddress[node.Call.Address], d.Name) }}}
		}
		return []passage{own(func(m *config.Module) hclsyntax.Expression { return orZero(m.Variables[d.Name]).Default })}
	case addrs.Block:
		return []passage{{node, func(m *config.Module) []hclsyntax.Node {
			if block := m.ByAddress[d.Name]; block != nil {
				return append(graph.RepetitionSyntax(block), block.Body)
			}
			return nil
		}}}
	}
	return nil
}

func orZero[T any](declaration *T) *T {
	if declaration == nil {
		return new(T)
	}
	return declaration
}

// assigned returns the place in a variables file or a Terragrunt unit that sets a root variable, if any.
func assigned(w *eval.World, name string) []hcl.Range {
	switch assignment, _ := w.Assignment(name); {
	case assignment.Expr != nil:
		return []hcl.Range{assignment.Expr.Range()}
	case assignment.NameRange.Filename != "":
		return []hcl.Range{assignment.NameRange}
	}
	return nil
}

func rangesOf(nodes []hclsyntax.Node) []hcl.Range {
	ranges := make([]hcl.Range, len(nodes))
	for i, node := range nodes {
		ranges[i] = node.Range()
	}
	return ranges
}
