package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/config"
)

// NullableInput is an input that accepts a null which breaks the module.
const NullableInput diag.Code = "nullable-input"

var _ = register(Rule{
	Titles: map[diag.Code]string{NullableInput: "A module fails if a caller passes this input null"},
	Input:  nullableInput,
})

// nullableInput hints at an input that accepts a null which breaks the module.
func nullableInput(p *search.Prober, variable *config.Variable) []diag.Finding {
	if !p.NullableInputs {
		return nil
	}
	if broken := p.NotNull(variable); len(broken) > 0 {
		return []diag.Finding{explain.Hint(p.Plan, NullableInput, variable, broken[0])}
	}
	return nil
}
