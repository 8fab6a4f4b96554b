package fix

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// tryToLookup replaces try and can, which give up on a value with any unknown part, with a lookup or
// a test that keeps its shape.
func (p *problem) tryToLookup() []candidate {
	var candidates []candidate
	for _, expr := range slices.Backward(p.expressionsAt(value.Try)) {
		if call := callOf(expr, "try"); call != nil {
			candidates = append(candidates, p.withoutTry(call)...)
		} else if call := callOf(expr, "can"); call != nil {
			candidates = append(candidates, p.withoutCan(call)...)
		}
	}
	return candidates
}

const otherErrors = "other errors there, such as a null on the way, are no longer caught"

func (p *problem) withoutTry(call *hclsyntax.FunctionCallExpr) []candidate {
	if first := call.Args[0]; p.cannotFail(first) {
		return propose(true, one(replace(call.Range(), p.text(first))), "Remove the try around %s, which cannot fail", p.brief(first))
	}
	// Unlike try, lookup evaluates its fallback in any case.
	last := call.Args[len(call.Args)-1]
	if _, ok := constant(last); !ok && !p.cannotFail(last) {
		return nil
	}
	text, isConditional := p.text(last), false
	for _, tried := range slices.Backward(call.Args[:len(call.Args)-1]) {
		if text, isConditional = p.fallingBack(tried, text); text == "" {
			return nil
		}
	}
	if isConditional {
		return propose(false, one(p.substitute(call, text)), "Replace the try around %s with a conditional: %s", p.brief(call.Args[0]), otherErrors)
	}
	return propose(false, one(replace(call.Range(), text)), "Replace the try around %s with lookup: %s", p.brief(call.Args[0]), otherErrors)
}

// cannotFail reports whether an expression is a whole variable or local, or an attribute that a
// block without count or for_each is known to have.
func (p *problem) cannotFail(expr hclsyntax.Expression) bool {
	if block, _ := p.blockOf(expr); block != nil {
		return block.Count == nil && block.ForEach == nil && block.Enabled == nil && p.readsOwnAttribute(expr) && !isSplat(expr) &&
			(p.carries(expr) || lastName(expr) == "id")
	}
	access := p.pathOf(expr)
	return access != nil && len(access.keys) == 0
}

// fallingBack writes an access with a fallback for when it finds nothing, or "" if it cannot.
func (p *problem) fallingBack(tried hclsyntax.Expression, fallback string) (text string, isConditional bool) {
	if block := p.firstInstanceOf(tried); block != nil && p.readsOwnAttribute(tried) {
		return "length(" + block.Address + ") > 0 ? " + p.text(tried) + " : " + fallback, true
	}
	access := p.pathOf(tried)
	if access == nil {
		return "", false
	}
	if text = p.text(tried); p.declaredType(tried) == cty.DynamicPseudoType || len(access.keys) != 1 || !access.isObject {
		text = access.base
		for i, key := range access.keys {
			otherwise := "{}"
			if i == len(access.keys)-1 {
				otherwise = fallback
			}
			text = "lookup(" + text + ", " + key + ", " + otherwise + ")"
		}
	}
	if access.mayBeNull {
		return access.base + " == null ? " + fallback + " : " + text, true
	}
	return text, false
}

func (p *problem) withoutCan(call *hclsyntax.FunctionCallExpr) []candidate {
	tried := call.Args[0]
	if block := p.firstInstanceOf(tried); block != nil && (p.endsAtInstance(tried) || p.readsOwnAttribute(tried)) {
		edit := p.substitute(call, "length("+block.Address+") > 0")
		if _, ok := p.parent(call).(*hclsyntax.ConditionalExpr); ok {
			edit.Text = "length(" + block.Address + ") > 0"
		}
		return propose(p.endsAtInstance(tried), one(edit),
			"Replace can with a test of the length of %s%s", block.Address, unless(p.endsAtInstance(tried), otherErrors))
	}
	access := p.pathOf(tried)
	if access == nil || len(access.keys) != 1 {
		return nil
	}
	text := "contains(keys(" + access.base + "), " + access.keys[0] + ")"
	edit := replace(call.Range(), text)
	if access.mayBeNull {
		edit = p.substitute(call, access.base+" == null ? false : "+text)
	}
	return propose(false, one(edit), "Replace can with a test of the keys of %s: %s", access.base, otherErrors)
}

// keyPath is a variable, local or element, and the names or keys that are looked up in it.
type keyPath struct {
	base string
	keys []string
	// mayBeNull and isObject tell what the declaration of a variable says.
	mayBeNull, isObject bool
}

// pathOf returns nil for any other expression, and for one that indexes by a number.
func (p *problem) pathOf(expr hclsyntax.Expression) *keyPath {
	switch e := bare(expr).(type) {
	case *hclsyntax.IndexExpr:
		// A computed key could be the position in a list, unless it is that of an instance.
		if access := p.pathOf(e.Collection); access != nil && (p.text(e.Key) == "each.key" || p.declaredType(e.Key) == cty.String) {
			access.keys = append(access.keys, p.text(e.Key))
			return access
		}
	case *hclsyntax.RelativeTraversalExpr:
		return p.pathOf(e.Source).followed(e.Traversal)
	case *hclsyntax.ScopeTraversalExpr:
		root, steps := e.Traversal.RootName(), 1
		if root == "var" || root == "local" || root == "each" {
			steps = 2
		}
		if block, _ := p.blockOf(e); block != nil || len(namesOf(e)) < steps {
			return nil
		}
		access := &keyPath{base: p.slice(prefix(e, steps))}
		if variable := p.moduleOf(e).Variables[namesOf(e)[steps-1]]; root == "var" && variable != nil {
			access.isObject = variable.Type.IsObjectType()
			access.mayBeNull = variable.Nullable && (access.isObject || variable.Default != nil && isNull(variable.Default))
		}
		return access.followed(e.Traversal[steps:])
	}
	return nil
}

func (k *keyPath) followed(steps hcl.Traversal) *keyPath {
	if k == nil {
		return nil
	}
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			k.keys = append(k.keys, strconv.Quote(step.Name))
		case hcl.TraverseIndex:
			if step.Key.Type() != cty.String {
				return nil
			}
			k.keys = append(k.keys, quoted(step.Key))
		}
	}
	return k
}
