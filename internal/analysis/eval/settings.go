package eval

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// fromSetting returns an attribute that a setting in the provider's block decides, or nil if that
// block lacks the setting. A provider plans without a setting that is partly unknown (aws-unknown-default-tags).
func (o *object) fromSetting(at slot) *value.Value {
	name := at.attribute.KnownGivenSetting
	if name == "" {
		return nil
	}
	home, alias := o.Node.providerOf(o.block)
	if home == nil || home.Module.ProviderBodies[alias] == nil && o.OpenVariables { // a reusable module's caller is out of sight
		return o.filled(at)
	}
	in := o.Instance
	for in.Node != home {
		in = in.Parent
	}
	for _, body := range slices.Backward(home.Module.ProviderBodies[alias]) {
		setting := in.scope().writtenPart(body, name)
		if setting == nil {
			continue
		}
		unknown := value.Examine(setting).Unknown
		if unknown == nil {
			return o.filled(at)
		}
		step := o.noted(value.Attribute, value.Span(o.block.Header), o.block.Address,
			fmt.Sprintf("the provider works out %s.%s from its %s, so it is unknown too", o.block.Address, at.path, name))
		return o.unknown(at, unknown.Via(step), o.doubtOf(at))
	}
	return nil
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
	case config.NameAt(traversal, 1) == "":
		return traversal.RootName()
	}
	return traversal.RootName() + "." + config.NameAt(traversal, 1)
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
