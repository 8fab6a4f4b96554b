package recipes

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
)

// A caller can often mend its keys alone. That is the smallest edit, leaves other callers as they
// are, and works for a downloaded module too.

// ofKeyAttribute writes a name in place of a computed attribute that serves only as a key.
func (k *keying) ofKeyAttribute(hclsyntax.Expression) bool {
	key, passed := k.keyOfElements(), k.ExpressionsAt(value.Reference)
	attributes, _ := syntax.Steps(key)
	if key == nil || attributes != 2 || len(passed) == 0 || k.Hop(value.Argument) < 0 || k.readsElsewhere(key) {
		return false
	}
	computed := k.Whole(passed[0])
	object, isItem := k.Parent(computed).(*hclsyntax.ObjectConsExpr)
	if !isItem {
		return false
	}
	list, isListed := k.Parent(object).(*hclsyntax.TupleConsExpr)
	if !isListed || k.Member(object, []string{syntax.LastName(key)}) != computed {
		return false
	}
	var values []hclsyntax.Expression
	for _, element := range list.Exprs {
		member := k.Member(element, []string{syntax.LastName(key)})
		if member == nil || !syntax.Covers(list.Range(), member.Range()) {
			return false
		}
		values = append(values, member)
	}
	names := namesFor(values)
	for i, name := range names {
		if _, isConstant := syntax.Constant(values[i]); !isConstant {
			k.edits = append(k.edits, syntax.Replace(values[i].Range(), strconv.Quote(name)))
		}
	}
	k.oldKey, k.named = "", true
	k.note("", "the module no longer waits for "+k.Brief(computed)+" through this key")
	return names != nil
}

// keyOfElements returns the key of the for expression that fails if it is its variable, or a part of
// that, and else nil.
func (k *keying) keyOfElements() hclsyntax.Expression {
	if i := k.Hop(value.ForKey); i >= 0 {
		if key, ok := k.ExprAt(k.Hops[i].Range).(*hclsyntax.ScopeTraversalExpr); ok {
			if loop, ok := k.Parent(key).(*hclsyntax.ForExpr); ok && !loop.Group && key.Traversal.RootName() == loop.ValVar {
				return key
			}
		}
	}
	return nil
}

// readsElsewhere reports whether the modules on the way may read an attribute for more than the key:
// by its name, through each.key, or with the whole of each.value.
func (k *keying) readsElsewhere(key hclsyntax.Expression) bool {
	name := syntax.LastName(key)
	for _, hop := range k.Hops {
		if hop.Kind != value.Argument {
			continue
		}
		for _, file := range k.ModuleIn(hop.Dir).Files {
			if k.Body(file.Path) == nil ||
				slices.ContainsFunc(k.Mentions(file.Path, name), func(at hcl.Range) bool { return !syntax.Covers(key.Range(), at) }) {
				return true
			}
		}
	}
	values, complete := k.UsesInParts(k.block, "each", "value")
	return !complete || slices.ContainsFunc(values, func(use *hclsyntax.ScopeTraversalExpr) bool {
		return len(use.Traversal) == 2
	})
}

// ofMapInput passes a list's elements to another input, a map that the module merges into the same for_each.
func (k *keying) ofMapInput(hclsyntax.Expression) bool {
	key := k.keyOfElements()
	if key == nil {
		return false
	}
	loop := k.Parent(key).(*hclsyntax.ForExpr)
	merge, _ := k.Parent(loop).(*hclsyntax.FunctionCallExpr)
	listed, path := k.VariableOf(loop.CollExpr)
	if merge == nil || merge.Name != "merge" || listed == nil || len(path) > 0 || listed.Default == nil ||
		k.Text(loop.ValExpr) != loop.ValVar || loop.CondExpr != nil {
		return false
	}
	argument := k.ArgumentFor(k.ModuleOf(loop), listed.Name)
	if uses, complete := k.Uses(k.ModuleOf(loop), "var", listed.Name); argument == nil || !complete || len(uses) > 1 {
		return false
	}
	list, ok := argument.Expr.(*hclsyntax.TupleConsExpr)
	for _, other := range merge.Args {
		keyed, path := k.VariableOf(other)
		if !ok || keyed == nil || len(path) > 0 || !keyed.HoldsElementsOf(listed) ||
			k.TopBlock(argument).Body.Attributes[keyed.Name] != nil {
			continue
		}
		k.edits = append(k.edits, syntax.Replace(argument.NameRange, keyed.Name))
		if !k.nameElements(list) {
			k.edits = append(k.edits, byPosition(list)...)
		}
		k.oldKey = ""
		k.note("", "the values go to "+keyed.Name+" in place of "+listed.Name)
		return true
	}
	return false
}
