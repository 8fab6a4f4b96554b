package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// assertNotNull passes a computed value through coalesce, whose result the engine knows not to be
// null, so that a later test against null can be decided.
func (p *problem) assertNotNull() []candidate {
	tested := slices.IndexFunc(p.Hops, p.testsForNull)
	if tested < 0 || !p.target.Engine.Rules().Refinements {
		return nil
	}
	comparison := p.exprAt(p.Hops[tested].Range)
	// Only text is given a type: tostring would change a number, and refuse a list during apply.
	isText := false
	if comparison != nil {
		if t := p.simpleTest(comparison); t != nil {
			isText = p.declaredType(t.subject) == cty.String
		}
	}
	var candidates []candidate
	for _, expr := range p.placesToAssert(tested) {
		if call := p.fallbackAround(expr); call != nil {
			candidates = append(candidates, p.assertionInstead(call, expr)...)
			continue
		}
		parent, _ := p.outer(expr)
		call, ok := parent.(*hclsyntax.FunctionCallExpr)
		already := ok && call.Name == "coalesce" && len(call.Args) == 1
		if p.isAsserted(expr) || already && !p.triedBefore(expr) {
			continue
		}
		typeable := isText || isIdentifying(lastName(expr))
		// try leaves a value without a type, and coalesce promises nothing about such a one.
		if !already && (!typeable || !p.triedBefore(expr)) {
			candidates = append(candidates, p.assertion(expr, "coalesce(", ")")...)
		}
		switch {
		case !typeable:
		case already:
			safe := isText || p.isSolid(expr, 0)
			candidates = append(candidates, propose(safe, surround(expr, "tostring(", ")"),
				"Give %s a type with tostring(…), so that coalesce promises that it is not null%s", p.brief(expr), unless(safe, "the run fails if it is not text"))...)
		default:
			candidates = append(candidates, p.assertion(expr, "coalesce(tostring(", "))")...)
		}
	}
	return candidates
}

// testsForNull reports whether a hop is a test against null, or the splat of a string, which is one too.
func (p *problem) testsForNull(hop diag.Hop) bool {
	if hop.Kind != value.Reference {
		return hop.Kind == value.NullTest
	}
	expr := p.exprAt(hop.Range)
	return expr != nil && p.declaredType(expr) == cty.String && isSplat(p.whole(expr))
}

// placesToAssert lists the computed values on the way to a test, the nearest first. Variables and
// most locals are left alone, because for other inputs they are meant to be null.
func (p *problem) placesToAssert(tested int) []hclsyntax.Expression {
	var places []hclsyntax.Expression
	for _, hop := range slices.Backward(p.Hops[:tested]) {
		if hop.Kind == value.Deferred || hop.Kind == value.Attribute {
			break
		}
		if hop.Kind != value.Reference || !p.editable(hop.Range) || p.exprAt(hop.Range) == nil {
			continue
		}
		expr := p.whole(p.exprAt(hop.Range))
		if block, _ := p.blockOf(expr); block == nil && p.isSolid(expr, 0) ||
			block != nil && lastName(expr) != "" && (!isSplat(expr) || p.fallbackAround(expr) != nil) {
			places = append(places, expr)
		}
	}
	if len(places) == 0 {
		return nil
	}
	// The module that makes a value serves other callers too, so the edit stays with the nearest.
	nearest := p.moduleOf(places[0])
	return slices.DeleteFunc(places, func(expr hclsyntax.Expression) bool { return p.moduleOf(expr) != nearest })
}

// isAsserted reports whether an expression is already in coalesce(tostring(…)).
func (p *problem) isAsserted(expr hclsyntax.Expression) bool {
	inner, ok := p.parent(expr).(*hclsyntax.FunctionCallExpr)
	if !ok || inner.Name != "tostring" {
		return false
	}
	outer, ok := p.parent(inner).(*hclsyntax.FunctionCallExpr)
	return ok && outer.Name == "coalesce"
}

// triedBefore reports whether the value came through try on its way to an expression.
func (p *problem) triedBefore(expr hclsyntax.Expression) bool {
	tried := p.hop(value.Try)
	return tried >= 0 && slices.ContainsFunc(p.Hops[tried+1:], func(hop diag.Hop) bool { return covers(expr.Range(), hop.Range) })
}

// fallbackAround returns the call by which an author allows for a value's being missing, or nil.
func (p *problem) fallbackAround(expr hclsyntax.Expression) *hclsyntax.FunctionCallExpr {
	if parent, _ := p.outer(expr); parent != nil {
		if call, ok := parent.(*hclsyntax.FunctionCallExpr); ok {
			return callOf(call, "try", "can", "one")
		}
	}
	return nil
}

// assertionInstead spells out try(x[0].id, null) or one(x[*].id), so as to assert only where there
// is an instance.
func (p *problem) assertionInstead(call *hclsyntax.FunctionCallExpr, read hclsyntax.Expression) []candidate {
	tried := p.optionalInstance(call)
	if tried == nil || !tried.fallback.IsNull() && tried.fallback.Type() != cty.String || tried.block.Kind == config.Call && !isIdentifying(lastName(read)) {
		return nil
	}
	attribute := tried.instance + "." + lastName(read)
	asserted := "coalesce(" + attribute + ")"
	if tried.block.Kind == config.Call {
		// Where the instance exists, its output may still be null.
		if condition, _ := p.givenWhen(read); condition != always && condition != "" {
			return nil
		}
		asserted = "coalesce(tostring(" + attribute + "))"
	}
	edit := p.substitute(call, tried.exists+" ? "+asserted+" : "+quoted(tried.fallback))
	return p.asserting(one(edit), attribute, isOwnIdentifier(tried.block, lastName(read)))
}

// givenWhen returns the condition under which coalesce accepts a module's output, or "" if the caller
// cannot say it, and whether that takes nothing on trust.
func (p *problem) givenWhen(output hclsyntax.Expression) (condition string, certain bool) {
	t := keptByCompact(output)
	condition = p.outputPresence(output, t, 0)
	return condition, condition == p.assumingNothing().outputPresence(output, t, 0)
}

// isChosenBy reports whether an expression is evaluated only where a condition holds.
func (p *problem) isChosenBy(expr hclsyntax.Expression, condition string) bool {
	for node := hclsyntax.Node(expr); node != nil; node = p.parent(node) {
		c, ok := p.parent(node).(*hclsyntax.ConditionalExpr)
		if ok && node == c.TrueResult && (p.text(bare(c.Condition)) == condition || p.text(p.resolve(c.Condition)) == condition) {
			return true
		}
	}
	return false
}

func (p *problem) assertion(expr hclsyntax.Expression, before, after string) []candidate {
	condition, certain := p.givenWhen(expr)
	switch {
	case condition == "" || condition == always:
		return p.asserting(surround(expr, before, after), p.brief(expr), p.isSolid(expr, 0))
	case p.isChosenBy(expr, condition):
		return p.asserting(surround(expr, before, after), p.brief(expr), certain)
	}
	otherwise := p.text(expr)
	if p.outputPresence(expr, &test{subject: expr, positive: true, checks: []check{notNull}}, 0) == condition {
		otherwise = "null"
	}
	subject := p.brief(expr) + ", where " + brief(condition) + " holds,"
	if strings.Contains(condition, "?") {
		condition = parenthesised(condition)
	}
	return p.asserting(one(p.substitute(expr, condition+" ? "+before+p.text(expr)+after+" : "+otherwise)), subject, certain)
}

func (p *problem) asserting(edits []source.Edit, subject string, safe bool) []candidate {
	since := ""
	if !p.everyEngine(func(engine dialect.Engine) bool { return engine.Rules().Refinements }) {
		since = " (works from version 1.6)"
	}
	return propose(safe, edits, "Assert with coalesce that %s is not null%s%s", subject, since, unless(safe, "the run fails if it is ever null or empty"))
}
