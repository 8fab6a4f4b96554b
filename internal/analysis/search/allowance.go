package search

import (
	"slices"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Each search for failing inputs has steps of its own, so that no site can use up another's.
const (
	unknownSteps = 20_000
	// Most suspicions of a null come to nothing.
	nullSteps = 1_500
	// unreadSteps is for a suspicion that a file out of sight has a say in. No replay can choose
	// its content, so it comes to something only where other inputs bypass the file. That is
	// not worth a search for a null, or where very many inputs have a say.
	unreadSteps = 500
)

// allowance is the number of steps that a search may take.
func allowance(suspicion *plan.Assessment) int {
	switch unread := needsUnreadFile(suspicion.Suspects) || needsUnreadFile(suspicion.Inputs); {
	case unread && (!suspicion.MayBeUnknown() || isTangled(suspicion.Suspects)):
		return 0
	case needsUnreadFile(suspicion.Suspects):
		return unreadSteps
	case suspicion.MayBeUnknown():
		return unknownSteps
	}
	return nullSteps
}

// isTangled reports whether so many inputs have a say that one evaluation with any of them bound
// repeats most of the root's work.
func isTangled(inputs value.Inputs) bool {
	const many = 24
	return len(inputs) > many && len(inputs.WithoutHints()) > many
}

// makesPath reports whether an input is part of the path of a file out of sight. Whatever value a
// replay gave it, the file would stay so.
func makesPath(input *value.Input, suspects value.Inputs) bool {
	return slices.ContainsFunc(suspects, func(file *value.Input) bool { return file.Unread && slices.Contains(file.Arguments, input) })
}

func needsUnreadFile(inputs value.Inputs) bool {
	return slices.ContainsFunc(inputs, func(input *value.Input) bool { return input.Unread })
}
