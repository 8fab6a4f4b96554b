package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// content has the scopes of a dynamic block's content in one module instance. All its arguments share them.
type content struct {
	scopes []*Scope
	// deciding has the inputs that decide which scopes there are.
	deciding value.Inputs
	depends  dependence
}

// contentOf expands the last of some dynamic blocks, each of which is in the one before.
func (in *Instance) contentOf(block *config.Block, dynamics []*hclsyntax.Block) *content {
	last := len(dynamics) - 1
	dynamic := dynamics[last]
	if known := in.contents[dynamic]; known != nil {
		in.ev.inherit(known.depends)
		return known
	}
	made := &content{}
	made.depends = in.metered(dynamic, func() {
		outer := in.eachScope(block, dynamics[:last], func(s *Scope) { made.add(s, dynamic) })
		made.deciding = outer.Union(made.deciding)
	})
	if in.contents == nil {
		in.contents = map[*hclsyntax.Block]*content{}
	}
	in.contents[dynamic] = made
	return made
}

// add expands a dynamic block in one scope. Over an unknown collection, the plan evaluates no content.
func (c *content) add(s *Scope, dynamic *hclsyntax.Block) {
	forEach := dynamic.Body.Attributes["for_each"].Expr
	all := s.Value(forEach)
	c.deciding = c.deciding.Union(all.Inputs)
	for _, source := range all.Arms() {
		existence := s.Existence
		if all.Kind == value.OneOf || source.IsOpen() {
			existence = BothExist(existence, value.NewOpaque(cty.DynamicPseudoType, all.Inputs))
		}
		if source.Shape() == value.Set && !source.IsOpen() && source.MayHave(value.NotWhollyKnown) {
			continue
		}
		s.eachElement(source, func(key, element *value.Value) {
			s.ev.Spend(1, forEach)
			inner := s.with(config.Iterator(dynamic), iteratorValue(key, element))
			inner.Existence = existence
			c.scopes = append(c.scopes, inner)
		})
	}
}

// iteratorValue is what the content of a dynamic block sees under the block's name.
func iteratorValue(key, element *value.Value) *value.Value {
	return value.NewKeyed(value.Object, iteratorKeys, []*value.Value{key, element})
}

var iteratorKeys = []string{"key", "value"}
