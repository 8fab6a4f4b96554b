package recipes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/source"
)

// WrapInObject changes the variable, its uses and all its callers. An object that is written out is
// known not to be null, whatever is inside it.
var WrapInObject = &Recipe{
	ID:      "wrap-in-object",
	Codes:   append(unknownRepetition(), rules.FragileInput),
	Advice:  "Take the value inside an object, which is known not to be null whatever it holds.",
	Propose: wrapInObject,
	Rounds:  4,
	Sequels: []string{"static-keys"},
}

func wrapInObject(p *problem.Problem) []Candidate {
	input := findTestedInput(p)
	if input == nil {
		return nil
	}
	variable := input.variable
	direct, _ := p.VariableOf(input.Subject)
	if direct == nil || len(input.path) > 0 || variable.Type.IsObjectType() || input.Keyword() != "" ||
		input.ByLength() && variable.Type != cty.String || problem.IsOverridden(input.module.Module, variable.Name) {
		return nil
	}
	if !variable.Nullable {
		// The object must be nullable, and its null cannot stand for a default that is a value.
		fallback, replaced := input.inPlaceOfNull()
		if !replaced {
			return nil
		}
		if given, _ := input.Holds(fallback); given {
			return nil
		}
	}
	uses, allUses := p.Uses(input.module, "var", variable.Name)
	calls, allCalls := p.CallsOf(input.module, maxWrappedCalls)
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
		assumed = p.Assumption(input.argument.Expr, input.forCaller(input.Test))
	}
	return propose(edits,
		"Take "+variable.Name+" as an object, { "+w.attribute+" = … } or null, and update the calls in this repository",
		"the module's interface changes", assumed)
}

// maxWrappedCalls bounds the calls that one fix rewrites. For more, a flag that leaves them alone is the cure.
const maxWrappedCalls = 10

// wrapper turns a tested input into an object that is null when the value is not given.
type wrapper struct {
	*problem.Problem
	*testedInput
	attribute string
}

// attributeFor names the attribute after what the variable holds: id for zone_id.
func attributeFor(variable string) string {
	last := variable[strings.LastIndexByte(variable, '_')+1:]
	if last != variable && (provider.LooksLikeName(last) || last == "policy" || last == "document") {
		return last
	}
	return "value"
}

func (w wrapper) declare() []source.Edit {
	var edits []source.Edit
	if ty := w.declaration.Body.Attributes["type"]; ty != nil {
		edits = syntax.Surround(ty.Expr, "object({ "+w.attribute+" = ", " })")
	}
	if fallback := w.declaration.Body.Attributes["default"]; fallback != nil {
		edits = append(edits, w.pass(fallback.Expr)...)
	}
	if nullable := w.declaration.Body.Attributes["nullable"]; nullable != nil && !w.variable.Nullable {
		edits = append(edits, w.Remove(nullable.Range()))
	}
	return edits
}

// pass turns a value for the variable into an object, or into null where the test would refuse it.
func (w wrapper) pass(expr hclsyntax.Expression) []source.Edit {
	if conditional, ok := syntax.Bare(expr).(*hclsyntax.ConditionalExpr); ok {
		return append(w.pass(conditional.TrueResult), w.pass(conditional.FalseResult)...)
	}
	open := "{ " + w.attribute + " = "
	switch condition := w.Presence(expr, w.forCaller(w.Test)); condition {
	case syntax.True:
		return syntax.Surround(expr, open, " }")
	case syntax.False:
		return syntax.One(syntax.Replace(expr.Range(), "null"))
	default:
		return syntax.Surround(expr, condition.Condition()+" ? "+open, " } : null")
	}
}

// read makes each use see the value that it saw before.
func (w wrapper) read(uses []*hclsyntax.ScopeTraversalExpr) []source.Edit {
	name := "var." + w.variable.Name
	var edits []source.Edit
	for _, use := range uses {
		inside := name + "." + w.attribute
		switch t, again := w.sameTest(use), w.wrappedAgain(use); {
		case again != nil:
			edits = append(edits, syntax.Replace(again.Range(), name))
		case t != nil:
			edits = append(edits, syntax.Replace(t.Span, name+map[bool]string{true: " != null", false: " == null"}[t.Positive]))
		case w.isGuarded(use):
			edits = append(edits, syntax.Replace(syntax.Prefix(use, 2), inside))
		case len(use.Traversal) > 2:
			edits = append(edits, syntax.Replace(syntax.Prefix(use, 2), "("+name+" == null ? "+w.absent()+" : "+inside+")"))
		default:
			edits = append(edits, w.Substitute(use, name+" == null ? "+w.absent()+" : "+inside))
		}
	}
	return slices.Compact(edits) // the uses in one test or conditional give the same edit
}

// wrappedAgain returns the conditional around a use that makes the same object for a module further
// down, which can then take the variable as it is. It returns nil if there is none.
func (w wrapper) wrappedAgain(use hclsyntax.Expression) *hclsyntax.ConditionalExpr {
	for node := w.Parent(use); node != nil; node = w.Parent(node) {
		if c, ok := node.(*hclsyntax.ConditionalExpr); ok && syntax.IsNull(c.FalseResult) &&
			w.Text(c.TrueResult) == "{ "+w.attribute+" = var."+w.variable.Name+" }" &&
			w.Text(c.Condition) == w.Given(w.CodeOf(w.Subject)).String() {
			return c
		}
	}
	return nil
}

// absent is what the variable used to be when it was not given.
func (w wrapper) absent() string {
	if w.variable.Default != nil {
		if v, ok := syntax.Constant(w.variable.Default); ok {
			if given, ok := w.Holds(v); ok && !given {
				return w.Text(w.variable.Default)
			}
		}
	}
	if w.ChecksNullFirst() {
		return "null"
	}
	return `""`
}

// sameTest returns the test that an expression is the subject of, if it asks what the failing one does.
func (w wrapper) sameTest(subject hclsyntax.Expression) *problem.Test {
	t := w.TestOn(subject)
	if t == nil || w.Text(subject) != w.Text(w.Subject) || t.Keyword() != "" {
		return nil
	}
	for _, sample := range []cty.Value{cty.NullVal(cty.String), cty.StringVal("")} {
		mine, _ := w.forCaller(w.Test).Holds(sample)
		if theirs, _ := w.forCaller(t).Holds(sample); mine != theirs {
			return nil
		}
	}
	return t
}

// isGuarded reports whether a use is evaluated only when the value is given.
func (w wrapper) isGuarded(use hclsyntax.Expression) bool {
	for node := hclsyntax.Node(use); node != nil; node = w.Parent(node) {
		if c, ok := w.Parent(node).(*hclsyntax.ConditionalExpr); ok && node != c.Condition &&
			w.implies(c.Condition, node == c.TrueResult) {
			return true
		}
	}
	block := w.TopBlock(use)
	count := w.SoleArgument(block, "count")
	if count == nil || block.Type == "locals" || syntax.Covers(count.Range(), use.Range()) {
		return false
	}
	c, ok := w.Resolve(count.Expr).(*hclsyntax.ConditionalExpr)
	return ok && (syntax.IsZero(c.FalseResult) && w.implies(c.Condition, true) || syntax.IsZero(c.TrueResult) &&
		w.implies(c.Condition, false))
}

// implies reports whether the value is given whenever a condition has an outcome.
func (w wrapper) implies(condition hclsyntax.Expression, outcome bool) bool {
	joiner := hclsyntax.OpLogicalOr
	if outcome {
		joiner = hclsyntax.OpLogicalAnd
	}
	return slices.ContainsFunc(syntax.Operands(w.Resolve(condition), joiner), func(term hclsyntax.Expression) bool {
		t := problem.SimpleTest(w.Resolve(term))
		return t != nil && t.Positive == outcome && w.sameTest(t.Subject) != nil
	})
}
