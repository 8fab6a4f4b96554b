package fix

import "tfknown-ls/internal/analysis"

// suppression returns a comment above the statement that a finding is in. It is never safe, because
// nobody but the user may decide to ignore something. A comment changes no verdict, so this one fix
// needs no second analysis, which every finding would have to pay for.
func (p *problem) suppression() (analysis.Fix, bool) {
	statement := p.statementAround(p.Range)
	for statement != nil && !p.startsLine(statement.Range()) {
		statement = p.parent(statement)
	}
	if statement == nil {
		return analysis.Fix{}, false
	}
	at := statement.Range()
	changes := drafts{}
	if !changes.add(p, one(insertBefore(at, "# tfknown:ignore "+string(p.Code)+" TODO: say why\n"+p.indentOf(at)))) {
		return analysis.Fix{}, false
	}
	title := "Ignore " + string(p.Code) + " here with a comment: the cause stays"
	return analysis.Fix{ID: Suppress, Title: title, Edits: changes.edits()}, true
}
