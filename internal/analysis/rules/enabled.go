package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
)

var _ = register(Rule{
	Sites: repeating("enabled"),
	Demand: &plan.Demand{
		Codes: map[eval.Problem]diag.Code{
			eval.Unknown: diag.UnknownEnabled,
			eval.Null:    diag.NullEnabled,
			eval.Invalid: diag.InvalidEnabled,
		},
		Judge: expansion,
		Wants: "true or false",
	},
})
