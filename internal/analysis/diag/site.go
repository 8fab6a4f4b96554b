package diag

import "github.com/hashicorp/hcl/v2"

// Site is the verdict on one count, for_each or enabled argument, for one chain of module calls.
type Site struct {
	// Argument is count, for_each or enabled.
	Argument string
	// Range covers the argument's name and expression, Expr the expression alone.
	Range, Expr hcl.Range
	Root        string
	// Address names the block, without instance keys. Caller is its module.a.module.b part.
	Address, Caller string

	Verdict Verdict
	// Keys is equal for two Known verdicts just if they give the same instance keys.
	Keys Digest
	// Sampled means that an Opaque verdict rests on the input values that were tried, and others may fail.
	Sampled bool
	// NeedsWorkspace means that the plan fails here for some values of terraform.workspace, which is not known.
	NeedsWorkspace bool
	// Label is a few words to show beside the argument: "= 3", "known after apply", "depends on var.x".
	// A literal that does not fail has none.
	Label string
	// Detail is a sentence: the value, the deciding inputs, the failure, or why there is no verdict.
	Detail string
	// Reason groups Unsure sites in a summary: "module not installed", "syntax error".
	Reason string
	// Trace leads to a failure, or lists the deciding inputs.
	Trace []Step
}

// Digest is a hash of instance keys.
type Digest [16]byte

// Verdict says what the plan will make of a site; a greater one is worse.
type Verdict uint8

// The verdicts.
const (
	// Unreached sites are in a module that has no instances.
	Unreached Verdict = iota
	// Known sites have a value that we know.
	Known
	// Opaque sites are known to the plan, and decided by inputs that we cannot see.
	Opaque
	// Unsure sites were not analysed.
	Unsure
	// Failing sites fail the plan, always or under a condition.
	Failing
)

// Insight is what is known at plan time about a variable, local, output, data source or module argument.
type Insight struct {
	// Range is the name or reference under the cursor, Subject its address.
	Range   hcl.Range
	Subject string
	// Root and Caller say for which use of the module it holds. Both are empty for a contract.
	Root, Caller string
	// Text is one or more plain sentences.
	Text  string
	Trace []Step
}
