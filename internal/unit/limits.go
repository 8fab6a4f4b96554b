package unit

import (
	"fmt"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// maxEnvironmentModules bounds a root's found environments times its modules, as each environment
// is an analysis of them all. It applies to more than maxLayered environments.
const maxEnvironmentModules = 10_000

func (u *Unit) hasTooManyEnvironments() bool {
	return len(u.found) > maxLayered && len(u.found)*len(u.Tree) > maxEnvironmentModules
}

// noteTooManyEnvironments says that the root's one analysis stands for all its variables files.
func (u *Unit) noteTooManyEnvironments() {
	if u.Root.Environment != "" || !u.hasTooManyEnvironments() {
		return
	}
	message := fmt.Sprintf("The %d var files of this root were not analysed one by one: with its %d modules, that is past the limit of %d var files times modules. "+
		"Name those to check with --var-file or in .tfknown.hcl.", len(u.found), len(u.Tree), maxEnvironmentModules)
	u.Skipped = append(u.Skipped, Skipped{Problem: config.Problem{Range: source.StartOf(u.found[0].path), Message: message}, Severity: diag.Warning})
}
