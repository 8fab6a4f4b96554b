package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/config"
)

// Path is the address of the instance, with keys that may be secret.
func (in *Instance) Path() addrs.Address {
	if in.Parent == nil {
		return nil
	}
	return append(in.Parent.Path(), addrs.Step{Name: in.Node.Call.Address, Index: in.each.index()})
}

// StaticAddress reads an expression that is an address, whose indexes may be expressions.
func (s *Scope) StaticAddress(expr hclsyntax.Expression) (addrs.Words, bool) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return addrs.Words(nil).Append(e.Traversal), true
	case *hclsyntax.RelativeTraversalExpr:
		words, ok := s.StaticAddress(e.Source)
		return words.Append(e.Traversal), ok
	case *hclsyntax.IndexExpr:
		words, ok := s.StaticAddress(e.Collection)
		if ok {
			words[len(words)-1].Index = addrs.AnyIndex
			if key := s.Value(e.Key); key.IsKnown(cty.String) || key.IsKnown(cty.Number) {
				words[len(words)-1].Index = addrs.IndexOf(key.Unmarked())
			}
		}
		return words, ok
	}
	return nil, false
}

// Has reports whether there is an instance at an address within this module instance, and whether
// that is certain.
func (in *Instance) Has(address addrs.Address) (has, certain bool) {
	for _, step := range address {
		module := in.Node.Module
		if module == nil {
			return false, false
		}
		block := module.ByAddress[step.Name]
		if block == nil {
			return false, len(module.Problems) == 0
		}
		x := in.Expand(block)
		if x.Existence != nil {
			return false, false
		}
		i, found := x.Position(step.Index)
		if !found {
			return false, true
		}
		if block.Kind == config.Call {
			in = x.Child(i)
		}
	}
	return true, true
}
