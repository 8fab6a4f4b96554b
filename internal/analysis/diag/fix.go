package diag

import "tfknown-ls/internal/source"

// Fix is a set of edits that removes a finding.
type Fix struct {
	ID, Title string
	// Safe means that no instance address, ordering, module interface or earlier result changes.
	Safe  bool
	Edits []source.Edit
}
