package plan

import (
	"cmp"
	"slices"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
)

// Assessment is what one evaluation says of a site over all instances of its module.
type Assessment struct {
	Outcomes []*eval.Outcome
	Failures []*Failure
	Inputs   value.Inputs
	// Existence has the inputs that decide whether the instances exist.
	Existence value.Inputs
	// Suspected means that some inputs may make it fail; Suspects are those that decide.
	Suspected        bool
	Suspects         value.Inputs
	Gap              *value.Gap
	VersionDependent bool
	// HadProblem means that some outcome has a problem, whatever came of it.
	HadProblem bool
	// NeedsWorkspace means that it fails in some workspace, which may not exist.
	NeedsWorkspace bool
}

// Observe judges a site in each instance of its module. It makes no replay, so what depends on opaque inputs
// stays Suspected.
func Observe(e *eval.Evaluator, site *Site) *Assessment {
	result := &Assessment{}
	for _, in := range e.Instances(site.Node) {
		for _, outcome := range site.Demand.Judge(in, site) {
			result.take(site, in, outcome)
		}
	}
	result.Gap = cmp.Or(result.Gap, e.World.Overflow(site.Node))
	return result
}

func (s *Assessment) take(site *Site, in *eval.Instance, outcome *eval.Outcome) {
	existence := cmp.Or(outcome.Existence, in.Existence())
	s.HadProblem = s.HadProblem || outcome.Problem != "" || outcome.NotReached
	s.Outcomes = append(s.Outcomes, outcome)
	s.Inputs = s.Inputs.Union(outcome.Inputs)
	if existence != nil {
		s.Existence = s.Existence.Union(existence.Inputs)
	}
	s.VersionDependent = s.VersionDependent || outcome.VersionDependent
	switch {
	case outcome.Problem == "":
		s.Gap = cmp.Or(s.Gap, outcome.Gap)
	case !outcome.Problem.IsAboutValue() && (existence != nil || len(in.Evaluator().Bindings) > 0):
		if existence == nil {
			s.Gap = &value.Gap{Reason: value.AnotherError, Why: "With these inputs it fails: " + outcome.Why + "."}
		}
	case existence != nil && existence.Kind == value.Unsure:
		s.Gap = existence.Gap()
	case existence != nil:
		// Nothing fails for certain until the instance certainly exists, so that is settled first.
		s.Suspected, s.Suspects = true, s.Suspects.Union(existence.Inputs)
	case outcome.Suspected:
		s.Suspected, s.Suspects = true, s.Suspects.Union(outcome.Inputs)
	case s.covers(outcome):
	case isRejected(in, site.Place):
		s.Gap = &value.Gap{Reason: value.AnotherError, Why: "A validation block refuses an input first, so the plan does not get this far."}
	default:
		s.add(NewFailure(site, in, outcome))
	}
}

// MayBeUnknown reports whether some input may make the argument unknown. A possible null does not count, since
// any opaque input could be one.
func (s *Assessment) MayBeUnknown() bool {
	return slices.ContainsFunc(s.Outcomes, func(o *eval.Outcome) bool { return o.Problem == value.UnknownValue })
}

// covers reports whether a failure at the same place is known already, and is no less certain.
func (s *Assessment) covers(outcome *eval.Outcome) bool {
	return slices.ContainsFunc(s.Failures, func(f *Failure) bool { return f.Sink == outcome.Sink && !outcome.Trail.Outweighs(f.Trail) })
}

// add keeps one failure for each place that the engine reports.
func (s *Assessment) add(f *Failure) {
	s.Failures = append(slices.DeleteFunc(s.Failures, func(other *Failure) bool { return other.Sink == f.Sink }), f)
}
