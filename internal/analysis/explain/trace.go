package explain

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/resource"
	"tfknown-ls/internal/analysis/value"
)

// trace tells a failure from its conditions and its origin to its sink.
func trace(p *plan.Plan, f *plan.Failure) []diag.Step {
	var steps []diag.Step
	for _, c := range f.Conditions {
		steps = append(steps, diag.Step{Range: c.Input.Range, Message: "suppose that " + clause(c)})
	}
	for _, step := range f.Steps {
		if step.Note != nil && step.Note.Edit != nil {
			if at, found := step.Note.Edit(); found && !sameLine(at, step.At.Range()) {
				steps = append(steps, diag.Step{Range: at, Message: "this line is new or changed since " + p.Base.Name()})
			}
		}
	}
	steps = append(steps, narrate(p, f.Problem, f.Steps)...)
	steps = append(steps, switchSteps(f)...)
	end := f.Site.Path + " " + complaint(f)
	if f.Problem == value.UnknownValue && !f.Static {
		end = f.Site.Path + " must be known at plan time"
		if f.Site.Demand.Keys {
			end = "the keys of " + end
		}
	}
	return append(steps, diag.Step{Range: f.Sink, Message: end})
}

// narrate gives a sentence to each step that has something to say. A reference on the line of
// another step has not, unless it is the first.
func narrate(p *plan.Plan, problem value.Problem, steps []value.Step) []diag.Step {
	var told []diag.Step
	var filler []bool
	referred, spread := false, false
	for i, step := range steps {
		text := tell(p, problem, step)
		// That a set is made a set again is no news.
		if text == "" || step.Kind == value.Type && step.Name == "" && slices.ContainsFunc(steps[:i], makesSet) {
			continue
		}
		if step.Kind == value.Argument || step.Kind == value.Output {
			text = handover(p, steps[:i], step)
		}
		plain := step.Kind == value.Reference && step.Note == nil
		if plain && !referred && problem == value.UnknownValue && len(told) > 0 {
			text, plain = quote(p, step)+" is not known until then", false
			if step.Name == "" && strings.Count(quote(p, step), ".") < 2 {
				text = "some attributes of " + quote(p, step) + " are not known until then"
				if name := attributeRead(steps[i+1:]); name != "" {
					text = "of the attributes of " + quote(p, step) + ", " + name + " is not known until then"
				}
			}
		}
		referred = referred || step.Kind == value.Reference || step.Kind == value.Impure || step.Kind == value.Assumed || step.Kind == value.DependsOn
		next, last := diag.Step{Range: step.At.Range(), Message: text}, len(told)-1
		if at, ok := step.At.(resource.Declaration); ok {
			next.Facts = at.Facts
		}
		if last >= 0 && sameLine(told[last].Range, next.Range) {
			if plain || told[last].Message == text || spreads(step) && spread {
				continue
			}
			if filler[last] {
				told, filler = told[:last], filler[:last]
			}
		}
		told, filler, spread = append(told, next), append(filler, plain), spreads(step) || step.Kind == value.NullTest || step.Kind == value.EmptyTest
	}
	return told
}

// spreads reports whether a step only passes the unknown on. One such sentence a line is enough.
func spreads(step value.Step) bool {
	switch step.Kind {
	case value.Comparison, value.Logic, value.Template, value.Condition:
		return true
	default:
		return step.Kind == value.Function && !makesSet(step) && lengthLosers[step.Name] == ""
	}
}

func sameLine(a, b hcl.Range) bool { return a.Filename == b.Filename && a.Start.Line == b.Start.Line }

// tell returns a step's sentence, or "" for one that is not worth telling.
func tell(p *plan.Plan, problem value.Problem, step value.Step) string {
	switch {
	case step.Kind == value.Marked && problem != value.SensitiveValue && problem != value.InvalidValue:
		return ""
	case step.Note != nil:
		return step.Note.Remark
	}
	switch step.Kind {
	case value.Created:
		return step.At.(resource.Declaration).Address + " is created only during apply"
	case value.Unmeasured:
		return step.Name + " is not set, so it is computed, or else has a value with which the plan fails too"
	case value.Planned:
		return step.Name + " has no value before the plan"
	case value.Impure:
		return step.Name + "() has no value until apply"
	case value.Reference:
		return "the value comes through " + quote(p, step)
	case value.Argument, value.Output:
		return handover(p, nil, step)
	case value.DependsOn:
		return "depends_on names " + quote(p, step) + ", so reads wait for that change" + waitInputNote(p, step)
	}
	switch problem {
	case value.UnknownValue:
		return tellUnknown(step)
	case value.SensitiveValue:
		return tellSensitive(step)
	}
	return tellKnown(problem, step)
}

// handover tells how a value enters or leaves a module. It names the value by the last reference to it
// in that argument or output.
func handover(p *plan.Plan, before []value.Step, step value.Step) string {
	subject := "the value"
	for _, earlier := range before {
		if earlier.Kind == value.Reference && earlier.At.Range().Overlaps(step.At.Range()) {
			subject = quote(p, earlier)
		}
	}
	if step.Kind == value.Output {
		return subject + " leaves the module in output " + step.Name
	}
	return subject + " is passed to module." + step.Module[strings.LastIndexByte(step.Module, '.')+1:] + " in " + step.Name
}

// lengthLosers has the functions that drop some elements, and which.
var lengthLosers = map[string]string{"compact": "is empty", "distinct": "repeats another"}

func tellUnknown(step value.Step) string {
	switch step.Kind {
	case value.NullTest:
		return "an unknown value may turn out to be null, so this test is unknown too"
	case value.EmptyTest:
		return "an unknown string may turn out to be empty, so this test is unknown too"
	case value.Comparison:
		return "a comparison with an unknown value is unknown too"
	case value.Logic:
		return "one unknown side makes this whole test unknown"
	case value.Template:
		return "one unknown part makes the whole string unknown"
	case value.Try:
		return step.Name + "() gives up on a value with any unknown part, so nothing is known of its result"
	case value.Condition:
		return "the condition is unknown, so neither result can be chosen"
	case value.ForSource:
		return "a for expression over an unknown collection is unknown"
	case value.ForKey, value.ObjectKey:
		return "one unknown key makes the whole map unknown"
	case value.ForFilter:
		return "the if clause is unknown, so nobody can tell which elements stay"
	case value.Index:
		return "the index is unknown, so the element is too"
	case value.Type:
		if step.Name == "" {
			return "the other branch is a set, so this becomes one, and unknown elements of a set may turn out to be equal"
		}
		return "the type of " + step.Name + " involves a set, whose unknown elements may turn out to be equal"
	case value.Function:
		if makesSet(step) {
			return step.Name + "() makes a set, whose elements are its keys and may turn out to be equal"
		}
		if doubt := lengthLosers[step.Name]; doubt != "" {
			return step.Name + "() cannot tell whether an unknown element " + doubt + ", so even the length of its result is unknown"
		}
		return "the result of " + step.Name + "() is unknown too"
	}
	return ""
}

func tellSensitive(step value.Step) string {
	switch step.Kind {
	case value.Condition:
		return "a sensitive condition makes the result sensitive"
	case value.ForKey, value.ObjectKey:
		return "a sensitive key makes the whole map sensitive"
	case value.ForFilter:
		return "a sensitive if clause makes the whole result sensitive"
	case value.Type:
		return "a sensitive element makes the whole set sensitive"
	case value.Function:
		return "the result of " + step.Name + "() is sensitive too"
	}
	return ""
}

func tellKnown(problem value.Problem, step value.Step) string {
	switch step.Kind {
	case value.Null:
		if step.Name != "" {
			return step.Name + "() returns null"
		}
		return "null is written here"
	case value.Default:
		return "var." + step.Name + " is left at its default"
	case value.Assigned:
		return "var." + step.Name + " is set here"
	case value.Omitted:
		return "the optional attribute " + step.Name + " is left out and has no default"
	case value.Unset:
		return step.Name + " is not set"
	case value.Condition:
		if problem == value.NullValue {
			return "this condition picks the null"
		}
	}
	return ""
}

// quote returns the source text of a reference.
func quote(p *plan.Plan, step value.Step) string {
	at := step.At.Range()
	if node := p.World.Root.Find(step.Module); node != nil {
		if file := plan.FileOf(node.Module, at.Filename); file != nil {
			return strings.Join(strings.Fields(string(file.Slice(at))), "")
		}
	}
	if reference, ok := step.At.(*hclsyntax.ScopeTraversalExpr); ok {
		return "the template's " + attributePath(reference.Traversal)
	}
	return "a variable of the template"
}

// attributePath writes a reference up to its first index.
func attributePath(reference hcl.Traversal) string {
	path := reference.RootName()
	for _, step := range reference[1:] {
		attribute, isAttribute := step.(hcl.TraverseAttr)
		if !isAttribute {
			break
		}
		path += "." + attribute.Name
	}
	return path
}
