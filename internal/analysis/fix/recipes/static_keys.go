package recipes

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/route"
)

// StaticKeys keys instances by names or positions, and moves the computed keys into the values.
var StaticKeys = &Recipe{ID: "static-keys", Propose: staticKeys, Rounds: 1}

func staticKeys(p *problem.Problem) []Candidate {
	argument, ok := p.NodeAt(p.Site).(*hclsyntax.Attribute)
	if !ok || argument.Name != "for_each" || p.TopBlock(argument).Type == "import" {
		return nil
	}
	var candidates []Candidate
	for _, change := range route.Rekey(p, argument) {
		by, effect := "position", "instance addresses change, and change again if the order does"
		if change.Named {
			by, effect = "name", "instance addresses change"
		}
		candidates = append(candidates, propose(change.Edits, "Key the instances by "+by, append([]string{effect}, change.Effects...)...)...)
	}
	return candidates
}
