package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
)

var _ = register(Rule{
	Sites: repeating("for_each"),
	Demand: &plan.Demand{
		Codes: map[eval.Problem]diag.Code{
			eval.Unknown:   diag.UnknownForEach,
			eval.Null:      diag.NullForEach,
			eval.Sensitive: diag.SensitiveForEach,
			eval.Invalid:   diag.InvalidForEach,
		},
		Judge: expansion,
		Keys:  true,
		Wants: "a map, or a set of strings: toset() makes one from a list",
	},
})
