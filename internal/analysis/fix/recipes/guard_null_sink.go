package recipes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
)

// guardSink guards the expression that the null breaks.
func guardSink(p *problem.Problem) []Candidate {
	expr := p.ExprAround(p.Sink)
	if expr == nil || !p.Editable(p.Sink) {
		return nil
	}
	if at := expr.Range(); at.Start.Byte < p.Sink.Start.Byte {
		// The sink is one step of an access, and what comes before it is null.
		if syntax.RootOf(expr) == nil {
			return nil
		}
		return guardAround(p, p.Whole(expr), p.Slice(p.File(at.Filename).Range(at.Start.Byte, p.Sink.Start.Byte)))
	}
	if written := p.ExpressionsAt(value.Null); len(written) > 0 && syntax.IsNull(written[0]) {
		c, ok := p.Parent(written[0]).(*hclsyntax.ConditionalExpr)
		if ok && (syntax.IsZero(c.TrueResult) || syntax.IsZero(c.FalseResult)) {
			// Opposite a zero, null was meant as "no count at all", which no number says.
			return nil
		} else if ok && len(nothingAt(p, c)) > 0 {
			return replaceNull(p, written[0], c)
		}
	}
	candidates := dropNullElements(p, expr)
	if call := syntax.CallOf(expr, "toset"); call != nil {
		expr = call.Args[0]
	}
	if syntax.RootOf(expr) == nil && syntax.CallOf(expr, "try", "lookup", "one") == nil {
		return candidates
	}
	// The finding does not say whether the collection or an element is null. If a filter is enough, a
	// guard would be idle.
	sufficient := slices.Clone(candidates)
	for i := range sufficient {
		sufficient[i].Alone = true
	}
	return slices.Concat(sufficient, guardAround(p, expr, p.Text(expr)), candidates)
}

func replaceNull(p *problem.Problem, null hclsyntax.Expression, choice *hclsyntax.ConditionalExpr) []Candidate {
	var candidates []Candidate
	for _, nothing := range nothingAt(p, choice) {
		other := choice.TrueResult
		if other == null {
			other = choice.FalseResult
		}
		safe := keepsType(p, other, nothing)
		candidates = append(candidates, propose(syntax.One(syntax.Replace(null.Range(), nothing)),
			"Write "+nothing+" in place of null", unless(safe, oneType))...)
	}
	return candidates
}

// guardAround guards the smallest expression around a use of a null for which nothing has a meaning.
func guardAround(p *problem.Problem, use hclsyntax.Expression, subject string) []Candidate {
	isSubject := p.Text(use) == subject
	if isSubject && readsNullAsFalse(p, use) {
		return propose(syntax.Surround(use, "coalesce(", ", false)"),
			"Take "+p.Brief(use)+" as false when it is null, as newer engines do")
	}
	if fallback := defaultFor(p, use); isSubject && fallback != nil {
		if v, _ := syntax.Constant(fallback); v.Type() == cty.Number || v.Type() == cty.Bool {
			return propose(syntax.Surround(use, "coalesce(", ", "+p.Text(fallback)+")"),
				"Use the default, "+p.Brief(fallback)+", when "+p.Brief(use)+" is null")
		}
		return guard(p, use, subject, p.Text(fallback))
	}
	for expr := use; ; {
		var candidates []Candidate
		for _, nothing := range nothingAt(p, expr) {
			if expr == use && isSubject && nothing == "false" && p.IsText(use) {
				test := subject + " != null"
				if _, isCondition := p.Parent(use).(*hclsyntax.ConditionalExpr); !isCondition {
					test = "(" + test + ")"
				}
				candidates = propose(syntax.One(syntax.Replace(use.Range(), test)), "Test whether "+p.Brief(use)+" is given",
					`any text, even "false", then counts as true`)
			}
			if expr == use && isSubject && (nothing == "0" || nothing == "false") {
				// Modules also use null for "decide for me", which may well be true.
				return append(candidates, propose(syntax.Surround(use, "coalesce(", ", "+nothing+")"),
					"Take "+p.Brief(use)+" as "+nothing+" when it is null", "the code declares no default that says so")...)
			}
			candidates = append(candidates, guard(p, expr, subject, nothing)...)
		}
		if candidates != nil {
			return candidates
		}
		switch parent, _ := p.Outer(expr); parent := parent.(type) {
		case *hclsyntax.FunctionCallExpr:
			if parent.Name == "length" {
				return guard(p, parent, subject, "0")
			}
			if len(parent.Args) > 1 &&
				!slices.Contains([]string{"startswith", "endswith", "strcontains", "contains", "split"}, parent.Name) {
				return nil
			}
			expr = parent
		case *hclsyntax.BinaryOpExpr:
			if parent.Op.Type != cty.Bool {
				return nil
			}
			// What is missing is not given, so a test for that holds.
			if t := problem.SimpleTest(parent); t != nil && t.Keyword() == "" && !t.Positive {
				return guard(p, parent, subject, "true")
			}
			if parent.Op == hclsyntax.OpNotEqual && problem.SimpleTest(parent) != nil &&
				problem.SimpleTest(parent).Keyword() != "" {
				return nil
			}
			return guard(p, parent, subject, "false")
		default:
			return nil
		}
	}
}

const oneType = "the elements must then be of one type"

// keepsType reports whether a value stays as it is opposite a constant: a conditional converts both
// its results to one type.
func keepsType(p *problem.Problem, expr hclsyntax.Expression, otherwise string) bool {
	return !strings.ContainsAny(otherwise, "[{") || p.TypeOf(expr).IsCollectionType()
}

// readsNullAsFalse reports whether the engine accepts a null in the place of an expression, as one
// that short-circuits does beside && and ||.
func readsNullAsFalse(p *problem.Problem, expr hclsyntax.Expression) bool {
	parent, _ := p.Outer(expr)
	logic, ok := parent.(*hclsyntax.BinaryOpExpr)
	return ok && (logic.Op == hclsyntax.OpLogicalAnd || logic.Op == hclsyntax.OpLogicalOr) &&
		p.Target.Engine.Rules().ShortCircuit
}

func guard(p *problem.Problem, expr hclsyntax.Expression, subject, otherwise string) []Candidate {
	safe := keepsType(p, expr, otherwise)
	open, closing := "", ""
	if p.NeedsParentheses(expr) {
		open, closing = "(", ")"
	}
	return propose(syntax.Surround(expr, open+subject+" == null ? "+otherwise+" : ", closing),
		"Use "+syntax.Brief(otherwise)+" when "+syntax.Brief(subject)+" is null", unless(safe, oneType))
}

// defaultFor returns the constant that the code already falls back on for an expression, or nil.
func defaultFor(p *problem.Problem, expr hclsyntax.Expression) hclsyntax.Expression {
	var fallback hclsyntax.Expression
	if call := syntax.CallOf(expr, "try", "lookup"); call != nil && (call.Name == "try" || len(call.Args) == 3) {
		fallback = call.Args[len(call.Args)-1]
	} else if variable, path := p.VariableOf(p.Resolve(expr)); variable != nil && len(path) == 0 &&
		variable.Default != nil && p.Editable(variable.Header) {
		fallback = variable.Default
	}
	if fallback == nil {
		return nil
	}
	if v, ok := syntax.Constant(fallback); !ok || v.IsNull() {
		return nil
	}
	return fallback
}

// dropNullElements filters the set that is given to for_each.
func dropNullElements(p *problem.Problem, sink hclsyntax.Expression) []Candidate {
	const title = "Leave out the elements that are null"
	if p.Code != rules.NullForEach || sink != p.SiteExpr() {
		return nil
	}
	call := syntax.CallOf(sink, "toset")
	if call == nil {
		if !p.IsSet(sink) {
			return nil
		}
		return propose(syntax.Surround(sink, "toset([for item in ", " : item if item != null])"), title)
	}
	if loop, ok := call.Args[0].(*hclsyntax.ForExpr); ok && loop.KeyExpr == nil {
		if loop.CondExpr == nil {
			return propose(syntax.One(syntax.InsertAfter(loop.ValExpr.Range(), " if "+p.Operand(loop.ValExpr)+" != null")), title)
		}
		if can := syntax.CallOf(loop.CondExpr, "can"); can != nil && p.Text(can.Args[0]) == p.Text(loop.ValExpr) {
			return propose(syntax.One(syntax.Replace(can.Range(), "try("+p.Text(loop.ValExpr)+", null) != null")), title)
		}
	}
	return propose(syntax.Surround(call.Args[0], "[for item in ", " : item if item != null]"), title)
}
