package recipes

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
)

// TryToLookup replaces try and can, which give up on a value with any unknown part, with a lookup or
// a test that keeps its shape.
var TryToLookup = &Recipe{
	ID:      "try-to-lookup",
	Codes:   unknownRepetition(),
	Advice:  "Keep values with unknown parts out of try() and can(), which make all of them unknown.",
	Propose: tryToLookup,
	Rounds:  4,
	Sequels: []string{"assert-not-null", "add-flag-variable", "static-keys"},
}

func tryToLookup(p *problem.Problem) []Candidate {
	var candidates []Candidate
	for _, expr := range slices.Backward(p.ExpressionsAt(value.Try)) {
		if call := syntax.CallOf(expr, "try"); call != nil {
			candidates = append(candidates, slices.Concat(withoutTry(p, call), fallbackOutside(p, call))...)
		} else if call := syntax.CallOf(expr, "can"); call != nil {
			candidates = append(candidates, withoutCan(p, call)...)
		}
	}
	return candidates
}

const otherErrors = "other errors there, such as a null on the way, are no longer caught"

func withoutTry(p *problem.Problem, call *hclsyntax.FunctionCallExpr) []Candidate {
	if first := call.Args[0]; p.CannotFail(first) {
		return propose(syntax.One(syntax.Replace(call.Range(), p.Text(first))),
			"Remove the try around "+p.Brief(first)+", which cannot fail")
	}
	// Unlike try, lookup evaluates its fallback in any case.
	last := call.Args[len(call.Args)-1]
	if _, ok := syntax.Constant(last); !ok && !p.CannotFail(last) {
		return nil
	}
	text, isConditional := p.Text(last), false
	for _, tried := range slices.Backward(call.Args[:len(call.Args)-1]) {
		if text, isConditional = fallingBack(p, tried, text); text == "" {
			return nil
		}
	}
	if isConditional {
		return propose(syntax.One(p.Substitute(call, text)),
			"Replace the try around "+p.Brief(call.Args[0])+" with a conditional", otherErrors)
	}
	return propose(syntax.One(syntax.Replace(call.Range(), text)),
		"Replace the try around "+p.Brief(call.Args[0])+" with lookup", otherErrors)
}

// fallbackOutside takes a partly unknown fallback out of try. It picks by an index, because a
// conditional would need both results to have one type.
func fallbackOutside(p *problem.Problem, call *hclsyntax.FunctionCallExpr) []Candidate {
	if len(call.Args) != 2 || !p.Carries(call.Args[1]) || !p.CannotFail(call.Args[1]) {
		return nil
	}
	tried, fallback := p.Text(call.Args[0]), p.Text(call.Args[1])
	edit := syntax.Replace(call.Range(), "[try("+tried+", null), "+fallback+"][can("+tried+") ? 0 : 1]")
	return propose(append(p.AddComment(call, "the fallback stays outside try, which would make all of it unknown"), edit),
		"Take the fallback "+p.Brief(call.Args[1])+" out of try")
}

// fallingBack writes an access with a fallback for when it finds nothing, or "" if it cannot.
func fallingBack(p *problem.Problem, tried hclsyntax.Expression, fallback string) (text string, isConditional bool) {
	if block := p.FirstInstanceOf(tried); block != nil && p.ReadsOwnAttribute(tried) {
		return "length(" + block.Address + ") > 0 ? " + p.Text(tried) + " : " + fallback, true
	}
	// Any other fallback may be of a type that a conditional refuses beside the object.
	if block := p.ObjectOfFirstInstance(tried); block != nil && fallback == "null" {
		return "length(" + block.Address + ") > 0 ? " + p.Text(tried) + " : null", true
	}
	access := pathOf(p, tried)
	if access == nil {
		return "", false
	}
	if text = p.Text(tried); p.DeclaredType(tried) == cty.DynamicPseudoType || len(access.keys) != 1 || !access.isObject {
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

func withoutCan(p *problem.Problem, call *hclsyntax.FunctionCallExpr) []Candidate {
	tried := call.Args[0]
	if p.FirstInstanceOf(tried) == nil && p.CannotFail(tried) {
		edit := decided(p, &problem.Test{Span: call.Range()}, syntax.True)
		stillWaits := slices.ContainsFunc(p.UsesIn(p.TopBlock(call).Range()), func(use *hclsyntax.ScopeTraversalExpr) bool {
			return use != tried && p.Text(use) == p.Text(tried) && p.TopBlock(call).Type != "locals"
		})
		return propose(syntax.One(edit), "Remove "+p.Brief(call)+", which is always true",
			unless(stillWaits, "the test no longer waits for "+p.Brief(tried)))
	}
	if block := p.FirstInstanceOf(tried); block != nil && (p.EndsAtInstance(tried) || p.ReadsOwnAttribute(tried)) {
		edit := p.Substitute(call, "length("+block.Address+") > 0")
		if _, ok := p.Parent(call).(*hclsyntax.ConditionalExpr); ok {
			edit.Text = "length(" + block.Address + ") > 0"
		}
		return propose(syntax.One(edit),
			"Replace can with a test of the length of "+block.Address, unless(p.EndsAtInstance(tried), otherErrors))
	}
	access := pathOf(p, tried)
	if access == nil || len(access.keys) != 1 {
		return nil
	}
	text := "contains(keys(" + access.base + "), " + access.keys[0] + ")"
	edit := syntax.Replace(call.Range(), text)
	if access.mayBeNull {
		edit = p.Substitute(call, access.base+" == null ? false : "+text)
	}
	return propose(syntax.One(edit), "Replace can with a test of the keys of "+access.base, otherErrors)
}

// keyPath is a variable, local or element, and the names or keys that are looked up in it.
type keyPath struct {
	base string
	keys []string
	// mayBeNull and isObject tell what the declaration of a variable says.
	mayBeNull, isObject bool
}

// pathOf returns nil for any other expression, and for one that indexes by a number.
func pathOf(p *problem.Problem, expr hclsyntax.Expression) *keyPath {
	switch e := syntax.Bare(expr).(type) {
	case *hclsyntax.IndexExpr:
		// A computed key could be the position in a list, unless it is that of an instance.
		if access := pathOf(p, e.Collection); access != nil && (p.Text(e.Key) == "each.key" || p.TypeOf(e.Key) == cty.String) {
			access.keys = append(access.keys, p.Text(e.Key))
			return access
		}
	case *hclsyntax.RelativeTraversalExpr:
		return pathOf(p, e.Source).followed(e.Traversal)
	case *hclsyntax.ScopeTraversalExpr:
		root, steps := e.Traversal.RootName(), 1
		if root == "var" || root == "local" || root == "each" {
			steps = 2
		}
		if block, _ := p.BlockOf(e); block != nil || len(syntax.NamesOf(e)) < steps {
			return nil
		}
		access := &keyPath{base: p.Slice(syntax.Prefix(e, steps))}
		if variable := p.ModuleOf(e).Variables[syntax.NamesOf(e)[steps-1]]; root == "var" && variable != nil {
			access.isObject = variable.Type.IsObjectType()
			access.mayBeNull = variable.Nullable && (access.isObject || variable.Default != nil && syntax.IsNull(variable.Default))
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
			k.keys = append(k.keys, syntax.Quoted(step.Key))
		}
	}
	return k
}
