package recipes

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
)

// promisedLengthOf writes the length that a computed list will have, or "" if nothing promises one.
func promisedLengthOf(p *problem.Problem, list hclsyntax.Expression) string {
	list = p.Resolve(list)
	if call := syntax.CallOf(list, "toset", "tolist", "sort"); call != nil {
		list = p.Resolve(call.Args[0])
	}
	block, _ := p.BlockOf(list)
	if block == nil || block.Kind != config.Managed || syntax.IsSplat(list) || !p.ReadsOwnAttribute(list) {
		return ""
	}
	promised := provider.FixedLengthOf(block.Type)
	argument := block.Body.Attributes[promised.Argument]
	switch {
	case promised.Attribute != syntax.LastName(list) || block.Body.Attributes[promised.Unless] != nil:
		return ""
	case argument == nil:
		return promised.Length
	}
	at := argument.Expr.Range()
	if !p.Editable(at) || len(p.UsesIn(at, "each")) > 0 || len(p.UsesIn(at, "count")) > 0 {
		return ""
	}
	return "length(" + p.Slice(at) + ")"
}

// reliesOnService is the effect of a fix that uses promisedLengthOf.
const reliesOnService = "this relies on how many items the service returns"
