package value

import "github.com/hashicorp/hcl/v2"

// Problem is the engine's reason to fail a plan.
type Problem string

// A value that an argument cannot take, as in count = null.
const (
	UnknownValue   Problem = "unknown"
	NullValue      Problem = "null"
	SensitiveValue Problem = "sensitive"
	InvalidValue   Problem = "invalid"
)

// An expression that cannot be evaluated. NullValue is one of these too, as in null.id.
const (
	// MissingKey is a key, index, attribute or output that is not there.
	MissingKey Problem = "missing key"
	// WrongType is a value that cannot be converted, or two branches with no type in common.
	WrongType Problem = "wrong type"
	// DuplicateKey is a key that a for expression gives twice.
	DuplicateKey Problem = "duplicate key"
	// FailedFunction is a function that refuses its arguments, its file or its template.
	FailedFunction Problem = "failed function"
	// Possible stands for an error that some value of an opaque input may cause, as var.map["a"]
	// may. It makes try() consider its next argument, and is never reported.
	Possible Problem = "possible"
)

// Fault is an error that the engine would raise in an expression. The Trail of the Failed value
// leads from the value that causes it.
type Fault struct {
	Problem Problem
	Range   hcl.Range
	// Why says what went wrong, as a clause. It quotes no private value.
	Why string
	// Unread has the file that could not be read, on which the choice of a try then rests.
	Unread Inputs
	// Fatal means that it arose in another declaration, where no try can catch it.
	Fatal bool
	// Malformed means that a document does not decode.
	Malformed bool
}

// FromNull reports whether a null caused the error.
func (f *Fault) FromNull() bool { return f.Problem == NullValue }
