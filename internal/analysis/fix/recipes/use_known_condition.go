package recipes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// conditionForTest replaces a test of a computed value with the condition under which there is one.
func conditionForTest(p *problem.Problem) []Candidate {
	for _, comparison := range p.ExpressionsAt(testKinds...) {
		t := p.TestAt(comparison)
		if t == nil {
			continue
		}
		condition := p.Presence(t.Subject, t)
		isCertain := p.AssumingNothing().Presence(t.Subject, t) == condition
		isConstant := condition == syntax.True || condition == syntax.False
		if isConstant && !isCertain || condition == t.Given(p.CodeOf(t.Subject)) {
			continue
		}
		var effects []string
		if !isCertain {
			effects = append(effects, "the result changes if it exists and is null or empty")
		}
		block := lastBlockBefore(p, comparison)
		if block != nil && !strings.Contains(condition.String(), block.Address) && !stillWaitsFor(p, block, t) {
			effects = append(effects, "the test no longer waits for "+block.Address)
		}
		if !t.Positive {
			condition = syntax.Not(condition)
		}
		if isConstant {
			return propose(syntax.One(decided(p, t, condition)),
				"Remove the test of "+p.Brief(t.Subject)+", whose outcome is always the same", effects...)
		}
		return propose(syntax.One(syntax.Replace(t.Span, condition.InPlaceOfTest())),
			"Test "+syntax.Brief(condition.String())+" in place of the computed value", effects...)
	}
	return nil
}

// enclosingObject tests var.net.peer in place of try(var.net.peer.id, null), if the object is there only
// to hold that attribute. An object that is written out is known not to be null, whatever is inside it.
func enclosingObject(p *problem.Problem) []Candidate {
	for _, comparison := range p.ExpressionsAt(value.NullTest) {
		t := p.TestAt(comparison)
		if t == nil || !t.OnlyChecksNull() || syntax.CallOf(t.Subject, "try") == nil {
			continue
		}
		try := syntax.CallOf(t.Subject, "try")
		variable, path := inputIn(p, try)
		if variable == nil || len(path) == 0 || len(path) > 2 || !syntax.IsNull(try.Args[1]) {
			continue
		}
		ty, object := variable.Type, "var."+variable.Name
		test := object + " != null"
		if len(path) == 2 {
			if !ty.IsObjectType() || !ty.HasAttribute(path[0]) {
				continue
			}
			ty, object = ty.AttributeType(path[0]), object+"."+path[0]
			if variable.Default != nil && syntax.IsNull(variable.Default) {
				test = "(" + test + " ? " + object + " != null : false)"
			} else {
				test = object + " != null"
			}
		}
		name := path[len(path)-1]
		if !ty.IsObjectType() || !ty.HasAttribute(name) || ty.AttributeOptional(name) && len(ty.AttributeTypes()) > 1 {
			continue
		}
		if !t.Positive {
			test = "!(" + test + ")"
		}
		return propose(syntax.One(syntax.Replace(t.Span, test)), "Test "+object+" in place of its "+name,
			"an object whose "+name+" is null then counts as given")
	}
	return nil
}

// decided replaces a test that has one outcome, and with it a choice between numbers or an operator
// that this leaves idle.
func decided(p *problem.Problem, t *problem.Test, outcome syntax.Code) source.Edit {
	if test := p.ExprAt(t.Span); test != nil {
		switch parent, child := p.Outer(test); parent := parent.(type) {
		case *hclsyntax.ConditionalExpr:
			if child == parent.Condition && syntax.IsConstant(parent.TrueResult) && p.TypeOf(parent.TrueResult) == cty.Number &&
				syntax.IsConstant(parent.FalseResult) {
				return syntax.Replace(parent.Range(),
					syntax.Choose(outcome, p.CodeOf(parent.TrueResult), p.CodeOf(parent.FalseResult)).String())
			}
		case *hclsyntax.BinaryOpExpr:
			other := parent.LHS
			if child == other {
				other = parent.RHS
			}
			isIdle := parent.Op == hclsyntax.OpLogicalAnd && outcome == syntax.True ||
				parent.Op == hclsyntax.OpLogicalOr && outcome == syntax.False
			if isIdle && p.IsBool(other) {
				if !p.IsNeverNull(other) && readsNullAsFalse(p, other) {
					return syntax.Replace(parent.Range(), "coalesce("+p.Text(other)+", false)")
				}
				return syntax.Replace(parent.Range(), p.Text(other))
			}
		}
	}
	return syntax.Replace(t.Span, outcome.String())
}

// lastBlockBefore returns the block of a test's own module that the failing value last came from, or nil.
func lastBlockBefore(p *problem.Problem, comparison hclsyntax.Expression) *config.Block {
	var last *config.Block
	for _, reference := range p.ExpressionsAt(value.Reference) {
		if block, _ := p.BlockOf(reference); block != nil && p.ModuleOf(reference) == p.ModuleOf(comparison) {
			last = block
		}
		if syntax.Covers(comparison.Range(), reference.Range()) {
			break
		}
	}
	return last
}

// stillWaitsFor reports whether the block that holds a test also uses another block outside it.
func stillWaitsFor(p *problem.Problem, block *config.Block, t *problem.Test) bool {
	holder := p.TopBlock(t.Subject)
	return holder.Type != "locals" &&
		slices.ContainsFunc(p.UsesIn(holder.Range()), func(use *hclsyntax.ScopeTraversalExpr) bool {
			return !syntax.Covers(t.Span, use.Range()) && refersTo(p, use, block, 0)
		})
}
