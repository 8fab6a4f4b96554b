package plan

// Contract is what a module needs of one of its inputs.
type Contract struct {
	// Computed is the failure that a computed value causes, and Null the one that a null does.
	Computed, Null *Failure
	// Respect and Attributes say what must be known for Computed not to happen.
	Respect    Respect
	Attributes []string
	// Undecided means that the search for Computed gave up.
	Undecided bool
}

// Respect is the part of a value that must be known.
type Respect uint8

// The respects. Length and Keys may come with attributes that each element must have known.
const (
	Whole Respect = iota
	Nullness
	// Blankness is whether a string is null, empty or a keyword.
	Blankness
	Length
	Keys
	// LengthAndKeys is for an input without a type, which may be a list or a map.
	LengthAndKeys
	Elements
	Attributes
)
