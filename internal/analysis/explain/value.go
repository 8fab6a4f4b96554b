package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Values says what is known at plan time of a subject, such as local.name, given its value in each
// instance. The values that can be shown share a sentence, which comes last.
func Values(p *plan.Plan, subject string, values []*value.Value) []diag.Insight {
	describe := func(p *plan.Plan, v *value.Value) (string, []diag.Step) { return describeValue(p, subject, v) }
	var others []*value.Value
	var constants []cty.Value
	for _, v := range values {
		if isShowable(v) {
			constants = append(constants, v.Unmarked())
		} else {
			others = append(others, v)
		}
	}
	if len(constants) == 0 {
		return distinct(p, others, describe)
	}
	shown := showDistinct(constants)
	text, insights := "Known at plan time: ", []diag.Insight(nil)
	if len(others) > 0 {
		text, insights = "In other instances, known at plan time: ", distinct(p, others, describe)
	} else if len(shown) > 1 {
		text = "Known at plan time, and differs between instances: "
	}
	if len(shown) > few {
		shown = append(shown[:few], fmt.Sprintf("and %d more", len(shown)-few))
	}
	return append(insights, diag.Insight{Text: text + strings.Join(shown, ", ")})
}

// showDistinct writes each different constant once.
func showDistinct(constants []cty.Value) (shown []string) {
	seen := map[string]bool{}
	for _, constant := range constants {
		if text := show(constant); !seen[text] {
			seen[text], shown = true, append(shown, text)
		}
	}
	return shown
}

// Reads says when the instances of a data source are read, given what defers each.
func Reads(p *plan.Plan, causes []*value.Value) []diag.Insight {
	return distinct(p, causes, describeRead)
}

// Gap says why something was not analysed.
func Gap(gap *value.Gap) diag.Insight { return diag.Insight{Text: "Not analysed. " + gap.Why} }

// distinct describes values, leaving out repeats, and says so if it stops early.
func distinct(p *plan.Plan, values []*value.Value, describe func(*plan.Plan, *value.Value) (string, []diag.Step)) []diag.Insight {
	if len(values) == 0 {
		return []diag.Insight{{Text: "It has no instances, so the plan does not evaluate it."}}
	}
	var insights []diag.Insight
	for _, v := range values {
		text, trace := describe(p, v)
		switch {
		case slices.ContainsFunc(insights, func(other diag.Insight) bool { return other.Text == text }):
		case len(insights) == few:
			return append(insights, diag.Insight{Text: "Further instances differ, and are not listed."})
		default:
			insights = append(insights, diag.Insight{Text: text, Trace: trace})
		}
	}
	return insights
}

func isShowable(v *value.Value) bool {
	if v.Kind == value.Failed {
		return false
	}
	survey := value.Examine(v)
	return survey.Unknown == nil && survey.Suspect == nil && !survey.HidesParts() && survey.Marks == 0
}

// describeValue says what is known of a value that cannot be shown whole.
func describeValue(p *plan.Plan, subject string, v *value.Value) (string, []diag.Step) {
	if v.Kind == value.Failed {
		return sentence("It cannot be evaluated: " + v.Fault().Why), narrate(p, value.NullValue, v.Trail.Steps())
	}
	text, trace := whyNotShown(p, subject, v)
	if hasOutline(v) {
		text += " So far: " + outline(v, maxOutlineDepth)
	}
	return text, trace
}

func whyNotShown(p *plan.Plan, subject string, v *value.Value) (string, []diag.Step) {
	survey := value.Examine(v)
	inputs := survey.Inputs.Only(value.Variable, value.Reading, value.Fixed)
	text, unknown := "", survey.Unknown
	switch {
	case v.Kind == value.Unknown && v.NotNull():
		text, unknown = "Known only after apply, except that it is not null", v
	case v.Kind == value.Unknown:
		text, unknown = "Known only after apply", v
	case unknown != nil && v.Shape() == value.Set:
		text = "A set with elements that are known only after apply"
	case unknown != nil && v.Shape().Keyed():
		text = "Its keys are known at plan time, but some values only after apply"
	case unknown != nil:
		text = "Its length is known at plan time, but some elements only after apply"
	case survey.Suspect != nil:
		text, unknown = "For some inputs it is wholly or partly known only after apply"+decidedBy(inputs), survey.Suspect
	case survey.Unsure != nil:
		return "Not analysed. " + survey.Unsure.Gap().Why, nil
	case survey.Opaque:
		return "Known at plan time" + ifInputsAre(p, inputs) + ".", inputSteps(inputs, hcl.Range{})
	default:
		return "Known at plan time. " + notShown, nil
	}
	steps := unknown.Trail.Steps()
	if unknown.Trail.Doubtful() {
		text += ", as far as can be told"
	}
	// A subject such as aws_iam_role.a.arn is its own cause.
	culprit, reason := whyUnknown(p, steps, false)
	if culprit != "" && !strings.HasSuffix(culprit, subject) {
		text += ". The cause is " + culprit
	}
	return sentence(text + because(reason)), narrate(p, value.UnknownValue, steps)
}

// maxOutlineDepth is how many levels of lists and objects an outline opens.
const maxOutlineDepth = 2

// hasOutline reports whether a value is a list or object whose elements, and keys, can be told.
func hasOutline(v *value.Value) bool {
	return v.Kind == value.Composite && !v.Partial() && v.Marks == 0 && v.Shape() != value.Set
}

// outline writes a value as a plan would: { name = "a", arn = (known after apply) }.
func outline(v *value.Value, depth int) string {
	switch {
	case isShowable(v):
		return show(v.Unmarked())
	case v.Kind == value.Unknown:
		return "(known after apply)"
	case v.Marks != 0:
		return "(not shown)"
	case v.Kind == value.Opaque:
		return "(known at plan time)"
	case depth == 0 || !hasOutline(v):
		return "…"
	}
	var parts []string
	for i := range min(v.Len(), few) {
		part := outline(v.Element(i), depth-1)
		if v.Shape().Keyed() {
			part = show(cty.StringVal(v.Keys()[i])) + " = " + part
		}
		parts = append(parts, part)
	}
	if v.Len() > few {
		parts = append(parts, fmt.Sprintf("and %d more", v.Len()-few))
	}
	if v.Shape().Keyed() {
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func describeRead(p *plan.Plan, cause *value.Value) (string, []diag.Step) {
	if cause == nil {
		return "Read during the plan, so its results are known.", nil
	}
	switch survey := value.Examine(cause); {
	case survey.Unknown != nil:
		return "Read only during apply, so its results are unknown.", narrate(p, value.UnknownValue, survey.Unknown.Trail.Steps())
	case survey.Suspect != nil:
		return "For some inputs it is read only during apply" + decidedBy(cause.Inputs) + ".", narrate(p, value.UnknownValue, survey.Suspect.Trail.Steps())
	case survey.Unsure != nil:
		return "Not analysed. " + survey.Unsure.Gap().Why, nil
	}
	return describeRead(p, nil)
}
