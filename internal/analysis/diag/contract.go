package diag

import "github.com/hashicorp/hcl/v2"

// Contract is what a reusable module needs from its callers, for their plans to work.
type Contract struct {
	// Dir is the module's folder.
	Dir          string
	Requirements []Requirement
	// Undecided has the inputs that a line may need, although the search for a failing call gave up.
	// They have no Needs.
	Undecided []Requirement
	// Skipped has a not-analysed finding for each part of the module that could not be read.
	Skipped []Finding
	// Variables names all the module's inputs.
	Variables []string
	// Change is nil unless it was compared with an earlier revision.
	Change *ContractChange
}

// Requirement is one line of a contract.
type Requirement struct {
	// Input is a variable or a path inside one, such as logging.bucket or rules[*].name. It is empty
	// for a requirement on the call itself.
	Input string
	// Variable is the one that Input starts with.
	Variable string
	// Trap means that callers can be expected to break it, so that check hints at it.
	Trap  bool
	Needs Need
	// When lists values of the other inputs with which it applies. It is empty if it always does.
	When []string
	// Sinks are the expressions that fail.
	Sinks []hcl.Range
}

// Need is what a requirement asks. Users' scripts depend on the spelling.
type Need string

// What must be known at plan time.
const (
	// KnownNullness is whether it is null, and KnownEmptiness whether a string is null or empty.
	KnownNullness  Need = "nullness"
	KnownEmptiness Need = "emptiness"
	KnownLength    Need = "length"
	KnownKeys      Need = "keys"
	KnownValue     Need = "value"
)

// What a caller must avoid.
const (
	NotNull      Need = "not-null"
	NotSensitive Need = "not-sensitive"
	NoDependsOn  Need = "no-depends-on"
)
