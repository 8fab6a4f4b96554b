package analysis

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
)

// surroundings is the syntax around a cursor, which gives an expression there its each, count and loop symbols.
type surroundings struct {
	// block is nil in a local value, an output and a variable.
	block *config.Block
	// nodes has the blocks, arguments and expressions that hold the cursor, outermost first.
	nodes []hclsyntax.Node
}

func surroundingsAt(module *config.Module, c cursor) surroundings {
	for _, local := range module.Locals {
		if local.Expr != nil && c.in(local.Expr.Range()) {
			return surroundings{nodes: nodesAt(local.Expr, c)}
		}
	}
	for _, output := range module.Outputs {
		if !output.Broken && c.in(output.Syntax.Range()) {
			return surroundings{nodes: nodesAt(output.Syntax, c)}
		}
	}
	for _, variable := range module.Variables {
		for _, validation := range variable.Validations {
			if !variable.Broken && c.in(validation.Test.Range()) {
				return surroundings{nodes: nodesAt(validation.Test, c)}
			}
		}
	}
	for _, block := range slices.Concat(module.Blocks, module.Standalone) {
		if !block.Broken && block.Syntax != nil && (c.in(block.Header) || c.in(block.Syntax.Body.Range())) {
			return surroundings{block, nodesAt(block.Syntax.Body, c)}
		}
	}
	return surroundings{}
}

// nodesAt leaves out the nodes that mean nothing alone: the text in a template, the key of an
// object's attribute, and the ".id" of aws_subnet.a[*].id.
func nodesAt(top hclsyntax.Node, c cursor) (nodes []hclsyntax.Node) {
	_ = hclsyntax.VisitAll(top, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node.(type) {
		case *hclsyntax.LiteralValueExpr, *hclsyntax.ObjectConsKeyExpr:
		case hclsyntax.Expression, *hclsyntax.Block, *hclsyntax.Attribute:
			if c.in(node.Range()) {
				nodes = append(nodes, node)
			}
		}
		return nil
	})
	for i, node := range nodes {
		if splat, ok := node.(*hclsyntax.SplatExpr); ok && c.offset >= splat.MarkerRange.Start.Byte {
			return nodes[:i+1]
		}
	}
	return nodes
}

// repeats reports whether a span is in the block's own count, for_each or enabled.
func (around surroundings) repeats(span hcl.Range) bool {
	block := around.block
	return block != nil && slices.ContainsFunc([]*hclsyntax.Attribute{block.Count, block.ForEach, block.Enabled},
		func(argument *hclsyntax.Attribute) bool { return argument != nil && argument.Range().Overlaps(span) })
}

// context returns the instances and loops to evaluate an expression for: only those that it needs.
// It reports false if the expression has a name that nothing around it or in the module declares.
func (around surroundings) context(module *config.Module, expr hclsyntax.Expression) (context eval.Context, ok bool) {
	references := expr.Variables()
	for _, node := range slices.Backward(around.nodes) {
		loops := loopsAround(node, expr.Range())
		if !slices.ContainsFunc(references, isSymbolOf(loops)) {
			continue
		}
		context.Loops = slices.Concat(loops, context.Loops)
		for _, loop := range slices.Backward(loops) {
			references = slices.DeleteFunc(references, isSymbolOf([]*hclsyntax.ForExpr{loop}))
			references = append(references, loop.CollExpr.Variables()...)
		}
	}
	for _, reference := range references {
		switch reference.RootName() {
		case "var", "local", "terraform", "path":
		case "each", "count":
			if around.block == nil || around.repeats(expr.Range()) {
				return context, false
			}
			context.Block = around.block
		default:
			if block, _ := graph.BlockOf(module, reference); block == nil {
				return context, false
			}
		}
	}
	return context, true
}

func isSymbolOf(loops []*hclsyntax.ForExpr) func(hcl.Traversal) bool {
	return func(reference hcl.Traversal) bool {
		name := reference.RootName()
		return slices.ContainsFunc(loops, func(loop *hclsyntax.ForExpr) bool { return name == loop.KeyVar || name == loop.ValVar })
	}
}

// loopsAround returns the loops that a for expression or dynamic block puts around a span inside it.
func loopsAround(node hclsyntax.Node, span hcl.Range) []*hclsyntax.ForExpr {
	switch node := node.(type) {
	case *hclsyntax.ForExpr:
		switch {
		case node.Range() == span || node.CollExpr.Range().Overlaps(span):
		case node.CondExpr == nil || node.CondExpr.Range().Overlaps(span):
			return []*hclsyntax.ForExpr{node}
		default:
			return []*hclsyntax.ForExpr{node, onceIf(node.CondExpr)}
		}
	case *hclsyntax.Block:
		if forEach := dynamicForEach(node); forEach != nil && !forEach.Range().Overlaps(span) {
			return dynamicLoops(config.Iterator(node), forEach)
		}
	}
	return nil
}

// dynamicForEach returns nil for a block that is not dynamic.
func dynamicForEach(block *hclsyntax.Block) hclsyntax.Expression {
	if forEach := block.Body.Attributes["for_each"]; forEach != nil && config.Iterator(block) != "" {
		return forEach.Expr
	}
	return nil
}

// onceIf writes an if clause as a loop: for _ in (condition ? [0] : []).
func onceIf(condition hclsyntax.Expression) *hclsyntax.ForExpr {
	at := condition.Range()
	return &hclsyntax.ForExpr{SrcRange: at, ValVar: "#if", CollExpr: &hclsyntax.ConditionalExpr{
		SrcRange: at, Condition: condition,
		TrueResult: tuple(at, &hclsyntax.LiteralValueExpr{SrcRange: at, Val: cty.Zero}), FalseResult: tuple(at),
	}}
}

// dynamicLoops writes a dynamic block as two loops: for k, v in forEach, and for iterator in [{key = k, value = v}].
// No name in a user's code can begin with #.
func dynamicLoops(iterator string, forEach hclsyntax.Expression) []*hclsyntax.ForExpr {
	at := forEach.Range()
	pair := &hclsyntax.ObjectConsExpr{SrcRange: at}
	for _, name := range []string{"key", "value"} {
		pair.Items = append(pair.Items, hclsyntax.ObjectConsItem{
			KeyExpr:   &hclsyntax.LiteralValueExpr{SrcRange: at, Val: cty.StringVal(name)},
			ValueExpr: &hclsyntax.ScopeTraversalExpr{SrcRange: at, Traversal: hcl.Traversal{hcl.TraverseRoot{Name: "#" + name, SrcRange: at}}},
		})
	}
	return []*hclsyntax.ForExpr{
		{SrcRange: at, KeyVar: "#key", ValVar: "#value", CollExpr: forEach},
		{SrcRange: at, ValVar: iterator, CollExpr: tuple(at, pair)},
	}
}

func tuple(at hcl.Range, elements ...hclsyntax.Expression) hclsyntax.Expression {
	return &hclsyntax.TupleConsExpr{SrcRange: at, Exprs: elements}
}
