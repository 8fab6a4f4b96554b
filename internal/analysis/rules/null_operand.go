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

var _ = register(Rule{
	Titles: map[diag.Code]string{NullOperand: "A null breaks an expression"},
	Sites:  reachedByNulls,
	Demand: &plan.Demand{
		Codes:       map[value.Problem]diag.Code{value.NullValue: NullOperand},
		Judge:       evaluated(judgeOperands),
		NeedsInputs: true,
	},
})

func reachedByNulls(p *Pass, node *graph.Node) []*plan.Site {
	return sitesAmong(p, node, false, func(at config.Position) bool {
		if at.Role != config.Test {
			return p.Nulls.Breaks(node, at)
		}
		holds, breaks := p.Nulls.At(node, at)
		return breaks || holds.Null()
	})
}

func judgeOperands(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	return site.Each(in, func(s *eval.Scope) []*eval.Outcome {
		if site.Block.Kind == config.LocalValue {
			return brokenLocal(in, s, site.Node.Module.Locals[site.Block.Name])
		}
		outcomes := brokenIn(s, site.Argument.Expr)
		if site.Role == config.Test && outcomes[0].Problem == "" {
			return []*eval.Outcome{judgeValue(s.Value(site.Argument.Expr), site.Argument.Expr, notNull)}
		}
		return outcomes
	})
}

func notNull(v *value.Value) *eval.Outcome {
	if v.IsNull() {
		return eval.Refuse(value.NullValue, v, "")
	}
	return &eval.Outcome{}
}
