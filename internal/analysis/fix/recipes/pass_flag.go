package recipes

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/config"
)

// PassFlag sets an input by which the module already lets its caller answer a test. It needs no edit
// of the module, which may be a downloaded one.
var PassFlag = &Recipe{
	ID:      "pass-flag",
	Codes:   unknownRepetition(),
	Advice:  "Set the boolean input that the module has for computed values.",
	Propose: passFlag,
	Rounds:  4,
	Sequels: []string{"assert-not-null", "static-keys"},
}

func passFlag(p *problem.Problem) []Candidate {
	for _, hop := range p.Hops {
		comparison := p.ExprAt(hop.Range)
		if !slices.Contains(testKinds, hop.Kind) || comparison == nil {
			continue
		}
		input := inputTestedAt(p, comparison)
		if input == nil || input.argument == nil {
			continue
		}
		flag, call := cmp.Or(flagAround(p, input.Test), flagBeside(p, input.Test)), p.TopBlock(input.argument)
		passed := p.Member(input.argument.Expr, input.path)
		if flag == nil || passed == nil || call.Body.Attributes[flag.Name] != nil {
			continue
		}
		answer := p.Presence(passed, input.forCaller(input.Test))
		if !input.Positive {
			answer = syntax.Not(answer)
		}
		return propose(p.AddArgument(call, input.argument, flag.Name+" = "+answer.String()),
			"Set the module's input "+flag.Name+", so that it need not test "+input.variable.Name,
			"the test no longer looks at "+input.variable.Name, p.Assumption(passed, input.forCaller(input.Test)))
	}
	return nil
}

// flagAround returns the input that answers a test unless it is left null, as in coalesce(var.flag, test)
// and var.flag != null ? var.flag : test. It returns nil if there is none.
func flagAround(p *problem.Problem, t *problem.Test) *config.Variable {
	test := p.ExprAt(t.Span)
	if test == nil {
		return nil
	}
	var preferred hclsyntax.Expression
	switch parent, child := p.Outer(test); parent := parent.(type) {
	case *hclsyntax.FunctionCallExpr:
		if parent.Name == "coalesce" && len(parent.Args) == 2 && child == parent.Args[1] {
			preferred = parent.Args[0]
		}
	case *hclsyntax.ConditionalExpr:
		if isSet := problem.SimpleTest(parent.Condition); isSet != nil && isSet.ChecksNullFirst() {
			given, otherwise := parent.TrueResult, parent.FalseResult
			if !isSet.Positive {
				given, otherwise = otherwise, given
			}
			if child == otherwise && p.Text(syntax.Bare(given)) == p.Text(isSet.Subject) {
				preferred = given
			}
		}
	}
	flag, path := p.VariableOf(preferred)
	if flag != nil && len(path) == 0 && flag.Default != nil && syntax.IsNull(flag.Default) {
		return flag
	}
	return nil
}

// flagBeside returns the input that does nothing but overrule a test, as in var.flag || test with a
// default of false, or nil. Passed the test's own answer, it changes no result.
func flagBeside(p *problem.Problem, t *problem.Test) *config.Variable {
	test := p.ExprAt(t.Span)
	if test == nil {
		return nil
	}
	parent, _ := p.Outer(test)
	logic, ok := parent.(*hclsyntax.BinaryOpExpr)
	if !ok || logic.Op != hclsyntax.OpLogicalAnd && logic.Op != hclsyntax.OpLogicalOr {
		return nil
	}
	for _, term := range syntax.Operands(logic, logic.Op) {
		flag, path := p.VariableOf(term)
		if flag == nil || len(path) > 0 || flag.Default == nil {
			continue
		}
		uses, complete := p.Uses(p.ModuleOf(term), "var", flag.Name)
		idle, ok := syntax.Constant(flag.Default)
		if ok && idle.RawEquals(cty.BoolVal(logic.Op == hclsyntax.OpLogicalAnd)) && complete && len(uses) == 1 {
			return flag
		}
	}
	return nil
}
