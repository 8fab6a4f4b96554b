package diag

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/value"
)

// ID says which finding this is. It is the same in every environment, at every severity, for every
// instance, and wherever the code is moved.
type ID struct {
	Root                        string
	Code                        Code
	Block, Argument, Occurrence string
}

// ID returns the finding's identity. A note about a whole file or root is told apart by what it says.
func (f *Finding) ID() ID {
	return ID{f.Root, f.Code, cmp.Or(f.Block, f.Address), f.Argument, cmp.Or(f.Occurrence, f.Message)}
}

// Cause is the same for the findings that one edit mends, such as the nine counts that one
// depends_on breaks. They are told once.
type Cause struct {
	// Range is where the user can act, and Origin where the value begins.
	Range, Origin hcl.Range
	Problem       value.Problem
	// Code is set where there is no Problem, and Occurrence where there is no Origin either.
	Code       Code
	Occurrence string
}

// Cause returns the identity of the finding's cause.
func (f *Finding) Cause() Cause {
	cause := Cause{Range: f.Range, Problem: f.Problem}
	if len(f.Trace) > 0 {
		cause.Origin = f.Trace[0].Range
	}
	if !f.FailsPlan() {
		cause.Code = f.Code
		if len(f.Trace) == 0 {
			cause.Occurrence = f.ID().Occurrence
		} else {
			cause.Range = cause.Origin // a fragile input is marked at its variable and at each count
		}
	}
	return cause
}

// FailsPlan reports whether the finding predicts an error of the plan, now or under a condition.
func (f *Finding) FailsPlan() bool { return f.Problem != "" }
