package recipes

import (
	"strings"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
)

// CorrectName writes the key, attribute or argument that a mistyped name is nearest to.
var CorrectName = &Recipe{
	ID:      "correct-name",
	Advice:  "Correct the name.",
	Propose: correctName,
	Rounds:  1,
}

func correctName(p *problem.Problem) []Candidate {
	if p.Suggestion == nil {
		return nil
	}
	edit := *p.Suggestion
	if p.Load(edit.Range.Filename); !p.Editable(edit.Range) {
		return nil
	}
	name := func(code string) string { return syntax.Brief(strings.Trim(code, ".[]")) }
	return propose(syntax.One(edit), "Replace "+name(p.Slice(edit.Range))+" with "+name(edit.Text),
		"this assumes that it was a typing mistake")
}
