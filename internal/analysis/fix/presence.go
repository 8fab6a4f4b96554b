package fix

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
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
	if block, fallback := p.optionalInstance(expr); block != nil && t.keyword() == "" {
		if given, ok := t.holds(fallback); ok && !given {
			return "length(" + block.Address + ") > 0"
		}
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
	if strings.Contains(text, " ") {
		return "(" + text + ")"
	}
	return text
}

// optionalInstance recognises the ways to read a block that has one instance or none, such as
// one(x[*].id) and try(x[0].id, null). It returns the block, and the value when there is none.
func (p *problem) optionalInstance(expr hclsyntax.Expression) (*config.Block, cty.Value) {
	call := callOf(expr, "one", "try", "join", "element")
	if call == nil {
		return nil, cty.NilVal
	}
	read, fallback, ok := call.Args[0], cty.NullVal(cty.DynamicPseudoType), false
	switch {
	case call.Name == "one":
		ok = isSplat(read)
	case len(call.Args) != 2:
	case call.Name == "element":
		// element(concat(x[*].id, [""]), 0) is how this was said before try.
		if padded := callOf(read, "concat"); padded != nil && len(padded.Args) == 2 && isZero(call.Args[1]) && isSplat(padded.Args[0]) {
			if padding, isList := padded.Args[1].(*hclsyntax.TupleConsExpr); isList && len(padding.Exprs) > 0 {
				read = padded.Args[0]
				fallback, ok = constant(padding.Exprs[0])
			}
		}
	case call.Name == "join":
		read, fallback = call.Args[1], cty.StringVal("")
		ok = isSplat(read)
	default:
		fallback, ok = constant(call.Args[1])
		ok = ok && p.firstInstanceOf(read) != nil
	}
	block, _ := p.blockOf(read)
	if !ok || block == nil || block.Count == nil {
		return nil, cty.NilVal
	}
	name := lastName(read)
	isSet := p.readsOwnAttribute(read) && (isOwnIdentifier(block, name) || isIdentifying(name) && p.carries(read))
	if name != "" && !isSet {
		return nil, cty.NilVal
	}
	return block, fallback
}

// firstInstanceOf returns the block with count that a reference such as x[0].id reads, or nil.
func (p *problem) firstInstanceOf(expr hclsyntax.Expression) *config.Block {
	block, names := p.blockOf(expr)
	reference, ok := bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok || block == nil || block.Count == nil || len(reference.Traversal) <= names {
		return nil
	}
	if index, ok := reference.Traversal[names].(hcl.TraverseIndex); ok && index.Key.RawEquals(cty.Zero) {
		return block
	}
	return nil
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
