package recipes

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
)

// MarkOutputSensitive says of a root's output what is true of its value.
var MarkOutputSensitive = &Recipe{
	ID:      "mark-output-sensitive",
	Codes:   []diag.Code{diag.SensitiveOutput},
	Propose: markOutputSensitive,
	Rounds:  1,
}

func markOutputSensitive(p *problem.Problem) []Candidate {
	statement := p.StatementAround(p.Sink)
	if statement == nil || p.TopBlock(statement).Type != "output" {
		return nil
	}
	block := p.TopBlock(statement)
	return propose(p.SetArgument(block, nil, "sensitive", "true"), "Mark output "+block.Labels[0]+" as sensitive",
		"plans and `output` then hide its value")
}
