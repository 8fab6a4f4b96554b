package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// keptByCompact is the test that compact applies to each element.
func keptByCompact(element hclsyntax.Expression) *test {
	return &test{subject: element, positive: true, checks: []check{notNull, notEmpty}}
}

// narrow applies compact only to those parts of its argument that may be empty. One unknown element
// makes the whole of its result unknown.
func (r *route) narrow(call *hclsyntax.FunctionCallExpr) {
	parts := r.compacted(call.Args[0])
	if !slices.ContainsFunc(parts, func(part string) bool { return !strings.HasPrefix(part, "compact(") }) {
		return
	}
	effect := ""
	if !slices.Equal(parts, r.assumingNothing().compacted(call.Args[0])) {
		effect = "a computed value stays even if it is empty"
	}
	text := parts[0]
	if len(parts) > 1 {
		text = "concat(" + strings.Join(parts, ", ") + ")"
	}
	// A tuple is not equal to the list that compact made, so it would replace what that list triggers.
	edit := replace(call.Range(), "tolist("+text+")")
	if parent, _ := r.outer(call); isCallOf(parent, "length", "toset", "tolist", "sort", "distinct", "join") {
		edit.Text = text
	}
	r.edits = append(r.edits, edit)
	r.note("taking computed values out of compact", effect)
}

// compacted writes the lists that, joined, are what compact makes of one.
func (p *problem) compacted(list hclsyntax.Expression) []string {
	var parts []string
	if call := callOf(list, "concat"); call != nil {
		for _, argument := range call.Args {
			parts = append(parts, p.compacted(argument)...)
		}
		return parts
	}
	tuple, ok := bare(list).(*hclsyntax.TupleConsExpr)
	switch {
	case !ok && p.hasNoGaps(list, 0):
		return []string{p.text(list)}
	case !ok:
		return []string{"compact(" + p.text(list) + ")"}
	}
	for _, element := range tuple.Exprs {
		t := keptByCompact(element)
		open, closing := "[", "]"
		switch condition := p.presence(element, t, 0); condition {
		case never:
			continue
		case always:
		case t.given(p.operand(bare(element))):
			open, closing = "compact([", "])"
			if variable, _ := p.variableOf(element); variable != nil && p.carries(element) {
				// Spelled out, it is a test that a flag can answer.
				open, closing = condition+" ? [", "] : []"
			}
		default:
			if c, ok := bare(element).(*hclsyntax.ConditionalExpr); ok && condition == p.text(c.Condition) {
				element = c.TrueResult
			}
			if strings.Contains(condition, "?") {
				condition = parenthesised(condition)
			}
			open, closing = condition+" ? [", "] : []"
		}
		text := p.text(element)
		if open != "compact([" {
			text = p.asText(element)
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
func (p *problem) hasNoGaps(list hclsyntax.Expression, depth int) bool {
	list = p.resolve(list)
	if depth > maxDepth {
		return false
	}
	if call := callOf(list, "concat"); call != nil {
		return !slices.ContainsFunc(call.Args, func(part hclsyntax.Expression) bool { return !p.hasNoGaps(part, depth+1) })
	}
	if tuple, ok := list.(*hclsyntax.TupleConsExpr); ok {
		return !slices.ContainsFunc(tuple.Exprs, func(element hclsyntax.Expression) bool {
			return p.presence(element, keptByCompact(element), 0) != always || !p.isText(element, 0)
		})
	}
	if variable, path := p.variableOf(list); variable != nil && len(path) == 0 {
		argument := p.argumentFor(p.moduleOf(list), variable.Name)
		return argument != nil && p.hasNoGaps(argument.Expr, depth+1)
	}
	block, _ := p.blockOf(list)
	return block != nil && (p.carries(list) || isSplat(list) && p.readsOwnAttribute(list) && isOwnIdentifier(block, lastName(list)))
}
