package recipes

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// NonsensitiveKeys reveals as little as for_each needs: a condition, or the keys without the values.
var NonsensitiveKeys = &Recipe{
	ID:      "nonsensitive-keys",
	Codes:   []diag.Code{rules.SensitiveForEach},
	Advice:  "Mark just the keys or the test as not sensitive, and leave the values secret.",
	Propose: nonsensitiveKeys,
	Rounds:  3,
}

func nonsensitiveKeys(p *problem.Problem) []Candidate {
	open, closing := "nonsensitive(", ")"
	// Older engines refuse nonsensitive for a value that is not sensitive, as another caller's may be.
	if !p.EveryEngine(func(engine dialect.Engine) bool { return engine.Since(7, 7) }) {
		open, closing = "nonsensitive(sensitive(", "))"
	}
	var candidates []Candidate
	for _, condition := range p.ExpressionsAt(value.Condition, value.ForFilter) {
		candidates = append(candidates, propose(syntax.Surround(syntax.Bare(condition), open, closing),
			"Mark the test "+p.Brief(condition)+" as not sensitive", "plans then show its outcome")...)
	}
	if id := sensitiveIdentifier(p); id != nil {
		candidates = append(candidates,
			propose(syntax.Surround(id, open, closing), "Mark "+p.Brief(id)+" as not sensitive", "plans then show its value")...)
	}
	if keysAreSecret(p) {
		return candidates
	}
	for _, key := range p.ExpressionsAt(value.ForKey) {
		if _, ok := p.Parent(key).(*hclsyntax.ForExpr); ok {
			candidates = append(candidates,
				propose(syntax.Surround(key, open, closing), "Mark the key "+p.Brief(key)+" as not sensitive", keysShow)...)
		}
	}
	for _, expr := range placesToUnmark(p) {
		key := p.LoopName("key", expr)
		switch {
		case holdsOnlyKeys(p, expr):
			candidates = append(candidates,
				propose(syntax.Surround(expr, open, closing), "Mark "+p.Brief(expr)+" as not sensitive", keysShow)...)
		case !p.IsList(expr) && !p.IsText(expr):
			edits := syntax.Surround(expr, "{ for "+key+" in "+open+"keys(",
				")"+closing+" : "+key+" => "+p.Operand(expr)+"["+key+"] }")
			candidates = append(candidates, propose(edits, "Mark only the keys as not sensitive", keysShow)...)
		}
	}
	return candidates
}

// sensitiveIdentifier returns the first place where the user reads the sensitive value, if that is a module's
// output and only the id or ARN of an object, which is no secret. Otherwise it returns nil.
func sensitiveIdentifier(p *problem.Problem) hclsyntax.Expression {
	i := p.Hop(value.Output)
	if i < 0 || p.ExprAt(p.Hops[i].Range) == nil || !p.ReadsIdentifier(p.Resolve(p.ExprAt(p.Hops[i].Range))) {
		return nil
	}
	for _, reference := range p.ExpressionsAt(value.Reference) {
		if call, _ := p.BlockOf(reference); call != nil && call.Kind == config.Call && p.ReadsOwnAttribute(p.Whole(reference)) {
			return p.Whole(reference)
		}
	}
	return nil
}

const keysShow = "the keys then show in plans and in instance addresses"

// placesToUnmark lists where the user hands the sensitive value on, from its cause on: the first and the last
// call argument, and
// the site. It leaves out an argument that may be null, of which keys() fails.
func placesToUnmark(p *problem.Problem) (places []hclsyntax.Expression) {
	for _, hop := range p.Hops[max(0, p.Hop(value.Marked)):] {
		argument, ok := p.NodeAt(hop.Range).(*hclsyntax.Attribute)
		if ok && hop.Kind == value.Argument && p.Editable(hop.Range) && (p.IsNeverNull(argument.Expr) || p.IsDownloaded(p.Site)) {
			places = append(places[:min(len(places), 1)], argument.Expr)
		}
	}
	if site := p.SiteExpr(); site != nil {
		places = append(places, site)
	}
	return places
}

// holdsOnlyKeys reports whether an expression is a set or a list of strings that become the instance keys.
func holdsOnlyKeys(p *problem.Problem, expr hclsyntax.Expression) bool {
	ty := p.TypeOf(expr)
	if ty.IsTupleType() {
		return !slices.ContainsFunc(ty.TupleElementTypes(), func(element cty.Type) bool { return element != cty.String })
	}
	return ty.Equals(cty.List(cty.String)) || ty.Equals(cty.Set(cty.String)) || expr == p.SiteExpr() && p.IsSet(expr)
}

var secretName = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|secret|token|credential|(private|api|access)_?key)s?$`)

// keysAreSecret reports whether an instance key would be the secret itself: a string that is sensitive as a
// whole, or something whose name says that it is one.
func keysAreSecret(p *problem.Problem) bool {
	becomesKey := p.Hop(value.ForKey, value.ObjectKey) >= 0
	if site, ok := p.NodeAt(p.Site).(*hclsyntax.Attribute); ok && !p.IsMap(site.Expr) {
		becomesKey = becomesKey || p.IsSet(site.Expr)
	}
	for _, loop := range loopsOver(p, p.Hops) {
		if loop.KeyExpr == nil || p.Text(loop.KeyExpr) == loop.KeyVar && !p.IsSet(loop.CollExpr) {
			continue
		}
		// In `user.name => user.password` the attribute tells, and not what the collection is called.
		uses := p.UsesIn(loop.KeyExpr.Range(), loop.ValVar)
		if len(uses) > 0 && !slices.ContainsFunc(uses, func(use *hclsyntax.ScopeTraversalExpr) bool {
			return syntax.LastName(use) == ""
		}) {
			return slices.ContainsFunc(uses, func(use *hclsyntax.ScopeTraversalExpr) bool {
				return secretName.MatchString(syntax.LastName(use))
			})
		}
		becomesKey = true
	}
	isSecret := false
	for _, hop := range p.Hops {
		switch expr := p.ExprAt(hop.Range); {
		case hop.Kind == value.Function && slices.Contains([]string{"jsondecode", "yamldecode", "split", "keys"}, hop.Name):
			isSecret = false // the keys are only parts of it
		case hop.Kind == value.Reference && expr != nil:
			isSecret = isSecret || secretName.MatchString(syntax.LastName(p.Whole(expr))) || isMarkedText(p, expr)
		}
	}
	return becomesKey && isSecret
}

// isMarkedText reports whether a reference reads a string that a declaration or a provider makes sensitive.
func isMarkedText(p *problem.Problem, reference hclsyntax.Expression) bool {
	variable, path := p.VariableOf(reference)
	block, _ := p.BlockOf(reference)
	isMarked := variable != nil && variable.Sensitive && len(path) == 0 || block != nil && block.Kind != config.Call
	return isMarked && p.IsText(p.Whole(reference))
}
