package search

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// InNewEnvironment assesses a site that passes today as if nothing existed yet.
func (s *Searcher) InNewEnvironment(site *plan.Site, today *plan.Assessment) *plan.Assessment {
	empty := plan.Variant{Engine: s.Engine, Stateless: true}
	result := s.assess(s.Evaluator(empty), site)
	if len(result.Failures) == 0 {
		failures, hadProblem := s.withOverrides(empty, site)
		result.Failures, result.HadProblem = failures, result.HadProblem || hadProblem
	}
	if len(result.Failures) == 0 && slices.ContainsFunc(s.Module.Blocks, isImport) {
		// An import spares a first apply the change, but a depends_on waits for every later one.
		empty.NoImports = true
		result.Failures = slices.DeleteFunc(s.assess(s.Evaluator(empty), site).Failures, func(f *plan.Failure) bool {
			return f.Step(value.DependsOn) == nil
		})
	}
	result.Failures = slices.DeleteFunc(result.Failures, func(f *plan.Failure) bool { return !f.Problem.IsAboutValue() })
	for _, f := range result.Failures {
		f.NewEnvironment, f.UnsureToday = true, today.Gap != nil
	}
	return result
}

func isImport(block *config.Block) bool { return block.Kind == config.Import }

// withOverrides tries values other than the variables' defaults, in a root that has a required
// variable which no var file or flag sets. Whatever sets that one can set the others too.
func (s *Searcher) withOverrides(v plan.Variant, site *plan.Site) (failures []*plan.Failure, hadProblem bool) {
	if !s.setElsewhere || !site.Demand.Repeats {
		return nil, false
	}
	v.Overridden = true
	result := s.assess(s.Evaluator(v), site)
	// The defaults pass, so a failure that names no other value rests only on our not knowing them.
	return slices.DeleteFunc(result.Failures, func(f *plan.Failure) bool { return len(f.Conditions) == 0 }), result.HadProblem
}

// withDefaults finds the null defaults that break a site when nobody overrides them.
func (s *Searcher) withDefaults(site *plan.Site, assessed *plan.Assessment) []*plan.Failure {
	mayBeNull := func(input *value.Input) bool {
		written := s.Module.Variables[VariableName(input.Root())].Default != nil
		isPlainValue := input.Default.Type() != cty.NilType && !input.Default.IsNull() && input.Type.IsPrimitiveType()
		return written && !input.NeverNull && !isPlainValue
	}
	if stepsFor(assessed) == 0 || !slices.ContainsFunc(assessed.Inputs.Only(value.Variable), mayBeNull) {
		return nil
	}
	failures := s.assess(s.Evaluator(plan.Variant{Engine: s.Engine, Defaults: true}), site).Failures
	for _, f := range failures {
		f.Defaults = true
	}
	return failures
}

// despiteLayers makes warnings of the errors that another var file can prevent. It drops them if that
// file plainly belongs to the same plan.
func (s *Searcher) despiteLayers(site *plan.Site, failures []*plan.Failure) []*plan.Failure {
	return slices.DeleteFunc(failures, func(f *plan.Failure) bool {
		if f.Early || f.Defaults || len(f.Conditions) > 0 || f.Engines != nil {
			return false
		}
		prevents := func(v plan.Variant) bool {
			v.Engine, v.Stateless = s.Engine, f.NewEnvironment
			again := plan.Observe(s.Evaluator(v), site).Failures
			return !slices.ContainsFunc(again, func(other *plan.Failure) bool { return other.Sink == f.Sink })
		}
		f.Defaults = prevents(plan.Variant{Layered: true})
		return f.Defaults && s.OtherParts != nil && prevents(plan.Variant{WithOtherParts: true})
	})
}

// withoutOmissions drops the failures that a module's caller causes by combining several inputs with a
// null for another. Where no real caller is in sight they belong in the module's contract.
func withoutOmissions(failures []*plan.Failure) []*plan.Failure {
	return slices.DeleteFunc(failures, func(f *plan.Failure) bool {
		return f.Problem == value.NullValue && len(f.Conditions) > 1 && f.Step(value.Default, value.Argument) != nil
	})
}

// onOlderEngines finds what fails only on releases older than the one in use. Rules only ever got
// more lenient in this, so the oldest release is the one to ask first.
func (s *Searcher) onOlderEngines(site *plan.Site) []*plan.Failure {
	var found []*plan.Failure
	var engines []dialect.Engine
	for i, engine := range s.OlderEngines {
		if i == 0 || engine.Rules() != s.OlderEngines[i-1].Rules() {
			failures := s.assess(s.Evaluator(plan.Variant{Engine: engine}), site).Failures
			if len(failures) == 0 {
				break
			}
			found = failures[:1]
		}
		engines = append(engines, engine)
	}
	for _, f := range found {
		f.Engines = engines
	}
	return found
}
