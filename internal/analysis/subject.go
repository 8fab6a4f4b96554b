package analysis

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

type cursor struct {
	path   string
	offset int
}

func (c cursor) in(span hcl.Range) bool {
	return span.Filename == c.path && span.Start.Byte <= c.offset && c.offset <= span.End.Byte
}

// subject is what the cursor is on.
type subject struct {
	at   hcl.Range
	name string
	// owner is the module in whose instances evaluate, or data, is to be looked at.
	owner    *graph.Node
	evaluate func(*eval.Instance) *value.Value
	// repeated is the block in each of whose instances expr is to be evaluated, in place of evaluate.
	repeated *config.Block
	expr     hclsyntax.Expression
	data     *config.Block
	variable *config.Variable
}

func variableSubject(at hcl.Range, owner *graph.Node, variable *config.Variable) *subject {
	return &subject{
		at: at, name: "var." + variable.Name, owner: owner, variable: variable,
		evaluate: func(in *eval.Instance) *value.Value { return in.Variable(variable) },
	}
}

func subjectAt(node *graph.Node, c cursor) *subject {
	module := node.Module
	for _, variable := range module.Variables {
		if c.in(variable.Header) && !variable.Broken {
			return variableSubject(variable.Header, node, variable)
		}
	}
	for _, local := range module.Locals {
		if c.in(local.NameRange) {
			return &subject{at: local.NameRange, name: "local." + local.Name, owner: node, evaluate: func(in *eval.Instance) *value.Value { return in.Local(local) }}
		}
	}
	for _, output := range module.Outputs {
		if c.in(output.Header) {
			return &subject{at: output.Header, name: "output " + output.Name, owner: node, evaluate: func(in *eval.Instance) *value.Value { return in.Output(output) }}
		}
	}
	for _, block := range module.Blocks {
		if s := blockSubject(node, block, c); s != nil {
			return s
		}
	}
	var found *subject
	for _, syntax := range syntaxAt(module, c) {
		_ = hclsyntax.VisitAll(syntax, func(part hclsyntax.Node) hcl.Diagnostics {
			if reference, ok := part.(*hclsyntax.ScopeTraversalExpr); ok && c.in(reference.SrcRange) {
				found = referenceSubject(node, reference, blockAt(module, c))
			} else if call, ok := part.(*hclsyntax.FunctionCallExpr); ok && c.in(call.NameRange) {
				found = expressionSubject(node, call.NameRange, call.Name+"(…)", call, blockAt(module, c))
			}
			return nil
		})
	}
	return found
}

// syntaxAt returns the expression of the local value or output, or the block, that the cursor is in.
func syntaxAt(module *config.Module, c cursor) (syntax []hclsyntax.Node) {
	for _, local := range module.Locals {
		if local.Expr != nil && c.in(local.Expr.Range()) {
			syntax = append(syntax, local.Expr)
		}
	}
	for _, output := range module.Outputs {
		if output.Expr != nil && c.in(output.Expr.Range()) {
			syntax = append(syntax, output.Expr)
		}
	}
	if block := blockAt(module, c); block != nil {
		syntax = append(syntax, block.Syntax)
	}
	return syntax
}

func blockAt(module *config.Module, c cursor) *config.Block {
	for _, block := range module.Blocks {
		if !block.Broken && block.Syntax != nil && c.in(block.Syntax.Range()) {
			return block
		}
	}
	return nil
}

func blockSubject(node *graph.Node, block *config.Block, c cursor) *subject {
	switch {
	case block.Broken:
	case block.Kind == config.Data && c.in(block.Header):
		return &subject{at: block.Header, name: block.Address, owner: node, data: block}
	case block.Kind == config.Call && c.in(block.Header):
		outputs := hcl.Traversal{hcl.TraverseRoot{Name: "module", SrcRange: block.Header}, hcl.TraverseAttr{Name: block.Name, SrcRange: block.Header}}
		return expressionSubject(node, block.Header, block.Address, &hclsyntax.ScopeTraversalExpr{Traversal: outputs, SrcRange: block.Header}, nil)
	case block.Kind == config.Call:
		for name, argument := range block.Body.Attributes {
			if !c.in(argument.NameRange) {
				continue
			}
			if child := node.Child(block); child.Module != nil && child.Module.Variables[name] != nil {
				return variableSubject(argument.NameRange, child, child.Module.Variables[name])
			}
		}
	}
	return nil
}

func referenceSubject(node *graph.Node, reference *hclsyntax.ScopeTraversalExpr, within *config.Block) *subject {
	at := reference.SrcRange
	name := string(plan.FileOf(node.Module, at.Filename).Slice(at))
	if variable := node.Module.Variables[strings.TrimPrefix(name, "var.")]; variable != nil && reference.Traversal.RootName() == "var" {
		return variableSubject(at, node, variable)
	}
	return expressionSubject(node, at, name, reference, within)
}

// expressionSubject returns nil for an expression that uses the symbol of a for or a dynamic block around it.
func expressionSubject(node *graph.Node, at hcl.Range, name string, expr hclsyntax.Expression, within *config.Block) *subject {
	s := &subject{at: at, name: name, owner: node, expr: expr, evaluate: func(in *eval.Instance) *value.Value { return in.Evaluate(expr) }}
	for _, traversal := range expr.Variables() {
		switch traversal.RootName() {
		case "var", "local", "terraform":
		case "path":
			if _, isReference := expr.(*hclsyntax.ScopeTraversalExpr); isReference {
				return nil // it differs from machine to machine, and is always known
			}
		case "each", "count":
			if s.repeated = within; within == nil {
				return nil
			}
		default:
			if block, _ := graph.BlockOf(node.Module, traversal); block == nil {
				return nil
			}
		}
	}
	return s
}

// values evaluates a subject other than a data source in one instance of its module.
func (s *subject) values(in *eval.Instance) []*value.Value {
	if s.repeated != nil {
		values, _ := in.Inside(eval.Context{Block: s.repeated}, s.expr)
		return values
	}
	return []*value.Value{s.evaluate(in)}
}
