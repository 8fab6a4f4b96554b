package recipes

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// testedInput is a variable, or an attribute of one, whose test is unknown.
type testedInput struct {
	*problem.Test
	module      *problem.Module
	variable    *config.Variable
	declaration *hclsyntax.Block
	path        []string
	// argument brings the computed value. It is nil for a hint, which has no caller.
	argument *hclsyntax.Attribute
}

// testKinds has the hops at which a value may be tested for being given.
var testKinds = []value.StepKind{value.NullTest, value.EmptyTest, value.Comparison}

// findTestedInput returns nil unless the failure comes of a test of an input that the user can change,
// and that no flag answers yet.
func findTestedInput(p *problem.Problem) *testedInput {
	for _, comparison := range p.ExpressionsAt(testKinds...) {
		input := inputTestedAt(p, comparison)
		if input != nil && p.Editable(input.variable.Header) && flagAround(p, input.Test) == nil {
			return input
		}
	}
	return nil
}

func inputTestedAt(p *problem.Problem, comparison hclsyntax.Expression) *testedInput {
	t := p.TestAt(comparison)
	if t == nil {
		return nil
	}
	variable, path := inputIn(p, p.Resolve(trimmed(t.Subject)))
	if variable == nil {
		return nil
	}
	module := p.ModuleOf(comparison)
	input := &testedInput{t, module, variable, p.BlockAt(variable.Header), path, p.ArgumentFor(module, variable.Name)}
	if input.declaration == nil || input.argument == nil && (!p.IsHint() || module.Module != p.Target.Module) {
		return nil
	}
	return input
}

// inputIn is VariableOf for a part of a variable that may be missing too: try(var.a.b, null), or
// lookup(var.a, "b", "").
func inputIn(p *problem.Problem, subject hclsyntax.Expression) (*config.Variable, []string) {
	if try := syntax.CallOf(subject, "try"); try != nil && len(try.Args) == 2 {
		return p.VariableOf(try.Args[0])
	}
	if lookup := syntax.CallOf(subject, "lookup"); lookup != nil && len(lookup.Args) == 3 {
		variable, path := p.VariableOf(lookup.Args[0])
		key, ok := syntax.Constant(lookup.Args[1])
		if ok && !key.IsNull() && key.Type() == cty.String && hclsyntax.ValidIdentifier(key.AsString()) {
			return variable, append(slices.Clip(path), key.AsString())
		}
	}
	return p.VariableOf(subject)
}

// trimmed looks through the functions that are applied to text to make a test of it lenient.
func trimmed(subject hclsyntax.Expression) hclsyntax.Expression {
	if call := syntax.CallOf(subject, "trimspace", "chomp"); call != nil {
		return syntax.Bare(call.Args[0])
	}
	return subject
}

// inPlaceOfNull returns the default that the module sees when a caller passes null, if there is one.
func (in *testedInput) inPlaceOfNull() (cty.Value, bool) {
	if len(in.path) == 0 {
		if in.variable.Nullable || in.variable.Default == nil {
			return cty.NilVal, false
		}
		return syntax.Constant(in.variable.Default)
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
func (in *testedInput) forCaller(t *problem.Test) *problem.Test {
	fallback, replaced := in.inPlaceOfNull()
	if !replaced {
		return t
	}
	return t.BeforeDefault(fallback)
}
