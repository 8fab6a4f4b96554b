package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/config"
)

// UsesProvider reports whether a block in the module or below it names a provider configuration
// of the module. The engine configures no other (null-in-unused-provider).
func (n *Node) UsesProvider(name string) bool {
	used := false
	n.Walk(func(node *Node) {
		used = used || node.Module != nil && slices.ContainsFunc(node.Module.Blocks, func(block *config.Block) bool {
			home, configuration := node.providerOf(block)
			return block.Kind != config.Call && home == n && configuration == name
		})
	})
	return used
}

// PlansWith reports whether the instance of a call certainly has an object that is planned with
// the provider configuration which the called module knows under a name.
func (s Scope) PlansWith(call *config.Block, name string) bool {
	return !s.scope.validating && s.scope.expand(call).child(s.index).plansWith(name)
}

func (in *Instance) plansWith(name string) bool {
	if in.Node.Module == nil {
		return false
	}
	for _, block := range in.Node.Module.Blocks {
		if block.Broken || block.Kind == config.Import || block.Kind != config.Call && configurationOf(block) != name {
			continue
		}
		x := in.expand(block)
		for i := range x.each {
			if x.existence == nil && (block.Kind != config.Call || slices.ContainsFunc(namesBelow(block, name), x.child(i).plansWith)) {
				return true
			}
		}
	}
	return false
}

// configurationOf is the name or name.alias of the provider configuration that a block asks for.
func configurationOf(block *config.Block) string {
	if block.ProviderExpr == nil {
		return block.Provider
	}
	return providerName(block.ProviderExpr)
}

// namesBelow lists the names under which a call passes a provider configuration on.
func namesBelow(call *config.Block, name string) []string {
	pairs, explicit := call.ProviderExpr.(*hclsyntax.ObjectConsExpr)
	if !explicit {
		return []string{name}
	}
	var names []string
	for _, pair := range pairs.Items {
		if providerName(pair.ValueExpr) == name {
			names = append(names, providerName(pair.KeyExpr))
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
				keys = append(keys, ProviderKey{index.Key, providerName(pair.KeyExpr)})
			}
		}
	}
	return keys
}
