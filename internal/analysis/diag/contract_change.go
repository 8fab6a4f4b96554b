package diag

import "slices"

// ContractChange is how a contract differs from that of an earlier revision.
type ContractChange struct {
	// Since names that revision.
	Since          string
	Added, Dropped []Requirement
	// Tighter means that Added has a requirement that can catch a caller out.
	Tighter bool
	// Broken has the new failures of the calls in the workspace.
	Broken []Finding
}

// Since compares a contract with an earlier one.
func (c *Contract) Since(name string, old *Contract) *ContractChange {
	change := &ContractChange{Since: name, Added: c.beyond(old), Dropped: old.beyond(c)}
	// No call sets an input that is new. Its requirements are news only if they are a trap, as a flag's are not.
	change.Tighter = slices.ContainsFunc(change.Added, func(r Requirement) bool {
		return r.Trap || r.Variable == "" || slices.Contains(old.Variables, r.Variable)
	})
	return change
}

// beyond lists the requirements that another contract does not make, or makes only under a condition.
func (c *Contract) beyond(other *Contract) []Requirement {
	return slices.DeleteFunc(slices.Clone(c.Requirements), func(r Requirement) bool {
		return slices.ContainsFunc(other.Requirements, func(made Requirement) bool {
			return made.Input == r.Input && made.Needs.covers(r.Needs) && (len(made.When) == 0 || len(r.When) > 0)
		})
	})
}

// knowledge orders what can be known of a value, from the least to the most.
var knowledge = []Need{KnownNullness, KnownEmptiness, KnownLength, KnownKeys, KnownValue}

// covers reports whether a caller who meets n meets other too.
func (n Need) covers(other Need) bool {
	rank := slices.Index(knowledge, other)
	return n == other || rank >= 0 && slices.Index(knowledge, n) >= rank
}
