package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
)

var _ = register(Rule{
	Sites: repeating("count"),
	Demand: &plan.Demand{
		Codes: map[eval.Problem]diag.Code{
			eval.Unknown: diag.UnknownCount,
			eval.Null:    diag.NullCount,
			eval.Invalid: diag.InvalidCount,
		},
		Judge: expansion,
		Wants: "a whole number that is zero or more",
	},
})
