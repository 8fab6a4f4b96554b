package rules

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// brokenIn returns what nulls make of an expression. Evaluation stops at the first error, but the
// engine reports one for each operand, so the operands of a broken expression are looked at in turn.
func brokenIn(s *eval.Scope, expr hclsyntax.Expression) []*eval.Outcome {
	return judgeOperation(s, expr, s.Value(expr))
}

// brokenLocal is brokenIn for a local value, which it evaluates a second time only if that fails.
func brokenLocal(in *eval.Instance, s *eval.Scope, local *config.Local) []*eval.Outcome {
	v := in.Local(local)
	if slices.ContainsFunc(v.Arms(), func(form *value.Value) bool { return form.Kind == value.Failed || form.Kind == value.Unsure }) {
		return brokenIn(s, local.Expr)
	}
	return judgeOperation(s, local.Expr, v)
}

func judgeOperation(s *eval.Scope, expr hclsyntax.Expression, v *value.Value) []*eval.Outcome {
	if v.Kind == value.Failed {
		if outcomes := brokenOperands(s, expr); len(outcomes) > 0 {
			return outcomes
		}
	}
	outcome := judgeValue(v, expr, func(*value.Value) *eval.Outcome { return &eval.Outcome{} })
	if v.Kind == value.Composite && v.Traits()&value.Unexplored == 0 && v.Traits()&value.HasInputs != 0 {
		outcome.Inputs = value.Examine(v).Inputs
	}
	return []*eval.Outcome{outcome}
}

// hasLogic reports whether an expression has an && or ||, which only newer engines cut short.
func hasLogic(expr hclsyntax.Expression) (found bool) {
	if e, ok := expr.(*hclsyntax.BinaryOpExpr); ok && (e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr) {
		return true
	}
	config.EachOperand(expr, func(operand hclsyntax.Expression) { found = found || hasLogic(operand) })
	return found
}

func brokenOperands(s *eval.Scope, expr hclsyntax.Expression) []*eval.Outcome {
	var outcomes []*eval.Outcome
	look := func(operand hclsyntax.Expression) { outcomes = append(outcomes, brokenIn(s, operand)...) }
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
			if condition = s.Operand(condition, cty.Bool, e.Condition, "the condition"); condition.Kind == value.Known {
				look(map[bool]hclsyntax.Expression{true: e.TrueResult, false: e.FalseResult}[condition.IsTrue()])
			}
		}
	case *hclsyntax.TemplateExpr:
		for _, part := range e.Parts {
			if v := s.Value(part); v.IsNull() {
				outcomes = append(outcomes, eval.Broken(s.Operand(v, cty.String, part, "a value in a string template")))
			} else if v.Kind == value.Failed {
				look(part)
			}
		}
	}
	return slices.DeleteFunc(outcomes, func(outcome *eval.Outcome) bool { return !outcome.Fails() })
}
