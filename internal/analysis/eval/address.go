package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/prior"
)

func (n *Node) path() prior.Address {
	if n.Parent == nil {
		return nil
	}
	return append(n.Parent.path(), prior.Step{Name: n.Call.Address})
}

func (in *Instance) path() prior.Address {
	if in.Parent == nil {
		return nil
	}
	return append(in.Parent.path(), prior.Step{Name: in.Node.Call.Address, Index: in.each.index()})
}

func (o *object) path() prior.Address {
	return append(o.Instance.path(), prior.Step{Name: o.block.Address, Index: o.each.index()})
}

// staticPath reads an expression that is an address, whose indexes may be expressions.
func (s *scope) staticPath(expr hclsyntax.Expression) (prior.Words, bool) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return prior.Words(nil).Append(e.Traversal), true
	case *hclsyntax.RelativeTraversalExpr:
		words, ok := s.staticPath(e.Source)
		return words.Append(e.Traversal), ok
	case *hclsyntax.IndexExpr:
		words, ok := s.staticPath(e.Collection)
		if ok {
			words[len(words)-1].Index = prior.AnyIndex
			if key := s.eval(e.Key); isKnown(key, cty.String) || isKnown(key, cty.Number) {
				words[len(words)-1].Index = prior.IndexOf(key.Unmarked())
			}
		}
		return words, ok
	}
	return nil, false
}
