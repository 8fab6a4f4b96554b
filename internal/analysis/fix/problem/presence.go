package problem

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
)

// Presence writes a condition that says whether an expression passes a test, as far as possible without the
// values that are computed: var.on for `var.on ? x.a.id : null` and != null. It is valid where the expression is.
func (p *Problem) Presence(expr hclsyntax.Expression, t *Test) syntax.Code {
	return writer{Problem: p}.presence(expr, t)
}

// OutputPresence is Presence for a module's output, in terms of what the call passes: var.create for
// try(x[0].id, null). The code does not exist if the caller cannot say it.
func (p *Problem) OutputPresence(expr hclsyntax.Expression, t *Test) syntax.Code {
	return writer{Problem: p}.ofOutput(expr, t)
}

func (w writer) presence(expr hclsyntax.Expression, t *Test) syntax.Code {
	expr = syntax.Bare(expr)
	if w.depth++; w.depth > MaxDepth {
		return t.Given(w.write(expr))
	}
	if v, ok := syntax.Constant(expr); ok {
		if given, ok := t.Holds(v); ok {
			return syntax.Literal(cty.BoolVal(given))
		}
	}
	if c, ok := expr.(*hclsyntax.ConditionalExpr); ok {
		yes := w.presence(c.TrueResult, t)
		if yes.Exists() && yes.String() == w.write(w.Resolve(c.Condition)).String() {
			yes = syntax.True
		}
		return syntax.Choose(w.write(c.Condition), yes, w.presence(c.FalseResult, t))
	}
	if read := w.OptionalInstance(expr); read != nil && t.Keyword() == "" {
		switch given, ok := t.Holds(read.Fallback); {
		case ok && !given:
			return w.exists(read)
		case ok && !t.ByLength():
			return syntax.True
		}
	}
	try := syntax.CallOf(expr, "try")
	if try != nil && len(try.Args) == 2 && syntax.IsNull(try.Args[1]) && t.ChecksNullFirst() {
		if block := w.ObjectOfFirstInstance(try.Args[0]); block != nil {
			return w.exists(&Optional{Block: block, Exists: hasAny(block), access: w.UsesIn(try.Range())[0]})
		}
	}
	if call := syntax.CallOf(expr, "try", "tostring"); call != nil && (call.Name == "tostring" || w.CannotFail(call.Args[0])) {
		if condition := w.ofOutput(call.Args[0], t); condition.Exists() {
			return condition
		}
	}
	if condition := w.ofOutput(expr, t); condition.Exists() {
		return condition
	}
	if definition := w.Definition(expr); definition != nil {
		if inner := w.presence(definition, t); inner != t.Given(w.write(syntax.Bare(definition))) {
			return inner
		}
	}
	if isGiven(w.Problem, expr, t) {
		return syntax.True
	}
	return t.Given(w.write(expr))
}

func (w writer) ofOutput(expr hclsyntax.Expression, t *Test) syntax.Code {
	if result, inside := w.intoOutput(expr); result != nil {
		return inside.presence(result, t)
	}
	return syntax.Code{}
}

// Assumption words what a fix takes on trust if it writes the presence of an expression, or returns "".
func (p *Problem) Assumption(expr hclsyntax.Expression, t *Test) string {
	switch condition := p.Presence(expr, t); condition {
	case p.AssumingNothing().Presence(expr, t):
		return ""
	case syntax.True:
		return "this assumes that " + p.Brief(expr) + " always has a value"
	default:
		return "this assumes that the computed value is given whenever " + syntax.Brief(condition.String())
	}
}

// keepsPresence has the functions whose result is given if their first argument is.
var keepsPresence = []string{
	"coalesce", "tostring", "lower", "upper", "base64encode", "urlencode", "toset", "tolist", "distinct", "sensitive",
	"nonsensitive",
}

// isGiven reports whether the author of an expression means it to pass a test. For the computed
// value that fails, that is an assumption, which the title of a fix must tell.
func isGiven(p *Problem, expr hclsyntax.Expression, t *Test) bool {
	switch e := syntax.Bare(expr).(type) {
	case *hclsyntax.TupleConsExpr:
		return len(e.Exprs) > 0
	case *hclsyntax.TemplateExpr:
		return (t.Keyword() == "" || p.Carries(e)) && slices.ContainsFunc(e.Parts, func(part hclsyntax.Expression) bool {
			text, ok := syntax.Constant(part)
			return ok && !text.RawEquals(cty.StringVal("")) || isGiven(p, part, t)
		})
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "coalesce" && t.Keyword() == "" && slices.ContainsFunc(e.Args, p.IsNeverEmpty) {
			return true
		}
		if call := syntax.CallOf(e, keepsPresence...); call != nil {
			return isGiven(p, call.Args[0], t)
		}
		if call := syntax.CallOf(e, "try"); call != nil && p.CannotFail(call.Args[0]) {
			return isGiven(p, call.Args[0], t)
		}
		return (e.Name == "jsonencode" || e.Name == "yamlencode") && t.Keyword() == ""
	}
	// Written text may be the very keyword that is tested for, but an identifier is not.
	if p.IsNeverEmpty(expr) && (t.Keyword() == "" || p.ReadsIdentifier(p.Resolve(expr))) {
		return true
	}
	block, _ := p.BlockOf(expr)
	if block == nil || syntax.IsSplat(expr) {
		return false
	}
	// With a computed index, other instances than the failing one may have nothing.
	if _, fixed := syntax.Bare(expr).(*hclsyntax.ScopeTraversalExpr); !fixed && block.Kind == config.Call || !p.Carries(expr) {
		return false
	}
	return provider.LooksLikeName(syntax.LastName(expr)) || t.Keyword() == "" && (!t.ByLength() || p.IsText(t.Subject))
}
