package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Requirements gathers what the sites need into one line for each input and need.
func Requirements(all []plan.Requirement) []diag.Requirement {
	var lines []diag.Requirement
	for _, group := range byInputAndNeed(all) {
		line := diag.Requirement{Input: group[0].Path, Needs: group[0].Need, When: alternatives(group)}
		for _, r := range group {
			line.Sinks, line.Trap = append(line.Sinks, r.Sink), line.Trap || r.Trap
		}
		if input := group[0].Input; input != nil {
			line.Variable = strings.TrimPrefix(input.Root().Name, "var.")
		}
		line.Sinks = sorted(line.Sinks)
		lines = append(lines, line)
	}
	return lines
}

// Undecided gathers the sites at which the search gave up into one line for each input.
func Undecided(all []plan.Undecided) []diag.Requirement {
	var lines []diag.Requirement
	for _, u := range all {
		i := slices.IndexFunc(lines, func(line diag.Requirement) bool { return line.Input == u.Path })
		if i < 0 {
			i, lines = len(lines), append(lines, diag.Requirement{Input: u.Path})
		}
		lines[i].Sinks = sorted(append(lines[i].Sinks, u.Site.Argument.Expr.Range()))
	}
	return lines
}

func sorted(ranges []hcl.Range) []hcl.Range {
	slices.SortFunc(ranges, func(a, b hcl.Range) int {
		return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Start.Byte, b.Start.Byte))
	})
	return slices.Compact(ranges)
}

func byInputAndNeed(all []plan.Requirement) [][]plan.Requirement {
	var groups [][]plan.Requirement
	for _, r := range all {
		i := slices.IndexFunc(groups, func(group []plan.Requirement) bool { return group[0].Path == r.Path && group[0].Need == r.Need })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

// alternatives words the conditions of some requirements, without those that another one covers.
func alternatives(group []plan.Requirement) []string {
	var all [][]string
	for _, r := range group {
		all = append(all, clauses(r.Conditions))
	}
	slices.SortStableFunc(all, func(a, b []string) int { return len(a) - len(b) })
	var kept [][]string
	var texts []string
	for _, conditions := range all {
		covers := func(fewer []string) bool {
			return !slices.ContainsFunc(fewer, func(c string) bool { return !slices.Contains(conditions, c) })
		}
		if len(conditions) == 0 {
			return nil
		}
		if !slices.ContainsFunc(kept, covers) {
			kept, texts = append(kept, conditions), append(texts, enumerate(conditions))
		}
	}
	return texts
}

// Contract says in a hover what a module needs of one variable. With gaps, some of the module was not analysed.
func Contract(p *plan.Plan, contract plan.Contract, gaps bool) (string, []diag.Step) {
	var sentences []string
	var steps []diag.Step
	for _, group := range byInputAndNeed(contract.Requirements) {
		r := slices.MinFunc(group, func(a, b plan.Requirement) int { return len(a.Conditions) - len(b.Conditions) })
		sentences = append(sentences, requirement(r))
		if steps == nil && r.Problem == value.UnknownValue {
			steps = contractTrace(p, r.Failure)
		}
	}
	if steps == nil {
		sentences = slices.Insert(sentences, 0, mayBeComputed(contract, gaps))
	}
	return strings.Join(sentences, " "), steps
}

func mayBeComputed(contract plan.Contract, gaps bool) string {
	switch {
	case len(contract.Undecided) > 0:
		return "It may have to be known at plan time: the search for a count or for_each that needs it gave up."
	case gaps:
		return "No count or for_each that could be analysed needs it to be known at plan time."
	}
	return "It may be computed: no count or for_each needs it to be known at plan time."
}

// requirement is a sentence such as "Its keys must be known at plan time, for the for_each of aws_subnet.a."
func requirement(r plan.Requirement) string {
	site := "the " + r.Site.Path + " of " + r.Site.Address()
	if len(r.Conditions) > 0 {
		site += " (when " + enumerate(clauses(r.Conditions)) + ")"
	}
	isWhole := !strings.ContainsAny(r.Path, ".[")
	it, its := r.Path, "The "+string(r.Need)+" of "+r.Path
	if isWhole {
		it, its = "it", "Its "+string(r.Need)
	}
	switch r.Need {
	case diag.NotNull:
		return "A null breaks " + site + "."
	case diag.NotSensitive:
		return "A sensitive value breaks " + site + "."
	case diag.KnownNullness:
		its = "Whether " + it + " is null"
	case diag.KnownEmptiness:
		its = "Whether " + it + " is null or empty"
	}
	return its + " must be known at plan time, for " + site + "."
}

// Hint tells, at a variable, of the failure that a caller causes by passing a computed value or a null.
func Hint(p *plan.Plan, code diag.Code, variable *config.Variable, r plan.Requirement) diag.Finding {
	finding := HintAtSite(p, code, r)
	finding.Address, finding.Range, finding.Sink, finding.Calls = "var."+variable.Name, variable.Header, variable.Header, nil
	finding.Block, finding.Argument = finding.Address, ""
	return finding
}

// HintAtSite tells of a requirement at the count or for_each that has it.
func HintAtSite(p *plan.Plan, code diag.Code, r plan.Requirement) diag.Finding {
	finding := Finding(p, r.Failure)
	var trap, lead string
	switch r.Need {
	case diag.NoDependsOn:
		trap = "a depends_on on this module defers the read of " + r.Step(value.Deferred).Name
		lead = "If its target has a change pending, "
		finding.Advice = "Keep what is read out of the keys and the count, or let callers pass it in as a variable."
	case diag.NotNull:
		trap, lead = "var."+r.Path+" accepts null", "If a caller passes null, "
		finding.Advice = "Set nullable = false, so that a null selects the default or is refused with a clear message."
	default:
		trap = "var." + r.Path + " must be known at plan time"
		lead = "If a caller passes a value that is computed in the same apply, "
		finding.Advice = "Let a separate boolean decide, take the value inside an object, or take a map with fixed keys, " +
			"so that callers can pass a computed value."
	}
	finding.Code, finding.Severity, finding.Problem, finding.Occurrence = code, diag.Hint, "", cmp.Or(r.Path, "depends_on")
	finding.Say("A caller's plan can fail", []string{trap}, lead+r.Site.Argument.Name+" of "+r.Site.Address()+" "+complaint(r.Failure)+".")
	finding.Range = p.Editable(r.Sink, r.Site.Node)
	finding.Sink, finding.Trace = finding.Range, contractTrace(p, r.Failure)
	return finding
}

func contractTrace(p *plan.Plan, f *plan.Failure) []diag.Step {
	origin := f.Step(value.Assumed)
	first := diag.Step{Range: origin.At.Range(), Message: "suppose that a caller computes " + origin.Name}
	switch {
	case origin.Name == p.World.CallerInput().Name:
		first.Range = f.Step(value.Deferred).At.Range()
		first.Message = "suppose that the call has a depends_on whose target changes"
	case f.Problem == value.NullValue:
		first.Message = "suppose that a caller passes null for " + origin.Name
	}
	return append([]diag.Step{first}, trace(p, f)...)
}
