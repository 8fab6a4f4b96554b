package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// EvaluateIn works out an expression that is written in a block, for each of the block's instances.
func (in *Instance) EvaluateIn(block *config.Block, expr hclsyntax.Expression) []*value.Value {
	in.budget = maxSiteSteps
	var values []*value.Value
	for _, each := range in.expand(block).each {
		values = append(values, (&scope{Instance: in, each: each}).eval(expr))
	}
	return values
}
