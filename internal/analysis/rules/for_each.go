package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// The refusals of a for_each.
const (
	UnknownForEach   diag.Code = "unknown-for-each"
	NullForEach      diag.Code = "null-for-each"
	SensitiveForEach diag.Code = "sensitive-for-each"
	InvalidForEach   diag.Code = "invalid-for-each"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownForEach:   "for_each is not known until apply",
		NullForEach:      "for_each is null, or a null breaks it",
		SensitiveForEach: "for_each is sensitive",
		InvalidForEach:   "for_each has a value that the engine refuses",
	},
	Sites: repeating("for_each"),
	Demand: &plan.Demand{
		Codes: map[value.Problem]diag.Code{
			value.UnknownValue:   UnknownForEach,
			value.NullValue:      NullForEach,
			value.SensitiveValue: SensitiveForEach,
			value.InvalidValue:   InvalidForEach,
		},
		Repeats: true,
		Judge:   expansion,
		Keys:    true,
		Wants:   "a map, or a set of strings: toset() makes one from a list",
	},
})
