package recipes

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/fix/problem"
)

// RemoveDependsOn removes the entry that makes a data source wait.
var RemoveDependsOn = &Recipe{ID: "remove-depends-on", Propose: removeDependsOn, Rounds: 12}

func removeDependsOn(p *problem.Problem) []Candidate {
	entries := removableEntries(p)
	if len(entries) == 0 {
		return nil
	}
	entry := entries[0]
	effect := "no argument refers to " + p.Brief(entry) + ", so that ordering is lost"
	if isOrderedByReference(p, entry) {
		effect = "references already order what uses " + p.Brief(entry) + ", and the rest no longer waits"
	}
	return propose(p.RemoveElement(p.Parent(entry).(*hclsyntax.TupleConsExpr), entry), "Remove "+p.Brief(entry)+" from depends_on", effect, earlyRead(p))
}
