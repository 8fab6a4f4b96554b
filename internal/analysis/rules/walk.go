package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// NullOperand is a null that reaches an operation which cannot take one.
const NullOperand diag.Code = "null-operand"

// The plan evaluates every argument, local and output, and any of them can fail in these ways.
var _ = register(Rule{
	Titles: map[diag.Code]string{
		NullOperand:         "A null breaks an expression",
		diag.MissingKey:     "A key, index, attribute or output does not exist",
		diag.MissingFile:    "A function reads a file that does not exist",
		diag.WrongType:      "A value has the wrong type",
		diag.DuplicateKey:   "A for expression gives two items the same key",
		diag.FailedFunction: "A function refuses its arguments, its document or its template",
	},
	Sites: walk,
})

var operandCodes = map[value.Problem]diag.Code{value.NullValue: NullOperand}

// demands says what the engine asks of an expression in each role.
var demands = map[config.Role]*plan.Demand{
	config.Content:        anyValueDemand,
	config.ErrorMessage:   anyValueDemand,
	config.DynamicForEach: dynamicDemand,
	config.Test:           conditionDemand,
	config.Postcondition:  conditionDemand,
}

var anyValueDemand = &plan.Demand{Codes: operandCodes, Judge: evaluated(judgeExpression), OfText: true}

// walk returns a site for each expression of a module that the plan evaluates.
func walk(p *Pass, node *graph.Node) []*plan.Site {
	if !p.mayNeed(node) {
		return nil
	}
	var sites []*plan.Site
	var block *config.Block
	var evaluates bool
	for _, at := range config.Positions(node.Module) {
		if at.Block != block {
			block = at.Block
			// Validation looks at a block whatever its count, and one environment is enough for that.
			evaluates = p.wants(block) && (block.Kind != config.Action || p.Next.Rules.Actions) && (!p.OnlyReached || p.Next.Reaches(node, block))
		}
		if evaluates && p.needs(plan.PlaceAt(node, at), at.Path) {
			site := plan.SiteAt(node, at)
			site.Demand = demands[at.Role]
			sites = append(sites, site)
		}
	}
	return sites
}

func judgeExpression(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	if site.Block.Kind == config.Check && in.Evaluator().Phase == eval.Validation {
		return nil // check-in-module-off
	}
	return site.Each(in, func(s *eval.Scope) []*eval.Outcome {
		return errorsIn(s, site.Argument.Expr, s.Argument(site.Block, site.Argument))
	})
}
