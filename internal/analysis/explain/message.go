package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// say words a failure about a value: the verdict and the culprit, then why, when and where.
func say(p *plan.Plan, f *plan.Failure, finding *diag.Finding) {
	clauses, details := culpritOf(p, f)
	if input := mapInput(f); input != nil && f.Problem == value.UnknownValue {
		details = append(details, "The module's input "+input.Name+" takes computed values under fixed keys.")
	}
	finding.Say(verdict(p, f), clauses, append(details, when(p, f), whereAndWhat(f), certainty(p, f))...)
}

// verdict starts a headline.
func verdict(p *plan.Plan, f *plan.Failure) string {
	switch {
	case f.Engines != nil:
		return "Older engines fail"
	case f.NewEnvironment:
		return "First plan fails"
	case f.Trail.Doubtful():
		return "Plan may fail"
	case p.Severity(f) != diag.Error:
		return "Plan can fail"
	}
	return "Plan fails"
}

// when is a sentence on the circumstances of a failure, or "" if the verdict says it all.
func when(p *plan.Plan, f *plan.Failure) string {
	if text := circumstances(p, f); text != fails && text != mayFail {
		return sentence(text)
	}
	return ""
}

const fails, mayFail = "The plan fails", "The plan may fail"

// certainty is a sentence on what is in doubt, or else on whether the failure is new. It may be "".
func certainty(p *plan.Plan, f *plan.Failure) string {
	var doubts []string
	for _, step := range f.Steps {
		if step.Note != nil && step.Note.Doubt != "" && !slices.Contains(doubts, step.Note.Doubt) {
			doubts = append(doubts, step.Note.Doubt)
		}
	}
	switch {
	case len(doubts) > 0:
		return "This is not certain: " + strings.Join(doubts, "; ") + "."
	case f.New && p.BaseIsApplied():
		return "This is new since " + p.Base.Name() + "."
	}
	return ""
}

// sentence ends a clause with a full stop. It leaves the first letter, which may be a name's.
func sentence(clause string) string { return strings.TrimSuffix(clause, ".") + "." }

// capitalised makes a sentence of a clause. A first word that is code, as var.id and join() are, stays.
func capitalised(clause string) string {
	if clause == "" {
		return ""
	}
	if first, _, _ := strings.Cut(clause, " "); slices.Contains(openingWords, first) {
		clause = strings.ToUpper(clause[:1]) + clause[1:]
	}
	return sentence(clause)
}

var openingWords = strings.Fields("a all an at each in it its no null on one only that the there these this two")

func circumstances(p *plan.Plan, f *plan.Failure) string {
	text := fails
	switch remote := p.MayExistRemotely(f); {
	case f.Engines != nil:
		oldest, newest := f.Engines[0], f.Engines[len(f.Engines)-1]
		text += fmt.Sprintf(" on %s %d.%d", oldest.Product.Title(), oldest.Major, oldest.Minor)
		if newest != oldest {
			text += fmt.Sprintf(" to %d.%d", newest.Major, newest.Minor)
		}
		text += " (which required_version allows)"
	case f.NewEnvironment:
		text = inNewEnvironment(p, f)
	case f.Trail.Doubtful():
		text = mayFail
	case remote != nil && (p.FirstApply || remote.Kind != value.Created):
		text += " on a first apply"
	case remote != nil:
		text += " if " + brief(remote.Name) + " is not yet in the remote state"
	case f.HiddenBy != "":
		text += " here too, once " + f.HiddenBy + " is mended"
	case p.FailsAtBase(f):
		text += " if it does for " + p.Base.Name() + ", as the change is not the cause"
	}
	if f.Defaults {
		text += " with the variables' defaults"
	}
	if len(f.AnyValueOf) > 0 {
		text += " for any value of " + enumerate(inputNames(f.AnyValueOf))
	}
	if len(f.Conditions) > 0 {
		text += " when " + enumerate(clauses(f.Conditions))
	}
	return text
}

// inNewEnvironment words a failure that only the existing resources prevent.
func inNewEnvironment(p *plan.Plan, f *plan.Failure) string {
	text := "The plan works today, but fails in a new environment"
	if f.UnsureToday {
		text = "The plan fails in a new environment"
	}
	if dependsOn := f.Step(value.DependsOn); dependsOn != nil {
		text += ", and whenever " + quote(p, *dependsOn) + " has a change pending"
	}
	return text
}

func clauses(conditions []plan.Condition) []string {
	texts := make([]string, len(conditions))
	for i, c := range conditions {
		texts[i] = clause(c)
	}
	return texts
}

// clause words a condition, to follow "when" or "suppose that".
func clause(c plan.Condition) string {
	name := c.Input.Name
	switch {
	case c.Form == eval.Present:
		return name + " is not null"
	case c.Form == eval.Absent:
		return name + " is left out"
	case c.Key != "" && !c.Input.Sensitive:
		return name + " has the key " + show(cty.StringVal(c.Key))
	case c.Key != "":
		return name + " has a certain key"
	case c.Form == eval.Sized && c.Len == 0:
		return name + " is empty"
	case c.Form == eval.Sized && c.Len == 1 && c.OrMore:
		return name + " is not empty"
	case c.Form == eval.Sized && c.OrMore:
		return fmt.Sprintf("%s has %d or more elements", name, c.Len)
	case c.Form == eval.Sized:
		return name + " has " + quantity(c.Len, "element")
	case c.Constant.RawEquals(eval.SampleDocument):
		return name + " is the text of an object that is not empty"
	case c.AnyText:
		return name + " is some text, such as " + show(cty.StringVal(plan.SampleText))
	case c.Input.Sensitive && !c.Constant.IsNull() && !c.Constant.RawEquals(cty.StringVal("")):
		return name + " has a certain value"
	}
	return name + " is " + show(c.Constant)
}

func complaint(f *plan.Failure) string {
	switch {
	case f.Problem == value.UnknownValue && f.Static:
		return "is needed before the plan"
	case f.Problem == value.UnknownValue:
		return "is not known until apply"
	case f.Problem == value.SensitiveValue && f.Why != "":
		return "is sensitive, and " + f.Why
	case f.Problem == value.SensitiveValue:
		return "is sensitive, and its keys would show in instance addresses"
	case f.Problem == value.InvalidValue:
		return "is not valid, because " + f.Why
	case f.Why != "" && f.Site.Block.Kind == config.InputVariable && f.Site.Role == config.Content:
		return "is null, but " + f.Why
	case f.Why != "":
		return "cannot be worked out, because " + f.Why
	}
	return "is null"
}

func makesSet(step value.Step) bool {
	return step.Kind == value.Type || step.Kind == value.Function && (step.Name == "toset" || strings.HasPrefix(step.Name, "set"))
}
