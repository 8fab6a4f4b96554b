package fix

import (
	"bytes"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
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
	if module == nil || len(names) < 2 || revealsKey(hop, module) {
		return nil
	}
	target := module.ByAddress[names[0]+"."+names[1]]
	if target == nil || !p.editable(target.Header) {
		return nil
	}
	edit := p.addBlock(p.blockAt(target.Header), "moved {\n  from = "+hop.From+"\n  to   = "+hop.To+"\n}")
	return propose(false, one(edit), "Add a moved block for %s: the existing object takes the new address and is not replaced", target.Address)
}

// revealsKey reports whether the former address has a string key that only the state knows. That may
// be a secret, and reports list the edits of a fix.
func revealsKey(hop analysis.Hop, module *placed) bool {
	return slices.ContainsFunc(instanceKey.FindAllString(hop.From, -1), func(index string) bool {
		key := index[1 : len(index)-1]
		isWritten := func(file *source.File) bool { return bytes.Contains(file.Text, []byte(key)) }
		return strings.HasPrefix(key, `"`) && !slices.ContainsFunc(module.Files, isWritten)
	})
}

// onlyInNewEnvironment reports whether what is left of a finding after a move is the warning about
// an empty state. That one was true before as well, and no moved block can cure it.
func onlyInNewEnvironment(finding analysis.Finding) bool {
	return finding.Severity == analysis.Warning && len(finding.Hops) > 0 && finding.Hops[0].Kind == value.Created &&
		strings.Contains(finding.Message, "new environment")
}
