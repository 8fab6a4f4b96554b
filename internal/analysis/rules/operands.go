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

// errorsIn returns the errors of an expression that has a value. Evaluation stops at the first error,
// but the engine reports one for each operand, so the operands of a failed expression are looked at in turn.
func errorsIn(s *eval.Scope, expr hclsyntax.Expression, v *value.Value) []*eval.Outcome {
	if v.Kind == value.Failed {
		if outcomes := brokenOperands(s, expr); len(outcomes) > 0 {
			return outcomes
		}
	}
	if v.Kind != value.Failed && !v.MayHave(value.ChoicePart|value.PartFromInput) && len(v.Inputs) == 0 {
		return nil
	}
	outcome := judgeValue(v, expr, accept)
	if v.Kind == value.Composite && v.Traits()&(value.LazyPart|value.PartFromInput) == value.PartFromInput {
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
	look := func(operand hclsyntax.Expression) {
		outcomes = append(outcomes, errorsIn(s, operand, s.Value(operand))...)
	}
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
			if condition = s.Operand(condition, cty.Bool, e.Condition, eval.AsCondition); condition.Kind == value.Known {
				taken := e.FalseResult
				if condition.IsTrue() {
					taken = e.TrueResult
				}
				look(taken)
			}
		}
	case *hclsyntax.TemplateExpr:
		for _, part := range e.Parts {
			outcomes = append(outcomes, errorsIn(s, part, s.Operand(s.Value(part), cty.String, part, eval.AsTemplatePart))...)
		}
	}
	return slices.DeleteFunc(outcomes, func(outcome *eval.Outcome) bool { return !outcome.Fails() })
}
