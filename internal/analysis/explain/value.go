package explain

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// Value says what is known of a value at plan time.
func Value(p *plan.Plan, v *value.Value) (string, []diag.Step) {
	if v.Kind == value.Failed {
		return sentence("It cannot be evaluated: " + v.Fault().Text), narrate(p, eval.Null, v.Trail.Steps())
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
		return "Not analysed. " + survey.Unsure.Gap().Detail, nil
	case survey.Opaque:
		return "Known at plan time" + decidedBy(inputs) + ".", inputSteps(inputs)
	case survey.Marks != 0:
		return "Known at plan time. Its value is not shown, as it derives from state or from something sensitive.", nil
	}
	return "Known at plan time: " + show(v.Unmarked()), nil
}

func describeUnknown(p *plan.Plan, text string, unknown *value.Value) (string, []diag.Step) {
	steps := unknown.Trail.Steps()
	if unknown.Trail.Doubtful() {
		text += ", as far as can be told"
	}
	if culprit, reason := whyUnknown(p, steps, false); culprit != "" {
		text += ". " + culprit + " makes it so" + because(reason)
	}
	return sentence(text), narrate(p, eval.Unknown, steps)
}

// Read says when a data source is read, given what defers it.
func Read(p *plan.Plan, cause *value.Value) (string, []diag.Step) {
	if cause == nil {
		return "Read during the plan, so its results are known.", nil
	}
	switch survey := value.Examine(cause); {
	case survey.Unknown != nil:
		return "Read only during apply, so its results are unknown.", narrate(p, eval.Unknown, survey.Unknown.Trail.Steps())
	case survey.Suspect != nil:
		return "For some inputs it is read only during apply" + decidedBy(cause.Inputs) + ".", narrate(p, eval.Unknown, survey.Suspect.Trail.Steps())
	case survey.Unsure != nil:
		return "Not analysed. " + survey.Unsure.Gap().Detail, nil
	}
	return Read(p, nil)
}
