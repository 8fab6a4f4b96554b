package explain

import (
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Values says what is known at plan time of something that has a value in each of some instances.
// Those that can be shown share a sentence, which comes last.
func Values(p *plan.Plan, values []*value.Value) []diag.Insight {
	var others []*value.Value
	var shown []string
	for _, v := range values {
		if !isShowable(v) {
			others = append(others, v)
		} else if len(shown) <= few && !slices.Contains(shown, show(v.Unmarked())) {
			shown = append(shown, show(v.Unmarked()))
		}
	}
	if len(shown) == 0 {
		return distinct(p, others, describeValue)
	}
	text, insights := "Known at plan time: ", []diag.Insight(nil)
	if len(others) > 0 {
		text, insights = "In other instances, known at plan time: ", distinct(p, others, describeValue)
	} else if len(shown) > 1 {
		text = "Known at plan time, and differs between instances: "
	}
	if len(shown) > few {
		shown[few] = "…"
	}
	return append(insights, diag.Insight{Text: text + strings.Join(shown, ", ")})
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
	return survey.Unknown == nil && survey.Suspect == nil && !survey.Blurred() && survey.Marks == 0
}

// describeValue says what is known of a value that cannot be shown.
func describeValue(p *plan.Plan, v *value.Value) (string, []diag.Step) {
	if v.Kind == value.Failed {
		return sentence("It cannot be evaluated: " + v.Fault().Why), narrate(p, value.NullValue, v.Trail.Steps())
	}
	survey := value.Examine(v)
	inputs := survey.Inputs.Only(value.Variable, value.Reading, value.Fixed)
	switch {
	case v.Kind == value.Unknown && v.NotNull():
		return describeUnknown(p, "Known only after apply, except that it is not null", v)
	case v.Kind == value.Unknown:
		return describeUnknown(p, "Known only after apply", v)
	case survey.Unknown != nil && v.Shape() == value.Set:
		return describeUnknown(p, "A set with elements that are known only after apply", survey.Unknown)
	case survey.Unknown != nil && v.Shape().Keyed():
		return describeUnknown(p, "Its keys are known at plan time, but some values only after apply", survey.Unknown)
	case survey.Unknown != nil:
		return describeUnknown(p, "Its length is known at plan time, but some elements only after apply", survey.Unknown)
	case survey.Suspect != nil:
		return describeUnknown(p, "For some inputs it is wholly or partly known only after apply"+decidedBy(inputs), survey.Suspect)
	case survey.Unsure != nil:
		return "Not analysed. " + survey.Unsure.Gap().Why, nil
	case survey.Opaque:
		return "Known at plan time" + ifInputsAre(p, inputs) + ".", inputSteps(inputs)
	}
	return "Known at plan time. Its value is not shown, as it derives from state or from something sensitive.", nil
}

func describeUnknown(p *plan.Plan, text string, unknown *value.Value) (string, []diag.Step) {
	steps := unknown.Trail.Steps()
	if unknown.Trail.Doubtful() {
		text += ", as far as can be told"
	}
	if culprit, reason := whyUnknown(p, steps, false); culprit != "" {
		text += ". " + culprit + " makes it so" + because(reason)
	}
	return sentence(text), narrate(p, value.UnknownValue, steps)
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
