package recipes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
)

// keepOldKeys takes the new elements out of a written list, and gives them alone fixed keys:
//
//	for_each = merge({ for item in toset([a.read.id]) : item => item }, { audit = a.audit.id })
//
// Where the list is passed to a module, they go to a new input.
func keepOldKeys(p *problem.Problem, forEach *hclsyntax.Attribute) []Candidate {
	list, elsewhere := writtenList(p)
	if list == nil || !isAboutNewObjects(p, list) {
		return nil
	}
	var fresh, kept []hclsyntax.Expression
	for _, element := range list.Exprs {
		if p.Carries(element) || p.IsUnknownInPlan(element) {
			fresh = append(fresh, element)
		} else {
			kept = append(kept, element)
		}
	}
	names := namesFor(fresh)
	k := &keying{route: &route{Problem: p}, block: p.TopBlock(forEach), oldKey: "each.value"}
	open, closing, ok := k.asMap(forEach.Expr)
	uses, isRewritten := k.rewriteEach()
	if names == nil || !ok || !isRewritten {
		return nil
	}
	items := make([]string, len(fresh))
	for i, element := range fresh {
		items[i] = names[i] + " = " + p.Text(element)
	}
	added, effect := "{ "+strings.Join(items, ", ")+" }", ""
	edits := slices.Concat(uses, p.KeepElements(list, kept))
	if elsewhere != nil {
		inputEdits, input := passByKey(p, elsewhere, added)
		if input == "" {
			return nil
		}
		edits, added, effect = append(edits, inputEdits...), "var."+input, "the module gets the input "+input
	}
	edits = append(edits, syntax.Surround(forEach.Expr, "merge("+open, closing+", "+added+")")...)
	isComputed := func(element hclsyntax.Expression) bool { return !syntax.IsConstant(element) }
	candidates := propose(edits, "Keep the keys that exist, and key only "+strings.Join(names, ", ")+" by name", effect,
		unless(!slices.ContainsFunc(kept, isComputed), otherKeysUnknown), nameStays)
	candidates[0].KeepsKeys = true
	return candidates
}

// nameNewKeys changes a key such as users[user.email].id only for the instances that are new:
//
//	(contains(["new@example.com"], user.email) ? user.email : users[user.email].id) => user
func nameNewKeys(p *problem.Problem, forEach *hclsyntax.Attribute) []Candidate {
	keys := p.ExpressionsAt(value.ForKey)
	if len(keys) != 1 {
		return nil
	}
	loop, isLoop := p.Parent(keys[0]).(*hclsyntax.ForExpr)
	index, isIndexed := syntax.Accessed(syntax.Bare(keys[0])).(*hclsyntax.IndexExpr)
	if !isLoop || !isIndexed || loop.Group || !isAboutNewObjects(p, keys[0]) {
		return nil
	}
	k := &keying{route: &route{Problem: p, rekeyed: true}, block: p.TopBlock(forEach)}
	k.changes = append(k.changes, keys[0].Range())
	k.keepKeyOf(loop)
	names := p.ValuesWhereUnknown(index.Key, keys[0])
	name := p.Operand(index.Key)
	k.edits = append(k.edits, syntax.Surround(keys[0], "(contains(["+strings.Join(names, ", ")+"], "+name+") ? "+name+" : ",
		")")...)
	edits, isConfined := k.confined()
	uses, isRewritten := k.rewriteEach()
	if len(names) == 0 || !k.flowsWhole(keys[0]) || !isConfined || !isRewritten {
		return nil
	}
	candidates := propose(append(edits, uses...),
		"Keep the keys that exist, and key only the new instances by "+p.Brief(index.Key),
		otherKeysUnknown, nameStays)
	candidates[0].KeepsKeys = true
	return candidates
}

// numberNewKeys keys the elements that are added at the end of a list by position. It leaves the list as
// it is, which other blocks may read too:
//
//	for_each = { for index, item in local.ids : (index < 2 ? item : index) => item }
func numberNewKeys(p *problem.Problem, forEach *hclsyntax.Attribute) []Candidate {
	call := syntax.CallOf(forEach.Expr, "toset")
	// Another caller or environment may have more elements already.
	if call == nil || p.ModuleOf(call).Node.Parent != nil || len(p.Environments) > 0 || !isAboutNewObjects(p, call) {
		return nil
	}
	k := &keying{route: &route{Problem: p}, block: p.TopBlock(forEach), oldKey: "each.value"}
	uses, isRewritten := k.rewriteEach()
	known := p.KnownUpTo(call.Args[0])
	if known == 0 || !isRewritten {
		return nil
	}
	keys := fmt.Sprintf(" : (index < %d ? item : index) => item }", known)
	edits := slices.Concat(uses, p.Unwrap(call, true), syntax.Surround(call.Args[0], "{ for index, item in ", keys))
	candidates := propose(edits, "Keep the keys that exist, and key only the new instances by position",
		otherKeysUnknown, "new elements must go at the end of the list", duplicatesStay)
	candidates[0].KeepsKeys = true
	return candidates
}

const (
	otherKeysUnknown = "a new environment still cannot know the other keys"
	nameStays        = "the new instances keep that name as their key"
)

// isAboutNewObjects reports whether what some code does not know comes from objects that are added to
// others, and not renamed, so that no instance has it as a key yet.
func isAboutNewObjects(p *problem.Problem, code hclsyntax.Node) bool {
	isAdded := p.Target.BaseIsApplied() && p.NewSince != "" || p.Target.State != nil && !p.NewEnvironment
	if !isAdded || p.Hop(value.Created) != 0 {
		return false
	}
	types := map[string]bool{}
	for _, block := range blocksBefore(p.ModuleOf(code), code) {
		types[block.Type] = true
	}
	return !slices.ContainsFunc(p.Losses(), func(loss prior.Loss) bool {
		return loss.Move != nil && (len(types) == 0 || types[loss.Object.Address.ResourceType()])
	})
}

// writtenList returns the list that the failing value is written in, if nothing but the site reads it,
// and if it is in the site's module or one call above. In the latter case it also returns that argument.
func writtenList(p *problem.Problem) (list *hclsyntax.TupleConsExpr, passedAs *diag.Hop) {
	r := &route{Problem: p, rekeyed: true}
	for i, hop := range p.Hops {
		expr := p.ExprAt(hop.Range)
		reference, _ := expr.(*hclsyntax.ScopeTraversalExpr)
		switch {
		case list == nil && hop.Kind == value.Reference && expr != nil:
			list = listAround(p, p.Whole(expr))
		case list == nil || syntax.Covers(list.Range(), hop.Range):
		case hop.Kind == value.Argument && passedAs == nil:
			passedAs = &p.Hops[i]
		case hop.Kind == value.Reference && reference != nil && !r.isShared(reference):
		case hop.Kind == value.Function &&
			slices.Contains([]string{"toset", "tolist", "concat", "distinct", "compact", "sort", "setunion"}, hop.Name):
		case hop.Kind != value.Type && hop.Kind != value.ForSource && hop.Kind != value.ForKey:
			return nil, nil
		}
	}
	// What a condition leaves out must stay out.
	for _, expr := range p.ExpressionsAt(value.Reference) {
		for node := p.Parent(expr); node != nil && list != nil; node = p.Parent(node) {
			if _, isChoice := node.(*hclsyntax.ConditionalExpr); isChoice && !syntax.Covers(list.Range(), node.Range()) {
				return nil, nil
			}
		}
	}
	return list, passedAs
}

// listAround returns the list that an expression is an element of, or in one, unless that is made anew
// for each round of a loop.
func listAround(p *problem.Problem, expr hclsyntax.Expression) (list *hclsyntax.TupleConsExpr) {
	for node := hclsyntax.Node(expr); node != nil; node = p.Parent(node) {
		if loop, ok := p.Parent(node).(*hclsyntax.ForExpr); ok && node != loop.CollExpr {
			return nil
		}
		if tuple, ok := node.(*hclsyntax.TupleConsExpr); ok && list == nil {
			list = tuple
		}
	}
	return list
}

// asMap returns the text around a for_each value that makes a map of it with the same keys. It reports
// false unless each.value is then an element of the list as it is.
func (k *keying) asMap(site hclsyntax.Expression) (open, closing string, ok bool) {
	loops := loopsOver(k.Problem, k.Hops)
	if loop, isLoop := k.Resolve(site).(*hclsyntax.ForExpr); isLoop {
		k.oldKey = k.keyFromValue(loop)
		return "", "", len(loops) == 1 && loop.KeyExpr != nil && !loop.Group && loop.CondExpr == nil &&
			k.Text(loop.ValExpr) == loop.ValVar
	}
	return "{ for item in ", " : item => item }", len(loops) == 0 && k.IsSet(site)
}

// passByKey declares a map beside the list that an argument sets, and passes it. The name is empty if it cannot.
func passByKey(p *problem.Problem, passedAs *diag.Hop, text string) (edits []source.Edit, name string) {
	module := p.ModuleIn(passedAs.Dir)
	listed, argument := module.Variables[passedAs.Name], p.ArgumentFor(module, passedAs.Name)
	if listed == nil || argument == nil || !p.Editable(listed.Header) {
		return nil, ""
	}
	ty := "any"
	if collection := syntax.CallOf(p.TypeSyntax(listed), "list", "set"); collection != nil {
		ty = "map(" + p.Text(collection.Args[0]) + ")"
	}
	name = syntax.FreshName(listed.Name+"_by_key", func(name string) bool { return module.Variables[name] != nil })
	description := cty.StringVal("More " + listed.Name + ", under fixed keys. Use this for values that are not known until apply.")
	declaration := fmt.Sprintf("variable %q {\n  description = %s\n  type = %s\n  default = {}\n}", name,
		syntax.Quoted(description), ty)
	return append(p.AddArgument(p.TopBlock(argument), argument, name+" = "+text),
		p.AddBlock(p.BlockAt(listed.Header), declaration)), name
}
