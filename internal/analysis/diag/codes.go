package diag

import "tfknown-ls/internal/analysis/value"

// Code names a kind of finding. Users' scripts depend on the spelling.
type Code string

// The codes that packages below rules report. Each other one is declared by its rule.
const (
	LockMismatch        Code = "lock-mismatch"
	LockMissingProvider Code = "lock-missing-provider"
	LockNotShared       Code = "lock-not-shared"
	NotAnalysed         Code = "not-analysed"
)

// The codes of the errors that any argument, or the configuration as a whole, can have.
const (
	MissingKey       Code = "missing-key"
	MissingFile      Code = "missing-file"
	WrongType        Code = "wrong-type"
	DuplicateKey     Code = "duplicate-key"
	FailedFunction   Code = "failed-function"
	FailedValidation Code = "failed-validation"
	FailedCondition  Code = "failed-condition"
	MismatchedCall   Code = "mismatched-call"
	SensitiveOutput  Code = "sensitive-output"
	DependencyCycle  Code = "dependency-cycle"
	PreventedDestroy Code = "prevented-destroy"
	MissingProvider  Code = "missing-provider"
	WrongTarget      Code = "wrong-target"
)

// CodeOf returns the code of a problem that is not about the value of one kind of argument.
func CodeOf(problem value.Problem) Code { return codes[problem] }

var codes = map[value.Problem]Code{
	value.MissingKey: MissingKey, value.MissingFile: MissingFile, value.WrongType: WrongType,
	value.DuplicateKey: DuplicateKey, value.FailedFunction: FailedFunction, value.FailedValidation: FailedValidation,
	value.FailedCondition: FailedCondition, value.MismatchedCall: MismatchedCall, value.SensitiveOutput: SensitiveOutput,
	value.Cycle: DependencyCycle, value.PreventedDestroy: PreventedDestroy, value.MissingProvider: MissingProvider,
	value.WrongTarget: WrongTarget,
}
