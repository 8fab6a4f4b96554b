package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/search"
)

var _ = register(Rule{Codes: []diag.Code{diag.NullableInput}, Check: checkNullableInputs})

// checkNullableInputs hints at the inputs of a reusable module that accept a null which breaks it.
func checkNullableInputs(p *Pass) {
	if !p.Reusable || !p.NullableInputs {
		return
	}
	prober := p.prober()
	for _, variable := range prober.Deciding() {
		prober.Allow(search.ExtraSteps)
		if f := prober.BrokenByNull(p.World.VariableInput(variable)); f != nil {
			p.Report(explain.Hint(p.Plan, diag.NullableInput, variable, f))
		}
	}
}
