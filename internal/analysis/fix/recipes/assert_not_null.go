package recipes

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// AssertNotNull passes a computed value through coalesce, whose result the engine knows not to be
// null, so that a later test against null can be decided.
var AssertNotNull = &Recipe{
	ID:      "assert-not-null",
	Codes:   unknownRepetition(),
	Propose: assertNotNull,
	Rounds:  8,
	Sequels: []string{"pass-flag", "static-keys"},
}

func assertNotNull(p *problem.Problem) []Candidate {
	tested := slices.IndexFunc(p.Hops, func(hop diag.Hop) bool { return testsForNull(p, hop) })
	if tested < 0 || !p.Target.Engine.Rules().Refinements {
		return nil
	}
	comparison := p.ExprAt(p.Hops[tested].Range)
	testedType := cty.DynamicPseudoType
	if comparison != nil {
		if t := p.TestAt(comparison); t != nil {
			if given, _ := t.Holds(cty.StringVal("")); !given {
				return nil // nothing can promise that a value is not empty
			}
			testedType = p.TypeOf(t.Subject)
		}
	}
	var candidates []Candidate
	for _, expr := range placesToAssert(p, tested, testedType) {
		for _, c := range assertionsAt(p, expr, testedType == cty.String) {
			c.Edits = append(c.Edits, p.AddComment(expr, asserter(p)+" tells the plan that this is never null")...)
			c.Advice = "Wrap the computed value in " + asserter(p) + "(), which tells the plan that it is not null."
			candidates = append(candidates, c)
		}
	}
	return candidates
}

func assertionsAt(p *problem.Problem, expr hclsyntax.Expression, isText bool) []Candidate {
	if call := fallbackAround(p, expr); call != nil {
		return assertionInstead(p, call, expr)
	}
	var candidates []Candidate
	parent, _ := p.Outer(expr)
	call, ok := parent.(*hclsyntax.FunctionCallExpr)
	already := ok && call.Name == asserter(p) && len(call.Args) == 1
	if isAsserted(p, expr) || already && !triedBefore(p, expr) {
		return nil
	}
	// Only text is given a type: tostring would change a number, and refuse a list during apply.
	typeable := isText || p.IsText(expr)
	// try leaves a value without a type, and coalesce promises nothing about such a one.
	if !already && (!typeable || !triedBefore(p, expr)) {
		candidates = append(candidates, assertion(p, expr, asserter(p)+"(", ")")...)
	}
	switch {
	case !typeable:
	case already:
		candidates = append(candidates, propose(syntax.Surround(expr, "tostring(", ")"),
			"Give "+p.Brief(expr)+" a type with tostring(…), so that "+asserter(p)+" promises that it is not null")...)
	default:
		candidates = append(candidates, assertion(p, expr, asserter(p)+"(tostring(", "))")...)
	}
	return candidates
}

// testsForNull reports whether a hop is a test against null, or the splat of a string, which is one too.
func testsForNull(p *problem.Problem, hop diag.Hop) bool {
	if hop.Kind != value.Reference {
		return hop.Kind == value.NullTest
	}
	expr := p.ExprAt(hop.Range)
	return expr != nil && p.TypeOf(expr) == cty.String && syntax.IsSplat(p.Whole(expr))
}

// placesToAssert lists the computed values on the way to a test, the nearest first. Variables and
// most locals are left alone, because for other inputs they are meant to be null.
func placesToAssert(p *problem.Problem, tested int, testedType cty.Type) []hclsyntax.Expression {
	var places []hclsyntax.Expression
	for _, hop := range slices.Backward(p.Hops[:tested]) {
		if hop.Kind == value.Deferred || hop.Kind == value.Attribute {
			break
		}
		if hop.Kind != value.Reference || !p.Editable(hop.Range) || p.ExprAt(hop.Range) == nil {
			continue
		}
		expr := p.Whole(p.ExprAt(hop.Range))
		if (p.IsMap(expr) || p.IsList(expr) && !syntax.IsSplat(expr)) && testedType.IsPrimitiveType() { // a part of it is tested, and not the whole
			continue
		}
		if block, _ := p.BlockOf(expr); block == nil && p.IsNeverEmpty(expr) ||
			block != nil && syntax.LastName(expr) != "" && (!syntax.IsSplat(expr) || fallbackAround(p, expr) != nil) {
			places = append(places, expr)
		}
	}
	if len(places) == 0 {
		return nil
	}
	// The module that makes a value serves other callers too, so the edit stays with the nearest.
	nearest := p.ModuleOf(places[0])
	return slices.DeleteFunc(places, func(expr hclsyntax.Expression) bool { return p.ModuleOf(expr) != nearest })
}

// isAsserted reports whether an expression is already in coalesce(tostring(…)).
func isAsserted(p *problem.Problem, expr hclsyntax.Expression) bool {
	inner, ok := p.Parent(expr).(*hclsyntax.FunctionCallExpr)
	if !ok || inner.Name != "tostring" {
		return false
	}
	outer, ok := p.Parent(inner).(*hclsyntax.FunctionCallExpr)
	return ok && outer.Name == asserter(p)
}

// triedBefore reports whether the value came through try on its way to an expression.
func triedBefore(p *problem.Problem, expr hclsyntax.Expression) bool {
	tried := p.Hop(value.Try)
	return tried >= 0 && slices.ContainsFunc(p.Hops[tried+1:], func(hop diag.Hop) bool {
		return syntax.Covers(expr.Range(), hop.Range)
	})
}

// fallbackAround returns the call by which an author allows for a value's being missing, or nil.
func fallbackAround(p *problem.Problem, expr hclsyntax.Expression) *hclsyntax.FunctionCallExpr {
	if parent, _ := p.Outer(expr); parent != nil {
		if call, ok := parent.(*hclsyntax.FunctionCallExpr); ok {
			return syntax.CallOf(call, "try", "can", "one")
		}
	}
	return nil
}

// assertionInstead spells out try(x[0].id, null) or one(x[*].id), so as to assert only where there
// is an instance.
func assertionInstead(p *problem.Problem, call *hclsyntax.FunctionCallExpr, read hclsyntax.Expression) []Candidate {
	tried := p.OptionalInstance(call)
	if tried == nil || !tried.Fallback.IsNull() && tried.Fallback.Type() != cty.String ||
		tried.Block.Kind == config.Call && !p.IsText(read) {
		return nil
	}
	attribute := tried.Instance + "." + syntax.LastName(read)
	asserted := asserter(p) + "(" + attribute + ")"
	if tried.Block.Kind == config.Call {
		// Where the instance exists, its output may still be null.
		if condition, _ := givenWhen(p, read); condition != syntax.True && condition.Exists() {
			return nil
		}
		asserted = asserter(p) + "(tostring(" + attribute + "))"
	}
	edit := p.Substitute(call, tried.Exists.Condition()+" ? "+asserted+" : "+syntax.Quoted(tried.Fallback))
	return asserting(p, syntax.One(edit), attribute, p.ReadsIdentifier(read))
}

// givenWhen returns the condition under which coalesce accepts a module's output, if the caller
// can say it, and whether that takes nothing on trust.
func givenWhen(p *problem.Problem, output hclsyntax.Expression) (condition syntax.Code, certain bool) {
	t := problem.KeptByCompact(output)
	condition = p.OutputPresence(output, t)
	return condition, condition == p.AssumingNothing().OutputPresence(output, t)
}

// isChosenBy reports whether an expression is evaluated only where a condition holds.
func isChosenBy(p *problem.Problem, expr hclsyntax.Expression, condition syntax.Code) bool {
	for node := hclsyntax.Node(expr); node != nil; node = p.Parent(node) {
		c, ok := p.Parent(node).(*hclsyntax.ConditionalExpr)
		if ok && node == c.TrueResult &&
			(p.Text(syntax.Bare(c.Condition)) == condition.String() || p.Text(p.Resolve(c.Condition)) == condition.String()) {
			return true
		}
	}
	return false
}

func assertion(p *problem.Problem, expr hclsyntax.Expression, before, after string) []Candidate {
	condition, certain := givenWhen(p, expr)
	switch {
	case !condition.Exists() || condition == syntax.True:
		return asserting(p, syntax.Surround(expr, before, after), p.Brief(expr), p.IsNeverEmpty(expr))
	case isChosenBy(p, expr, condition):
		return asserting(p, syntax.Surround(expr, before, after), p.Brief(expr), certain)
	}
	otherwise := p.Text(expr)
	if p.OutputPresence(expr, problem.NotNull(expr)) == condition {
		otherwise = "null"
	}
	subject := p.Brief(expr) + ", where " + syntax.Brief(condition.String()) + " holds,"
	return asserting(p, syntax.One(p.Substitute(expr,
		condition.Condition()+" ? "+before+p.Text(expr)+after+" : "+otherwise)), subject, certain)
}

func asserting(p *problem.Problem, edits []source.Edit, subject string, safe bool) []Candidate {
	since := ""
	if !p.EveryEngine(func(engine dialect.Engine) bool { return engine.Rules().Refinements }) {
		since = " (works from version 1.6)"
	}
	risk := "the run fails if it is ever null"
	if asserter(p) == "coalesce" {
		risk += " or empty"
	}
	return propose(edits, "Assert with "+asserter(p)+" that "+subject+" is not null"+since, unless(safe, risk))
}

// asserter names the function that promises a value: the one made for that, if every allowed engine has it.
func asserter(p *problem.Problem) string {
	const made = "assumenotnull"
	if p.EveryEngine(func(engine dialect.Engine) bool { _, found := funcs.Resolve(engine, made); return found }) {
		return made
	}
	return "coalesce"
}
