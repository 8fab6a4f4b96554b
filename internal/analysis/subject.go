package analysis

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/eval"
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
	owner    *eval.Node
	evaluate func(*eval.Instance) *value.Value
	data     *config.Block
	variable *config.Variable
}

func variableSubject(at hcl.Range, owner *eval.Node, variable *config.Variable) *subject {
	return &subject{
		at: at, name: "var." + variable.Name, owner: owner, variable: variable,
		evaluate: func(in *eval.Instance) *value.Value { return in.Variable(variable) },
	}
}

func subjectAt(node *eval.Node, c cursor) *subject {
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
	for _, traversal := range eval.References(syntaxAt(module, c)...) {
		if c.in(traversal.SourceRange()) {
			return referenceSubject(node, traversal)
		}
	}
	return nil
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

func blockSubject(node *eval.Node, block *config.Block, c cursor) *subject {
	switch {
	case block.Broken:
	case block.Kind == config.Data && c.in(block.Header):
		return &subject{at: block.Header, name: block.Address, owner: node, data: block}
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

func referenceSubject(node *eval.Node, traversal hcl.Traversal) *subject {
	at := traversal.SourceRange()
	s := &subject{at: at, name: string(plan.FileOf(node.Module, at.Filename).Slice(at)), owner: node}
	s.evaluate = func(in *eval.Instance) *value.Value {
		return in.Evaluate(&hclsyntax.ScopeTraversalExpr{Traversal: traversal, SrcRange: at})
	}
	if variable := node.Module.Variables[strings.TrimPrefix(s.name, "var.")]; variable != nil && traversal.RootName() == "var" {
		return variableSubject(at, node, variable)
	}
	if block, _ := eval.BlockOf(node.Module, traversal); block == nil && traversal.RootName() != "var" && traversal.RootName() != "local" {
		return nil
	}
	return s
}
