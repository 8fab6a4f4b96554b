package prior

import (
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Configuration is a root module and all that it calls, in one evaluation.
type Configuration struct{ *eval.Evaluator }

// Resource is an instance of a managed resource, after its configuration has been applied.
type Resource interface {
	// Attribute is opaque where the provider chose the value.
	Attribute(name string) *value.Value
	// Argument is what the provider was given, or what it takes an argument that is not set for.
	Argument(name string) *value.Value
	// Ignored is as in Contents.
	Ignored(name string) [][]cty.Value
}

// blocks lists the blocks that an address names, as far as the configuration has them.
func (c Configuration) blocks(address addrs.Address) []*config.Block {
	var blocks []*config.Block
	module := c.World.Root
	for _, step := range address {
		if module.Module == nil || module.Module.ByAddress[step.Name] == nil {
			break
		}
		block := module.Module.ByAddress[step.Name]
		if blocks = append(blocks, block); block.Kind == config.Call {
			module = module.Child(block)
		}
	}
	return blocks
}

// lacks reports whether the configuration certainly has no instance at an address.
func (c Configuration) lacks(address addrs.Address) bool {
	has, certain := c.Root.Has(address)
	return certain && !has
}
