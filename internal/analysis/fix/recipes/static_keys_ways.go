package recipes

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
)

// ofMap changes the key of the for expression or object that makes the map.
func (k *keying) ofMap(hclsyntax.Expression) bool {
	keys := slices.DeleteFunc(k.ExpressionsAt(value.ForKey, value.ObjectKey, value.ForSource),
		func(expr hclsyntax.Expression) bool {
			return k.keepsKeys(expr.Range())
		})
	if len(keys) == 0 {
		return false
	}
	at := keys[len(keys)-1]
	k.rekeyed, k.changes = true, append(k.changes, at.Range())
	loop, ok := k.Parent(at).(*hclsyntax.ForExpr)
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
	if varying := k.varyingPart(loop, loop.KeyExpr); varying != nil && computed == loop.KeyExpr {
		k.edits, k.named = append(k.edits, syntax.Replace(computed.Range(), k.Operand(varying))), true
		return true
	}
	k.edits = append(k.edits, syntax.Replace(computed.Range(), k.positionIn(loop)))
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
		if len(k.UsesIn(part.Range(), loop.ValVar)) > 0 {
			own = append(own, part)
		} else if syntax.RootOf(part) != nil {
			others = append(others, part)
		}
	}
	if len(own) != 1 || len(others) == 0 {
		return nil
	}
	return own[0]
}

// varyingPart returns the only part of a text such as "${name}-${suffix}" that differs between a
// loop's elements, if the computed value comes through another. It tells them apart just as well.
func (k *keying) varyingPart(loop *hclsyntax.ForExpr, text hclsyntax.Expression) hclsyntax.Expression {
	template, ok := text.(*hclsyntax.TemplateExpr)
	if !ok {
		return nil
	}
	varying := slices.DeleteFunc(slices.Clone(template.Parts), func(part hclsyntax.Expression) bool {
		return len(k.UsesIn(part.Range(), loop.ValVar))+len(k.UsesIn(part.Range(), loop.KeyVar)) == 0
	})
	if len(varying) != 1 || k.Carries(varying[0]) || !k.Carries(template) || syntax.RootOf(varying[0]) == nil {
		return nil
	}
	return varying[0]
}

// flowsWhole reports whether the map that an expression is a part of, or is, reaches the site as it
// is, or through the given functions.
func (k *keying) flowsWhole(from hclsyntax.Expression, functions ...string) bool {
	i := slices.IndexFunc(k.Hops, func(hop diag.Hop) bool { return hop.Range == from.Range() })
	return !slices.ContainsFunc(k.Hops[i+1:], func(hop diag.Hop) bool {
		passes := hop.Kind == value.Reference || hop.Kind == value.Argument || hop.Kind == value.Output ||
			hop.Kind == value.Function && slices.Contains(functions, hop.Name) ||
			hop.Kind == value.ForSource && k.keepsKeys(hop.Range)
		return !passes && !syntax.Covers(from.Range(), hop.Range)
	})
}

// keepsKeys reports whether a range is the source of a for expression that hands on its keys and values
// as they are, and filters on something else than the keys.
func (k *keying) keepsKeys(source hcl.Range) bool {
	expr := k.ExprAt(source)
	if expr == nil {
		return false
	}
	loop, ok := k.Parent(expr).(*hclsyntax.ForExpr)
	return ok && expr == loop.CollExpr && loop.KeyExpr != nil && !loop.Group && !k.IsSet(expr) && !k.IsList(expr) &&
		k.Text(loop.KeyExpr) == loop.KeyVar && k.Text(loop.ValExpr) == loop.ValVar && len(k.KeyUses(loop)) == 1
}

// positionIn returns a for expression's key variable, which it declares if there is none.
func (k *keying) positionIn(loop *hclsyntax.ForExpr) string {
	block, _ := k.BlockOf(loop.CollExpr)
	k.named = block != nil && block.ForEach != nil && !syntax.IsSplat(loop.CollExpr) || k.IsMap(loop.CollExpr)
	if loop.KeyVar != "" {
		return loop.KeyVar
	}
	name := "index"
	if k.named {
		name = "key"
	}
	name = syntax.FreshName(name, func(name string) bool {
		return name == loop.ValVar || len(k.UsesIn(loop.Range(), name)) > 0
	})
	tokens, _ := hclsyntax.LexExpression([]byte(k.Text(loop)), "", loop.Range().Start)
	first := slices.IndexFunc(tokens, func(token hclsyntax.Token) bool { return string(token.Bytes) == "for" }) + 1
	at := tokens[first].Range
	at.Filename = loop.Range().Filename
	k.edits = append(k.edits, syntax.InsertBefore(at, name+", "))
	return name
}

// nameItems names the items of an object whose keys are computed.
func (k *keying) nameItems(key hclsyntax.Node) bool {
	for ; key != nil; key = k.Parent(key) {
		object, ok := key.(*hclsyntax.ObjectConsExpr)
		if !ok {
			continue
		}
		var keys []hclsyntax.Expression
		for _, item := range object.Items {
			if _, isConstant := syntax.Constant(item.KeyExpr); !isConstant {
				keys = append(keys, item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr).Wrapped)
			}
		}
		names := namesFor(keys)
		for i, name := range names {
			k.edits = append(k.edits, syntax.Replace(keys[i].Range(), name))
		}
		k.oldKey, k.named = "", true
		if names == nil || len(keys) != len(object.Items) {
			return false
		}
		if k.wantsPairs(object) {
			for i, item := range object.Items {
				k.pair(k.AsText(syntax.Bare(keys[i])), item.ValueExpr)
			}
		}
		return true
	}
	return false
}

// ofPassedSet makes a map of a set where a caller passes it to variables that take either.
func (k *keying) ofPassedSet(site hclsyntax.Expression) bool {
	calls := k.ExpressionsAt(value.Function)
	if len(calls) == 0 || !k.TakesAnything(site) {
		return false
	}
	call := syntax.CallOf(calls[len(calls)-1], "toset")
	if call == nil || !k.flowsWhole(call) {
		return false
	}
	k.rekeyed = true
	k.mapOf(call)
	return true
}

// ofSet makes a map of the set or list that the failing module gives to for_each.
func (k *keying) ofSet(site hclsyntax.Expression) bool {
	if k.Code == rules.InvalidForEach && meansPositions(k.Problem, site) {
		k.oldKey = "each.key"
	}
	if length := lengthOf(k.Problem, site); length != "" {
		index := k.LoopName("index", site)
		k.edits = syntax.Surround(site, "{ for "+index+" in range("+length+") : "+index+" => tolist(", ")["+index+"] }")
		k.done = k.ExpressionsAt(value.Function)
		k.note("", reliesOnLength)
		return true
	}
	return k.Hop(value.ForKey, value.ObjectKey) < 0 && k.keyed(site, 0)
}

// keyed turns a set or list into a map, in every branch, and reports whether it could.
func (k *keying) keyed(expr hclsyntax.Expression, depth int) bool {
	if call := syntax.CallOf(expr, "toset"); call != nil {
		k.mapOf(call)
		return true
	}
	if call := syntax.CallOf(expr, "setunion"); call != nil &&
		!slices.ContainsFunc(call.Args, func(part hclsyntax.Expression) bool { return !k.IsList(part) }) {
		k.edits, k.changes = slices.Concat(k.edits, byPosition(call), syntax.One(syntax.Replace(call.NameRange, "concat"))),
			append(k.changes, call.Range())
		k.note("", duplicatesStay)
		return true
	}
	if c, ok := syntax.Bare(expr).(*hclsyntax.ConditionalExpr); ok {
		return k.keyed(c.TrueResult, depth) && k.keyed(c.FalseResult, depth)
	}
	if tuple, ok := syntax.Bare(expr).(*hclsyntax.TupleConsExpr); ok && len(tuple.Exprs) == 0 {
		k.edits = append(k.edits, syntax.Replace(expr.Range(), "{}"))
		return true
	}
	definition := k.Definition(expr)
	if definition != nil && depth < problem.MaxDepth && k.Carries(expr) && k.Code != rules.InvalidForEach {
		k.rekeyed = true
		return k.keyed(definition, depth+1)
	}
	// An output has no declared type, but it is no map if a function made a set on the way.
	block, _ := k.BlockOf(expr)
	if !k.TypeOf(expr).IsSetType() && !k.IsList(expr) && (block == nil || k.Hop(value.Function) < 0) {
		return false
	}
	k.edits = append(k.edits, byPosition(expr)...)
	return true
}
