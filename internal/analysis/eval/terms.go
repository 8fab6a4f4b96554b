package eval

import (
	"reflect"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/value"
)

// WithTerm gives a value the term of an operation, if it needs one.
func (e *Evaluator) WithTerm(v *value.Value, operation any, operands ...*value.Value) *value.Value {
	if !e.Compared || v.Kind != value.Opaque && v.Kind != value.Open && v.Kind != value.OneOf {
		return v
	}
	return v.WithTerm(&value.Term{Operation: operation, Operands: append([]*value.Value(nil), operands...)})
}

// dispatchWithTerm evaluates an expression. The operands of its term are the values of the
// expressions directly inside it.
func (s *Scope) dispatchWithTerm(expr hclsyntax.Expression) *value.Value {
	outer := s.operands
	var v *value.Value
	if operation := s.operationOf(expr); operation == nil {
		s.operands = nil
		v = s.hoisted(expr)
	} else {
		s.operands = new([]*value.Value)
		if v = s.hoisted(expr); s.ev.Phase == Applied && v.Kind == value.Unknown {
			// What an impure function returned at the last apply.
			v, operation = value.NewOpaque(v.Type(), nil).WithView(v.Unmarked()), expr
		}
		// A value that only passes through stays what it is.
		if v.Term() == nil && (v.Self() == nil || v.Self().Kind == value.Fixed) {
			v = s.ev.WithTerm(v, operation, *s.operands...)
		}
	}
	if s.operands = outer; outer != nil {
		*outer = append(*outer, v)
	}
	return v
}

// operationOf names what an expression does with its operands, or is nil if it does nothing.
func (s *Scope) operationOf(expr hclsyntax.Expression) any {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.ScopeTraversalExpr, *hclsyntax.AnonSymbolExpr,
		*hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsKeyExpr:
		return nil
	case *hclsyntax.TemplateExpr:
		if e.IsStringLiteral() {
			return nil
		}
		return value.Concatenation{}
	case *hclsyntax.BinaryOpExpr:
		return e.Op
	case *hclsyntax.UnaryOpExpr:
		return e.Op
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "plantimestamp" {
			return s.ev.World // it differs from one plan to the next
		}
		return e.Name
	}
	return reflect.TypeOf(expr)
}
