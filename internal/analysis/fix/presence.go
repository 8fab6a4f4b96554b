package fix

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/config"
)

const (
	always = "true"
	never  = "false"
)

// presence writes a condition that says whether an expression passes a test, as far as possible
// without the values that are computed. It is valid where the expression is.
func (p *problem) presence(expr hclsyntax.Expression, t *test, depth int) string {
	expr = bare(expr)
	plain := t.given(p.operand(expr))
	if depth > maxDepth {
		return plain
	}
	if v, ok := constant(expr); ok {
		if given, ok := t.holds(v); ok {
			return strconv.FormatBool(given)
		}
	}
	if conditional, ok := expr.(*hclsyntax.ConditionalExpr); ok {
		return p.choose(conditional.Condition, p.presence(conditional.TrueResult, t, depth+1), p.presence(conditional.FalseResult, t, depth+1))
	}
	if read := p.optionalInstance(expr); read != nil && t.keyword() == "" {
		switch given, ok := t.holds(read.fallback); {
		case ok && !given:
			return read.exists
		case ok && !t.byLength():
			return always
		}
	}
	if call := callOf(expr, "try", "tostring"); call != nil && (call.Name == "tostring" || p.cannotFail(call.Args[0])) {
		if condition := p.outputPresence(call.Args[0], t, depth); condition != "" {
			return condition
		}
	}
	if condition := p.outputPresence(expr, t, depth); condition != "" {
		return condition
	}
	if definition := p.definition(expr); definition != nil {
		if inner := p.presence(definition, t, depth+1); inner != t.given(p.operand(bare(definition))) {
			return inner
		}
	}
	if p.isGiven(expr, t) {
		return always
	}
	return plain
}

// choose writes condition ? yes : no for two conditions.
func (p *problem) choose(condition hclsyntax.Expression, yes, no string) string {
	if yes == p.text(p.resolve(condition)) || yes == p.text(bare(condition)) {
		yes = always
	}
	switch {
	case yes == no:
		return yes
	case yes == always && no == never && !strings.Contains(p.text(condition), "\n"):
		return p.text(condition)
	case yes == never && no == always:
		return "!" + p.operand(condition)
	}
	return p.operand(condition) + " ? " + parenthesised(yes) + " : " + parenthesised(no)
}

// parenthesised makes the text of a condition fit to stand beside any operator.
func parenthesised(text string) string {
	if expr, err := config.ParseExpression([]byte(text), ""); err != nil || isOperation(expr) && strings.Contains(text, " ") {
		return "(" + text + ")"
	}
	return text
}

// assumption words what a fix takes on trust if it writes the presence of an expression, or returns "".
func (p *problem) assumption(expr hclsyntax.Expression, t *test) string {
	switch condition := p.presence(expr, t, 0); condition {
	case p.assumingNothing().presence(expr, t, 0):
		return ""
	case always:
		return "; this assumes that " + p.brief(expr) + " is always given, whatever the inputs"
	default:
		return "; this assumes that the computed value is given whenever " + brief(condition)
	}
}

// identifying matches the attributes that name an object or render a document. Where the plan
// computes one, it is text, and is not a keyword that a module might test for.
var identifying = regexp.MustCompile(`(^|_)(id|arn|self_link|hex|email|name|json|fqdn|url|uri|endpoint|identity|rendered)$`)

func isIdentifying(attribute string) bool { return identifying.MatchString(attribute) }

// isGiven reports whether the author of an expression means it to pass a test. For the computed
// value that fails, that is an assumption, which the title of a fix must tell.
func (p *problem) isGiven(expr hclsyntax.Expression, t *test) bool {
	switch e := bare(expr).(type) {
	case *hclsyntax.TupleConsExpr:
		return len(e.Exprs) > 0
	case *hclsyntax.TemplateExpr:
		return (t.keyword() == "" || p.carries(e)) && slices.ContainsFunc(e.Parts, func(part hclsyntax.Expression) bool {
			text, ok := constant(part)
			return ok && !text.RawEquals(cty.StringVal("")) || p.isGiven(part, t)
		})
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "coalesce" && t.keyword() == "" && slices.ContainsFunc(e.Args, func(choice hclsyntax.Expression) bool { return p.isSolid(choice, 0) }) {
			return true
		}
		if call := callOf(e, "coalesce", "tostring", "lower", "upper", "toset", "tolist", "distinct", "sensitive", "nonsensitive"); call != nil {
			return p.isGiven(call.Args[0], t)
		}
		if call := callOf(e, "try"); call != nil && p.cannotFail(call.Args[0]) {
			return p.isGiven(call.Args[0], t)
		}
		return e.Name == "jsonencode" && t.keyword() == ""
	}
	if p.isSolid(expr, 0) {
		return true
	}
	block, _ := p.blockOf(expr)
	if block == nil || isSplat(expr) {
		return false
	}
	// With a computed index, other instances than the failing one may have nothing.
	if _, fixed := bare(expr).(*hclsyntax.ScopeTraversalExpr); !fixed && block.Kind == config.Call || !p.carries(expr) {
		return false
	}
	return isIdentifying(lastName(expr)) || t.keyword() == "" && (!t.byLength() || p.declaredType(t.subject) == cty.String)
}
