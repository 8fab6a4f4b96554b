package fix

import (
	"strings"

	"tfknown-ls/internal/analysis/value"
)

// addMovedBlock keeps an object whose address has changed, so that its attributes stay known.
func (p *problem) addMovedBlock() []candidate {
	i := p.hop(value.Readdressed)
	if i < 0 || len(p.Hops[i].Moves) == 0 {
		return nil
	}
	hop := p.Hops[i]
	names := strings.Split(withoutKeys(hop.Moves[0].To), ".")
	module := p.modules[hop.Dir]
	if module == nil || len(names) < 2 {
		return nil
	}
	target := module.ByAddress[names[0]+"."+names[1]]
	if target == nil || !p.editable(target.Header) {
		return nil
	}
	blocks := make([]string, len(hop.Moves))
	for i, move := range hop.Moves {
		blocks[i] = "moved {\n  from = " + move.From + "\n  to   = " + move.To + "\n}"
	}
	edits := one(p.addBlock(p.blockAt(target.Header), strings.Join(blocks, "\n\n")))
	if len(blocks) > 1 {
		return propose(false, edits, "Add %d moved blocks for %s: the existing objects take the new addresses and are not replaced", len(blocks), target.Address)
	}
	return propose(false, edits, "Add a moved block for %s: the existing object takes the new address and is not replaced", target.Address)
}
