package explain

import (
	"strings"

	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// headline leads from the origin of a failure to the argument that fails.
func headline(p *plan.Plan, f *plan.Failure) string {
	argument := f.Site.Path + " of " + brief(f.Address())
	if origin := f.Step(value.Planned); origin != nil {
		return argument + " is needed before the plan, so it cannot depend on " + origin.Name
	}
	if culprit, reason := whyUnknown(p, f.Steps, f.NewEnvironment); f.Problem == value.UnknownValue && culprit != "" {
		return culprit + " makes " + argument + " unknown until apply" + because(reason)
	}
	if cause := cause(p, f); cause != "" {
		return cause + ", so " + argument + " " + complaint(f)
	}
	return argument + " " + complaint(f)
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return ", because " + reason
}

// cause is a clause on where a null or a sensitive value comes from, or "".
func cause(p *plan.Plan, f *plan.Failure) string {
	switch f.Problem {
	case value.NullValue:
		if step := f.Step(value.Default, value.Omitted, value.Unset); step != nil && step == &f.Steps[0] {
			if step.Kind == value.Default {
				return "var." + step.Name + " is left at its default, which gives a null"
			}
			return tell(p, f.Problem, *step)
		}
		if step := f.Step(value.Reference); step != nil {
			return quote(p, *step) + " gives a null"
		}
	case value.SensitiveValue:
		if step := f.Step(value.Marked); step != nil {
			return step.Note.Remark
		}
	}
	return ""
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
