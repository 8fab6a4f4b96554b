package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		diag.UnknownForEach:   "for_each is not known until apply",
		diag.NullForEach:      "for_each is null, or a null breaks it",
		diag.SensitiveForEach: "for_each is sensitive",
		diag.InvalidForEach:   "for_each has a value that the engine refuses",
	},
	Sites: repeating("for_each"),
	Demand: &plan.Demand{
		Codes: map[eval.Problem]diag.Code{
			eval.Unknown:   diag.UnknownForEach,
			eval.Null:      diag.NullForEach,
			eval.Sensitive: diag.SensitiveForEach,
			eval.Invalid:   diag.InvalidForEach,
		},
		Repeats: true,
		Judge:   expansion,
		Keys:    true,
		Wants:   "a map, or a set of strings: toset() makes one from a list",
	},
})
