package recipes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/source"
)

// ShortCircuit turns && and || into conditionals, which older engines do decide by one side.
var ShortCircuit = &Recipe{
	ID:      "short-circuit",
	Codes:   append(unknownRepetition(), nullValues()...),
	Advice:  "Write the test as a conditional: older engines evaluate both sides of && and ||.",
	Propose: shortCircuit,
	Rounds:  2,
}

func shortCircuit(p *problem.Problem) []Candidate {
	if p.EveryEngine(func(engine dialect.Engine) bool { return engine.Rules().ShortCircuit }) {
		return nil
	}
	culprit := p.Sink
	if logic := p.Hop(value.Logic); logic > 0 {
		culprit = p.Hops[logic-1].Range
	}
	if !p.Editable(culprit) {
		return nil
	}
	var candidates []Candidate
	for node := hclsyntax.Node(p.ExprAround(culprit)); node != nil; node = p.Parent(node) {
		run, ok := node.(*hclsyntax.BinaryOpExpr)
		if !ok || run.Op != hclsyntax.OpLogicalAnd && run.Op != hclsyntax.OpLogicalOr {
			continue
		}
		if outer, ok := p.Parent(run).(*hclsyntax.BinaryOpExpr); !ok || outer.Op != run.Op {
			candidates = append(candidates, conditionalFor(p, run, culprit)...)
		}
	}
	return candidates
}

// conditionalFor lets the terms before the culprit decide, or if it comes first, those after it.
func conditionalFor(p *problem.Problem, run *hclsyntax.BinaryOpExpr, culprit hcl.Range) []Candidate {
	operator, middle, end := "&&", "?", " : false"
	if run.Op == hclsyntax.OpLogicalOr {
		operator, middle, end = "||", "? true :", ""
	}
	terms := syntax.Operands(run, run.Op)
	i := slices.IndexFunc(terms, func(term hclsyntax.Expression) bool { return syntax.Covers(term.Range(), culprit) })
	var edits []source.Edit
	if i < 0 {
		return nil
	}
	deciders, guarded := terms[:i], terms[i:]
	if i == 0 {
		deciders, guarded = terms[1:], terms[:1]
	}
	// An engine that short-circuits lets either side hide the other's error, null or unknown, and a
	// conditional does not. So the culprit may be the guard of what would move before it.
	steady := !slices.ContainsFunc(deciders, func(term hclsyntax.Expression) bool { return !isSteady(p, term) })
	if i == 0 && slices.ContainsFunc(deciders, mayNeedGuard) {
		return nil
	}
	safe := !p.Target.Engine.Rules().ShortCircuit || steady && (len(guarded) > 1 || p.IsNeverNull(guarded[0]))
	// The operator made a boolean of "true", and a conditional would pass it on as text.
	cast, uncast := "", ""
	if (i == 0 || i == len(terms)-1) && !p.IsBool(terms[i]) && !isReadAsBool(p, run) {
		cast, uncast = "tobool(", ")"
	}
	if i == 0 {
		rest := p.Slice(hcl.RangeBetween(terms[1].Range(), run.Range()))
		edits = syntax.One(p.Substitute(run, rest+" "+middle+" "+cast+p.Text(terms[0])+uncast+end))
	} else {
		file, gap := p.File(culprit.Filename), terms[i-1].Range().End.Byte
		at := gap + strings.Index(string(file.Text[gap:terms[i].Range().Start.Byte]), operator)
		open, closing := "", ""
		if p.NeedsParentheses(run) {
			open, closing = "(", ")"
		}
		edits = append(syntax.Surround(run, open, uncast+end+closing),
			syntax.Replace(file.Range(at, at+len(operator)), middle), syntax.InsertBefore(terms[i].Range(), cast))
	}
	return propose(edits,
		"Replace "+operator+" with a conditional, which evaluates "+p.Brief(terms[i])+" only where it matters",
		unless(safe, "one side no longer hides a null or an error in the other"))
}

// mayNeedGuard reports whether an expression reads into a value or calls a function, either of which
// may fail for the inputs that another term is there to rule out.
func mayNeedGuard(term hclsyntax.Expression) bool {
	switch e := syntax.Bare(term).(type) {
	case *hclsyntax.UnaryOpExpr:
		return mayNeedGuard(e.Val)
	case *hclsyntax.BinaryOpExpr:
		return e.Op.Type != cty.Bool || mayNeedGuard(e.LHS) || mayNeedGuard(e.RHS)
	case *hclsyntax.ScopeTraversalExpr:
		// The error of a local fails the plan whoever reads it.
		return len(e.Traversal) > 2
	}
	_, isConstant := syntax.Constant(term)
	return !isConstant
}

// isSteady reports whether a condition is true or false during the plan, whatever the inputs.
func isSteady(p *problem.Problem, condition hclsyntax.Expression) bool {
	return p.IsBool(condition) && p.IsNeverNull(condition) && p.IsFromInputs(condition) && !mayNeedGuard(condition) &&
		!needsNonNull(p, condition)
}

// needsNonNull reports whether a condition applies an operator other than == and != to something that may be null.
func needsNonNull(p *problem.Problem, condition hclsyntax.Expression) bool {
	switch e := syntax.Bare(condition).(type) {
	case *hclsyntax.UnaryOpExpr:
		return !isSteady(p, e.Val)
	case *hclsyntax.BinaryOpExpr:
		isEquality := e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual
		return needsNonNull(p, e.LHS) || needsNonNull(p, e.RHS) || !isEquality && (!p.IsNeverNull(e.LHS) || !p.IsNeverNull(e.RHS))
	}
	return false
}

// isReadAsBool reports whether the place of an expression converts it to a boolean.
func isReadAsBool(p *problem.Problem, expr hclsyntax.Expression) bool {
	switch parent, child := p.Outer(expr); parent := parent.(type) {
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
