package eval

import "tfknown-ls/internal/analysis/value"

// The headings of the errors that several kinds of expression raise.
const (
	badArgument = "Invalid function argument"
	badCall     = "Error in function call"
	badIndex    = "Invalid index"
)

// failure is the value of an expression that cannot be evaluated.
func failure(at value.Located, problem value.Problem, heading, why string) *value.Value {
	return value.NewFailed(&value.Fault{Problem: problem, Range: at.Range(), Heading: heading, Why: why}, nil)
}

// nullFailure is the error that a null causes in the expression that it reaches.
func nullFailure(null *value.Value, at value.Located, heading, why string) *value.Value {
	fault := &value.Fault{Problem: value.NullValue, Range: at.Range(), Heading: heading, Why: why}
	return value.NewFailed(fault, null.Trail).WithInputs(null.Inputs)
}

// possible stands for an error that some value of an opaque input may cause.
func possible(at value.Located) *value.Value { return failure(at, value.Possible, "", "it may fail") }

// Role is a place in an expression that takes a string or a bool.
type Role struct {
	name string
	// ifNull and ifWrongType are the headings of its errors.
	ifNull, ifWrongType string
	// takesAnyUnknown means that the engine does not look at the type of an unknown value there. It fails at apply.
	takesAnyUnknown bool
}

// The roles.
var (
	AsCondition    = Role{"the condition", "Null condition", "Incorrect condition type", true}
	AsCheck        = Role{"the condition", "", "", true}
	AsTemplatePart = Role{"a value in a string template", badInterpolation, badInterpolation, true}
	asListFilter   = Role{"the if clause", "Condition is null", "Invalid 'for' condition", true}
	asObjectFilter = Role{"the if clause", "Condition is null", "Invalid 'for' condition", false}
	asLoopKey      = Role{"a key", "", "", true}
	asKey          = Role{"a key", "", "", false}
	asTemplate     = Role{"the template", badArgument, badArgument, false}
)

const badInterpolation = "Invalid template interpolation value"
