package fix

import (
	"strings"

	"tfknown-ls/internal/analysis/value"
)

// addMovedBlock keeps an object whose address has changed, so that its attributes stay known.
func (p *problem) addMovedBlock() []candidate {
	i := p.hop(value.Readdressed)
	if i < 0 {
		return nil
	}
	hop := p.Hops[i]
	names := strings.Split(withoutKeys(hop.To), ".")
	module := p.modules[hop.Dir]
	if module == nil || len(names) < 2 {
		return nil
	}
	target := module.ByAddress[names[0]+"."+names[1]]
	if target == nil || !p.editable(target.Header) {
		return nil
	}
	edit := p.addBlock(p.blockAt(target.Header), "moved {\n  from = "+hop.From+"\n  to   = "+hop.To+"\n}")
	return propose(false, one(edit), "Add a moved block for %s: the existing object takes the new address and is not replaced", target.Address)
}
