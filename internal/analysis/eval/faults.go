package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Broken returns what nulls make of an expression. Evaluation stops at the first error, but the
// engine reports one for each operand, so the operands of a broken expression are looked at in turn.
func (s Scope) Broken(expr hclsyntax.Expression) []*Outcome { return s.broken(expr, s.Value(expr)) }

// BrokenLocal is Broken for a local value, which it evaluates a second time only if that fails.
func (s Scope) BrokenLocal(local *config.Local) []*Outcome {
	v := s.scope.Local(local)
	if slices.ContainsFunc(v.Arms(), func(form *value.Value) bool { return form.Kind == value.Failed || form.Kind == value.Unsure }) {
		return s.Broken(local.Expr)
	}
	return s.broken(local.Expr, v)
}

func (s Scope) broken(expr hclsyntax.Expression, v *value.Value) []*Outcome {
	if v.Kind == value.Failed {
		if outcomes := s.brokenOperands(expr); len(outcomes) > 0 {
			return outcomes
		}
	}
	outcome := judgeValue(v, expr, func(*value.Value) *Outcome { return &Outcome{} })
	if v.Kind == value.Composite && v.Traits()&value.Unexplored == 0 && v.Traits()&value.HasInputs != 0 {
		outcome.Inputs = value.Examine(v).Inputs
	}
	return []*Outcome{outcome}
}

// hasLogic reports whether an expression has an && or ||, which only newer engines cut short.
func hasLogic(expr hclsyntax.Expression) (found bool) {
	if e, ok := expr.(*hclsyntax.BinaryOpExpr); ok && (e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr) {
		return true
	}
	config.EachOperand(expr, func(operand hclsyntax.Expression) { found = found || hasLogic(operand) })
	return found
}

func (s Scope) brokenOperands(expr hclsyntax.Expression) []*Outcome {
	var outcomes []*Outcome
	look := func(operand hclsyntax.Expression) { outcomes = append(outcomes, s.Broken(operand)...) }
	switch e := expr.(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr:
		config.EachOperand(e, look)
	case *hclsyntax.BinaryOpExpr:
		if !hasLogic(e) {
			config.EachOperand(e, look)
		}
	case *hclsyntax.FunctionCallExpr:
		if name := strings.TrimPrefix(e.Name, "core::"); name != "try" && name != "can" {
			config.EachOperand(e, look)
		}
	case *hclsyntax.ConditionalExpr:
		if condition := s.Value(e.Condition); condition.Kind == value.Known && !condition.IsNull() {
			if condition = s.scope.scalar(condition, cty.Bool, e.Condition, "the condition"); condition.Kind == value.Known {
				look([]hclsyntax.Expression{e.TrueResult, e.FalseResult}[branchOf(condition)])
			}
		}
	case *hclsyntax.TemplateExpr:
		for _, part := range e.Parts {
			if v := s.Value(part); v.IsNull() {
				outcomes = append(outcomes, broken(s.scope.scalar(v, cty.String, part, "a value in a string template")))
			} else if v.Kind == value.Failed {
				look(part)
			}
		}
	}
	return slices.DeleteFunc(outcomes, func(outcome *Outcome) bool { return !outcome.Fails() })
}
