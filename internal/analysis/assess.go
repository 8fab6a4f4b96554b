package analysis

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
)

// failure is a site that a plan refuses, with the circumstances in which it does.
type failure struct {
	eval.Place
	*eval.Outcome
	// module is the address of the failing module instance.
	module string
	steps  []value.Step

	// conditions are the input values that it takes.
	conditions []condition
	// newEnvironment means that it takes an empty state, although there is one in sight.
	newEnvironment bool
	// unsureToday means that the plan with that state has no verdict, so that it may fail too.
	unsureToday bool
	// defaults means that it takes a caller who leaves variables at their defaults.
	defaults bool
	// engines is set if only these older releases refuse it.
	engines []dialect.Engine
	// early means that validation refuses it, before any failure of the plan can hide it.
	early bool
	// hiddenBy is the failure that the plan stops at first, if any.
	hiddenBy string
}

func newFailure(site eval.Place, in *eval.Instance, outcome *eval.Outcome) *failure {
	return &failure{Place: site, Outcome: outcome, module: in.Address(), steps: outcome.Trail.Steps()}
}

// step returns the first step of one of the kinds, or nil.
func (f *failure) step(kinds ...value.StepKind) *value.Step {
	if i := slices.IndexFunc(f.steps, func(s value.Step) bool { return slices.Contains(kinds, s.Kind) }); i >= 0 {
		return &f.steps[i]
	}
	return nil
}

// assessment is what one evaluation says of a site over all instances of its module.
type assessment struct {
	outcomes []*eval.Outcome
	failures []*failure
	inputs   value.Inputs
	// suspected means that some inputs may make it fail; suspects are those that decide.
	suspected bool
	suspects  value.Inputs
	gap       *value.Gap
	delicate  bool
}

// observe assesses a site with no replay, so that suspicions stay open.
func observe(e *eval.Evaluator, site eval.Place) *assessment {
	result := &assessment{}
	for _, in := range e.Instances(site.Node) {
		outcome, existence := in.Outcome(site.Block), in.Existence()
		result.outcomes = append(result.outcomes, outcome)
		result.inputs = result.inputs.Union(outcome.Inputs)
		result.delicate = result.delicate || outcome.Delicate
		switch {
		case outcome.Problem == "":
			result.gap = cmp.Or(result.gap, outcome.Gap)
		case existence != nil && existence.Kind == value.Unsure:
			result.gap = existence.Gap()
		case existence != nil:
			// Nothing fails for certain until the instance certainly exists, so that is settled first.
			result.suspected, result.suspects = true, result.suspects.Union(existence.Inputs)
		case outcome.Suspected:
			result.suspected, result.suspects = true, result.suspects.Union(outcome.Inputs)
		case result.covers(outcome):
		case in.Rejected(site.Block):
			result.gap = &value.Gap{Reason: "another error", Detail: "A validation block refuses an input first, so the plan does not get this far."}
		default:
			result.add(newFailure(site, in, outcome))
		}
	}
	result.gap = cmp.Or(result.gap, site.Node.Overflow())
	return result
}

// mayBeUnknown tells the suspicions that put "known at plan time" in doubt from those of a null,
// which any opaque input could be anyway.
func (s *assessment) mayBeUnknown() bool {
	return slices.ContainsFunc(s.outcomes, func(o *eval.Outcome) bool { return o.Problem == eval.Unknown })
}

// covers reports whether a failure at the same place is known already, and is no less certain.
func (s *assessment) covers(outcome *eval.Outcome) bool {
	return slices.ContainsFunc(s.failures, func(f *failure) bool { return f.Sink == outcome.Sink && !outcome.Trail.Outweighs(f.Trail) })
}

// add keeps one failure for each place that the engine reports.
func (s *assessment) add(f *failure) {
	s.failures = append(slices.DeleteFunc(s.failures, func(other *failure) bool { return other.Sink == f.Sink }), f)
}

// assess observes a site, and settles a suspicion by replay.
func (a *analyzer) assess(e *eval.Evaluator, site eval.Place) *assessment {
	result := observe(e, site)
	if result.suspected && len(result.failures) == 0 {
		accept := flowsByItself(result)
		f, complete := a.reproduce(e, site, result, accept)
		switch {
		case f != nil:
			result.failures = []*failure{f}
			// Other inputs may make it fail in another way.
			if other, _ := a.reproduce(e, site, result, func(other *failure) bool { return other.Problem != f.Problem && accept(other) }); other != nil {
				result.failures = append(result.failures, other)
			}
		case !complete && result.gap == nil && result.mayBeUnknown():
			result.gap = &value.Gap{
				Reason: "no failure could be reproduced",
				Detail: "It may be unknown for some inputs, but no failure could be reproduced.",
			}
		}
	}
	return result
}

// flowsByItself accepts the failures that an input only selects. That an input could itself be
// null or wrong is no news.
func flowsByItself(before *assessment) func(*failure) bool {
	return func(f *failure) bool {
		switch f.Problem {
		case eval.Null:
			return len(f.steps) > 0 && f.step(value.Assumed) != &f.steps[0]
		case eval.Invalid:
			return slices.ContainsFunc(before.outcomes, func(o *eval.Outcome) bool { return o.Fails() && o.Problem == eval.Invalid })
		}
		return true
	}
}

// inValidation finds what the engine refuses before it plans, with every variable unknown. That
// pass comes first, covers modules with no instances, and keeps marks that known values lose.
func (a *analyzer) inValidation(site eval.Place, assessed *assessment) []*failure {
	passes := len(assessed.outcomes) > 0 && len(assessed.failures) == 0 && !assessed.suspected
	if a.validates[site.Block] || passes && (!assessed.delicate || site.Block.ForEach == nil) {
		return nil
	}
	in := a.plan.Validation(site.Node)
	if outcome := in.Outcome(site.Block); outcome.Fails() && outcome.Problem != eval.Unknown {
		f := newFailure(site, in, outcome)
		// The plan's account of the same failure is the fuller one.
		if i := slices.IndexFunc(assessed.failures, func(other *failure) bool {
			return other.Problem == f.Problem && other.Sink == f.Sink && len(other.conditions) == 0
		}); i >= 0 {
			f = assessed.failures[i]
		}
		f.early = true
		return []*failure{f}
	}
	a.validates[site.Block] = true
	return nil
}

// inNewEnvironment finds what only the state in sight keeps from failing.
func (a *analyzer) inNewEnvironment(site eval.Place, today *assessment) []*failure {
	if a.State == nil || len(a.State.Instances) == 0 {
		return nil
	}
	failures := a.assess(a.evaluator(variant{engine: a.Engine, stateless: true}), site).failures
	for _, f := range failures {
		f.newEnvironment, f.unsureToday = true, today.gap != nil
	}
	return failures
}

// withDefaults finds the null defaults that break a site when nobody overrides them.
func (a *analyzer) withDefaults(site eval.Place, assessed *assessment) []*failure {
	mayBeNull := func(input *value.Input) bool {
		written := a.Module.Variables[variableName(input.Root())].Default != nil
		return written && !input.NeverNull && (input.Default.Type() == cty.NilType || input.Default.IsNull() || !input.Type.IsPrimitiveType())
	}
	if !a.plan.OpenVariables || !slices.ContainsFunc(assessed.inputs.Only(value.Variable), mayBeNull) {
		return nil
	}
	failures := a.assess(a.evaluator(variant{engine: a.Engine, defaults: true}), site).failures
	for _, f := range failures {
		f.defaults = true
	}
	return failures
}

// onOlderEngines finds what fails only on releases older than the one in use. Rules only ever got
// more lenient in this, so the oldest release is the one to ask first.
func (a *analyzer) onOlderEngines(site eval.Place) []*failure {
	var found []*failure
	var engines []dialect.Engine
	for i, engine := range a.OlderEngines {
		if i == 0 || engine.Rules() != a.OlderEngines[i-1].Rules() {
			failures := a.assess(a.evaluator(variant{engine: engine}), site).failures
			if len(failures) == 0 {
				break
			}
			found = failures[:1]
		}
		engines = append(engines, engine)
	}
	for _, f := range found {
		f.engines = engines
	}
	return found
}
