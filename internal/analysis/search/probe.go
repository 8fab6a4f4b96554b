package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Prober calls a reusable module as its callers might, to find what some of its sites need from them.
type Prober struct {
	*Searcher
	// PassesOn says whether the module hands the variable to a resource. It is nil unless a rule had to know.
	PassesOn *bool

	sites []*plan.Site
	// steps is the budget of each question that it is asked.
	steps  int
	budget *budget
	found  plan.Contract
}

// Prober returns a prober of the sites that one variable, or a depends_on of the call, has an effect on.
func (s *Searcher) Prober(sites []*plan.Site) *Prober {
	return &Prober{Searcher: s, sites: sites, steps: Steps}
}

// Deciding names the root variables that the verdict on a site depends on.
func Deciding(verdict *plan.Verdict) []string {
	var names []string
	for _, input := range verdict.Next.Inputs.WithArguments().Only(value.Variable) {
		if name := VariableName(input.Root()); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// VariableName is the name of the variable that a root input is.
func VariableName(root *value.Input) string { return strings.TrimPrefix(root.Name, "var.") }

// answer runs a search on a fresh budget, and returns what it found.
func (p *Prober) answer(search func()) plan.Contract {
	p.budget, p.found = p.newBudget(p.steps), plan.Contract{}
	search()
	p.found.Undecided = slices.DeleteFunc(p.found.Undecided, func(u plan.Undecided) bool {
		return slices.ContainsFunc(p.found.Requirements, func(r plan.Requirement) bool { return r.Site == u.Site })
	})
	return p.found
}

// NotNull finds the sites that a null for the variable breaks.
func (p *Prober) NotNull(variable *config.Variable) []plan.Requirement {
	at := p.wholeOf(variable)
	if at.input.NeverNull {
		return nil
	}
	null := value.Of(cty.NullVal(cty.DynamicPseudoType))
	return p.answer(func() { p.require(diag.NotNull, p.try(at, null, value.NullValue)) }).Requirements
}

// NotSensitive finds the sites that refuse a sensitive value for the variable.
func (p *Prober) NotSensitive(variable *config.Variable) []plan.Requirement {
	at := p.wholeOf(variable)
	at.sites = slices.DeleteFunc(slices.Clone(at.sites), func(site *plan.Site) bool {
		return site.Demand.Codes[value.SensitiveValue] == ""
	})
	secret := value.NewOpaque(at.input.Type, nil).WithMarks(value.Sensitive)
	return p.answer(func() { p.require(diag.NotSensitive, p.try(at, secret, value.SensitiveValue)) }).Requirements
}

// MindsDependsOn reports whether a depends_on of the call may make a site unknown.
func (s *Searcher) MindsDependsOn(site *plan.Site) bool {
	at := part{input: s.World.CallerInput()}
	if s.waiting == nil {
		s.waiting = s.Next.Suppose(at.call(unknown(at.input, cty.DynamicPseudoType)))
	}
	return at.suspected(plan.Observe(s.waiting, site), value.UnknownValue)
}

// NoDependsOn finds the sites that fail if a depends_on of the call defers the module's data sources.
func (p *Prober) NoDependsOn() plan.Contract {
	// These sites have little in common, so one that leads nowhere must leave steps for the others.
	at := part{input: p.World.CallerInput(), sites: p.sites, stepsPerSite: p.steps / 4}
	return p.answer(func() {
		failing := p.try(at, unknown(at.input, cty.DynamicPseudoType), value.UnknownValue)
		for i := range failing {
			failing[i].Input = nil
		}
		p.require(diag.NoDependsOn, failing)
	})
}

// HasWayOut reports whether a failure needs an optional flag or number to be left null, and goes away
// whatever that is set to. The author has then provided for callers who compute the input:
//
//	count = coalesce(var.has_key, var.key_arn != null) ? 1 : 0
func (p *Prober) HasWayOut(r plan.Requirement) bool {
	settings := map[cty.Type][]cty.Value{cty.Bool: {cty.True, cty.False}, cty.Number: {cty.NumberIntVal(1), cty.Zero}}
	last := len(r.Call) - 1
	return slices.ContainsFunc(r.Conditions, func(c plan.Condition) bool {
		if c.Form != eval.Equals || !c.Constant.IsNull() || !c.Input.Type.IsPrimitiveType() || settings[c.Input.Type] == nil {
			return false
		}
		return !slices.ContainsFunc(settings[c.Input.Type], func(setting cty.Value) bool {
			at := part{input: r.Call[last].Input, around: r.Call[:last], sites: []*plan.Site{r.Site}, onlyWhether: true}
			at = at.with(eval.Binding{Input: c.Input, Constant: setting})
			result := p.answer(func() { p.require(r.Need, p.try(at, r.Call[last].Value, r.Problem)) })
			return len(result.Requirements)+len(result.Undecided) > 0
		})
	})
}

// part is a variable or something inside one, with the sites to try it at.
type part struct {
	input *value.Input
	path  string
	// around makes the objects and collections that hold it exist.
	around []eval.Binding
	sites  []*plan.Site
	// likely has conditions under which a site failed before, which spare a search if it does again.
	likely map[*plan.Site][]plan.Condition
	// onlyWhether means that the conditions of a failure are not wanted.
	onlyWhether bool
	// stepsPerSite, if set, bounds the search at each site.
	stepsPerSite int
}

func (p *Prober) wholeOf(variable *config.Variable) part {
	return part{input: p.World.VariableInput(variable), path: variable.Name, sites: p.sites}
}

func (at part) with(binding eval.Binding) part {
	at.around = append(slices.Clip(at.around), binding)
	return at
}

// inner returns an attribute or element of the part. step is what it adds to the path.
func (at part) inner(input *value.Input, step string, sites []*plan.Site) part {
	return part{input: input, path: at.path + step, around: at.around, sites: sites}
}

// only keeps the sites of some requirements.
func (at part) only(requirements []plan.Requirement) part {
	at.sites, at.likely = nil, map[*plan.Site][]plan.Condition{}
	for _, r := range requirements {
		at.sites, at.likely[r.Site] = append(at.sites, r.Site), r.Conditions
	}
	return at
}

// call returns the bindings of a call that passes a value for the part.
func (at part) call(given *value.Value) []eval.Binding {
	return at.with(eval.Binding{Input: at.input, Form: eval.Given, Value: given}).around
}

// causes reports whether a value's way starts at the part.
func (at part) causes(steps []value.Step) bool {
	return len(steps) > 0 && steps[0].Kind == value.Assumed && steps[0].Name == at.input.Name
}

// suspected reports whether the part may give a site the problem, for some values of the other inputs.
func (at part) suspected(seen *plan.Assessment, problem value.Problem) bool {
	return slices.ContainsFunc(seen.Outcomes, func(o *eval.Outcome) bool {
		return o.Problem == problem && at.causes(o.Trail.Steps())
	})
}

// try passes a value for a part, and returns a requirement with no Need yet for each site that this
// value gives the problem, with some values of the other inputs.
func (p *Prober) try(at part, given *value.Value, problem value.Problem) []plan.Requirement {
	call := at.call(given)
	e := p.Next.Suppose(call)
	var failing []plan.Requirement
	for _, site := range at.sites {
		f, complete := p.tryAt(e, at, site, problem)
		if f != nil {
			failing = append(failing, plan.Requirement{Input: at.input, Path: at.path, Failure: f, Call: call})
		} else if !complete {
			p.found.Undecided = append(p.found.Undecided, plan.Undecided{Path: at.path, Site: site})
		}
	}
	return failing
}

func (p *Prober) tryAt(e *eval.Evaluator, at part, site *plan.Site, problem value.Problem) (f *plan.Failure, complete bool) {
	if p.budget.spent() {
		return nil, false
	}
	caused := func(f *plan.Failure) bool { return f.Problem == problem && at.causes(f.Steps) }
	seen := plan.Observe(e, site)
	if i := slices.IndexFunc(seen.Failures, caused); i >= 0 {
		return seen.Failures[i], true
	}
	if !seen.Suspected || !at.suspected(seen, problem) {
		return nil, true
	}
	again := plan.Observe(under(e, at.likely[site]), site).Failures
	if i := slices.IndexFunc(again, caused); i >= 0 {
		again[i].Conditions = at.likely[site]
		return again[i], true
	}
	found := p.replay(e, site, caused, min(stepsFor(seen), cmp.Or(at.stepsPerSite, p.steps), p.budget.left()))
	if at.onlyWhether {
		f, _ = found.search(nil, seen)
	} else {
		f = found.reproduce(seen)
	}
	// A replay tries every value of a bool, but only some of any other input.
	isSampled := func(input *value.Input) bool { return input.Type != cty.Bool }
	return f, !found.inconclusive && !slices.ContainsFunc(seen.Suspects.WithoutHints(), isSampled)
}

// under returns the evaluation in which some conditions hold.
func under(e *eval.Evaluator, conditions []plan.Condition) *eval.Evaluator {
	for _, c := range conditions {
		e = e.Narrow(c.Binding)
	}
	return e
}

func (p *Prober) require(need diag.Need, failing []plan.Requirement) {
	for _, r := range failing {
		r.Need = need
		p.found.Requirements = append(p.found.Requirements, r)
	}
}

// unknown is a value that a caller computes for an input, or for a part of it.
func unknown(input *value.Input, ty cty.Type) *value.Value {
	origin := value.Step{Kind: value.Assumed, At: value.Span(input.Range), Name: input.Name}
	return value.NewUnknown(cty.UnknownVal(ty), value.Begin(origin))
}
