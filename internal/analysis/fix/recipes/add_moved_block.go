package recipes

import (
	"strconv"
	"strings"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
)

// AddMovedBlock keeps an object whose address has changed, so that its attributes stay known.
var AddMovedBlock = &Recipe{ID: "add-moved-block", Propose: addMovedBlock, Rounds: 6}

func addMovedBlock(p *problem.Problem) []Candidate {
	i := p.Hop(value.Readdressed)
	if i < 0 || len(p.Hops[i].Moves) == 0 {
		return nil
	}
	hop := p.Hops[i]
	names := strings.Split(problem.WithoutKeys(hop.Moves[0].To), ".")
	module := p.ModuleIn(hop.Dir)
	if module == nil || len(names) < 2 {
		return nil
	}
	target := module.ByAddress[names[0]+"."+names[1]]
	if target == nil || !p.Editable(target.Header) {
		return nil
	}
	blocks := make([]string, len(hop.Moves))
	for i, move := range hop.Moves {
		blocks[i] = "moved {\n  from = " + move.From + "\n  to   = " + move.To + "\n}"
	}
	edits := syntax.One(p.AddBlock(p.BlockAt(target.Header), strings.Join(blocks, "\n\n")))
	if len(blocks) > 1 {
		return propose(edits,
			"Add "+strconv.Itoa(len(blocks))+" moved blocks for "+target.Address, "the existing objects take the new addresses and are not replaced")
	}
	return propose(edits,
		"Add a moved block for "+target.Address, "the existing object takes the new address and is not replaced")
}
