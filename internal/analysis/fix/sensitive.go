package fix

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/value"
)

// nonsensitiveKeys reveals as little as for_each needs: a condition, or the keys without the values.
func (p *problem) nonsensitiveKeys() []candidate {
	open, closing := "nonsensitive(", ")"
	// Older engines refuse nonsensitive for a value that is not sensitive, as another caller's may be.
	if !p.everyEngine(func(engine dialect.Engine) bool { return engine.Since(7, 7) }) {
		open, closing = "nonsensitive(sensitive(", "))"
	}
	var candidates []candidate
	for _, condition := range p.expressionsAt(value.Condition, value.ForFilter) {
		candidates = append(candidates, propose(false, surround(bare(condition), open, closing),
			"Mark the test %s as not sensitive: plans then show its outcome", p.brief(condition))...)
	}
	site := p.site()
	if site == nil {
		return candidates
	}
	const effect = "the keys then show in plans and in instance addresses"
	if p.isSet(site, 0) {
		return append(candidates, propose(false, surround(site, open, closing), "Mark the set as not sensitive: %s", effect)...)
	}
	for _, key := range p.expressionsAt(value.ForKey) {
		if _, ok := p.parent(key).(*hclsyntax.ForExpr); ok {
			candidates = append(candidates, propose(false, surround(key, open, closing), "Mark the key %s as not sensitive: %s", p.brief(key), effect)...)
		}
	}
	key := p.loopName("key", site)
	edits := surround(site, "{ for "+key+" in "+open+"keys(", ")"+closing+" : "+key+" => "+p.operand(site)+"["+key+"] }")
	return append(candidates, propose(false, edits, "Mark the keys as not sensitive, and keep the values so: %s", effect)...)
}
