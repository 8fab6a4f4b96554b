package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
)

// settingGiven reports whether the provider block that the object uses has a setting, or may have.
func (o *object) settingGiven(setting string) bool {
	if setting == "" {
		return false
	}
	home, name := o.Node.providerOf(o.block)
	if home == nil {
		return true
	}
	bodies := home.Module.ProviderBodies[name]
	if bodies == nil {
		return o.OpenVariables // a reusable module's caller is out of sight
	}
	return slices.ContainsFunc(bodies, func(body *hclsyntax.Body) bool { return slices.Contains(ArgumentNames(body), setting) })
}

// providerOf returns the module that configures a block's provider, or else the root, and the name
// that the provider has there. The module is nil if that cannot be told.
func (n *Node) providerOf(block *config.Block) (*Node, string) {
	if block.Broken {
		return nil, ""
	}
	name := block.Provider
	if block.ProviderExpr != nil {
		name = providerName(block.ProviderExpr)
	}
	for ; name != ""; n = n.Parent {
		if n.Module.ProviderBodies[name] != nil || n.Parent == nil {
			return n, name
		}
		name = passedProvider(n.Call, name)
	}
	return nil, ""
}

// providerName reads aws or aws.west, and returns "" for anything else.
func providerName(expr hcl.Expression) string {
	traversal, diagnostics := hcl.AbsTraversalForExpr(expr)
	switch {
	case diagnostics.HasErrors():
		return ""
	case nameAt(traversal, 1) == "":
		return traversal.RootName()
	}
	return traversal.RootName() + "." + nameAt(traversal, 1)
}

// passedProvider returns the caller's name for a provider configuration of the called module.
func passedProvider(call *config.Block, name string) string {
	if call.Broken {
		return ""
	}
	if call.ProviderExpr != nil {
		pairs, _ := hcl.ExprMap(call.ProviderExpr)
		for _, pair := range pairs {
			if providerName(pair.Key) == name {
				return providerName(pair.Value)
			}
		}
	}
	return name
}
