package diag

import (
	"strings"

	"tfknown-ls/internal/source"
)

// Suppress is the id of the fix that silences a finding with a comment, and cures nothing.
const Suppress = "suppress"

// Fix is a set of edits that removes a finding.
type Fix struct {
	ID string
	// Title is Action, then the edited files besides that of the finding, then Effects.
	Title string
	// Action says what is done, and Effects what else that changes. Advice is the idea behind it.
	Action, Advice string
	Effects        []string
	// Safe means that no instance address, ordering, module interface or earlier result changes.
	Safe bool
	// Manual means that only a person may choose it: its plan destroys or replaces an object that
	// exists, or it guesses which object was renamed. Such a fix is never Safe.
	Manual bool
	// Destroys tells the first of these from the second.
	Destroys bool
	Edits    []source.Edit
	// Patch is a unified diff, and Report some plain lines for a bug report. Only an upstream fix has them.
	Patch, Report string
}

// TitleWith writes the title with another note on the edited files, such as " (edits main.tf)", or none.
func (f Fix) TitleWith(files string) string {
	switch {
	case f.Action == "":
		return f.Title + files
	case len(f.Effects) == 0:
		return f.Action + files
	}
	return f.Action + files + ": " + strings.Join(f.Effects, "; ")
}
