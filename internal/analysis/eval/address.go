package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// address names an instance by its module calls (module.a) and its resource (aws_vpc.b).
type address []addressStep

// addressStep has an index such as [0] or ["a"], or none.
type addressStep struct{ name, index string }

// anyIndex stands for a key that is not known.
const anyIndex = "[*]"

func (a address) String() string {
	parts := make([]string, len(a))
	for i, step := range a {
		parts[i] = step.name + step.index
	}
	return strings.Join(parts, ".")
}

// config is the address without its indexes.
func (a address) config() string {
	parts := make([]string, len(a))
	for i, step := range a {
		parts[i] = step.name
	}
	return strings.Join(parts, ".")
}

func (in *Instance) path() address {
	if in.Parent == nil {
		return nil
	}
	return append(in.Parent.path(), addressStep{in.Node.Call.Address, in.each.index()})
}

func (o *object) path() address {
	return append(o.Instance.path(), addressStep{o.block.Address, o.each.index()})
}

// wordsOf splits a traversal into its names, each with the index that follows it.
func wordsOf(words []addressStep, traversal hcl.Traversal) []addressStep {
	for i, step := range traversal {
		if index, ok := step.(hcl.TraverseIndex); !ok {
			words = append(words, addressStep{name: nameAt(traversal, i)})
		} else if len(words) > 0 {
			words[len(words)-1].index = indexOf(index.Key)
		}
	}
	return words
}

// joinAddress pairs the words of an address: module with its name, a type with its name.
func joinAddress(words []addressStep) address {
	var joined address
	for pair := range slices.Chunk(words, 2) {
		if len(pair) == 2 {
			joined = append(joined, addressStep{pair[0].name + "." + pair[1].name, pair[1].index})
		}
	}
	return joined
}

// staticPath reads an expression that is an address, whose indexes may be expressions.
func (s *scope) staticPath(expr hclsyntax.Expression) ([]addressStep, bool) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return wordsOf(nil, e.Traversal), true
	case *hclsyntax.RelativeTraversalExpr:
		words, ok := s.staticPath(e.Source)
		return wordsOf(words, e.Traversal), ok
	case *hclsyntax.IndexExpr:
		words, ok := s.staticPath(e.Collection)
		if ok {
			words[len(words)-1].index = anyIndex
			if key := s.eval(e.Key); key.Kind == value.Known && (isKnown(key, cty.String) || isKnown(key, cty.Number)) {
				words[len(words)-1].index = indexOf(key.Unmarked())
			}
		}
		return words, ok
	}
	return nil, false
}
