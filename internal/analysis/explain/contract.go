package explain

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Contract says what a module needs of an input. With gaps, some of the module was not analysed.
func Contract(p *plan.Plan, contract plan.Contract, gaps bool) (string, []diag.Step) {
	text, steps := "It may be computed: no count or for_each needs it to be known at plan time.", []diag.Step(nil)
	if gaps {
		text = "No count or for_each that could be analysed needs it to be known at plan time."
	}
	if contract.Undecided {
		text = "It may have to be known at plan time: the search for a count or for_each that needs it gave up."
	}
	if f := contract.Computed; f != nil {
		text = respect(contract) + " must be known at plan time, for the " + f.Site.Argument.Name + " of " + f.Address() + "."
		steps = contractTrace(p, f)
	}
	if f := contract.Null; f != nil {
		text += " A null breaks the " + f.Site.Argument.Name + " of " + f.Address() + "."
	}
	return text, steps
}

var respects = map[plan.Respect]string{
	plan.Whole: "Its value", plan.Nullness: "Whether it is null", plan.Blankness: "Whether it is null, empty or a keyword",
	plan.Length: "Its length", plan.Keys: "Its keys", plan.LengthAndKeys: "Its length, and its keys if it is a map,",
	plan.Elements: "All its elements",
}

func respect(contract plan.Contract) string {
	switch {
	case contract.Respect == plan.Attributes:
		return "Its " + enumerate(contract.Attributes)
	case contract.Attributes != nil:
		return respects[contract.Respect] + " and each element's " + enumerate(contract.Attributes)
	}
	return respects[contract.Respect]
}

// Hint tells the failure that a caller causes by passing a computed value or a null for a variable.
func Hint(p *plan.Plan, code diag.Code, variable *config.Variable, f *plan.Failure) diag.Finding {
	finding := Finding(p, f)
	lead := f.Steps[0].Name + " must be known at plan time: if a caller passes a value that is computed in the same apply, "
	finding.Advice = "Let a separate boolean decide, take the value inside an object, or take a map with fixed keys, so that callers can pass a computed value."
	if f.Problem == value.NullValue {
		lead = "var." + variable.Name + " accepts null, but if a caller passes it, "
		finding.Advice = "Set nullable = false, so that a null selects the default or is refused with a clear message."
	}
	finding.Code, finding.Severity = code, diag.Hint
	finding.Message = lead + f.Site.Argument.Name + " of " + f.Address() + " " + complaint(f) + ", and the plan can fail."
	finding.Address, finding.Range, finding.Sink, finding.Calls = "var."+variable.Name, variable.Header, variable.Header, nil
	finding.Block, finding.Argument, finding.Occurrence, finding.Problem = finding.Address, "", f.Steps[0].Name, ""
	finding.Trace = contractTrace(p, f)
	return finding
}

func contractTrace(p *plan.Plan, f *plan.Failure) []diag.Step {
	origin := f.Step(value.Assumed)
	text := "suppose that a caller computes " + origin.Name
	if f.Problem == value.NullValue {
		text = "suppose that a caller passes null for " + origin.Name
	}
	return append([]diag.Step{{Range: origin.At.Range(), Message: text}}, trace(p, f)...)
}
