package funcs

import "tfknown-ls/internal/analysis/dialect"

// release is the first minor version of each product that has some behaviour. The zero value is all versions.
type release struct{ terraform, openTofu int }

func (r release) in(engine dialect.Engine) bool { return engine.Since(r.terraform, r.openTofu) }

// Changes in how the engines call functions, most of them through the cty that they bundle. Where
// testdata/results.tsv lacks the release before a change, the version is an estimate within the gap.
var (
	refinements = release{6, 6}
	// core:: and provider:: names.
	namespaces = release{8, 7}
	// A call that an unknown argument cuts short keeps the marks of its arguments.
	marksOnUnknown = release{10, 10}
	// So does a call to one of the engine's own functions that handle marks themselves.
	ownMarksOnUnknown = release{10, dialect.Never}
	// element counts a negative index from the end of a list, and later of a tuple.
	negativeListIndex  = release{10, 10}
	negativeTupleIndex = release{12, 10}
	// format and formatlist look at arguments of unknown type.
	formatTakesDynamic = release{12, 10}
	// formatdate and timeadd refuse what Go reads as a timestamp and RFC 3339 does not.
	strictTimestamps = release{6, 6}
	// jsondecode refuses a repeated key whose values differ in type.
	strictJSONKeys = release{12, 10}
	// yamldecode no longer reads 1_000 as a number.
	strictYAMLIntegers = release{10, 9}
	// nonsensitive accepts a value that is not sensitive.
	lenientNonSensitive = release{7, 7}
	// issensitive is unknown for an unknown value.
	sensitivityUnknown = release{10, 10}
)

// Changes in releases that cannot be installed yet. They come from the changelogs, and are not measured.
var (
	// The assume… functions.
	assumptions = release{dialect.Never, 13}
	// contains looks for null, and merge takes nothing but null objects.
	nullArguments = release{16, 13}
	// yamldecode merges a list of mappings, as in <<: [*a, *b].
	yamlMergesLists = release{dialect.Never, 12}
	// cidrsubnets extends an IPv6 prefix by more than 32 bits.
	wideSubnets = release{dialect.Never, 13}
	// base64gzip compresses to other bytes.
	newDeflate = release{dialect.Never, 13}
)
