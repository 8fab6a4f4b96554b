package funcs

import "tfknown-ls/internal/analysis/dialect"

// release is the first minor version of each product that has some behaviour. The zero value is all versions.
type release struct{ terraform, openTofu int }

func (r release) in(engine dialect.Engine) bool { return engine.Since(r.terraform, r.openTofu) }

// Changes in how the engines call functions, most of them through the cty that they bundle.
var (
	refinements = release{6, 6}
	// core:: and provider:: names.
	namespaces = release{8, 7}
	// A call that an unknown argument cuts short keeps the marks of its arguments.
	marksOnUnknown = release{10, 10}
	// element counts a negative index from the end of a list, and later of a tuple.
	negativeListIndex  = release{10, 10}
	negativeTupleIndex = release{12, 10}
	// format and formatlist look at arguments of unknown type.
	formatTakesDynamic = release{12, 10}
	// contains looks for null.
	containsNull = release{15, dialect.Never}
)
