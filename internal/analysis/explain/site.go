package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Site words the verdict on a site: a label for an inlay hint, and a sentence for a hover.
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
		told := Finding(p, f)
		site.Verdict, site.Label, site.Detail, site.Trace = diag.Failing, failureLabel(p, f), told.Message, told.Trace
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
		site.Label = inputsLabel(inputs, caller != "")
		site.Detail, site.Trace = argument.Name+" is known at plan time"+ifInputsAre(p, inputs)+".", inputSteps(inputs, site.Expr)
		if suspicion := openSuspicion(assessed); suspicion != nil {
			site.Sampled, site.Label = true, "may be unknown"
			site.Detail = argument.Name + " may be unknown for some inputs, though none of the values that were tried makes the plan fail."
			site.Trace = append(site.Trace, narrate(p, value.UnknownValue, suspicion.Trail.Steps())...)
		}
	default:
		site.Verdict = diag.Known
		site.Keys = keysDigest(assessed.Outcomes)
		if !p.Brief {
			site.Label, site.Detail = knownResults(argument.Name, assessed.Outcomes)
		}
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

// MaxLabel is the most characters in a label. VS Code cuts an inlay hint at 43.
const MaxLabel = 43

// Fitting returns the first of some labels that is short enough, or else the last.
func Fitting(labels ...string) string {
	for _, label := range labels {
		if utf8.RuneCountInString(label) <= MaxLabel {
			return label
		}
	}
	return labels[len(labels)-1]
}

// inputsLabel names the first input that decides an argument, and counts the others.
func inputsLabel(inputs value.Inputs, inChildModule bool) string {
	const plain = "known at plan time"
	names := inputNames(inputs)
	if len(names) == 0 {
		return plain
	}
	name := names[0]
	if inChildModule && inputs[0].Kind == value.Variable {
		name = "the root's " + name // this module may have a variable of the same name
	}
	if len(names) > 1 {
		name += fmt.Sprintf(" and %d more", len(names)-1)
	}
	return Fitting("decided by "+name, plain)
}

// knownResults words the values that an argument has in the instances of its module.
func knownResults(argument string, outcomes []*eval.Outcome) (label, detail string) {
	var sizes []int64 // counts, or numbers of keys
	var others, details []string
	noun, seen := "", map[string]bool{}
	for _, outcome := range outcomes {
		v := outcome.Value.Expand()
		switch {
		case v.Is(value.Private):
			return "known at plan time, not shown", argument + " is known at plan time. " + notShown
		case v.Kind == value.Composite:
			sizes, noun = append(sizes, int64(v.Len())), "key"
			if keys := quantity(v.Len(), noun) + sampleKeys(v); !seen[keys] {
				seen[keys], details = true, append(details, keys)
			}
		case v.Unmarked().Type() == cty.Number && !v.IsNull():
			size, _ := v.Unmarked().AsBigFloat().Int64()
			sizes = append(sizes, size)
		default:
			others = append(others, show(v.Unmarked()))
		}
	}
	sizes, others = slices.Compact(slices.Sorted(slices.Values(sizes))), slices.Compact(slices.Sorted(slices.Values(others)))
	all, different := strings.Join(slices.Concat(numberRanges(sizes), others), " or "), len(sizes)+len(others)
	unit := ""
	if noun == "" {
		details = []string{all}
	} else if unit = " keys"; all == "1" {
		unit = " key"
	}
	label = fmt.Sprintf("= one of %d values", different)
	if len(others) == 0 {
		label = fmt.Sprintf("= %d values from %d to %d%s", different, sizes[0], sizes[len(sizes)-1], unit)
	}
	label = Fitting("= "+all+unit, label)
	if different == 1 && len(details) == 1 {
		return label, argument + " is known at plan time: " + details[0] + "."
	}
	return label, argument + " is known at plan time, and differs between the module's instances: " + enumerate(details) + "."
}

// numberRanges writes sorted numbers, and three or more in a row as "1 to 3".
func numberRanges(numbers []int64) (ranges []string) {
	for first := 0; first < len(numbers); first++ {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		if last-first < 2 {
			ranges = append(ranges, fmt.Sprint(numbers[first]))
		} else {
			ranges, first = append(ranges, fmt.Sprintf("%d to %d", numbers[first], numbers[last])), last
		}
	}
	return ranges
}

// sampleKeys lists the first few keys in brackets, or returns "".
func sampleKeys(collection *value.Value) string {
	var keys []string
	for i := range min(collection.Len(), few) {
		if collection.Shape().Keyed() {
			keys = append(keys, show(cty.StringVal(collection.Keys()[i])))
		} else if element := collection.Part(i); collection.Shape() == value.Set && element.HasOnly(value.PartFromInput) {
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

// ifInputsAre ends a sentence that calls a value known. A reusable module's callers may pass it anything.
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

// inputSteps points at the declarations of inputs. One that has none is shown at use, if that is given.
func inputSteps(inputs value.Inputs, use hcl.Range) []diag.Step {
	var steps []diag.Step
	for _, input := range inputs[:min(len(inputs), few)] {
		text := input.Name + " has no value until the plan runs"
		if input.Kind == value.Variable {
			text = input.Name + " has no value in the files, and is given when the plan runs"
		}
		step := diag.Step{Range: input.Range, Message: text}
		if input.BuiltIn {
			step.Range = cmp.Or(use, input.Range)
		}
		steps = append(steps, step)
	}
	return steps
}

const notShown = "Its value is not shown, as it derives from state or from something sensitive."
