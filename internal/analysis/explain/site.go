package explain

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Site tells the verdict on a site.
func Site(p *plan.Plan, verdict *plan.Verdict) diag.Site {
	argument, assessed, failures := verdict.Site.Argument, verdict.Next, verdict.Failures
	caller := verdict.Site.Node.Address()
	site := diag.Site{
		Argument: verdict.Site.Path, Range: argument.Range(), Expr: argument.Expr.Range(),
		Root: p.Module.Dir, Caller: caller, Address: verdict.Site.Address(), NeedsWorkspace: assessed.NeedsWorkspace,
	}
	switch {
	case len(failures) > 0 && failures[0].Engines == nil:
		f := failures[0]
		site.Verdict, site.Label, site.Detail, site.Trace = diag.Failing, failureLabel(p, f), message(p, f), trace(p, f)
	case len(assessed.Outcomes) == 0:
		site.Verdict, site.Label = diag.Unreached, "module has no instances"
		site.Detail = caller + " has no instances, so the plan does not evaluate this."
	case !verdict.Site.Demand.Repeats:
		site.Verdict, site.Detail = diag.Known, "The plan accepts it, but an older engine does not."
	case assessed.Gap != nil:
		site.Verdict, site.Label, site.Reason, site.Detail = diag.Unsure, "not analysed", string(assessed.Gap.Reason), assessed.Gap.Why
		if assessed.Gap.Range.Filename != "" {
			site.Trace = []diag.Step{{Range: assessed.Gap.Range, Message: string(assessed.Gap.Reason)}}
		}
	case slices.ContainsFunc(assessed.Outcomes, func(o *eval.Outcome) bool { return !o.Exact() }):
		if site.Verdict = diag.Opaque; p.Brief {
			break
		}
		inputs := assessed.Inputs.Only(value.Variable, value.Reading, value.Fixed)
		site.Label = "known at plan time"
		site.Detail, site.Trace = argument.Name+" is known at plan time"+ifInputsAre(p, inputs)+".", inputSteps(inputs)
		if suspicion := openSuspicion(assessed); suspicion != nil {
			site.Sampled, site.Label = true, "may be unknown"
			site.Detail = argument.Name + " may be unknown for some inputs, though none of the values that were tried makes the plan fail."
			site.Trace = append(site.Trace, narrate(p, value.UnknownValue, suspicion.Trail.Steps())...)
		}
		if names := inputNames(inputs); len(names) > 0 {
			if caller != "" && inputs[0].Kind == value.Variable {
				names[0] = "the root's " + names[0] // this module may have a variable of the same name
			}
			site.Label = "depends on " + names[0] + strings.Repeat(", …", min(1, len(names)-1))
		}
	default:
		site.Verdict = diag.Known
		site.Keys = keysDigest(assessed.Outcomes)
		site.Label, site.Detail = knownResults(argument.Name, assessed.Outcomes)
	}
	if isLiteral(argument.Expr) && site.Verdict != diag.Failing {
		site.Label = ""
	}
	return site
}

// openSuspicion returns an outcome that may be unknown although no replay failed, or nil. A replay
// tries every value of a boolean, but only some of any other input.
func openSuspicion(assessed *plan.Assessment) *eval.Outcome {
	i := slices.IndexFunc(assessed.Outcomes, func(o *eval.Outcome) bool { return o.Problem == value.UnknownValue })
	if i < 0 || !slices.ContainsFunc(assessed.Suspects.WithoutHints(), func(input *value.Input) bool { return input.Type != cty.Bool }) {
		return nil
	}
	return assessed.Outcomes[i]
}

// isLiteral reports whether an expression shows its own value, or its own keys.
func isLiteral(expr hclsyntax.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return true
	case *hclsyntax.TemplateExpr:
		return expr.IsStringLiteral()
	case *hclsyntax.ObjectConsExpr:
		return !slices.ContainsFunc(expr.Items, func(item hclsyntax.ObjectConsItem) bool { return len(item.KeyExpr.Variables()) > 0 })
	}
	return false
}

func failureLabel(p *plan.Plan, f *plan.Failure) string {
	label := string(f.Problem)
	if f.Problem == value.UnknownValue {
		label = "known after apply"
	}
	switch {
	case f.NewEnvironment:
		return label + " in a new environment"
	case p.Severity(f) != diag.Error:
		return "may be " + string(f.Problem)
	}
	return label
}

// knownResults words the values that an argument has in the instances of its module.
func knownResults(argument string, outcomes []*eval.Outcome) (label, detail string) {
	var labels, details []string
	for _, outcome := range outcomes {
		v := outcome.Value.Expand()
		if v.Is(value.Private) {
			return "known", argument + " is known at plan time. Its value is not shown, as it derives from state or from something sensitive."
		}
		if len(labels) > few {
			continue
		}
		var short, long string
		if v.Kind == value.Composite {
			if short = quantity(v.Len(), "key"); len(details) <= few {
				long = short + sampleKeys(v)
			}
		} else {
			short = show(v.Unmarked())
			long = short
		}
		if !slices.Contains(labels, short) {
			labels = append(labels, short)
		}
		if len(details) <= few && !slices.Contains(details, long) {
			details = append(details, long)
		}
	}
	if len(details) == 1 {
		return "= " + labels[0], argument + " is known at plan time: " + details[0] + "."
	}
	return "= " + strings.Join(labels[:min(len(labels), few)], " or "),
		argument + " is known at plan time, and differs between the module's instances: " + strings.Join(details[:min(len(details), few)], "; ") + "."
}

// sampleKeys lists the first few keys in brackets, or returns "".
func sampleKeys(collection *value.Value) string {
	var keys []string
	for i := range min(collection.Len(), few) {
		if collection.Shape().Keyed() {
			keys = append(keys, show(cty.StringVal(collection.Keys()[i])))
		} else if element := collection.Part(i); collection.Shape() == value.Set && element.Traits()&^value.HasInputs == 0 {
			keys = append(keys, show(element.Unmarked()))
		}
	}
	if len(keys) == 0 {
		return ""
	}
	if collection.Len() > len(keys) {
		keys = append(keys, "…")
	}
	return " (" + strings.Join(keys, ", ") + ")"
}

// ifInputsAre is decidedBy for what is known. A module that nobody in sight calls may be passed anything.
func ifInputsAre(p *plan.Plan, inputs value.Inputs) string {
	if names := inputNames(inputs.Only(value.Variable)); p.Reusable && len(names) > 0 {
		return ", unless a caller passes a computed value. It is decided by " + enumerate(inputNames(inputs))
	}
	return decidedBy(inputs)
}

func decidedBy(inputs value.Inputs) string {
	if names := inputNames(inputs); len(names) > 0 {
		return ", and decided by " + enumerate(names)
	}
	return ""
}

func inputNames(inputs value.Inputs) []string {
	var names []string
	for _, input := range inputs {
		if !slices.Contains(names, input.Name) {
			names = append(names, input.Name)
		}
	}
	return names
}

func inputSteps(inputs value.Inputs) []diag.Step {
	var steps []diag.Step
	for _, input := range inputs[:min(len(inputs), few)] {
		text := input.Name + " is known to the plan, but not before"
		if input.Kind == value.Variable {
			text = input.Name + " is given when the plan runs"
		}
		steps = append(steps, diag.Step{Range: input.Range, Message: text})
	}
	return steps
}
