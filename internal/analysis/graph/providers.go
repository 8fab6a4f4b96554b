package graph

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
)

// ProviderOf returns the module that configures a block's provider, or else the root, and the name
// that the provider has there. The module is nil if that cannot be told.
func (n *Node) ProviderOf(block *config.Block) (*Node, string) {
	if block.Broken {
		return nil, ""
	}
	name := block.Provider
	if block.ProviderExpr != nil {
		name = config.ProviderName(block.ProviderExpr)
	}
	for ; name != ""; n = n.Parent {
		if n.Module.ProviderBodies[name] != nil || n.Parent == nil {
			return n, name
		}
		name = passedProvider(n.Call, name)
	}
	return nil, ""
}

// passedProvider returns the caller's name for a provider configuration of the called module.
func passedProvider(call *config.Block, name string) string {
	if call.Broken {
		return ""
	}
	if call.ProviderExpr != nil {
		pairs, _ := hcl.ExprMap(call.ProviderExpr)
		for _, pair := range pairs {
			if config.ProviderName(pair.Key) == name {
				return config.ProviderName(pair.Value)
			}
		}
	}
	return name
}

// UsesProvider reports whether a block in the module or below it names a provider configuration
// of the module. The engine configures no other (null-in-unused-provider).
func (n *Node) UsesProvider(name string) bool {
	used := false
	n.Walk(func(node *Node) {
		used = used || node.Module != nil && slices.ContainsFunc(node.Module.Blocks, func(block *config.Block) bool {
			home, configuration := node.ProviderOf(block)
			return block.Kind != config.Call && home == n && configuration == name
		})
	})
	return used
}

// ConfigurationOf is the name or name.alias of the provider configuration that a block asks for.
func ConfigurationOf(block *config.Block) string {
	if block.ProviderExpr == nil {
		return block.Provider
	}
	return config.ProviderName(block.ProviderExpr)
}

// NamesBelow lists the names under which a call passes a provider configuration on.
func NamesBelow(call *config.Block, name string) []string {
	pairs, explicit := call.ProviderExpr.(*hclsyntax.ObjectConsExpr)
	if !explicit {
		return []string{name}
	}
	var names []string
	for _, pair := range pairs.Items {
		if config.ProviderName(pair.ValueExpr) == name {
			names = append(names, config.ProviderName(pair.KeyExpr))
		}
	}
	return names
}

// ProviderKey is an expression that picks an instance of a provider configuration.
type ProviderKey struct {
	Expr hclsyntax.Expression
	// Name is what a called module calls the configuration.
	Name string
}

// ProviderKeys lists those in a block's provider or providers argument that are not constants.
func ProviderKeys(block *config.Block) []ProviderKey {
	var keys []ProviderKey
	switch e := block.ProviderExpr.(type) {
	case *hclsyntax.IndexExpr:
		keys = append(keys, ProviderKey{Expr: e.Key})
	case *hclsyntax.ObjectConsExpr:
		for _, pair := range e.Items {
			if index, keyed := pair.ValueExpr.(*hclsyntax.IndexExpr); keyed {
				keys = append(keys, ProviderKey{index.Key, config.ProviderName(pair.KeyExpr)})
			}
		}
	}
	return keys
}
