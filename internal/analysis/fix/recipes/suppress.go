package recipes

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
)

// Suppression returns a comment above the statement that a finding is in. It is never safe, because
// nobody but the user may decide to ignore something. A comment changes no verdict, so this one fix
// needs no second analysis, which every finding would have to pay for.
func Suppression(p *problem.Problem) []diag.Fix {
	if p.FailsPlan() || p.Site.Filename != "" {
		p.Load(p.Range.Filename)
	}
	statement := p.StatementAround(p.Range)
	for statement != nil && !p.StartsLine(statement.Range()) {
		statement = p.Parent(statement)
	}
	if statement == nil || !p.Editable(statement.Range()) {
		return nil
	}
	at := statement.Range()
	comment := "# tfknown:ignore " + string(p.Code) + " TODO: say why" + p.File(at.Filename).LineEnding() + p.IndentOf(at)
	title := "Ignore " + string(p.Code) + " here with a comment: the cause stays"
	return []diag.Fix{{ID: diag.Suppress, Title: title, Edits: syntax.One(syntax.InsertBefore(at, comment))}}
}
