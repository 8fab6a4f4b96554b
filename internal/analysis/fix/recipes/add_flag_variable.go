package recipes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/source"
)

// AddFlagVariable lets a new boolean input answer a test. Left null, it falls back on the test, so
// other callers see no change.
var AddFlagVariable = &Recipe{
	ID:      "add-flag-variable",
	Codes:   append(unknownRepetition(), rules.FragileInput),
	Advice:  "Let a separate boolean input decide, so that the test needs no computed value.",
	Propose: addFlagVariable,
	Rounds:  4,
	Sequels: []string{"pass-flag", "static-keys"},
}

func addFlagVariable(p *problem.Problem) []Candidate {
	input := findTestedInput(p)
	if input == nil {
		return nil
	}
	subject := strings.Join(append([]string{input.variable.Name}, input.path...), ".")
	question := subject + " is given"
	if keyword := input.Keyword(); keyword != "" {
		question = subject + " is something other than " + syntax.Brief(keyword)
	}
	name := syntax.FreshName(flagName(subject, input.Keyword()), func(name string) bool {
		return input.module.Variables[name] != nil
	})
	edits := syntax.One(p.AddBlock(input.declaration, flagDeclaration(name, question)))

	// A test shares the flag if this caller would give it the same answer.
	answer := func(t *problem.Test) string { return t.Keyword() }
	passes, assumed := "", ""
	if input.argument != nil {
		passed := p.Member(input.argument.Expr, input.path)
		if passed == nil {
			return nil
		}
		answer = func(t *problem.Test) string {
			return t.Keyword() + "\n" + p.Presence(passed, input.forCaller(t)).String()
		}
		condition := p.Presence(passed, input.forCaller(input.Test))
		edits = append(edits, p.AddArgument(p.TopBlock(input.argument), input.argument, name+" = "+condition.String())...)
		assumed = p.Assumption(passed, input.forCaller(input.Test))
		if passes = ", and set it in the call"; condition == syntax.True {
			passes = ", and set it to true in the call"
		}
	}
	for _, t := range testsLike(p, input) {
		if answer(t) == answer(input.Test) {
			edits = append(edits, flagged(p, t, name)...)
		}
	}
	return propose(edits, "Add the input "+name+", which says whether "+question+passes, "the module gets a new input", assumed)
}

// testsLike lists the tests of the same subject in the module, but for those that validate a variable,
// which may not refer to another on older engines.
func testsLike(p *problem.Problem, input *testedInput) []*problem.Test {
	tests := []*problem.Test{input.Test}
	reference := syntax.RootOf(trimmed(input.Subject))
	if reference == nil || len(syntax.NamesOf(reference)) < 2 {
		return tests
	}
	uses, _ := p.Uses(input.module, syntax.NamesOf(reference)...)
	for _, use := range uses {
		var subject hclsyntax.Expression = use
		if call, ok := p.Parent(use).(*hclsyntax.FunctionCallExpr); ok && trimmed(call) == subject {
			subject = call
		}
		t := p.TestOn(subject)
		if t != nil && p.Text(subject) == p.Text(input.Subject) && p.TopBlock(use).Type != "variable" &&
			!slices.ContainsFunc(tests, func(other *problem.Test) bool { return other.Span == t.Span }) {
			tests = append(tests, t)
		}
	}
	return tests
}

// flagged lets a flag answer a test. A choice between constants swaps them, and needs no negation.
func flagged(p *problem.Problem, t *problem.Test, flag string) []source.Edit {
	text := "coalesce(var." + flag + ", " + t.Given(p.CodeOf(t.Subject)).String() + ")"
	test := p.ExprAt(t.Span)
	if t.Positive {
		if test != nil {
			if parent, enclosed := p.Outer(test); syntax.IsOperation(parent) &&
				enclosed.Range().Start.Line == enclosed.Range().End.Line {
				return syntax.One(syntax.Replace(enclosed.Range(), text)) // a call needs no parentheses
			}
		}
		return syntax.One(syntax.Replace(t.Span, text))
	}
	if test != nil {
		parent, child := p.Outer(test)
		c, ok := parent.(*hclsyntax.ConditionalExpr)
		if ok && child == c.Condition && syntax.IsConstant(c.TrueResult) && syntax.IsConstant(c.FalseResult) {
			return []source.Edit{
				syntax.Replace(t.Span, text),
				syntax.Replace(c.TrueResult.Range(), p.Text(c.FalseResult)),
				syntax.Replace(c.FalseResult.Range(), p.Text(c.TrueResult)),
			}
		}
	}
	return syntax.One(syntax.Replace(t.Span, "!"+text))
}

func flagName(subject, keyword string) string {
	name := strings.ReplaceAll(subject, ".", "_")
	if keyword != "" {
		return "has_custom_" + name
	}
	return "has_" + name
}

func flagDeclaration(name, question string) string {
	description := cty.StringVal("Whether " + question + ". Set this when that value is not known until apply.")
	return fmt.Sprintf(`variable %q {
  description = %s
  type        = bool
  default     = null
}`, name, syntax.Quoted(description))
}
