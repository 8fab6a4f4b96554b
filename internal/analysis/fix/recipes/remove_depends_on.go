package recipes

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/fix/problem"
)

// RemoveDependsOn removes the entry that makes a data source wait.
var RemoveDependsOn = &Recipe{
	ID:      "remove-depends-on",
	Codes:   unknownValues(),
	Advice:  "Remove that entry from depends_on, and order what needs it by a reference.",
	Propose: removeDependsOn,
	Rounds:  12,
}

func removeDependsOn(p *problem.Problem) []Candidate {
	entries := removableEntries(p)
	if len(entries) == 0 {
		return nil
	}
	entry := entries[0]
	effect := "the block no longer waits for " + p.Brief(entry) + ", so that ordering is lost"
	if isOrderedByReference(p, entry) {
		effect = "what uses a value from " + p.Brief(entry) + " still waits for it, but the rest does not"
	}
	return propose(p.RemoveElement(p.Parent(entry).(*hclsyntax.TupleConsExpr), entry),
		"Remove "+p.Brief(entry)+" from depends_on", effect, earlyRead(p))
}
