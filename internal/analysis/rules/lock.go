package rules

import "tfknown-ls/internal/analysis/diag"

var _ = register(Rule{Titles: map[diag.Code]string{
	diag.LockMismatch:        "A version constraint excludes the locked provider version",
	diag.LockMissingProvider: "A provider is missing from the lock file",
	diag.LockNotShared:       "Git ignores the lock file, so a pipeline may select other versions",
	diag.NotAnalysed:         "Something was skipped",
}})
