package fix

import (
	"strings"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/value"
)

// addMovedBlock keeps an object whose address has changed, so that its attributes stay known. The
// title names no address, because an instance key in the state may be a secret.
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

// onlyInNewEnvironment reports whether what is left of a finding after a move is the warning about
// an empty state. That one was true before as well, and no moved block can cure it.
func onlyInNewEnvironment(finding analysis.Finding) bool {
	return finding.Severity == analysis.Warning && len(finding.Hops) > 0 && finding.Hops[0].Kind == value.Created &&
		strings.Contains(finding.Message, "new environment")
}
