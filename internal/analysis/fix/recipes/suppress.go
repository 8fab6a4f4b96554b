package recipes

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/source"
)

// Suppress is the id of the fix that silences a finding and cures nothing.
const Suppress = "suppress"

// Suppression returns a comment above the statement that a finding is in. It is never safe, because
// nobody but the user may decide to ignore something. A comment changes no verdict, so this one fix
// needs no second analysis, which every finding would have to pay for.
func Suppression(p *problem.Problem) (diag.Fix, bool) {
	if path := p.Range.Filename; p.File(path) == nil && p.Site.Filename != "" { // the inputs of a Terragrunt unit
		if raw, err := p.Target.Sources.ReadFile(path); err == nil {
			if file, err := source.NewFile(path, raw); err == nil {
				p.Add(file)
			}
		}
	}
	statement := p.StatementAround(p.Range)
	for statement != nil && !p.StartsLine(statement.Range()) {
		statement = p.Parent(statement)
	}
	if statement == nil || !p.Editable(statement.Range()) {
		return diag.Fix{}, false
	}
	at := statement.Range()
	file := p.File(at.Filename)
	comment := "# tfknown:ignore " + string(p.Code) + " TODO: say why" + file.LineEnding() + p.IndentOf(at)
	title := "Ignore " + string(p.Code) + " here with a comment: the cause stays"
	return diag.Fix{ID: Suppress, Title: title, Edits: syntax.One(syntax.Replace(file.Range(at.Start.Byte, at.Start.Byte), comment))}, true
}
