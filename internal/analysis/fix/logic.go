package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
)

// shortCircuit turns && and || into conditionals, which older engines do decide by one side.
func (p *problem) shortCircuit() []candidate {
	if p.everyEngine(func(engine dialect.Engine) bool { return engine.Rules().ShortCircuit }) {
		return nil
	}
	culprit := p.Sink
	if logic := p.hop(value.Logic); logic > 0 {
		culprit = p.Hops[logic-1].Range
	}
	if !p.editable(culprit) {
		return nil
	}
	var candidates []candidate
	for node := hclsyntax.Node(p.exprAround(culprit)); node != nil; node = p.parent(node) {
		run, ok := node.(*hclsyntax.BinaryOpExpr)
		if !ok || run.Op != hclsyntax.OpLogicalAnd && run.Op != hclsyntax.OpLogicalOr {
			continue
		}
		if outer, ok := p.parent(run).(*hclsyntax.BinaryOpExpr); !ok || outer.Op != run.Op {
			candidates = append(candidates, p.conditionalFor(run, culprit)...)
		}
	}
	return candidates
}

// conditionalFor lets the terms before the culprit decide, or if it comes first, those after it.
func (p *problem) conditionalFor(run *hclsyntax.BinaryOpExpr, culprit hcl.Range) []candidate {
	operator, middle, end := "&&", "?", " : false"
	if run.Op == hclsyntax.OpLogicalOr {
		operator, middle, end = "||", "? true :", ""
	}
	terms := operands(run, run.Op)
	i := slices.IndexFunc(terms, func(term hclsyntax.Expression) bool { return covers(term.Range(), culprit) })
	var edits []source.Edit
	if i < 0 {
		return nil
	}
	// The operator made a boolean of "true", and a conditional would pass it on as text.
	cast, uncast := "", ""
	if (i == 0 || i == len(terms)-1) && !p.isBool(terms[i]) && !p.isReadAsBool(run) {
		cast, uncast = "tobool(", ")"
	}
	if i == 0 {
		rest := p.slice(hcl.RangeBetween(terms[1].Range(), run.Range()))
		edits = one(p.substitute(run, rest+" "+middle+" "+cast+p.text(terms[0])+uncast+end))
	} else {
		file, gap := p.files[culprit.Filename], terms[i-1].Range().End.Byte
		at := gap + strings.Index(string(file.Text[gap:terms[i].Range().Start.Byte]), operator)
		open, closing := "", ""
		if p.needsParentheses(run) {
			open, closing = "(", ")"
		}
		edits = append(surround(run, open, uncast+end+closing), replace(file.Range(at, at+len(operator)), middle), insertBefore(terms[i].Range(), cast))
	}
	return propose(true, edits, "Replace %s with a conditional, which evaluates %s only where it matters", operator, p.brief(terms[i]))
}

// isReadAsBool reports whether the place of an expression converts it to a boolean.
func (p *problem) isReadAsBool(expr hclsyntax.Expression) bool {
	switch parent, child := p.outer(expr); parent := parent.(type) {
	case *hclsyntax.ConditionalExpr:
		return child == parent.Condition
	case *hclsyntax.ForExpr:
		return child == parent.CondExpr
	case *hclsyntax.BinaryOpExpr:
		return parent.Op == hclsyntax.OpLogicalAnd || parent.Op == hclsyntax.OpLogicalOr
	case *hclsyntax.UnaryOpExpr:
		return true
	}
	return false
}
