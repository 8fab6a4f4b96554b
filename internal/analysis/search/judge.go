// Package search finds when a site fails: with which values of the inputs that we cannot see, in a new
// environment, or on an older engine. For a reusable module it finds what callers must not pass.
package search

import (
	"slices"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Searcher searches the plans of one target.
type Searcher struct {
	*plan.Plan
	// validates has the arguments that pass validation.
	validates map[validated]bool
	// gaveUp counts the searches that ran out of steps.
	gaveUp map[searchIn]int
	// waiting is the evaluation in which the module's call has a depends_on, once it is needed.
	waiting *eval.Evaluator
	// setElsewhere is the result of isSetElsewhere.
	setElsewhere bool
	// words has the names and texts in the code, once mentions has been asked.
	words map[string]bool
	// hadProblem is set once any evaluation of the present site has had a problem, even a suspected one.
	hadProblem bool
}

// New returns a searcher for a plan.
func New(p *plan.Plan) *Searcher {
	return &Searcher{Plan: p, validates: map[validated]bool{}, gaveUp: map[searchIn]int{}, setElsewhere: p.IsSetElsewhere()}
}

// Judge decides on a site: in the next plan, and if that passes, in the plans that differ from it.
func (s *Searcher) Judge(site *plan.Site) *plan.Verdict {
	s.hadProblem = false
	next := s.assess(s.Next, site)
	failures := s.inValidation(site, next)
	if len(failures) == 0 {
		failures = next.Failures
	}
	if len(failures) == 0 {
		failures, _ = s.withOverrides(plan.Variant{Engine: s.Engine}, site)
	}
	if len(failures) == 0 && s.State != nil && len(s.State.Instances) > 0 {
		failures = s.InNewEnvironment(site, next).Failures
	}
	if len(failures) == 0 {
		failures = s.withDefaults(site, next)
	}
	if len(failures) == 0 && next.VersionDependent {
		failures = s.onOlderEngines(site)
	}
	failures = s.onlyCertain(failures)
	if s.Layers != nil {
		failures = s.despiteLayers(site, slices.Clone(failures))
	}
	if s.Reusable || s.IsExample {
		failures = withoutOmissions(slices.Clone(failures))
	}
	return &plan.Verdict{Site: site, Next: next, Failures: failures, HadProblem: s.hadProblem || len(failures) > 0}
}

// assess evaluates a site. If it may fail for some values of the inputs, it replays it to find such values.
func (s *Searcher) assess(e *eval.Evaluator, site *plan.Site) *plan.Assessment {
	result := plan.Observe(e, site)
	s.hadProblem = s.hadProblem || result.HadProblem
	if result.Suspected && len(result.Failures) == 0 {
		s.confirm(e, site, result)
	}
	for _, f := range result.Failures {
		s.dropNeedlessConditions(e, f, result)
		s.dropNeedlessDoubt(e, f)
	}
	// A workspace that the replay made up may not exist. Those that the code names are environments.
	if slices.ContainsFunc(result.Failures, needsWorkspace) {
		result.Failures, result.NeedsWorkspace = slices.DeleteFunc(result.Failures, needsWorkspace), true
	}
	return result
}

// confirm replays a suspected site, and adds the failures that this brings about.
func (s *Searcher) confirm(e *eval.Evaluator, site *plan.Site, result *plan.Assessment) {
	accept, in := selectedByInput(result), searchIn{e, site.Place}
	steps := s.stepsIn(in, result)
	found := s.replay(e, site, accept, steps)
	f := found.reproduce(result)
	switch {
	case f != nil:
		result.Failures = []*plan.Failure{f}
		if len(site.Demand.Codes) == 1 {
			return
		}
		// Other inputs may make it fail in another way.
		differs := func(other *plan.Failure) bool { return other.Problem != f.Problem && accept(other) }
		if other := s.replay(e, site, differs, steps).reproduce(result); other != nil {
			result.Failures = append(result.Failures, other)
		}
	case !found.inconclusive:
	case !result.MayBeUnknown():
		if steps > 0 && found.budget.spent() {
			s.gaveUp[in]++
		}
	case result.Gap == nil:
		result.Gap = &value.Gap{
			Reason: value.NotReproduced,
			Why:    "It may be unknown for some inputs. The search for values that make the plan fail gave up.",
		}
	}
}

func needsWorkspace(f *plan.Failure) bool {
	return slices.ContainsFunc(f.Conditions, func(c plan.Condition) bool { return c.Input.Name == value.Workspace })
}

// selectedByInput accepts a failure whose null or wrong value is written in the code, as in
// var.on ? 1 : null. That an input could itself be null or wrong is no news.
func selectedByInput(before *plan.Assessment) func(*plan.Failure) bool {
	return func(f *plan.Failure) bool {
		switch f.Problem {
		case value.NullValue:
			return len(f.Steps) > 0 && f.Step(value.Assumed) != &f.Steps[0]
		case value.InvalidValue:
			return slices.ContainsFunc(before.Outcomes, func(o *eval.Outcome) bool {
				return o.Fails() && o.Problem == value.InvalidValue
			})
		}
		return true
	}
}
