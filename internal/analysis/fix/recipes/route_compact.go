package recipes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
)

// narrow applies compact only to those parts of its argument that may be empty. One unknown element
// makes the whole of its result unknown.
func (r *route) narrow(call *hclsyntax.FunctionCallExpr) {
	parts := compacted(r.Problem, call.Args[0], true)
	if !slices.ContainsFunc(parts, func(part string) bool { return !strings.HasPrefix(part, "compact(") }) {
		return
	}
	effect := ""
	if !slices.Equal(compacted(r.Problem, call.Args[0], false), compacted(r.AssumingNothing(), call.Args[0], false)) {
		effect = "a computed value stays even if it is empty"
	}
	text := parts[0]
	if len(parts) > 1 {
		text = "concat(" + strings.Join(parts, ", ") + ")"
	}
	// A tuple is not equal to the list that compact made, so it would replace what that list triggers.
	edit := syntax.Replace(call.Range(), "tolist("+text+")")
	parent, _ := r.Outer(call)
	if syntax.IsCallOf(parent, "length", "toset", "tolist", "sort", "distinct", "join") || r.isTypedArgument(call) {
		edit.Text = text
	}
	r.edits = append(r.edits, edit)
	r.note("taking computed values out of compact", effect)
}

// isTypedArgument reports whether an expression is the whole of an argument to a list or a set.
func (r *route) isTypedArgument(expr hclsyntax.Expression) bool {
	argument, ok := r.Parent(expr).(*hclsyntax.Attribute)
	return ok && slices.ContainsFunc(r.Hops, func(hop diag.Hop) bool {
		if hop.Kind != value.Argument || hop.Range != argument.Range() {
			return false
		}
		ty := r.ModuleIn(hop.Dir).Variables[hop.Name].Type
		return ty.IsListType() || ty.IsSetType()
	})
}

// compacted writes the lists that, joined, are what compact makes of one. With spelled, a computed
// input gets a test of its own, which a flag can answer.
func compacted(p *problem.Problem, list hclsyntax.Expression, spelled bool) []string {
	var parts []string
	if call := syntax.CallOf(list, "concat"); call != nil {
		for _, argument := range call.Args {
			parts = append(parts, compacted(p, argument, spelled)...)
		}
		return parts
	}
	tuple, ok := syntax.Bare(list).(*hclsyntax.TupleConsExpr)
	switch {
	case !ok && hasNoGaps(p, list, 0):
		return []string{p.Text(list)}
	case !ok:
		return []string{"compact(" + p.Text(list) + ")"}
	}
	for _, element := range tuple.Exprs {
		t := problem.KeptByCompact(element)
		open, closing := "[", "]"
		switch condition := p.Presence(element, t); condition {
		case syntax.False:
			continue
		case syntax.True:
		case t.Given(p.CodeOf(syntax.Bare(element))):
			open, closing = "compact([", "])"
			if variable, _ := p.VariableOf(element); spelled && variable != nil && p.Carries(element) {
				open, closing = condition.Condition()+" ? [", "] : []"
			}
		default:
			if c, ok := syntax.Bare(element).(*hclsyntax.ConditionalExpr); ok && condition == p.CodeOf(c.Condition) {
				element = c.TrueResult
			}
			open, closing = condition.Condition()+" ? [", "] : []"
		}
		text := p.Text(element)
		if open != "compact([" {
			text = p.AsText(element)
		}
		if last := len(parts) - 1; last >= 0 && strings.HasPrefix(parts[last], open) && strings.HasSuffix(parts[last], closing) {
			parts[last] = strings.TrimSuffix(parts[last], closing) + ", " + text + closing
		} else {
			parts = append(parts, open+text+closing)
		}
	}
	return parts
}

// hasNoGaps reports whether a list is meant to hold no null and no empty string.
func hasNoGaps(p *problem.Problem, list hclsyntax.Expression, depth int) bool {
	list = p.Resolve(list)
	if depth > problem.MaxDepth {
		return false
	}
	if call := syntax.CallOf(list, "concat"); call != nil {
		return !slices.ContainsFunc(call.Args, func(part hclsyntax.Expression) bool { return !hasNoGaps(p, part, depth+1) })
	}
	if tuple, ok := list.(*hclsyntax.TupleConsExpr); ok {
		return !slices.ContainsFunc(tuple.Exprs, func(element hclsyntax.Expression) bool {
			return p.Presence(element, problem.KeptByCompact(element)) != syntax.True || !p.IsText(element)
		})
	}
	if variable, path := p.VariableOf(list); variable != nil && len(path) == 0 {
		argument := p.ArgumentFor(p.ModuleOf(list), variable.Name)
		return argument != nil && hasNoGaps(p, argument.Expr, depth+1)
	}
	block, _ := p.BlockOf(list)
	return block != nil && (p.Carries(list) || syntax.IsSplat(list) && p.ReadsIdentifier(list))
}
