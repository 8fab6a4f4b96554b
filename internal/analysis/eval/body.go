package eval

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// blocks evaluates the nested blocks of one name into a tuple, with build making each element. It
// returns nil if none is written.
func (s *Scope) blocks(body *hclsyntax.Body, name string, build func(*Scope, *hclsyntax.Body) *value.Value) *value.Value {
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

func (s *Scope) dynamic(b *builder, block *hclsyntax.Block, build func(*Scope, *hclsyntax.Body) *value.Value) {
	forEach := block.Body.Attributes["for_each"]
	content := slices.IndexFunc(block.Body.Blocks, func(inner *hclsyntax.Block) bool { return inner.Type == "content" })
	if forEach == nil || content < 0 {
		b.fail(possible(block))
		return
	}
	add := func(b *builder, key, element *value.Value) {
		b.add(nil, build(s.with(config.Iterator(block), iteratorValue(key, element)), block.Body.Blocks[content].Body), value.Step{}, false)
	}

	all := s.Value(forEach.Expr)
	step := s.in.Noted(value.ForSource, forEach.Expr, "", fmt.Sprintf("the number of %s blocks is then unknown", config.BlockName(block)))
	for _, source := range all.Arms() {
		entry := b
		if all.Kind == value.OneOf || source.IsOpen() {
			entry = newBuilder(false, false)
		}
		switch source = source.Expand(); {
		case source.IsOpen():
			key, element := source.AnyElement()
			add(entry, key, element)
		case source.Kind == value.Known:
			entry.fail(failure(forEach, value.WrongType, "Invalid dynamic for_each value", "a dynamic block needs a collection"))
		case source.Kind != value.Composite:
			entry.decide(source.AsUnsure(), step)
		default:
			for i := range source.Len() {
				add(entry, source.KeyAt(i), source.Element(i))
			}
		}
		if entry != b {
			b.perhaps(entry, source.Inputs)
		}
	}
}

// written evaluates what a body says, with no schema: nested blocks become tuples of objects.
func (s *Scope) written(body *hclsyntax.Body) *value.Value {
	names := config.ArgumentNames(body)
	elements := make([]*value.Value, len(names))
	for i, name := range names {
		elements[i] = s.writtenPart(body, name)
	}
	return value.NewKeyed(value.Object, names, elements)
}

// Written evaluates an argument of a resource, or its nested blocks of one type, as a declaration of
// its own. It returns nil if the body does not set the name.
func (s *Scope) Written(body *hclsyntax.Body, name string) (v *value.Value) {
	type argument struct {
		body *hclsyntax.Body
		name string
	}
	s.in.metered(argument{body, name}, func() { v = s.writtenPart(body, name) })
	return v
}

func (s *Scope) writtenPart(body *hclsyntax.Body, name string) *value.Value {
	if attribute, ok := body.Attributes[name]; ok {
		return s.argument(attribute)
	}
	if blocks := s.blocks(body, name, (*Scope).written); blocks != nil {
		return blocks.AsUnsure()
	}
	return nil
}

// argument evaluates an argument of a resource. An error there is not one of a count.
func (s *Scope) argument(attribute *hclsyntax.Attribute) *value.Value {
	return s.Value(attribute.Expr).Each(func(v *value.Value) *value.Value {
		if v.Kind == value.Failed && v.Inputs != nil {
			return value.NewOpaque(cty.DynamicPseudoType, v.Inputs)
		}
		return v.AsUnsure()
	})
}
