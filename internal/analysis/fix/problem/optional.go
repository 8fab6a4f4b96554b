package problem

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
)

// Optional is a read of an instance that may not exist.
type Optional struct {
	Block *config.Block
	// Instance names the instance, and Exists is the condition under which there is one.
	Instance string
	Exists   syntax.Code
	// Fallback is the value when there is none.
	Fallback cty.Value

	access hclsyntax.Expression
}

func hasAny(block *config.Block) syntax.Code {
	return syntax.Positive(syntax.Call("length", syntax.Term(block.Address)))
}

// OptionalInstance recognises the ways to read an instance that may not exist, such as one(x[*].id)
// and try(x[each.key].id, null). It returns nil for anything else.
func (p *Problem) OptionalInstance(expr hclsyntax.Expression) *Optional {
	call := syntax.CallOf(expr, "one", "try", "join", "element")
	if call == nil {
		return nil
	}
	read, fallback, ok := call.Args[0], cty.NullVal(cty.DynamicPseudoType), false
	switch {
	case call.Name == "one":
		ok = syntax.IsSplat(read)
	case len(call.Args) != 2:
	case call.Name == "element":
		// element(concat(x[*].id, [""]), 0) is how this was said before try.
		padded := syntax.CallOf(read, "concat")
		if padded != nil && len(padded.Args) == 2 && syntax.IsZero(call.Args[1]) && syntax.IsSplat(padded.Args[0]) {
			if padding, isList := padded.Args[1].(*hclsyntax.TupleConsExpr); isList && len(padding.Exprs) > 0 {
				read = padded.Args[0]
				fallback, ok = syntax.Constant(padding.Exprs[0])
			}
		}
	case call.Name == "join":
		read, fallback = call.Args[1], cty.StringVal("")
		ok = syntax.IsSplat(read)
	default:
		fallback, ok = syntax.Constant(call.Args[1])
		ok = ok && !syntax.IsSplat(read)
	}
	block, _ := p.BlockOf(read)
	if !ok || block == nil {
		return nil
	}
	isSet := p.ReadsIdentifier(read) ||
		p.ReadsOwnAttribute(read) && provider.LooksLikeName(syntax.LastName(read)) && p.Carries(read)
	if !isSet && !p.EndsAtInstance(read) {
		return nil
	}
	key, exists := "0", hasAny(block)
	if call.Name == "try" {
		key, exists = instanceKey(p, read)
	} else if block.Count == nil {
		return nil
	}
	if !exists.Exists() {
		return nil
	}
	return &Optional{block, block.Address + "[" + key + "]", exists, fallback, read}
}

// instanceKey returns the key by which a chain of accesses picks an instance, and the condition under
// which there is one. Both are empty for a key that could itself fail, or be of the wrong type.
func instanceKey(p *Problem, read hclsyntax.Expression) (key string, exists syntax.Code) {
	block, names := p.BlockOf(read)
	reference, ty := syntax.RootOf(read), cty.NilType
	if len(reference.Traversal) > names {
		if index, ok := reference.Traversal[names].(hcl.TraverseIndex); ok {
			key, ty = syntax.Quoted(index.Key), index.Key.Type()
		}
	} else if index, ok := p.Parent(reference).(*hclsyntax.IndexExpr); ok &&
		index.Collection == hclsyntax.Expression(reference) {
		key = p.Text(syntax.Bare(index.Key))
		forEach := p.SoleArgument(p.TopBlock(read), "for_each")
		switch {
		case key == "count.index":
			ty = cty.Number
		case key == "each.key" || key == "each.value" && forEach != nil && p.IsSet(forEach.Expr):
			ty = cty.String
		}
	}
	switch {
	case ty == cty.Number && block.Count != nil && key == "0":
		return key, hasAny(block)
	case ty == cty.Number && block.Count != nil:
		return key, syntax.Binary(syntax.Call("length", syntax.Term(block.Address)), hclsyntax.OpGreaterThan, syntax.Term(key))
	case ty == cty.String && block.ForEach != nil:
		return key, syntax.Term("contains(keys(" + block.Address + "), " + key + ")")
	}
	return "", syntax.Code{}
}

// FirstInstanceOf returns the block with count that a reference such as x[0].id reads, or nil.
func (p *Problem) FirstInstanceOf(expr hclsyntax.Expression) *config.Block {
	block, names := p.BlockOf(expr)
	reference, ok := syntax.Bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok || block == nil || block.Count == nil || len(reference.Traversal) <= names {
		return nil
	}
	if index, ok := reference.Traversal[names].(hcl.TraverseIndex); ok && index.Key.RawEquals(cty.Zero) {
		return block
	}
	return nil
}

// ObjectOfFirstInstance returns the block with count that an object such as { id = x[0].id } is made
// from, or nil if anything else in the object could fail.
func (p *Problem) ObjectOfFirstInstance(expr hclsyntax.Expression) *config.Block {
	object, ok := syntax.Bare(expr).(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil
	}
	var only *config.Block
	for _, item := range object.Items {
		switch block := p.FirstInstanceOf(item.ValueExpr); {
		case !syntax.IsConstant(item.KeyExpr):
			return nil
		case syntax.IsConstant(item.ValueExpr):
		case block == nil || only != nil && block != only || !p.ReadsOwnAttribute(item.ValueExpr):
			return nil
		default:
			only = block
		}
	}
	return only
}
