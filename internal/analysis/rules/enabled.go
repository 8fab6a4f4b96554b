package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		diag.UnknownEnabled: "enabled is not known until apply",
		diag.NullEnabled:    "enabled is null, or a null breaks it",
		diag.InvalidEnabled: "enabled has a value that the engine refuses",
	},
	Sites: repeating("enabled"),
	Demand: &plan.Demand{
		Codes: map[eval.Problem]diag.Code{
			eval.Unknown: diag.UnknownEnabled,
			eval.Null:    diag.NullEnabled,
			eval.Invalid: diag.InvalidEnabled,
		},
		Repeats: true,
		Judge:   expansion,
		Wants:   "true or false",
	},
})
