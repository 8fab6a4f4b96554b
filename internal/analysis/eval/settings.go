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
	name := o.block.Provider
	if chosen := o.block.Syntax.Body.Attributes["provider"]; chosen != nil {
		name = providerName(chosen.Expr)
	}
	for node := o.Node; name != ""; node = node.Parent {
		if bodies := node.Module.ProviderBodies[name]; bodies != nil {
			return slices.ContainsFunc(bodies, func(body *hclsyntax.Body) bool { return slices.Contains(ArgumentNames(body), setting) })
		}
		if node.Parent == nil {
			return o.OpenVariables // a reusable module's caller is out of sight
		}
		name = passedProvider(node.Call, name)
	}
	return true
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
	if providers := call.Syntax.Body.Attributes["providers"]; providers != nil {
		pairs, _ := hcl.ExprMap(providers.Expr)
		for _, pair := range pairs {
			if providerName(pair.Key) == name {
				return providerName(pair.Value)
			}
		}
	}
	return name
}
