package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

// mapOf turns toset(list) into a map with the same values.
func (k *keying) mapOf(call *hclsyntax.FunctionCallExpr) {
	k.done, k.changes = append(k.done, call), append(k.changes, call.Range())
	k.edits = append(k.edits, k.unwrap(call, true)...)
	k.note("", duplicatesStay)
	switch list := call.Args[0].(type) {
	case *hclsyntax.TupleConsExpr:
		if names := k.namesFor(list.Exprs); names != nil {
			k.edits = append(k.edits, braces(list)...)
			for i, element := range list.Exprs {
				k.edits = append(k.edits, insertBefore(element.Range(), names[i]+" = "))
			}
			k.named = k.named || len(names) > 0
			return
		}
	case *hclsyntax.ForExpr:
		if list.KeyExpr == nil {
			k.edits = append(k.edits, braces(list)...)
			k.edits = append(k.edits, insertBefore(list.ValExpr.Range(), k.positionIn(list)+" => "))
			return
		}
	case *hclsyntax.SplatExpr:
		// values(x)[*].id has better keys than positions: those of x.
		if values := callOf(list.Source, "values"); values != nil && strings.HasPrefix(k.slice(list.MarkerRange), "[") {
			key, item := k.loopName("key", list), k.loopName("item", list)
			access := k.slice(k.files[list.Range().Filename].Range(list.MarkerRange.End.Byte, list.Range().End.Byte))
			k.edits = append(k.edits, replace(list.Range(), "{ for "+key+", "+item+" in "+k.operand(values.Args[0])+" : "+key+" => "+item+access+" }"))
			k.named = true
			return
		}
	}
	k.edits = append(k.edits, k.byPosition(call.Args[0])...)
}

// byPosition keys the elements of a list by their positions.
func (p *problem) byPosition(list hclsyntax.Expression) []source.Edit {
	open, closing := "", ""
	if isOperation(list) {
		open, closing = "(", ")"
	}
	return surround(list, "{ for index, item in "+open, closing+" : index => item }")
}

// braces replaces the square brackets around a node.
func braces(node hclsyntax.Node) []source.Edit {
	open, closing := node.Range(), node.Range()
	open.End.Byte, closing.Start.Byte = open.Start.Byte+1, closing.End.Byte-1
	return []source.Edit{replace(open, "{"), replace(closing, "}")}
}

// namesFor finds distinct keys for some values, or returns nil. A string stays its own key, and a
// reference gives the least of its names that tells it from the others.
func (p *problem) namesFor(values []hclsyntax.Expression) []string {
	for _, spell := range []func(words []string) []string{
		func(words []string) []string { return words[1:2] },
		func(words []string) []string { return words[:2] },
		func(words []string) []string { return words[1:] },
	} {
		names := []string{}
		for _, expr := range values {
			if text, ok := constant(expr); ok && !text.IsNull() && text.Type() == cty.String {
				names = append(names, quoted(text))
			} else if words := wordsOf(expr); len(words) >= 2 && hclsyntax.ValidIdentifier(strings.Join(spell(words), "_")) && words[1] != "for" {
				names = append(names, strings.Join(spell(words), "_"))
			} else {
				return nil
			}
		}
		distinct := map[string]bool{}
		for _, name := range names {
			distinct[strings.Trim(name, `"`)] = true
		}
		if len(distinct) == len(names) {
			return names
		}
	}
	return nil
}

// wordsOf lists the names and constant keys of a reference, without the word data.
func wordsOf(expr hclsyntax.Expression) []string {
	reference, ok := bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return nil
	}
	words := []string{reference.Traversal.RootName()}
	for _, step := range reference.Traversal[1:] {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			words = append(words, step.Name)
		case hcl.TraverseIndex:
			words[len(words)-1] += "_" + strings.Trim(quoted(step.Key), `"`)
		}
	}
	if words[0] == "data" {
		return slices.Delete(words, 0, 1)
	}
	return words
}
