package recipes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/source"
)

// mapOf turns toset(list) into a map with the same values.
func (k *keying) mapOf(call *hclsyntax.FunctionCallExpr) {
	k.done, k.changes = append(k.done, call), append(k.changes, call.Range())
	k.edits = append(k.edits, k.Unwrap(call, true)...)
	k.note("", duplicatesStay)
	switch list := call.Args[0].(type) {
	case *hclsyntax.TupleConsExpr:
		if k.nameElements(list) {
			return
		}
	case *hclsyntax.ForExpr:
		if list.KeyExpr == nil {
			k.edits = append(k.edits, k.Braces(list)...)
			// A set merged equal elements, and a map refuses equal keys.
			varying := k.varyingPart(list, list.ValExpr)
			if varying != nil && k.Text(varying) == list.ValVar && list.KeyVar == "" && k.IsList(list.CollExpr) {
				k.edits = append(append(k.edits, syntax.Surround(list.CollExpr, "toset(", ")")...),
					syntax.InsertBefore(list.ValExpr.Range(), list.ValVar+" => "))
				k.named, k.effects = true, slices.DeleteFunc(k.effects, func(effect string) bool { return effect == duplicatesStay })
				return
			}
			k.edits = append(k.edits, syntax.InsertBefore(list.ValExpr.Range(), k.positionIn(list)+" => "))
			return
		}
	case *hclsyntax.SplatExpr:
		// values(x)[*].id has better keys than positions: those of x.
		if values := syntax.CallOf(list.Source, "values"); values != nil && strings.HasPrefix(k.Slice(list.MarkerRange), "[") {
			key, item := k.LoopName("key", list), k.LoopName("item", list)
			access := k.Slice(k.File(list.Range().Filename).Range(list.MarkerRange.End.Byte, list.Range().End.Byte))
			k.edits = append(k.edits, syntax.Replace(list.Range(),
				"{ for "+key+", "+item+" in "+k.Operand(values.Args[0])+" : "+key+" => "+item+access+" }"))
			k.named = true
			return
		}
	}
	k.edits = append(k.edits, byPosition(call.Args[0])...)
}

// nameElements turns a written list into an object, if its elements have names to go by.
func (k *keying) nameElements(list *hclsyntax.TupleConsExpr) bool {
	names := namesFor(list.Exprs)
	if names == nil {
		return false
	}
	k.edits = append(k.edits, k.Braces(list)...)
	for i, element := range list.Exprs {
		k.edits = append(k.edits, syntax.InsertBefore(element.Range(), names[i]+" = "))
	}
	k.named = k.named || len(names) > 0
	return true
}

// byPosition keys the elements of a list by their positions.
func byPosition(list hclsyntax.Expression) []source.Edit {
	open, closing := "", ""
	if syntax.IsOperation(list) {
		open, closing = "(", ")"
	}
	return syntax.Surround(list, "{ for index, item in "+open, closing+" : index => item }")
}

// namesFor finds distinct keys for some values, or returns nil. A string stays its own key, and a
// reference gives the least of its names that tells it from the others. A path goes by its last part.
func namesFor(values []hclsyntax.Expression) []string {
	for _, spell := range []func(words []string) []string{
		func(words []string) []string { return words[1:2] },
		func(words []string) []string { return words[:2] },
		func(words []string) []string { return words[1:] },
	} {
		names := []string{}
		for _, expr := range values {
			if text, ok := syntax.Constant(expr); ok && !text.IsNull() && text.Type() == cty.String {
				names = append(names, syntax.Quoted(text))
			} else if name := lastSegment(expr); name != "" {
				names = append(names, name)
			} else if words := wordsOf(expr); len(words) >= 2 && hclsyntax.ValidIdentifier(strings.Join(spell(words), "_")) &&
				words[1] != "for" {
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

// lastSegment returns the Name that a text such as "${prefix}/Name" ends in, or "".
func lastSegment(expr hclsyntax.Expression) string {
	template, ok := expr.(*hclsyntax.TemplateExpr)
	if !ok || len(template.Parts) == 0 {
		return ""
	}
	tail, ok := syntax.Constant(template.Parts[len(template.Parts)-1])
	if !ok || tail.IsNull() || tail.Type() != cty.String {
		return ""
	}
	cut := strings.LastIndexAny(tail.AsString(), "/:")
	if name := tail.AsString()[cut+1:]; cut >= 0 && hclsyntax.ValidIdentifier(name) && name != "for" {
		return name
	}
	return ""
}

// wordsOf lists the names and constant keys of a reference, without the word data.
func wordsOf(expr hclsyntax.Expression) []string {
	reference, ok := syntax.Bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return nil
	}
	words := []string{reference.Traversal.RootName()}
	for _, step := range reference.Traversal[1:] {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			words = append(words, step.Name)
		case hcl.TraverseIndex:
			words[len(words)-1] += "_" + strings.Trim(syntax.Quoted(step.Key), `"`)
		}
	}
	if words[0] == "data" {
		return slices.Delete(words, 0, 1)
	}
	return words
}
