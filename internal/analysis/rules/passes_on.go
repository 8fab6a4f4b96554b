package rules

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
)

// PassesOn reports whether a module hands a variable to some resource or data source: in an argument,
// or through each.key or each.value. A test of it, as in var.name == "" ? 1 : 2, hands nothing on.
func PassesOn(node *graph.Node, variable string) bool {
	if node.Module == nil {
		return true // a module that cannot be read is taken to use its inputs
	}
	u := &dataUse{module: node.Module, variable: variable, locals: map[string]bool{}}
	for _, block := range node.Module.Blocks {
		if block.Broken {
			continue
		}
		u.each = block.ForEach != nil && u.in(block.ForEach.Expr)
		if block.Kind != config.Call {
			if u.inBody(block.Body) {
				return true
			}
			continue
		}
		for name, argument := range block.Body.Attributes {
			if u.in(argument.Expr) && PassesOn(node.Child(block), name) {
				return true
			}
		}
	}
	return false
}

// dataUse follows one variable through the local values of its module.
type dataUse struct {
	module   *config.Module
	variable string
	// locals says for each local value that was met whether it holds the variable, and each the same
	// for the for_each of the present block.
	locals map[string]bool
	each   bool
}

// in reports whether the variable can be a part of the value of an expression.
func (u *dataUse) in(expr hclsyntax.Expression) (found bool) {
	switch e := expr.(type) {
	case *hclsyntax.ConditionalExpr:
		return u.in(e.TrueResult) || u.in(e.FalseResult)
	case *hclsyntax.BinaryOpExpr:
		return false
	case *hclsyntax.ScopeTraversalExpr:
		return u.holds(e.Traversal)
	}
	config.EachOperand(expr, func(operand hclsyntax.Expression) { found = found || u.in(operand) })
	return found
}

func (u *dataUse) inBody(body *hclsyntax.Body) (found bool) {
	config.EachArgument(body, func(expr hclsyntax.Expression) { found = found || u.in(expr) })
	return found
}

func (u *dataUse) holds(reference hcl.Traversal) bool {
	switch name := config.NameAt(reference, 1); reference.RootName() {
	case "var":
		return name == u.variable
	case "each":
		return u.each
	case "local":
		if _, met := u.locals[name]; !met {
			u.locals[name] = false // a cycle holds nothing
			local := u.module.Locals[name]
			u.locals[name] = local != nil && local.Expr != nil && u.in(local.Expr)
		}
		return u.locals[name]
	}
	return false
}
