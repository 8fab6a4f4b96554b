package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/value"
)

// keying is one way to give a for_each keys that the plan knows.
type keying struct {
	*route
	// block has the failing for_each.
	block *hclsyntax.Block
	// oldKey is the former key in terms of each.value, or empty if it cannot be had.
	oldKey string
	// paired means that each value has become { key = …, value = … }.
	paired bool
	// done lists the calls of toset that have become maps.
	done  []hclsyntax.Expression
	named bool
}

// staticKeys keys instances by names or positions, and moves the computed keys into the values.
func (p *problem) staticKeys() []candidate {
	argument, ok := p.nodeAt(p.Site).(*hclsyntax.Attribute)
	if !ok || argument.Name != "for_each" || p.topBlock(argument).Type == "import" {
		return nil
	}
	outputs, ok := p.keysShownBy(p.topBlock(argument))
	if !ok {
		return nil
	}
	var candidates []candidate
	for _, way := range []func(*keying, hclsyntax.Expression) bool{(*keying).ofMap, (*keying).ofPassedSet, (*keying).ofSet} {
		k := &keying{route: p.newRoute(), block: p.topBlock(argument), oldKey: "each.value"}
		if way(k, argument.Expr) {
			for _, output := range outputs {
				k.note("", "the keys of output "+output+" change")
			}
			candidates = append(candidates, k.finish()...)
		}
	}
	return candidates
}

func (k *keying) finish() []candidate {
	k.keepLists(k.done)
	edits, ok := k.confined()
	if !ok {
		return nil
	}
	uses, ok := k.rewriteEach()
	if !ok {
		return nil
	}
	edits = append(edits, uses...)
	by, effects := "position", []string{"instance addresses change, and change again if the order does"}
	if k.named {
		by, effects = "name", []string{"instance addresses change"}
	}
	for _, effect := range k.effects {
		if !slices.Contains(effects, effect) {
			effects = append(effects, effect)
		}
	}
	return propose(false, edits, "Key the instances by %s: %s", by, strings.Join(effects, "; "))
}

// ofMap changes the key of the for expression or object that makes the map.
func (k *keying) ofMap(hclsyntax.Expression) bool {
	keys := k.expressionsAt(value.ForKey, value.ObjectKey, value.ForSource)
	if len(keys) == 0 {
		return false
	}
	at := keys[len(keys)-1]
	k.rekeyed, k.changes = true, append(k.changes, at.Range())
	loop, ok := k.parent(at).(*hclsyntax.ForExpr)
	if !ok {
		return k.flowsWhole(at) && k.nameItems(at)
	}
	if loop.Group || loop.KeyExpr == nil {
		return false
	}
	computed := loop.KeyExpr
	if !k.flowsWhole(at) {
		// Bare positions would collide in a merge, and instances be lost.
		if computed = k.computedPart(loop); computed == nil || !k.flowsWhole(at, "merge") {
			return false
		}
	}
	k.keepKeyOf(loop)
	k.edits = append(k.edits, replace(computed.Range(), k.positionIn(loop)))
	return true
}

// computedPart returns the only part of a key such as "${role}-${member}" that is made of the loop's
// element, if another part tells this loop's keys from those of others.
func (k *keying) computedPart(loop *hclsyntax.ForExpr) hclsyntax.Expression {
	template, ok := loop.KeyExpr.(*hclsyntax.TemplateExpr)
	if !ok {
		return nil
	}
	var own, others []hclsyntax.Expression
	for _, part := range template.Parts {
		if len(k.usesIn(part.Range(), loop.ValVar)) > 0 {
			own = append(own, part)
		} else if rootOf(part) != nil {
			others = append(others, part)
		}
	}
	if len(own) != 1 || len(others) == 0 {
		return nil
	}
	return own[0]
}

// flowsWhole reports whether the map that an expression is a part of, or is, reaches the site as it
// is, or through the given functions.
func (k *keying) flowsWhole(from hclsyntax.Expression, functions ...string) bool {
	i := slices.IndexFunc(k.Hops, func(hop diag.Hop) bool { return hop.Range == from.Range() })
	return !slices.ContainsFunc(k.Hops[i+1:], func(hop diag.Hop) bool {
		passes := hop.Kind == value.Reference || hop.Kind == value.Argument || hop.Kind == value.Output ||
			hop.Kind == value.Function && slices.Contains(functions, hop.Name)
		return !passes && !covers(from.Range(), hop.Range)
	})
}

// positionIn returns a for expression's key variable, which it declares if there is none.
func (k *keying) positionIn(loop *hclsyntax.ForExpr) string {
	block, _ := k.blockOf(loop.CollExpr)
	k.named = block != nil && block.ForEach != nil && !isSplat(loop.CollExpr) || k.isMap(loop.CollExpr)
	if loop.KeyVar != "" {
		return loop.KeyVar
	}
	name := "index"
	if k.named {
		name = "key"
	}
	name = freshName(name, func(name string) bool { return name == loop.ValVar || len(k.usesIn(loop.Range(), name)) > 0 })
	tokens, _ := hclsyntax.LexExpression([]byte(k.text(loop)), "", loop.Range().Start)
	first := slices.IndexFunc(tokens, func(token hclsyntax.Token) bool { return string(token.Bytes) == "for" }) + 1
	at := tokens[first].Range
	at.Filename = loop.Range().Filename
	k.edits = append(k.edits, insertBefore(at, name+", "))
	return name
}

// nameItems names the items of an object whose keys are computed.
func (k *keying) nameItems(key hclsyntax.Node) bool {
	for ; key != nil; key = k.parent(key) {
		object, ok := key.(*hclsyntax.ObjectConsExpr)
		if !ok {
			continue
		}
		var keys []hclsyntax.Expression
		for _, item := range object.Items {
			if _, isConstant := constant(item.KeyExpr); !isConstant {
				keys = append(keys, item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr).Wrapped)
			}
		}
		names := k.namesFor(keys)
		for i, name := range names {
			k.edits = append(k.edits, replace(keys[i].Range(), name))
		}
		k.oldKey, k.named = "", true
		if names == nil || len(keys) != len(object.Items) {
			return false
		}
		if k.wantsPairs(object) {
			for i, item := range object.Items {
				k.pair(k.asText(bare(keys[i])), item.ValueExpr)
			}
		}
		return true
	}
	return false
}

// ofPassedSet makes a map of a set where a caller passes it to variables that take either.
func (k *keying) ofPassedSet(site hclsyntax.Expression) bool {
	calls := k.expressionsAt(value.Function)
	if len(calls) == 0 || !k.takesAnything(site) {
		return false
	}
	call := callOf(calls[len(calls)-1], "toset")
	if call == nil || !k.flowsWhole(call) {
		return false
	}
	k.rekeyed = true
	k.mapOf(call)
	return true
}

func (p *problem) takesAnything(expr hclsyntax.Expression) bool {
	variable, _ := p.variableOf(p.resolve(expr))
	return variable != nil && p.declaredType(expr) == cty.DynamicPseudoType
}

// ofSet makes a map of the set or list that the failing module gives to for_each.
func (k *keying) ofSet(site hclsyntax.Expression) bool {
	if k.Code == diag.InvalidForEach && k.meansPositions(site) {
		k.oldKey = "each.key"
	}
	if length := k.lengthOf(site); length != "" {
		index := k.loopName("index", site)
		k.edits = surround(site, "{ for "+index+" in range("+length+") : "+index+" => tolist(", ")["+index+"] }")
		k.done = k.expressionsAt(value.Function)
		k.note("", onTrust)
		return true
	}
	return k.hop(value.ForKey, value.ObjectKey) < 0 && k.keyed(site, 0)
}

// keyed turns a set or list into a map, in every branch, and reports whether it could.
func (k *keying) keyed(expr hclsyntax.Expression, depth int) bool {
	if call := callOf(expr, "toset"); call != nil {
		k.mapOf(call)
		return true
	}
	if call := callOf(expr, "setunion"); call != nil && !slices.ContainsFunc(call.Args, func(part hclsyntax.Expression) bool { return !k.isList(part, 0) }) {
		k.edits, k.changes = slices.Concat(k.edits, k.byPosition(call), one(replace(call.NameRange, "concat"))), append(k.changes, call.Range())
		k.note("", duplicatesStay)
		return true
	}
	if c, ok := bare(expr).(*hclsyntax.ConditionalExpr); ok {
		return k.keyed(c.TrueResult, depth) && k.keyed(c.FalseResult, depth)
	}
	if tuple, ok := bare(expr).(*hclsyntax.TupleConsExpr); ok && len(tuple.Exprs) == 0 {
		k.edits = append(k.edits, replace(expr.Range(), "{}"))
		return true
	}
	if definition := k.definition(expr); definition != nil && depth < maxDepth && k.carries(expr) && k.Code != diag.InvalidForEach {
		k.rekeyed = true
		return k.keyed(definition, depth+1)
	}
	// An output has no declared type, but it is no map if a function made a set on the way.
	block, _ := k.blockOf(expr)
	if !k.declaredType(expr).IsSetType() && !k.isList(expr, 0) && (block == nil || k.hop(value.Function) < 0) {
		return false
	}
	k.edits = append(k.edits, k.byPosition(expr)...)
	return true
}
