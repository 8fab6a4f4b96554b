package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/value"
)

// assuming returns the scope of a branch that is taken only when an opaque test has a given
// outcome. References that the test then shows not to be null lose their null arms there, which
// spares a replay for the commonest guard of all.
func (s *scope) assuming(test hclsyntax.Expression, outcome bool) *scope {
	switch e := test.(type) {
	case *hclsyntax.ParenthesesExpr:
		return s.assuming(e.Expression, outcome)
	case *hclsyntax.UnaryOpExpr:
		return s.assuming(e.Val, !outcome)
	case *hclsyntax.BinaryOpExpr:
		reference, isReference := e.LHS.(*hclsyntax.ScopeTraversalExpr)
		literal, isLiteral := e.RHS.(*hclsyntax.LiteralValueExpr)
		switch {
		case e.Op == hclsyntax.OpLogicalAnd && outcome, e.Op == hclsyntax.OpLogicalOr && !outcome:
			return s.assuming(e.LHS, outcome).assuming(e.RHS, outcome)
		case !isReference || !isLiteral || !literal.Val.IsNull():
		case e.Op == hclsyntax.OpNotEqual && outcome, e.Op == hclsyntax.OpEqual && !outcome:
			inner := *s
			inner.notNull = append(slices.Clip(s.notNull), reference.Traversal)
			return &inner
		}
	}
	return s
}

// narrowed drops the null arms of what the start of a traversal yields, if a test has ruled them out.
func (s *scope) narrowed(v *value.Value, start hcl.Traversal) *value.Value {
	if v.Kind != value.OneOf || !slices.ContainsFunc(s.notNull, func(tested hcl.Traversal) bool {
		return len(tested) == len(start) && slices.Equal(prior.Words(nil).Append(tested), prior.Words(nil).Append(start))
	}) {
		return v
	}
	arms := slices.DeleteFunc(v.Arms(), (*value.Value).IsNull)
	if len(arms) == 0 {
		return v
	}
	return value.Join(v.Inputs, arms...)
}
