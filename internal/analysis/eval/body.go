package eval

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// blocks evaluates the nested blocks of one name into a tuple, with build making each element. It
// returns nil if none is written.
func (s *scope) blocks(body *hclsyntax.Body, name string, build func(*scope, *hclsyntax.Body) *value.Value) *value.Value {
	var b *builder
	for _, block := range body.Blocks {
		if config.BlockName(block) != name {
			continue
		}
		if b == nil {
			b = newBuilder(false, false)
		}
		if block.Type == "dynamic" {
			s.dynamic(b, block, build)
		} else {
			b.add(nil, build(s, block.Body), value.Step{}, false)
		}
	}
	if b == nil {
		return nil
	}
	return b.result()
}

func (s *scope) dynamic(b *builder, block *hclsyntax.Block, build func(*scope, *hclsyntax.Body) *value.Value) {
	forEach := block.Body.Attributes["for_each"]
	content := slices.IndexFunc(block.Body.Blocks, func(inner *hclsyntax.Block) bool { return inner.Type == "content" })
	if forEach == nil || content < 0 {
		b.fail(failure(block, value.Possible, "a dynamic block is incomplete"))
		return
	}
	iterator := config.BlockName(block)
	if given := block.Body.Attributes["iterator"]; given != nil {
		iterator = hcl.ExprAsKeyword(given.Expr)
	}
	add := func(b *builder, key, element *value.Value) {
		pair := value.NewKeyed(value.Object, []string{"key", "value"}, []*value.Value{key, element})
		b.add(nil, build(s.with(iterator, pair), block.Body.Blocks[content].Body), value.Step{}, false)
	}

	all := s.eval(forEach.Expr)
	step := s.noted(value.ForSource, forEach.Expr, "", fmt.Sprintf("the number of %s blocks is then unknown", config.BlockName(block)))
	for _, source := range all.Arms() {
		entry := b
		if all.Kind == value.OneOf || isOpen(source) {
			entry = newBuilder(false, false)
		}
		switch source = source.Expand(); {
		case isOpen(source):
			key, element := representative(source)
			add(entry, key, element)
		case source.Kind == value.Known:
			entry.fail(failure(forEach, value.WrongType, "a dynamic block needs a collection"))
		case source.Kind != value.Composite:
			entry.decide(source.AsUnsure(), step)
		default:
			for i := range source.Len() {
				add(entry, keyOf(source, i), source.Element(i))
			}
		}
		if entry != b {
			b.perhaps(entry, source.Inputs)
		}
	}
}

// written evaluates what a body says, with no schema: nested blocks become tuples of objects.
func (s *scope) written(body *hclsyntax.Body) *value.Value {
	names := config.ArgumentNames(body)
	elements := make([]*value.Value, len(names))
	for i, name := range names {
		elements[i] = s.writtenPart(body, name)
	}
	return value.NewKeyed(value.Object, names, elements)
}

// writtenPart returns nil for a name that the body does not set.
func (s *scope) writtenPart(body *hclsyntax.Body, name string) *value.Value {
	if attribute, ok := body.Attributes[name]; ok {
		return s.argument(attribute)
	}
	if blocks := s.blocks(body, name, (*scope).written); blocks != nil {
		return blocks.AsUnsure()
	}
	return nil
}

// argument evaluates an argument of a resource. An error there is not one of a count.
func (s *scope) argument(attribute *hclsyntax.Attribute) *value.Value {
	return s.eval(attribute.Expr).Each(func(v *value.Value) *value.Value {
		if v.Kind == value.Failed && v.Inputs != nil {
			return value.NewOpaque(cty.DynamicPseudoType, v.Inputs)
		}
		return v.AsUnsure()
	})
}
