package prior

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Configuration is a root module and all that it calls, as the evaluator sees them.
type Configuration struct {
	Tree Module
	Root Instance
	// ImpliedModuleMove means that the engine keeps the objects of a call that gains or loses count.
	ImpliedModuleMove bool
}

// Module is a module at one place in the call tree.
type Module interface {
	// Declarations is nil if the module cannot be loaded.
	Declarations() *config.Module
	Called(call *config.Block) Module
}

// Instance is one instance of a Module.
type Instance interface {
	Declarations() *config.Module
	Expand(block *config.Block) Expansion
}

// Expansion is a block in one module instance.
type Expansion interface {
	// Repetition is nil if the instances can be listed. Otherwise it is the count or for_each,
	// and one instance stands for all.
	Repetition() *value.Value
	Len() int
	// Index returns that of an instance, and whether it may not be shown.
	Index(i int) (index string, secret bool)
	// Position finds the instance with an index.
	Position(index string) (int, bool)
	// Child is an instance of a module call.
	Child(i int) Instance
	// Resource is an instance of a managed resource.
	Resource(i int) Resource
}

// Resource is an instance of a managed resource, after its configuration has been applied.
type Resource interface {
	// Attribute is opaque where the provider chose the value.
	Attribute(name string) *value.Value
	// Argument is what the provider was given, or what it takes an argument that is not set for.
	Argument(name string) *value.Value
	// Ignored is as in Contents.
	Ignored(name string) [][]cty.Value
}

// walk visits a module and all below it, each with the calls that lead to it.
func walk(module Module, calls addrs.Address, visit func(calls addrs.Address, declarations *config.Module)) {
	declarations := module.Declarations()
	visit(calls, declarations)
	if declarations == nil {
		return
	}
	for _, block := range declarations.Blocks {
		if block.Kind == config.Call {
			walk(module.Called(block), append(slices.Clip(calls), addrs.Step{Name: block.Address}), visit)
		}
	}
}

// blocks lists the blocks that an address names, as far as the configuration has them.
func (c Configuration) blocks(address addrs.Address) []*config.Block {
	var blocks []*config.Block
	module := c.Tree
	for _, step := range address {
		if module.Declarations() == nil || module.Declarations().ByAddress[step.Name] == nil {
			break
		}
		block := module.Declarations().ByAddress[step.Name]
		if blocks = append(blocks, block); block.Kind == config.Call {
			module = module.Called(block)
		}
	}
	return blocks
}

// lacks reports whether the configuration certainly has no instance at an address.
func (c Configuration) lacks(address addrs.Address) bool {
	in := c.Root
	for _, step := range address {
		declarations := in.Declarations()
		if declarations == nil {
			return false
		}
		block := declarations.ByAddress[step.Name]
		if block == nil {
			return len(declarations.Problems) == 0
		}
		x := in.Expand(block)
		if x.Repetition() != nil {
			return false
		}
		i, found := x.Position(step.Index)
		if !found {
			return true
		}
		if block.Kind == config.Call {
			in = x.Child(i)
		}
	}
	return false
}
