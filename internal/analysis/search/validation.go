package search

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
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
	if !s.needsValidation(site, assessed) || s.validates[key] || s.passedElsewhere(site) {
		return nil
	}
	in := s.Next.Validation(site.Node)
	var outcomes []*eval.Outcome
	isGeneral := in.HoldsInEveryRoot(func() { outcomes = site.Demand.Judge(in, site) })
	var failures []*plan.Failure
	for _, outcome := range outcomes {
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
	switch {
	case len(failures) > 0:
	case isGeneral && isOfText(site):
		passesIn(site.Node.Module).Store(passed{site.Argument, s.Engine}, nil)
	default:
		s.validates[key] = true
	}
	return failures
}

// passed is an argument that an engine validates in any root.
type passed struct {
	argument *hclsyntax.Attribute
	engine   dialect.Engine
}

// passes is the set of those in one module.
type passes struct{ sync.Map }

func passesIn(module *config.Module) *passes {
	return config.Derived(module, func(*config.Module) *passes { return &passes{} })
}

func (s *Searcher) passedElsewhere(site *plan.Site) bool {
	if !isOfText(site) {
		return false
	}
	_, found := passesIn(site.Node.Module).Load(passed{site.Argument, s.Engine})
	return found
}

// isOfText leaves out a variable, whose checks see what its call passes, and a provider block, which
// counts only if something uses it.
func isOfText(site *plan.Site) bool {
	return site.Demand.OfText && site.Block.Kind != config.InputVariable && site.Block.Kind != config.ProviderBlock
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
		return len(assessed.Outcomes) == 0 || slices.ContainsFunc(assessed.Inputs, (*value.Input).IsOpaque) || assessed.Gap != nil
	}
}
