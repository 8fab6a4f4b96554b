package search

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// A failure that rests on an assumption is a warning. This file removes the assumptions that make
// no difference, because the plan fails without them too.

// dropNeedlessConditions clears the conditions of a failure that every value of its inputs leads to.
func (s *Searcher) dropNeedlessConditions(e *eval.Evaluator, f *plan.Failure, suspicion *plan.Assessment) {
	if len(f.Conditions) == 0 || f.Problem != value.UnknownValue && f.Problem != value.SensitiveValue {
		return
	}
	x := &exhaustion{site: f.Site}
	if x.fails(e, suspicion) {
		// The module's address may hold a key that the replay made up.
		f.Conditions, f.AnyValueOf, f.Module = nil, x.tried, f.Site.Node.Address()
	}
}

// maxExhausted is the number of inputs whose kinds of value are tried in all combinations.
const maxExhausted = 3

// exhaustion replays a site with every kind of value that its inputs can have.
type exhaustion struct {
	site  *plan.Site
	tried value.Inputs
}

// fails reports whether the site fails whatever the inputs that e leaves open are.
func (x *exhaustion) fails(e *eval.Evaluator, seen *plan.Assessment) bool {
	if !seen.Suspected {
		return len(seen.Failures) > 0
	}
	input := nextFree(seen.Suspects, e.Bindings, nil)
	if input == nil {
		return false
	}
	x.tried = x.tried.Union(value.Inputs{input})
	if len(x.tried) > maxExhausted {
		return false
	}
	kinds := kindsOfValue(input, seen.Suspects.Union(seen.Inputs).HintsFor(input))
	for _, binding := range kinds {
		narrower := e.Narrow(binding)
		result := plan.Observe(narrower, x.site)
		// A null mostly fails the plan before it gets here, which leaves this site without a verdict.
		stoppedByNull := binding.Form == eval.Equals && binding.Constant.IsNull() && result.Gap != nil
		if len(result.Failures) == 0 && !stoppedByNull && !x.fails(narrower, result) {
			return false
		}
	}
	return len(kinds) > 0
}

// kindsOfValue lists values that stand for all that an input can have, given the constants that it
// was tested against. It returns nil where no few values do: in can(regex("^prod-[0-9]+$", var.name)),
// any sample could miss the one text that matters.
func kindsOfValue(input *value.Input, tests []cty.Value) []eval.Binding {
	singlesOut := func(test cty.Value) bool { return !test.IsNull() && !test.RawEquals(cty.Zero) }
	var constants []cty.Value
	var bindings []eval.Binding
	switch ty := input.Type; {
	case ty == cty.Bool:
		constants = []cty.Value{cty.False, cty.True}
	case slices.ContainsFunc(tests, singlesOut):
		return nil
	case ty == cty.String:
		for _, text := range []string{"", plan.SampleText, "Another " + plan.SampleText, "0", "true"} {
			constants = append(constants, cty.StringVal(text))
		}
	case ty.IsCollectionType():
		for n := range 3 {
			bindings = append(bindings, eval.Binding{Input: input, Form: eval.Sized, Shape: value.ShapeOf(ty), Len: n})
		}
	default:
		return nil
	}
	for _, constant := range append(constants, cty.NullVal(input.Type)) {
		if plausible(input, constant) {
			bindings = append(bindings, eval.Binding{Input: input, Constant: constant})
		}
	}
	if input.MayBeAbsent {
		bindings = append(bindings, eval.Binding{Input: input, Form: eval.Absent})
	}
	return bindings
}

// dropNeedlessDoubt makes a failure certain that rests on an attribute of a provider without facts.
// An unset attribute that is not computed is null, or in a resource has a default. If the site fails
// with these too, as a for expression over the attribute does, it fails either way.
func (s *Searcher) dropNeedlessDoubt(e *eval.Evaluator, f *plan.Failure) {
	if f.Step(value.Unmeasured) == nil {
		return
	}
	e = under(e, f.Conditions)
	with := func(constant cty.Value) *plan.Assessment {
		return plan.Observe(e.Narrow(eval.Binding{Input: s.World.UnmeasuredInput(), Constant: constant}), f.Site)
	}
	if len(with(cty.NullVal(cty.DynamicPseudoType)).Failures) == 0 {
		return
	}
	mayPass := func(fallback cty.Value) bool {
		result := with(fallback)
		return len(result.Failures) == 0 && result.Gap == nil
	}
	// Defaults are numbers, strings or bools.
	if f.Step(value.Deferred) == nil && (mayPass(cty.StringVal("1")) || mayPass(cty.True)) {
		return
	}
	outcome := *f.Outcome
	outcome.Trail, f.Outcome = nil, &outcome
	for i := range f.Steps {
		if f.Steps[i].Kind == value.Unmeasured {
			f.Steps[i].Note = nil
		}
		outcome.Trail = outcome.Trail.Then(f.Steps[i])
	}
}
