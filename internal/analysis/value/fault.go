package value

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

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
	// FailedFunction is a function that refuses its arguments, its document or its template.
	FailedFunction Problem = "failed function"
	// MissingFile is a file that file(), templatefile() or their like do not find.
	MissingFile Problem = "missing file"
	// Possible stands for an error that some value of an opaque input may cause, as var.map["a"]
	// may. It makes try() consider its next argument, and is never reported.
	Possible Problem = "possible"
)

// An error in the configuration as a whole.
const (
	// FailedValidation is a variable's validation block, and FailedCondition a precondition or postcondition.
	FailedValidation Problem = "failed validation"
	FailedCondition  Problem = "failed condition"
	// MismatchedCall is a module call that sets no such variable, or leaves out a required one.
	MismatchedCall Problem = "mismatched call"
	// SensitiveOutput is a root output that holds a sensitive value and does not say so.
	SensitiveOutput Problem = "sensitive output"
	Cycle           Problem = "cycle"
	// PreventedDestroy is an object with prevent_destroy that the plan would destroy.
	PreventedDestroy Problem = "prevented destroy"
	// MissingProvider is a provider configuration that is removed while objects still need it.
	MissingProvider Problem = "missing provider"
	// WrongTarget is a moved block whose source is still declared, or an import whose target is not.
	WrongTarget Problem = "wrong target"
)

// IsAboutValue tells an unknown, null, sensitive or invalid value from the plan's other errors.
// Those are reported only where they are certain: no input values are searched for them.
func (p Problem) IsAboutValue() bool {
	return p == UnknownValue || p == NullValue || p == SensitiveValue || p == InvalidValue
}

// Fault is an error that the engine would raise in an expression. The Trail of the Failed value
// leads from the value that causes it.
type Fault struct {
	Problem Problem
	Range   hcl.Range
	// Heading is the engine's name for the error, such as "Invalid index". It is empty if not known.
	Heading string
	// Why says what went wrong, as a clause. It quotes no private value.
	Why string
	// Unread has the file that could not be read, on which the choice of a try then rests.
	Unread Inputs
	// Fatal means that it arose in another declaration, where no try can catch it.
	Fatal bool
	// Collection lacks Key, for a MissingKey. Key alone is set for a DuplicateKey.
	Collection, Key *Value
	// File is the path of a MissingFile, and Function the name of what reads it.
	File, Function string
	// InTemplate is set where the function renders a template that fails.
	InTemplate *TemplateFault
}

// TemplateFault is the error inside a template.
type TemplateFault struct {
	*Fault
	// Source is the whole template. Its Text is empty if it may not be shown.
	Source hclsyntax.Expression
	Text   string
}

// FromNull reports whether a null caused the error.
func (f *Fault) FromNull() bool { return f.Problem == NullValue }
