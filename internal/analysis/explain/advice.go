package explain

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// fixAdvice says for each fix what a reader would do to make it by hand.
var fixAdvice = map[string]string{
	"add-flag-variable":  "Let a separate boolean input decide, so that the test needs no computed value.",
	"add-moved-block":    "Add a moved block, so that the existing object is kept and its attributes stay known.",
	"assert-not-null":    "Wrap the computed value in coalesce(), which tells the plan that it is not null.",
	"guard-null":         "Replace the null with a default, or filter it out, before it is used.",
	"move-depends-on":    "Make only the resources wait, and not the data sources: move that entry of depends_on, or let a reference give the order.",
	"nonsensitive-keys":  "Build the keys from values that are not secret, or wrap just the keys or the test in nonsensitive().",
	"pass-flag":          "Set the boolean input that the module has for computed values.",
	"read-through-local": "Give the data source these attributes through locals, so that it is read during the plan.",
	"remove-depends-on":  "Remove that entry from depends_on, and order what needs it by a reference.",
	"set-nullable-false": "Set nullable = false on the variable, so that a null selects its default or is refused with a clear message.",
	"short-circuit":      "Write the test as a conditional: older engines evaluate both sides of && and ||.",
	"static-keys":        "Key the instances by something that is written in the configuration, and keep the computed values in each.value.",
	"try-to-lookup":      "Keep values with unknown parts out of try() and can(), which make all of them unknown.",
	"use-known-value":    "Use what the plan already knows in place of the computed value: a configured name, a condition or a length.",
	"use-plan-timestamp": "Use plantimestamp(), which the plan knows.",
	"wrap-in-object":     "Take the value inside an object, which is known not to be null whatever it holds.",
}

// AdviceFor returns the advice that goes with a finding's best fix, or else the one that it has.
func AdviceFor(finding diag.Finding) string {
	if len(finding.Fixes) > 0 && finding.Fixes[0].Advice != "" {
		return finding.Fixes[0].Advice
	}
	return finding.Advice
}

// advice says what cures a failure, before any fix is known. It asks for no edit of a downloaded module.
func advice(p *plan.Plan, f *plan.Failure) string {
	if own := f.Site.Demand.Advice[f.Problem]; own != "" && f.Step(value.DependsOn, value.Readdressed) == nil && foreignInput(p, f) == nil {
		return own
	}
	switch f.Problem {
	case value.NullValue:
		return nullAdvice(p, f)
	case value.SensitiveValue:
		return fixAdvice["nonsensitive-keys"]
	case value.InvalidValue:
		return "Give " + f.Site.Path + " " + f.Site.Demand.Wants + "."
	}
	return strings.TrimSpace(unknownAdvice(p, f) + " " + workaround(p, f))
}

func nullAdvice(p *plan.Plan, f *plan.Failure) string {
	if input := foreignInput(p, f); input != nil {
		return "Pass a value that is not null as " + input.Name + ", such as the module's default."
	}
	if step := f.Step(value.Default); step != nil && step.Module == "" && !p.Reusable {
		return "Give var." + step.Name + " a default that is not null, or test it for null first. If the plan gets it from a variables file, name that with --var-file or in .tfknown.hcl."
	}
	return "Give the value a default that is not null, or test it for null before it is used."
}

func unknownAdvice(p *plan.Plan, f *plan.Failure) string {
	// has reports whether the value takes a step of some kinds in the user's own code.
	has := func(kinds ...value.StepKind) bool {
		return slices.ContainsFunc(f.Steps, func(step value.Step) bool { return slices.Contains(kinds, step.Kind) && isOwn(p, step) })
	}
	loser := slices.IndexFunc(f.Steps, func(step value.Step) bool {
		return step.Kind == value.Function && lengthLosers[step.Name] != "" && isOwn(p, step)
	})
	ownSet := slices.ContainsFunc(f.Steps, func(step value.Step) bool { return makesSet(step) && isOwn(p, step) })
	switch input := foreignInput(p, f); {
	case f.Engines != nil:
		return "Raise required_version, or rewrite it so that it needs no unknown value."
	case f.Step(value.Readdressed) != nil:
		return fixAdvice["add-moved-block"]
	case has(value.Impure) && f.Step(value.Deferred) != nil:
		return "The data source waits for a resource that changes on every run, so it is never read during a plan. Decide this from an input variable instead."
	case has(value.DependsOn):
		return "If the data source does not need that depends_on, move it to the resources that do. Otherwise pass in the values that it reads."
	case has(value.Impure):
		return "Use plantimestamp() for the time of the plan, or decide this from an input variable."
	case loser >= 0:
		return "Keep the computed values out of " + f.Steps[loser].Name + "(), which hides how many there are."
	case has(value.ForKey, value.ObjectKey), f.Site.Demand.Keys && ownSet && (input == nil || !input.Type.IsListType() && !input.Type.IsSetType()):
		return fixAdvice["static-keys"]
	case has(value.NullTest) && !has(value.EmptyTest) && p.Engine.Rules().Refinements:
		return fixAdvice["assert-not-null"] + " Or let a separate boolean input decide."
	case has(value.NullTest, value.EmptyTest):
		return "Decide with a separate boolean, or wrap the value in an object, so that the test needs no computed value."
	case has(value.Deferred):
		return "Pass the values in directly instead of reading them back with a data source."
	case has(value.Try) && f.Step(value.Try).Name == "can":
		return "Decide with a separate boolean: can() is unknown when anything inside it is."
	case has(value.Try):
		return fixAdvice["try-to-lookup"]
	case has(value.ForFilter):
		return "Filter on something that is written in the configuration, such as a key or a flag."
	case input == nil:
		return "Derive it from values that are written in the configuration, such as the list that the resource was made from."
	case mapInput(f) != nil:
		return "Pass the computed values as " + mapInput(f).Name + ", under keys of your own, and not as " + input.Name + "."
	case f.Step(value.NullTest) != nil && p.Engine.Rules().Refinements:
		return fixAdvice["assert-not-null"]
	default:
		return "The module needs its input " + input.Name + " during the plan. Build it from values that are written in the configuration, or ask the module's authors to accept computed ones."
	}
}

func isOwn(p *plan.Plan, step value.Step) bool { return p.Sources.Editable(step.At.Range().Filename) }

// foreignInput returns the variable by which the value leaves the user's own code for the downloaded
// module that it breaks, or nil.
func foreignInput(p *plan.Plan, f *plan.Failure) *config.Variable {
	if p.Sources.Editable(f.Sink.Filename) {
		return nil
	}
	for _, step := range slices.Backward(f.Steps) {
		if node := p.World.Root.Find(step.Module); step.Kind == value.Argument && isOwn(p, step) && node != nil && node.Module != nil {
			return node.Module.Variables[step.Name]
		}
	}
	return nil
}

// mapInput returns an input that the failing argument takes beside the list with the computed keys,
// and that is a map of the same elements. It returns nil if there is none.
func mapInput(f *plan.Failure) *config.Variable {
	module := f.Site.Node.Module
	var list *config.Variable
	for _, step := range f.Steps {
		if step.Kind == value.Argument && step.Module == f.Site.Node.Key {
			list = module.Variables[step.Name]
		}
	}
	if list == nil || !f.Site.Demand.Keys {
		return nil
	}
	references := graph.References(f.Site.Argument.Expr)
	for _, reference := range slices.Clone(references) {
		if local := module.Locals[secondName(reference, "local")]; local != nil && local.Expr != nil {
			references = append(references, graph.References(local.Expr)...)
		}
	}
	for _, reference := range references {
		if variable := module.Variables[secondName(reference, "var")]; variable != nil && variable.HoldsElementsOf(list) && variable.Default != nil {
			return variable
		}
	}
	return nil
}

// secondName returns the x of root.x, or "".
func secondName(reference hcl.Traversal, root string) string {
	if len(reference) < 2 || reference.RootName() != root {
		return ""
	}
	step, _ := reference[1].(hcl.TraverseAttr)
	return step.Name
}
