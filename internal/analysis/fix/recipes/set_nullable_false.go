package recipes

import (
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// SetNullableFalse lets a variable's default take the place of a null that is passed to it.
var SetNullableFalse = &Recipe{
	ID:      "set-nullable-false",
	Codes:   append(nullValues(), rules.NullImport, rules.NullProviderKey, rules.NullableInput),
	Advice:  "Set nullable = false on the variable, so that a null selects its default or is refused with a clear message.",
	Propose: setNullableFalse,
	Rounds:  2,
}

func setNullableFalse(p *problem.Problem) []Candidate {
	if p.IsHint() {
		return refuseNull(p, p.Target.Module.Variables[strings.TrimPrefix(p.Address, "var.")])
	}
	var candidates []Candidate
	for _, hop := range slices.Backward(p.Hops) {
		if module := p.ModuleIn(hop.Dir); module != nil && (hop.Kind == value.Argument || hop.Kind == value.Assigned) {
			if variable := module.Variables[hop.Name]; variable != nil && variable.Default != nil {
				candidates = append(candidates, refuseNull(p, variable)...)
			}
		}
	}
	return candidates
}

func refuseNull(p *problem.Problem, variable *config.Variable) []Candidate {
	if variable == nil || !variable.Nullable || variable.Default != nil && syntax.IsNull(variable.Default) ||
		!p.Editable(variable.Header) {
		return nil
	}
	edits := p.SetArgument(p.BlockAt(variable.Header), nil, "nullable", "false")
	effect := "a caller who passes null then gets the default"
	if variable.Default == nil {
		effect = "a caller can no longer pass null"
	}
	return propose(edits, "Set nullable = false on "+variable.Name, effect)
}
