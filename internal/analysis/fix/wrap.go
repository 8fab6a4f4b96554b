package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

// wrapper turns a tested input into an object that is null when the value is not given.
type wrapper struct {
	*problem
	*testedInput
	attribute string
}

// wrapInObject changes the variable, its uses and all its callers. An object that is written out is
// known not to be null, whatever is inside it.
func (p *problem) wrapInObject() []candidate {
	input := p.testedInput()
	if input == nil {
		return nil
	}
	variable := input.variable
	direct, _ := p.variableOf(input.subject)
	if direct == nil || len(input.path) > 0 || input.keyword() != "" ||
		input.byLength() && variable.Type != cty.String || isOverridden(input.module.Module, variable.Name) {
		return nil
	}
	if !variable.Nullable {
		// The object must be nullable, and its null cannot stand for a default that is a value.
		fallback, replaced := input.inPlaceOfNull()
		if !replaced {
			return nil
		}
		if given, _ := input.holds(fallback); given {
			return nil
		}
	}
	uses, allUses := p.uses(input.module, "var", variable.Name)
	calls, allCalls := p.callsOf(input.module)
	if !allUses || !allCalls {
		return nil
	}
	w := wrapper{p, input, attributeFor(variable.Name)}
	edits := slices.Concat(w.declare(), w.read(uses))
	for _, call := range calls {
		if argument := call.Body.Attributes[variable.Name]; argument != nil {
			edits = append(edits, w.pass(argument.Expr)...)
		}
	}
	assumed := ""
	if input.argument != nil {
		assumed = p.assumption(input.argument.Expr, input.forCaller(input.test))
	}
	return propose(false, edits, "Take %s as an object, { %s = … } or null, and update the calls in this repository: the module's interface changes%s",
		variable.Name, w.attribute, assumed)
}

// attributeFor names the attribute after what the variable holds: id for zone_id.
func attributeFor(variable string) string {
	if last := variable[strings.LastIndexByte(variable, '_')+1:]; isIdentifying(last) || last == "policy" || last == "document" {
		return last
	}
	return "value"
}

func (w wrapper) declare() []source.Edit {
	var edits []source.Edit
	if ty := w.declaration.Body.Attributes["type"]; ty != nil {
		edits = surround(ty.Expr, "object({ "+w.attribute+" = ", " })")
	}
	if fallback := w.declaration.Body.Attributes["default"]; fallback != nil {
		edits = append(edits, w.pass(fallback.Expr)...)
	}
	if nullable := w.declaration.Body.Attributes["nullable"]; nullable != nil && !w.variable.Nullable {
		edits = append(edits, w.remove(nullable.Range()))
	}
	return edits
}

// pass turns a value for the variable into an object, or into null where the test would refuse it.
func (w wrapper) pass(expr hclsyntax.Expression) []source.Edit {
	if conditional, ok := bare(expr).(*hclsyntax.ConditionalExpr); ok {
		return append(w.pass(conditional.TrueResult), w.pass(conditional.FalseResult)...)
	}
	open := "{ " + w.attribute + " = "
	switch condition := w.presence(expr, w.forCaller(w.test), 0); {
	case condition == always:
		return surround(expr, open, " }")
	case condition == never:
		return one(replace(expr.Range(), "null"))
	case strings.Contains(condition, "?"):
		return surround(expr, "("+condition+") ? "+open, " } : null")
	default:
		return surround(expr, condition+" ? "+open, " } : null")
	}
}

// read makes each use see the value that it saw before.
func (w wrapper) read(uses []*hclsyntax.ScopeTraversalExpr) []source.Edit {
	name := "var." + w.variable.Name
	var edits []source.Edit
	for _, use := range uses {
		inside := name + "." + w.attribute
		switch t := w.sameTest(use); {
		case t != nil:
			comparison := map[bool]string{true: " != null", false: " == null"}[t.positive]
			if edit := replace(t.span, name+comparison); !slices.Contains(edits, edit) {
				edits = append(edits, edit)
			}
		case w.isGuarded(use):
			edits = append(edits, replace(prefix(use, 2), inside))
		case len(use.Traversal) > 2:
			edits = append(edits, replace(prefix(use, 2), "("+name+" == null ? "+w.absent()+" : "+inside+")"))
		default:
			edits = append(edits, w.substitute(use, name+" == null ? "+w.absent()+" : "+inside))
		}
	}
	return edits
}

// absent is what the variable used to be when it was not given.
func (w wrapper) absent() string {
	if w.variable.Default != nil {
		if v, ok := constant(w.variable.Default); ok {
			if given, ok := w.holds(v); ok && !given {
				return w.text(w.variable.Default)
			}
		}
	}
	if w.checks[0].absent.IsNull() {
		return "null"
	}
	return `""`
}

// sameTest returns the test that an expression is the subject of, if it asks what the failing one does.
func (w wrapper) sameTest(subject hclsyntax.Expression) *test {
	t := w.testOn(subject)
	if t == nil || w.text(subject) != w.text(w.subject) || t.keyword() != "" {
		return nil
	}
	for _, sample := range []cty.Value{cty.NullVal(cty.String), cty.StringVal("")} {
		mine, _ := w.forCaller(w.test).holds(sample)
		if theirs, _ := w.forCaller(t).holds(sample); mine != theirs {
			return nil
		}
	}
	return t
}

// isGuarded reports whether a use is evaluated only when the value is given.
func (w wrapper) isGuarded(use hclsyntax.Expression) bool {
	for node := hclsyntax.Node(use); node != nil; node = w.parent(node) {
		if c, ok := w.parent(node).(*hclsyntax.ConditionalExpr); ok && node != c.Condition && w.implies(c.Condition, node == c.TrueResult) {
			return true
		}
	}
	block := w.topBlock(use)
	count := w.soleArgument(block, "count")
	if count == nil || block.Type == "locals" || covers(count.Range(), use.Range()) {
		return false
	}
	c, ok := w.resolve(count.Expr).(*hclsyntax.ConditionalExpr)
	return ok && (isZero(c.FalseResult) && w.implies(c.Condition, true) || isZero(c.TrueResult) && w.implies(c.Condition, false))
}

// implies reports whether the value is given whenever a condition has an outcome.
func (w wrapper) implies(condition hclsyntax.Expression, outcome bool) bool {
	joiner := hclsyntax.OpLogicalOr
	if outcome {
		joiner = hclsyntax.OpLogicalAnd
	}
	return slices.ContainsFunc(operands(w.resolve(condition), joiner), func(term hclsyntax.Expression) bool {
		t := w.simpleTest(w.resolve(term))
		return t != nil && t.positive == outcome && w.sameTest(t.subject) != nil
	})
}

func isZero(expr hclsyntax.Expression) bool {
	v, ok := constant(expr)
	return ok && v.RawEquals(cty.Zero)
}
