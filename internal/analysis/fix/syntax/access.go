package syntax

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Steps counts the attributes and the indexes or splats in a chain of accesses. Its first name
// counts as an attribute.
func Steps(expr hclsyntax.Expression) (attributes, indexes int) {
	var traversal hcl.Traversal
	switch e := Bare(expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		traversal = e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		attributes, indexes = Steps(e.Source)
		traversal = e.Traversal
	case *hclsyntax.IndexExpr:
		attributes, indexes = Steps(e.Collection)
		indexes++
	case *hclsyntax.SplatExpr:
		attributes, indexes = Steps(e.Source)
		a, i := Steps(e.Each)
		attributes, indexes = attributes+a, indexes+i+1
	}
	for _, step := range traversal {
		if _, isIndex := step.(hcl.TraverseIndex); isIndex {
			indexes++
		} else {
			attributes++
		}
	}
	return attributes, indexes
}

// Mentions lists the places in a file that may read an attribute: by a step of an access, or by a string.
func (f *Files) Mentions(path, attribute string) []hcl.Range {
	var found []hcl.Range
	for _, node := range f.tree(path).nodes {
		var traversal hcl.Traversal
		switch e := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			traversal = e.Traversal
		case *hclsyntax.RelativeTraversalExpr:
			traversal = e.Traversal
		case *hclsyntax.LiteralValueExpr:
			traversal = hcl.Traversal{hcl.TraverseIndex{Key: e.Val}}
		}
		if slices.ContainsFunc(traversal, func(step hcl.Traverser) bool {
			name, _ := step.(hcl.TraverseAttr)
			index, isIndex := step.(hcl.TraverseIndex)
			return name.Name == attribute || isIndex && index.Key.RawEquals(cty.StringVal(attribute))
		}) {
			found = append(found, node.Range())
		}
	}
	return found
}
