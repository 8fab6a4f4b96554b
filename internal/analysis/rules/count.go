package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		diag.UnknownCount: "count is not known until apply",
		diag.NullCount:    "count is null, or a null breaks it",
		diag.InvalidCount: "count has a value that the engine refuses",
	},
	Sites: repeating("count"),
	Demand: &plan.Demand{
		Codes: map[eval.Problem]diag.Code{
			eval.Unknown: diag.UnknownCount,
			eval.Null:    diag.NullCount,
			eval.Invalid: diag.InvalidCount,
		},
		Repeats: true,
		Judge:   expansion,
		Wants:   "a whole number that is zero or more",
	},
})
