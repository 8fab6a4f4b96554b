package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// The refusals of OpenTofu's enabled.
const (
	UnknownEnabled diag.Code = "unknown-enabled"
	NullEnabled    diag.Code = "null-enabled"
	InvalidEnabled diag.Code = "invalid-enabled"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownEnabled: "enabled is not known until apply",
		NullEnabled:    "enabled is null, or a null breaks it",
		InvalidEnabled: "enabled has a value that the engine refuses",
	},
	Sites: repeating("enabled"),
	Demand: &plan.Demand{
		Codes: map[value.Problem]diag.Code{
			value.UnknownValue: UnknownEnabled,
			value.NullValue:    NullEnabled,
			value.InvalidValue: InvalidEnabled,
		},
		Repeats: true,
		Judge:   expansion,
		Wants:   "true or false",
	},
})
