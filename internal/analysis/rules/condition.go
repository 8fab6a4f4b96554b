package rules

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

var _ = register(Rule{Titles: map[diag.Code]string{
	diag.FailedValidation: "A variable's validation block refuses its value",
	diag.FailedCondition:  "A precondition or postcondition is false",
}})

var conditionDemand = &plan.Demand{Codes: operandCodes, Judge: judgeCondition, OfText: true}

// judgeCondition demands that a validation, precondition or postcondition is true, or not yet known.
func judgeCondition(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	test, conditions := site.Argument.Expr, site.Block.Conditions
	var variable *config.Variable
	if site.Block.Kind == config.InputVariable {
		variable = site.Node.Module.Variables[site.Block.Name]
		conditions = variable.Validations
	}
	return site.Each(in, func(s *eval.Scope) []*eval.Outcome {
		if variable != nil {
			s = s.WithChecked(variable)
		} else if site.Role == config.Postcondition {
			s = s.WithSelf(site.Block)
		}
		v := s.Value(test)
		if v.Kind == value.Failed {
			return errorsIn(s, test, v)
		}
		outcome := judgeValue(v, test, func(arm *value.Value) *eval.Outcome {
			switch holds := s.Operand(arm, cty.Bool, test, eval.AsCheck); {
			case arm.IsNull():
				return eval.Refuse(value.NullValue, arm, "")
			case holds.Kind == value.Failed:
				return eval.Broken(holds)
			case holds.Kind == value.Known && !holds.IsTrue():
				return &eval.Outcome{Problem: value.FailedCondition}
			}
			return &eval.Outcome{}
		})
		if outcome.Problem != value.FailedCondition {
			return []*eval.Outcome{outcome}
		}
		own := slices.IndexFunc(conditions, func(c config.Condition) bool { return c.Test == test })
		outcome.Why = errorMessage(s, conditions[own])
		switch {
		case variable != nil:
			return []*eval.Outcome{failedValidation(in, variable, outcome)}
		case in.Evaluator().Phase == eval.Validation:
			return nil // it checks only the conditions of variables
		}
		return []*eval.Outcome{outcome}
	})
}

// errorMessage returns the author's words, or "" if they are not known or quote something private.
func errorMessage(s *eval.Scope, condition config.Condition) string {
	if condition.Message == nil {
		return ""
	}
	if message := s.Value(condition.Message); !message.Is(value.Private) {
		return strings.Join(strings.Fields(message.Text()), " ")
	}
	return ""
}

// failedValidation places a false condition of a variable where the engine does.
func failedValidation(in *eval.Instance, variable *config.Variable, outcome *eval.Outcome) *eval.Outcome {
	given := in.Given(variable)
	if given == nil && in.Node.Parent == nil {
		return &eval.Outcome{NotReached: true} // a root's default that fails its own validation asks for a value
	}
	outcome.Problem, outcome.Sink = value.FailedValidation, variable.Header
	if given != nil {
		outcome.Trail = given.Trail
		if in.Node.Parent != nil || in.Evaluator().Engine.Since(9, dialect.Never) {
			outcome.Sink = givenAt(in.Evaluator().World, in.Node, variable).Expr.Range()
		}
	}
	return outcome
}
