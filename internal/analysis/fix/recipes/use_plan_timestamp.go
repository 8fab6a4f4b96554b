package recipes

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

// UsePlanTimestamp reads the time during the plan.
var UsePlanTimestamp = &Recipe{
	ID:      "use-plan-timestamp",
	Codes:   unknownRepetition(),
	Advice:  "Use plantimestamp(), which the plan knows.",
	Propose: usePlanTimestamp,
	Rounds:  4,
}

func usePlanTimestamp(p *problem.Problem) []Candidate {
	if !p.Target.Engine.Since(5, 0) {
		return nil
	}
	for _, expr := range p.ExpressionsAt(value.Impure) {
		if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "timestamp" {
			return propose(syntax.One(syntax.Replace(call.NameRange, "plantimestamp")),
				"Use plantimestamp()", "the time is that of the plan, not of the apply")
		}
	}
	// A stored time is often there to stay the same, so it is replaced only where it is compared with another.
	for _, reference := range p.ExpressionsAt(value.Reference) {
		block := p.OwnerOf(reference)
		parent, _ := p.Outer(reference)
		if block != nil && provider.KeepsCreationTime(block.Type, syntax.LastName(reference)) &&
			syntax.IsCallOf(parent, "timecmp") {
			return propose(syntax.One(syntax.Replace(reference.Range(), "plantimestamp()")),
				"Use plantimestamp() in place of "+p.Brief(reference),
				"the time is that of each plan, not of the first apply")
		}
	}
	return nil
}
