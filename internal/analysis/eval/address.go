package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
)

func (in *Instance) path() addrs.Address {
	if in.Parent == nil {
		return nil
	}
	return append(in.Parent.path(), addrs.Step{Name: in.Node.Call.Address, Index: in.each.index()})
}

func (o *object) path() addrs.Address {
	return append(o.Instance.path(), addrs.Step{Name: o.block.Address, Index: o.each.index()})
}

// staticPath reads an expression that is an address, whose indexes may be expressions.
func (s *scope) staticPath(expr hclsyntax.Expression) (addrs.Words, bool) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return addrs.Words(nil).Append(e.Traversal), true
	case *hclsyntax.RelativeTraversalExpr:
		words, ok := s.staticPath(e.Source)
		return words.Append(e.Traversal), ok
	case *hclsyntax.IndexExpr:
		words, ok := s.staticPath(e.Collection)
		if ok {
			words[len(words)-1].Index = addrs.AnyIndex
			if key := s.eval(e.Key); isKnown(key, cty.String) || isKnown(key, cty.Number) {
				words[len(words)-1].Index = addrs.IndexOf(key.Unmarked())
			}
		}
		return words, ok
	}
	return nil, false
}
