package recipes

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
)

// UpgradeModule calls a newer release of a downloaded module, if the cache has one.
var UpgradeModule = &Recipe{
	ID:      "upgrade-module",
	Advice:  "Upgrade the module: a newer release does not have this failure.",
	Propose: upgradeModule,
	Rounds:  1,
}

func upgradeModule(p *problem.Problem) []Candidate {
	for _, module := range slices.Backward(p.Path) {
		call := module.Node.Call
		if p.IsDownloaded(call.Header) || !p.Editable(call.Header) {
			continue
		}
		version, name, text := p.NewerRelease(call)
		if version == "" {
			return nil
		}
		block := p.BlockAt(call.Header)
		edits := p.SetArgument(block, block.Body.Attributes["source"], name, syntax.Quoted(cty.StringVal(text)))
		return propose(edits, "Upgrade "+call.Address+" to "+version, "all else that has changed in the module comes with it")
	}
	return nil
}
