package fix

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/config"
)

// optional is a read of an instance that may not exist.
type optional struct {
	block *config.Block
	// instance names the instance, and exists is the condition under which there is one.
	instance, exists string
	// fallback is the value when there is none.
	fallback cty.Value
}

// optionalInstance recognises the ways to read an instance that may not exist, such as one(x[*].id)
// and try(x[each.key].id, null). It returns nil for anything else.
func (p *problem) optionalInstance(expr hclsyntax.Expression) *optional {
	call := callOf(expr, "one", "try", "join", "element")
	if call == nil {
		return nil
	}
	read, fallback, ok := call.Args[0], cty.NullVal(cty.DynamicPseudoType), false
	switch {
	case call.Name == "one":
		ok = isSplat(read)
	case len(call.Args) != 2:
	case call.Name == "element":
		// element(concat(x[*].id, [""]), 0) is how this was said before try.
		if padded := callOf(read, "concat"); padded != nil && len(padded.Args) == 2 && isZero(call.Args[1]) && isSplat(padded.Args[0]) {
			if padding, isList := padded.Args[1].(*hclsyntax.TupleConsExpr); isList && len(padding.Exprs) > 0 {
				read = padded.Args[0]
				fallback, ok = constant(padding.Exprs[0])
			}
		}
	case call.Name == "join":
		read, fallback = call.Args[1], cty.StringVal("")
		ok = isSplat(read)
	default:
		fallback, ok = constant(call.Args[1])
		ok = ok && !isSplat(read)
	}
	block, _ := p.blockOf(read)
	if !ok || block == nil {
		return nil
	}
	name := lastName(read)
	isSet := p.readsOwnAttribute(read) && (isOwnIdentifier(block, name) || isIdentifying(name) && p.carries(read))
	if !isSet && !p.endsAtInstance(read) {
		return nil
	}
	key, exists := "0", "length("+block.Address+") > 0"
	if call.Name == "try" {
		key, exists = p.instanceKey(read)
	} else if block.Count == nil {
		return nil
	}
	if exists == "" {
		return nil
	}
	return &optional{block, block.Address + "[" + key + "]", exists, fallback}
}

// endsAtInstance reports whether a chain of accesses reads no attribute of the block that it starts from.
func (p *problem) endsAtInstance(read hclsyntax.Expression) bool {
	block, _ := p.blockOf(read)
	text := p.text(bare(read))
	return block != nil && strings.Count(text, "[") <= 1 && withoutKeys(strings.TrimSuffix(text, ".*")) == block.Address
}

// instanceKey returns the key by which a chain of accesses picks an instance, and the condition under
// which there is one. Both are empty for a key that could itself fail, or be of the wrong type.
func (p *problem) instanceKey(read hclsyntax.Expression) (key, exists string) {
	block, names := p.blockOf(read)
	reference, ty := rootOf(read), cty.NilType
	if len(reference.Traversal) > names {
		if index, ok := reference.Traversal[names].(hcl.TraverseIndex); ok {
			key, ty = quoted(index.Key), index.Key.Type()
		}
	} else if index, ok := p.parent(reference).(*hclsyntax.IndexExpr); ok && index.Collection == hclsyntax.Expression(reference) {
		key = p.text(bare(index.Key))
		forEach := p.soleArgument(p.topBlock(read), "for_each")
		switch {
		case key == "count.index":
			ty = cty.Number
		case key == "each.key" || key == "each.value" && forEach != nil && p.isSet(forEach.Expr, 0):
			ty = cty.String
		}
	}
	switch {
	case ty == cty.Number && block.Count != nil:
		return key, "length(" + block.Address + ") > " + key
	case ty == cty.String && block.ForEach != nil:
		return key, "contains(keys(" + block.Address + "), " + key + ")"
	}
	return "", ""
}

// firstInstanceOf returns the block with count that a reference such as x[0].id reads, or nil.
func (p *problem) firstInstanceOf(expr hclsyntax.Expression) *config.Block {
	block, names := p.blockOf(expr)
	reference, ok := bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok || block == nil || block.Count == nil || len(reference.Traversal) <= names {
		return nil
	}
	if index, ok := reference.Traversal[names].(hcl.TraverseIndex); ok && index.Key.RawEquals(cty.Zero) {
		return block
	}
	return nil
}
