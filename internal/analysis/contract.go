package analysis

import (
	"context"
	"maps"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/search"
)

// Contract finds what a target's module needs from any caller. It fails only when ctx ends.
func Contract(ctx context.Context, target *Target) (*diag.Contract, error) {
	r := newRun(ctx, target.Alone(target.Module, ""))
	r.judgeSites()
	var all plan.Contract
	add := func(found plan.Contract) {
		all.Requirements = append(all.Requirements, found.Requirements...)
		all.Undecided = append(all.Undecided, found.Undecided...)
	}
	variables := slices.Sorted(maps.Keys(r.Module.Variables))
	for _, name := range variables {
		variable := r.Module.Variables[name]
		if variable.Broken {
			continue
		}
		prober := r.searcher.Prober(r.sitesDecidedBy(name))
		found := prober.Contract(variable)
		for i, requirement := range found.Requirements {
			found.Requirements[i].Trap = rules.IsTrap(prober, variable, requirement)
		}
		add(found)
	}
	add(r.searcher.Prober(r.repetitions()).Thorough().NoDependsOn())
	rules.Skipped(r.Pass)
	contract := &diag.Contract{
		Dir: r.Module.Dir, Variables: variables, Skipped: r.result.Findings,
		Requirements: explain.Requirements(all.Requirements), Undecided: explain.Undecided(all.Undecided),
	}
	return contract, ctx.Err()
}

// sitesDecidedBy lists the counts and for_eachs that a variable may decide. For a variable that is null
// by default it adds the other expressions that read it, since a caller who leaves it out meets those.
func (r *run) sitesDecidedBy(name string) []*plan.Site {
	fallback := r.World.VariableInput(r.Module.Variables[name]).Default
	nullByDefault := r.Module.Variables[name].Default != nil && fallback.IsNull()
	var sites []*plan.Site
	for _, j := range r.judged {
		decides := j.Demand.Repeats && j.verdict.Next.Inputs.Full() || slices.Contains(search.Deciding(j.verdict), name)
		if decides && (j.Demand.Repeats || nullByDefault) {
			sites = append(sites, j.Site)
		}
	}
	return sites
}

// repetitions lists the counts and for_eachs.
func (r *run) repetitions() []*plan.Site {
	var sites []*plan.Site
	for _, j := range r.judged {
		if j.Demand.Repeats {
			sites = append(sites, j.Site)
		}
	}
	return sites
}
