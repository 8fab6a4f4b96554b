package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// NameAt returns the name at a position of a traversal, or "".
func NameAt(traversal hcl.Traversal, i int) string {
	if i >= len(traversal) {
		return ""
	}
	switch step := traversal[i].(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	}
	return ""
}

// EachOperand visits the expressions that an expression is directly made of, in source order. It
// allocates nothing, where hclsyntax.Walk does for each node.
func EachOperand(expression hclsyntax.Expression, visit func(hclsyntax.Expression)) {
	each := func(operands ...hclsyntax.Expression) {
		for _, operand := range operands {
			if operand != nil {
				visit(operand)
			}
		}
	}
	switch e := expression.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		each(e.Source)
	case *hclsyntax.ParenthesesExpr:
		each(e.Expression)
	case *hclsyntax.FunctionCallExpr:
		each(e.Args...)
	case *hclsyntax.ConditionalExpr:
		each(e.Condition, e.TrueResult, e.FalseResult)
	case *hclsyntax.IndexExpr:
		each(e.Collection, e.Key)
	case *hclsyntax.TupleConsExpr:
		each(e.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			each(item.KeyExpr, item.ValueExpr)
		}
	case *hclsyntax.ObjectConsKeyExpr:
		// A bare name is the key itself, and refers to nothing.
		if name, ok := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); !ok || len(name.Traversal) > 1 || e.ForceNonLiteral {
			each(e.Wrapped)
		}
	case *hclsyntax.ForExpr:
		each(e.CollExpr, e.KeyExpr, e.ValExpr, e.CondExpr)
	case *hclsyntax.SplatExpr:
		each(e.Source, e.Each)
	case *hclsyntax.BinaryOpExpr:
		each(e.LHS, e.RHS)
	case *hclsyntax.UnaryOpExpr:
		each(e.Val)
	case *hclsyntax.TemplateExpr:
		each(e.Parts...)
	case *hclsyntax.TemplateJoinExpr:
		each(e.Tuple)
	case *hclsyntax.TemplateWrapExpr:
		each(e.Wrapped)
	}
}

// EachArgument visits the expression of each argument in a body and its nested blocks, in no order.
func EachArgument(body *hclsyntax.Body, visit func(hclsyntax.Expression)) {
	for _, attribute := range body.Attributes {
		visit(attribute.Expr)
	}
	for _, nested := range body.Blocks {
		EachArgument(nested.Body, visit)
	}
}

// Iterator returns the name under which the content of a dynamic block has each element, or ""
// for any other block.
func Iterator(block *hclsyntax.Block) string {
	if block.Type != "dynamic" || len(block.Labels) != 1 {
		return ""
	}
	if name := reference(argument(block.Body, "iterator")); name != nil {
		return name.RootName()
	}
	return block.Labels[0]
}

// BlockName is the type of a block, or of the blocks that a dynamic block makes.
func BlockName(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

// ArgumentNames lists the arguments and nested blocks that a body sets, sorted.
func ArgumentNames(body *hclsyntax.Body) []string {
	names := slices.Collect(maps.Keys(body.Attributes))
	for _, block := range body.Blocks {
		names = append(names, BlockName(block))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
