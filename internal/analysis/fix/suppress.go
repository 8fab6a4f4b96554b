package fix

import "tfknown-ls/internal/analysis/diag"

// suppression returns a comment above the statement that a finding is in. It is never safe, because
// nobody but the user may decide to ignore something. A comment changes no verdict, so this one fix
// needs no second analysis, which every finding would have to pay for.
func (p *problem) suppression() (diag.Fix, bool) {
	statement := p.statementAround(p.Range)
	for statement != nil && !p.startsLine(statement.Range()) {
		statement = p.parent(statement)
	}
	if statement == nil || !p.editable(statement.Range()) {
		return diag.Fix{}, false
	}
	at := statement.Range()
	file := p.files[at.Filename]
	comment := "# tfknown:ignore " + string(p.Code) + " TODO: say why" + file.LineEnding() + p.indentOf(at)
	title := "Ignore " + string(p.Code) + " here with a comment: the cause stays"
	return diag.Fix{ID: Suppress, Title: title, Edits: one(replace(file.Range(at.Start.Byte, at.Start.Byte), comment))}, true
}
