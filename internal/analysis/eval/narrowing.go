package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/value"
)

// assuming returns the scope of a branch that is taken only when an opaque test has a given
// outcome. References that the test then shows not to be null lose their null arms there, which
// spares a replay for the commonest guard of all.
func (s *Scope) assuming(test hclsyntax.Expression, outcome bool) *Scope {
	notNull := NotNullIf(test, outcome, slices.Clip(s.notNull))
	if len(notNull) == len(s.notNull) {
		return s
	}
	inner := *s
	inner.notNull = notNull
	return &inner
}

// NotNullIf appends the references that are not null when a test has an outcome.
func NotNullIf(test hclsyntax.Expression, outcome bool, references []hcl.Traversal) []hcl.Traversal {
	switch e := test.(type) {
	case *hclsyntax.ParenthesesExpr:
		return NotNullIf(e.Expression, outcome, references)
	case *hclsyntax.UnaryOpExpr:
		return NotNullIf(e.Val, !outcome, references)
	case *hclsyntax.BinaryOpExpr:
		reference, isReference := e.LHS.(*hclsyntax.ScopeTraversalExpr)
		literal, isLiteral := e.RHS.(*hclsyntax.LiteralValueExpr)
		switch {
		case e.Op == hclsyntax.OpLogicalAnd && outcome, e.Op == hclsyntax.OpLogicalOr && !outcome:
			return NotNullIf(e.RHS, outcome, NotNullIf(e.LHS, outcome, references))
		case !isReference || !isLiteral || !literal.Val.IsNull():
		case e.Op == hclsyntax.OpNotEqual && outcome, e.Op == hclsyntax.OpEqual && !outcome:
			return append(references, reference.Traversal)
		}
	}
	return references
}

// narrowed drops the null arms of what the start of a traversal yields, if a test has ruled them out.
func (s *Scope) narrowed(v *value.Value, start hcl.Traversal) *value.Value {
	if v.Kind != value.OneOf || !slices.ContainsFunc(s.notNull, func(tested hcl.Traversal) bool {
		return len(tested) == len(start) && slices.Equal(addrs.Words(nil).Append(tested), addrs.Words(nil).Append(start))
	}) {
		return v
	}
	arms := slices.DeleteFunc(v.Arms(), (*value.Value).IsNull)
	if len(arms) == 0 {
		return v
	}
	s.ev.depends |= onShortCircuit
	return value.Join(v.Inputs, arms...)
}
