package recipes

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
)

// NonsensitiveKeys reveals as little as for_each needs: a condition, or the keys without the values.
var NonsensitiveKeys = &Recipe{
	ID:      "nonsensitive-keys",
	Codes:   []diag.Code{rules.SensitiveForEach},
	Advice:  "Mark just the keys or the test as not sensitive, and leave the values secret.",
	Propose: nonsensitiveKeys,
	Rounds:  3,
}

func nonsensitiveKeys(p *problem.Problem) []Candidate {
	open, closing := "nonsensitive(", ")"
	// Older engines refuse nonsensitive for a value that is not sensitive, as another caller's may be.
	if !p.EveryEngine(func(engine dialect.Engine) bool { return engine.Since(7, 7) }) {
		open, closing = "nonsensitive(sensitive(", "))"
	}
	var candidates []Candidate
	for _, condition := range p.ExpressionsAt(value.Condition, value.ForFilter) {
		candidates = append(candidates, propose(syntax.Surround(syntax.Bare(condition), open, closing),
			"Mark the test "+p.Brief(condition)+" as not sensitive", "plans then show its outcome")...)
	}
	site := p.SiteExpr()
	if site == nil {
		return candidates
	}
	const effect = "the keys then show in plans and in instance addresses"
	if p.IsSet(site) {
		return append(candidates, propose(syntax.Surround(site, open, closing), "Mark the set as not sensitive", effect)...)
	}
	for _, key := range p.ExpressionsAt(value.ForKey) {
		if _, ok := p.Parent(key).(*hclsyntax.ForExpr); ok {
			candidates = append(candidates, propose(syntax.Surround(key, open, closing), "Mark the key "+p.Brief(key)+" as not sensitive", effect)...)
		}
	}
	key := p.LoopName("key", site)
	edits := syntax.Surround(site, "{ for "+key+" in "+open+"keys(", ")"+closing+" : "+key+" => "+p.Operand(site)+"["+key+"] }")
	return append(candidates, propose(edits, "Mark only the keys as not sensitive", effect)...)
}
