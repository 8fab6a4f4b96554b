package syntax

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// IsOperation reports whether a node is a conditional or has an operator.
func IsOperation(node hclsyntax.Node) bool {
	switch node.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		return true
	}
	return false
}

// Operands lists the terms of a run of one operator.
func Operands(expr hclsyntax.Expression, op *hclsyntax.Operation) []hclsyntax.Expression {
	if binary, ok := expr.(*hclsyntax.BinaryOpExpr); ok && binary.Op == op {
		return append(Operands(binary.LHS, op), Operands(binary.RHS, op)...)
	}
	return []hclsyntax.Expression{expr}
}

// Bare strips parentheses and the quotes of "${x}".
func Bare(expr hclsyntax.Expression) hclsyntax.Expression {
	for {
		switch e := expr.(type) {
		case *hclsyntax.ParenthesesExpr:
			expr = e.Expression
		case *hclsyntax.TemplateWrapExpr:
			expr = e.Wrapped
		default:
			return expr
		}
	}
}

// Constant returns the value of a literal, or of a collection of literals.
func Constant(expr hclsyntax.Expression) (cty.Value, bool) {
	literal := true
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
		switch node.(type) {
		case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr, *hclsyntax.ParenthesesExpr,
			*hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr:
		default:
			literal = false
		}
		return nil
	})
	if !literal {
		return cty.NilVal, false
	}
	result, diagnostics := expr.Value(nil)
	return result, !diagnostics.HasErrors()
}

// IsConstant reports whether an expression is a literal, or a collection of literals.
func IsConstant(expr hclsyntax.Expression) bool {
	_, ok := Constant(expr)
	return ok
}

// IsNull reports whether an expression is a written null.
func IsNull(expr hclsyntax.Expression) bool {
	v, ok := Constant(expr)
	return ok && v.IsNull()
}

// CallOf returns an expression as a call of one of some functions, with plain arguments, or nil.
func CallOf(expr hclsyntax.Expression, names ...string) *hclsyntax.FunctionCallExpr {
	call, ok := Bare(expr).(*hclsyntax.FunctionCallExpr)
	if ok && slices.Contains(names, call.Name) && len(call.Args) > 0 && !call.ExpandFinal {
		return call
	}
	return nil
}

// IsCallOf is CallOf for any node.
func IsCallOf(node hclsyntax.Node, names ...string) bool {
	call, ok := node.(*hclsyntax.FunctionCallExpr)
	return ok && CallOf(call, names...) != nil
}

// NamesOf lists the names that a reference starts with, up to its first index.
func NamesOf(reference *hclsyntax.ScopeTraversalExpr) []string {
	names := []string{reference.Traversal.RootName()}
	for _, step := range reference.Traversal[1:] {
		attribute, ok := step.(hcl.TraverseAttr)
		if !ok {
			break
		}
		names = append(names, attribute.Name)
	}
	return names
}

// Prefix is the range of the first steps of a reference.
func Prefix(reference *hclsyntax.ScopeTraversalExpr, steps int) hcl.Range {
	return hcl.RangeBetween(reference.Range(), reference.Traversal[steps-1].SourceRange())
}

// Accessed returns what an attribute access, index or splat is applied to, or nil.
func Accessed(node hclsyntax.Node) hclsyntax.Expression {
	switch e := node.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return e.Source
	case *hclsyntax.IndexExpr:
		return e.Collection
	case *hclsyntax.SplatExpr:
		return e.Source
	}
	return nil
}

// RootOf returns the reference that a chain of accesses starts from, or nil.
func RootOf(expr hclsyntax.Expression) *hclsyntax.ScopeTraversalExpr {
	for expr = Bare(expr); Accessed(expr) != nil; {
		expr = Accessed(expr)
	}
	reference, _ := expr.(*hclsyntax.ScopeTraversalExpr)
	return reference
}

// LastStep returns the step that a chain of accesses ends in, if that is written as a constant.
func LastStep(expr hclsyntax.Expression) hcl.Traverser {
	switch e := Bare(expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return e.Traversal[len(e.Traversal)-1]
	case *hclsyntax.RelativeTraversalExpr:
		return e.Traversal[len(e.Traversal)-1]
	case *hclsyntax.SplatExpr:
		return LastStep(e.Each)
	}
	return nil
}

// LastName returns the attribute that a chain of accesses ends in, or "".
func LastName(expr hclsyntax.Expression) string {
	attribute, _ := LastStep(expr).(hcl.TraverseAttr)
	return attribute.Name
}

// IsSplat reports whether a chain of accesses has a splat.
func IsSplat(expr hclsyntax.Expression) bool {
	_, ok := Bare(expr).(*hclsyntax.SplatExpr)
	return ok
}

// IsZero reports whether an expression is a written 0.
func IsZero(expr hclsyntax.Expression) bool {
	v, ok := Constant(expr)
	return ok && v.RawEquals(cty.Zero)
}
