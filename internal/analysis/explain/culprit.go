package explain

import (
	"strings"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// culpritOf says what makes an argument fail. The clauses are for the headline, the fullest first,
// and the details are the sentences that follow it.
func culpritOf(p *plan.Plan, f *plan.Failure) (clauses, details []string) {
	argument := f.Site.Path
	if kind := f.Site.Block.Kind; (kind == config.LocalValue || kind == config.OutputValue) && f.Site.Role == config.Content {
		argument = f.Site.Block.Address
	}
	plain := argument + " " + complaint(f)
	needs := func(culprit, state string) []string {
		return []string{argument + " needs " + culprit + ", which is " + state, culprit + " is " + state}
	}
	if origin := f.Step(value.Planned); origin != nil {
		return needs(origin.Name, "not there before the plan"), []string{sentence(plain)}
	}
	switch f.Problem {
	case value.UnknownValue:
		culprit, reason := whyUnknown(p, f.Steps, f.NewEnvironment)
		if culprit == "" {
			return []string{plain}, nil
		}
		clauses = needs(culprit, "unknown until apply")
		if f.Step(value.DependsOn) != nil && f.Step(value.Deferred) != nil {
			clauses = []string{culprit + " makes " + argument + " unknown until apply"}
		}
		return append(clauses, "a value is unknown until apply: "+culprit), []string{capitalised(reason)}
	case value.NullValue:
		culprit, reason := whyNull(p, f)
		if culprit == "" {
			break
		}
		return append(needs(culprit, "null"), "a value is null: "+culprit), []string{reason, capitalised(f.Why)}
	case value.SensitiveValue:
		if step := f.Step(value.Marked); step != nil {
			cause := step.Note.Remark
			return []string{argument + " is sensitive, as " + cause, cause}, []string{sentence(plain)}
		}
	}
	if f.Why == "" || f.Problem == value.UnknownValue {
		return []string{plain}, nil
	}
	return []string{argument + " " + shortComplaints[f.Problem]}, []string{capitalised(f.Why)}
}

var shortComplaints = map[value.Problem]string{
	value.NullValue: "cannot be worked out because of a null", value.SensitiveValue: "is sensitive", value.InvalidValue: "is not valid",
}

// whyNull names where a null comes from, and gives the reason as a sentence. Either may be "".
func whyNull(p *plan.Plan, f *plan.Failure) (culprit, reason string) {
	if step := f.Step(value.Reference); step != nil {
		culprit = quote(p, *step)
	}
	if step := f.Step(value.Default, value.Omitted, value.Unset); step != nil && step == &f.Steps[0] {
		if step.Kind == value.Default && !strings.HasPrefix(culprit, "var."+step.Name) {
			culprit = "var." + step.Name
		}
		reason = capitalised(tell(p, f.Problem, *step))
	}
	return culprit, reason
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return ", because " + reason
}

// whyUnknown names what makes a value unknown, and gives the reason as a clause. Either may be "".
// A hypothetical plan is not the next one.
func whyUnknown(p *plan.Plan, steps []value.Step, hypothetical bool) (culprit, reason string) {
	f := plan.Failure{Steps: steps}
	origin := f.Step(value.Created, value.Changed, value.Readdressed, value.Impure, value.Assumed)
	switch {
	case origin == nil:
		return "", ""
	case origin.Kind == value.Impure:
		return origin.Name + "()", ""
	case origin.Kind == value.Assumed:
		return origin.Name, ""
	}
	name, event, anew := brief(origin.Name), "this plan creates", ""
	switch {
	case origin.Kind == value.Changed:
		event = "this plan changes"
	case p.BaseIsApplied() && origin.Note != nil && origin.Note.Doubt != "":
		event = "this plan may create or replace"
	case p.RemoteState && p.State == nil && !p.BaseIsApplied() || hypothetical:
		event = "a first plan creates"
	}
	if origin.Kind == value.Readdressed {
		anew = " anew (only because its address changed)"
	}
	switch deferred, dependsOn := f.Step(value.Deferred), f.Step(value.DependsOn); {
	case dependsOn != nil && deferred != nil:
		return "depends_on " + quote(p, *dependsOn), "the read of " + deferred.Name + " then waits for " + name + ", which " + event + anew
	case deferred != nil:
		return deferred.Name, "its read waits for " + name + ", which " + event + anew
	}
	return name + attributeAfter(p, steps, origin), event + " that resource" + anew
}

// attributeAfter returns ".arn" if the first reference to an origin ends in that attribute.
func attributeAfter(p *plan.Plan, steps []value.Step, origin *value.Step) string {
	for _, step := range steps {
		if step.Kind == value.Attribute && step.Note.Doubt == "" {
			break
		}
		if step.Kind == value.Reference {
			text := quote(p, step)
			name := text[strings.LastIndexByte(text, '.')+1:]
			if strings.Count(text, ".") == 2 && strings.Contains(origin.Name, text[:strings.IndexByte(text, '.')+1]) && !strings.Contains(name, "[") {
				return "." + name
			}
			break
		}
	}
	return ""
}
