package report

import "tfknown-ls/internal/analysis/diag"

// Titles has one line about each code.
var Titles = map[diag.Code]string{
	diag.UnknownCount:        "count is not known until apply",
	diag.UnknownForEach:      "for_each is not known until apply",
	diag.UnknownEnabled:      "enabled is not known until apply",
	diag.NullCount:           "count is null, or a null breaks it",
	diag.NullForEach:         "for_each is null, or a null breaks it",
	diag.NullEnabled:         "enabled is null, or a null breaks it",
	diag.SensitiveForEach:    "for_each is sensitive",
	diag.InvalidCount:        "count has a value that the engine refuses",
	diag.InvalidForEach:      "for_each has a value that the engine refuses",
	diag.InvalidEnabled:      "enabled has a value that the engine refuses",
	diag.FragileInput:        "A module fails if a caller passes this input a computed value",
	diag.NullableInput:       "A module fails if a caller passes this input null",
	diag.LockMismatch:        "A version constraint excludes the locked provider version",
	diag.LockMissingProvider: "A provider is missing from the lock file",
	diag.LockNotShared:       "Git ignores the lock file, so a pipeline may select other versions",
	diag.UnstablePlanValue:   "A value may differ between plan and apply",
	diag.NotAnalysed:         "Something was skipped",
}
