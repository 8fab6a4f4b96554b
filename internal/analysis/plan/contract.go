package plan

import (
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
)

// Contract is what a module needs from its callers.
type Contract struct {
	Requirements []Requirement
	// Undecided has the sites that a computed value may fail, although the search for the other inputs gave up.
	Undecided []Undecided
}

// Requirement is what one site needs of one input.
type Requirement struct {
	// Input is a variable or a part of one, and Path its name in a contract, such as rules[*].name.
	// A requirement on the call itself has neither.
	Input *value.Input
	Path  string
	Need  diag.Need
	// Trap is as in diag.Requirement.
	Trap bool
	// Failure is what happens to a caller who does not meet it, and Call is what that caller passes.
	*Failure
	Call []eval.Binding
}

// Undecided is an input and a site that may need it. Path is as in Requirement.
type Undecided struct {
	Path string
	Site *Site
}

// SelectsByKeyword reports whether the unknown is compared with written texts, as in var.mode == "ipv6",
// and not just tested for being there or used as a key.
func (f *Failure) SelectsByKeyword() bool {
	first := slices.IndexFunc(f.Steps, func(step value.Step) bool {
		isCall := step.Kind == value.Function && (step.Name == "length" || step.Name == "contains" || step.Name == "lookup")
		return isCall || slices.Contains(tests, step.Kind)
	})
	if first < 0 {
		return false
	}
	step := f.Steps[first]
	return step.Kind == value.Comparison || step.Kind == value.Index || step.Kind == value.Function && step.Name != "length"
}

var tests = []value.StepKind{value.Comparison, value.Index, value.NullTest, value.EmptyTest, value.Try, value.Deferred}
