package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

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
	deciders, guarded := terms[:i], terms[i:]
	if i == 0 {
		deciders, guarded = terms[1:], terms[:1]
	}
	// An engine that short-circuits lets either side hide the other's error, null or unknown, and a
	// conditional does not. So the culprit may be the guard of what would move before it.
	isSteady := !slices.ContainsFunc(deciders, func(term hclsyntax.Expression) bool { return !p.isSteady(term, 0) })
	if i == 0 && slices.ContainsFunc(deciders, func(term hclsyntax.Expression) bool { return p.mayNeedGuard(term) }) {
		return nil
	}
	safe := !p.target.Engine.Rules().ShortCircuit || isSteady && (len(guarded) > 1 || p.isNeverNull(guarded[0]))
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
	return propose(safe, edits, "Replace %s with a conditional, which evaluates %s only where it matters%s", operator, p.brief(terms[i]),
		unless(safe, "one side no longer hides a null or an error in the other"))
}

// mayNeedGuard reports whether an expression reads into a value or calls a function, either of which
// may fail for the inputs that another term is there to rule out.
func (p *problem) mayNeedGuard(term hclsyntax.Expression) bool {
	switch e := bare(term).(type) {
	case *hclsyntax.UnaryOpExpr:
		return p.mayNeedGuard(e.Val)
	case *hclsyntax.BinaryOpExpr:
		return e.Op.Type != cty.Bool || p.mayNeedGuard(e.LHS) || p.mayNeedGuard(e.RHS)
	case *hclsyntax.ScopeTraversalExpr:
		// The error of a local fails the plan whoever reads it.
		return len(e.Traversal) > 2
	}
	_, isConstant := constant(term)
	return !isConstant
}

// isSteady reports whether a condition is true or false during the plan, whatever the inputs.
func (p *problem) isSteady(condition hclsyntax.Expression, depth int) bool {
	isPlain := func(expr hclsyntax.Expression) bool {
		_, isConstant := constant(expr)
		variable, path := p.variableOf(p.resolve(expr))
		return isConstant || variable != nil && len(path) == 0
	}
	switch e := p.resolve(condition).(type) {
	case *hclsyntax.UnaryOpExpr:
		return depth < maxDepth && p.isSteady(e.Val, depth+1)
	case *hclsyntax.BinaryOpExpr:
		if e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr {
			return depth < maxDepth && p.isSteady(e.LHS, depth+1) && p.isSteady(e.RHS, depth+1)
		}
		return (e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual) && isPlain(e.LHS) && isPlain(e.RHS)
	}
	return isPlain(condition) && p.isBool(condition) && p.isNeverNull(condition)
}

func (p *problem) isNeverNull(condition hclsyntax.Expression) bool {
	if variable, path := p.variableOf(p.resolve(condition)); variable != nil {
		return len(path) == 0 && !variable.Nullable
	}
	return p.isBool(condition) && callOf(p.resolve(condition), "tobool") == nil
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
