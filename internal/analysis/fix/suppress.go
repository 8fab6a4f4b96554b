package fix

import (
	"slices"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/source"
)

// suppression returns a comment that silences the finding. It is never safe, because nobody but the
// user may decide to ignore something. A comment changes no verdict, so other roots are not asked.
func (pr *proof) suppression() (analysis.Fix, bool) {
	p := pr.original
	statement := p.statementAround(p.Range)
	for statement != nil && !p.startsLine(statement.Range()) {
		statement = p.parent(statement)
	}
	if statement == nil {
		return analysis.Fix{}, false
	}
	at := statement.Range()
	comment := "# tfknown:ignore " + string(p.Code) + " TODO: say why\n" + p.indentOf(at)
	changes := drafts{}
	_, after := pr.apply(p, changes, candidate{edits: []source.Edit{insertBefore(at, comment)}})
	same := func(other analysis.Finding) bool { return subjectOf(other) == subjectOf(p.Finding) }
	count := func(result *analysis.Result) int {
		return len(result.Findings) - len(slices.DeleteFunc(slices.Clone(result.Findings), same))
	}
	if after == nil || count(after) >= count(pr.before) {
		return analysis.Fix{}, false
	}
	title := "Ignore " + string(p.Code) + " here with a comment: the cause stays"
	return analysis.Fix{ID: Suppress, Title: title, Edits: changes.edits()}, true
}
