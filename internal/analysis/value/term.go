package value

// Term says how a value that is not known was worked out. In two evaluations with the same inputs,
// the same operation on equal operands gives equal values. Only an evaluation that is compared
// with a base revision makes terms.
type Term struct {
	// Operation is any comparable value that names it.
	Operation any
	Operands  []*Value
}

// Concatenation is the Operation of a string template.
type Concatenation struct{}

// Term is nil for a value that is an input itself, or whose making was not recorded.
func (v *Value) Term() *Term { return v.term }

// WithTerm replaces the term.
func (v *Value) WithTerm(term *Term) *Value {
	c := v.clone()
	c.term = term
	return c
}
