package search

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// validated is an argument as the Validation phase meets it. Only the validation blocks of a variable
// see anything of the call that leads to its module.
type validated struct {
	argument *hclsyntax.Attribute
	demand   *plan.Demand
	call     *config.Block
}

// inValidation finds what the engine refuses before it plans, with every variable unknown. That
// pass comes first, covers blocks with no instances, and keeps marks that known values lose.
func (s *Searcher) inValidation(site *plan.Site, assessed *plan.Assessment) []*plan.Failure {
	key := validated{argument: site.Argument, demand: site.Demand}
	if site.Block.Kind == config.InputVariable {
		key.call = site.Node.Call
	}
	if s.validates[key] || !s.needsValidation(site, assessed) {
		return nil
	}
	in := s.Next.Validation(site.Node)
	var failures []*plan.Failure
	for _, outcome := range site.Demand.Judge(in, site) {
		if !outcome.Fails() || outcome.Problem == value.UnknownValue && !outcome.Static {
			continue
		}
		f := plan.NewFailure(site, in, outcome)
		// The plan's account of the same failure is the fuller one.
		if i := slices.IndexFunc(assessed.Failures, func(other *plan.Failure) bool {
			return other.Problem == f.Problem && other.Sink == f.Sink && len(other.Conditions) == 0
		}); i >= 0 {
			f = assessed.Failures[i]
		}
		f.Early = true
		failures = append(failures, f)
	}
	s.validates[key] = len(failures) == 0
	return failures
}

// needsValidation is false where the plan has shown that validation passes: what passes with known
// values passes with unknown ones, but for marks.
func (s *Searcher) needsValidation(site *plan.Site, assessed *plan.Assessment) bool {
	switch {
	case assessed.HadProblem, assessed.VersionDependent && site.Demand.Codes[value.SensitiveValue] != "":
		return true
	case s.OnlyReached:
		return false // another environment covers it
	default:
		return len(assessed.Outcomes) == 0 || len(assessed.Inputs) > 0 || assessed.Gap != nil
	}
}
