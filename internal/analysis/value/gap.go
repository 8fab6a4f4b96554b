package value

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
)

// Gap says why a value is Unsure.
type Gap struct {
	Reason Reason
	// Why is a sentence for the user.
	Why   string
	Range hcl.Range
	// Fetchable means that `tfknown-ls fetch` can download the missing module.
	Fetchable bool
	// DownloadFailed means that `check --fetch` has tried, and could not.
	DownloadFailed bool
}

// Equal reports whether two gaps say the same of the same place.
func (g *Gap) Equal(other *Gap) bool { return *g == *other }

// Reason is the heading under which a summary counts a gap.
type Reason string

// The reasons.
const (
	UnknownType        Reason = "unknown type"
	VaryingResult      Reason = "result varies between plans"
	UnknownFunction    Reason = "unknown function"
	HiddenByFailure    Reason = "hidden by another failure"
	ReferenceCycle     Reason = "reference cycle"
	Cancelled          Reason = "cancelled"
	SyntaxError        Reason = "syntax error"
	UndeclaredName     Reason = "undeclared name"
	NoSchema           Reason = "no provider schema"
	UnmeasuredProvider Reason = "provider behaviour"
	MissingModule      Reason = "module not available"
	ModuleCycle        Reason = "module cycle"
	UnreadableFile     Reason = "file out of reach"
	AnotherError       Reason = "another error"
	TooManyArms        Reason = "too many alternatives"
	NotReproduced      Reason = "no failure could be reproduced"
	TooManyInstances   Reason = "too many instances"
	OverLimit          Reason = "over a limit"
)

// BrokenGap is that of a declaration with a syntax error.
func BrokenGap(name string, at hcl.Range) *Gap {
	return &Gap{Reason: SyntaxError, Why: fmt.Sprintf("It depends on %s, which has a syntax error.", name), Range: at}
}

// UnsureAt makes the value of an expression that was not analysed.
func UnsureAt(at Located, reason Reason, why string) *Value {
	return NewUnsure(&Gap{Reason: reason, Why: why, Range: at.Range()})
}

// CycleGap is that of a declaration that is asked for while it is being worked out.
func CycleGap(at hcl.Range) *Gap {
	return &Gap{Reason: ReferenceCycle, Why: "It depends on a value that refers to itself.", Range: at}
}

// LimitGap is that of something over one of the analyser's limits, which the clause names.
func LimitGap(clause string, at hcl.Range) *Gap {
	return &Gap{Reason: OverLimit, Why: "Not analysed: " + clause + ", which is the analyser's limit.", Range: at}
}
