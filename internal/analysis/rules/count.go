package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// The refusals of a count.
const (
	UnknownCount diag.Code = "unknown-count"
	NullCount    diag.Code = "null-count"
	InvalidCount diag.Code = "invalid-count"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownCount: "count is not known until apply",
		NullCount:    "count is null, or a null breaks it",
		InvalidCount: "count has a value that the engine refuses",
	},
	Sites: repeating("count"),
	Demand: &plan.Demand{
		Codes: map[value.Problem]diag.Code{
			value.UnknownValue: UnknownCount,
			value.NullValue:    NullCount,
			value.InvalidValue: InvalidCount,
		},
		Repeats: true,
		Judge:   expansion,
		Wants:   "a whole number that is zero or more",
	},
})
