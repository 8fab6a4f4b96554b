package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// testedInput is a variable, or an attribute of one, whose test is unknown.
type testedInput struct {
	*test
	module      *placed
	variable    *config.Variable
	declaration *hclsyntax.Block
	path        []string
	// argument brings the computed value. It is nil for a hint, which has no caller.
	argument *hclsyntax.Attribute
}

// testedInput returns nil unless the failure comes of a test of an input that the user can change.
func (p *problem) testedInput() *testedInput {
	for _, comparison := range p.expressionsAt(value.NullTest, value.EmptyTest, value.Comparison) {
		t := p.testAt(comparison)
		if t == nil {
			continue
		}
		variable, path := p.variableOf(p.resolve(trimmed(t.subject)))
		if variable == nil || !p.editable(variable.Header) {
			continue
		}
		module := p.moduleOf(comparison)
		input := &testedInput{t, module, variable, p.blockAt(variable.Header), path, p.argumentFor(module, variable.Name)}
		if input.declaration != nil && (input.argument != nil || p.isHint() && module.Module == p.target.Module) {
			return input
		}
	}
	return nil
}

// trimmed looks through the functions that are applied to text to make a test of it lenient.
func trimmed(subject hclsyntax.Expression) hclsyntax.Expression {
	if call := callOf(subject, "trimspace", "chomp"); call != nil {
		return bare(call.Args[0])
	}
	return subject
}

// inPlaceOfNull returns the default that the module sees when a caller passes null, if there is one.
func (in *testedInput) inPlaceOfNull() (cty.Value, bool) {
	if len(in.path) == 0 {
		if in.variable.Nullable || in.variable.Default == nil {
			return cty.NilVal, false
		}
		return constant(in.variable.Default)
	}
	defaults, last := in.variable.TypeDefaults, len(in.path)-1
	for _, name := range in.path[:last] {
		if defaults != nil {
			defaults = defaults.Children[name]
		}
	}
	if defaults == nil {
		return cty.NilVal, false
	}
	fallback, found := defaults.DefaultValues[in.path[last]]
	return fallback, found
}

// forCaller returns a test of the input as it applies to what a caller writes.
func (in *testedInput) forCaller(t *test) *test {
	fallback, replaced := in.inPlaceOfNull()
	if !replaced {
		return t
	}
	outside := *t
	outside.checks = slices.DeleteFunc(slices.Clone(t.checks), func(c check) bool { return c.absent.IsNull() })
	if given, _ := t.holds(fallback); !given {
		outside.checks = slices.Insert(outside.checks, 0, notNull)
	}
	return &outside
}

// addFlagVariable lets a new boolean input answer a test. Left null, it falls back on the test, so
// other callers see no change.
func (p *problem) addFlagVariable() []candidate {
	input := p.testedInput()
	if input == nil {
		return nil
	}
	subject := strings.Join(append([]string{input.variable.Name}, input.path...), ".")
	name := freshName(flagName(subject, input.keyword()), func(name string) bool { return input.module.Variables[name] != nil })
	edits := one(p.addBlock(input.declaration, flagDeclaration(name, subject, input.keyword())))

	// A test shares the flag if this caller would give it the same answer.
	answer := func(t *test) string { return t.keyword() }
	passes, assumed := "", ""
	if input.argument != nil {
		passed := p.member(input.argument.Expr, input.path)
		if passed == nil {
			return nil
		}
		answer = func(t *test) string { return t.keyword() + "\n" + p.presence(passed, input.forCaller(t), 0) }
		condition := p.presence(passed, input.forCaller(input.test), 0)
		edits = append(edits, p.addArgument(p.topBlock(input.argument), input.argument, name+" = "+condition)...)
		assumed = p.assumption(passed, input.forCaller(input.test))
		if passes = ", and pass it here"; condition == always {
			passes = ", and pass true here"
		}
	}
	for _, t := range p.testsLike(input) {
		if answer(t) == answer(input.test) {
			edits = append(edits, flagged(t, name, p.text(t.subject)))
		}
	}
	return propose(false, edits, "Add the input %s to decide in place of %s%s: the module's interface grows%s", name, subject, passes, assumed)
}

// testsLike lists the tests of the same subject in the module, but for those that validate a variable,
// which may not refer to another on older engines.
func (p *problem) testsLike(input *testedInput) []*test {
	tests := []*test{input.test}
	uses, _ := p.uses(input.module, namesOf(rootOf(trimmed(input.subject)))...)
	for _, use := range uses {
		var subject hclsyntax.Expression = use
		if call, ok := p.parent(use).(*hclsyntax.FunctionCallExpr); ok && trimmed(call) == subject {
			subject = call
		}
		t := p.testOn(subject)
		if t != nil && p.text(subject) == p.text(input.subject) && p.topBlock(use).Type != "variable" &&
			!slices.ContainsFunc(tests, func(other *test) bool { return other.span == t.span }) {
			tests = append(tests, t)
		}
	}
	return tests
}

func flagged(t *test, flag, subject string) source.Edit {
	text := "coalesce(var." + flag + ", " + t.given(subject) + ")"
	if !t.positive {
		text = "!" + text
	}
	return replace(t.span, text)
}

func flagName(subject, keyword string) string {
	name := strings.ReplaceAll(subject, ".", "_")
	if keyword != "" {
		return "has_custom_" + name
	}
	return "has_" + name
}

func flagDeclaration(name, subject, keyword string) string {
	meaning := "is given"
	if keyword != "" {
		meaning = "is given a value of its own"
	}
	return fmt.Sprintf(`variable %q {
  description = "Whether %s %s. Set this when that value is not known until apply."
  type        = bool
  default     = null
}`, name, subject, meaning)
}
