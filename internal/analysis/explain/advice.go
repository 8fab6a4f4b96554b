package explain

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// AdviceFor returns the advice for a finding whose fixes have been sought. It names an edit only if
// that is among them, and so proven.
func AdviceFor(finding diag.Finding) string {
	cures := slices.DeleteFunc(slices.Clone(finding.Fixes), func(fix diag.Fix) bool { return fix.ID == diag.Suppress })
	switch {
	case len(cures) > 0 && cures[0].Destroys:
		return "Once this is mended, the plan can destroy or replace an object, which each fix names. Check that this is meant."
	case len(cures) > 0 && (!cures[0].Manual || len(finding.UpstreamFixes) == 0):
		return cmp.Or(cures[0].Advice, finding.Advice)
	case len(finding.UpstreamFixes) > 0:
		return "The cure is an edit of the module, which `tfknown-ls explain` shows as a patch for its authors. " + finding.Advice
	case finding.Problem == value.UnknownValue:
		return "No edit was found that gives the same instances without that value. " + finding.Advice
	}
	return finding.Advice
}

// advice says what the plan needs, before any fix is proven. So it names no edit.
func advice(p *plan.Plan, f *plan.Failure) string {
	input := foreignInput(p, f)
	if own := f.Site.Demand.Advice[f.Problem]; own != "" && f.Step(value.DependsOn, value.Readdressed) == nil && input == nil {
		return own
	}
	switch f.Problem {
	case value.UnknownValue:
		return strings.TrimSpace(unknownAdvice(p, f) + " " + workaround(p, f))
	case value.NullValue:
		if input != nil {
			return "The module cannot take a null in its input " + input.Name + "."
		}
		if step := f.Step(value.Default); step != nil && step.Module == "" && !p.Reusable {
			return "var." + step.Name + " must not be null here. " +
				"If the plan gets it from a variables file, name that with --var-file or in .tfknown.hcl."
		}
		return "The value must not be null where it is used."
	case value.SensitiveValue:
		return "Instance keys show in every plan, so nothing sensitive may decide them."
	case value.InvalidValue:
		return "Give " + f.Site.Path + " " + f.Site.Demand.Wants + "."
	}
	return ""
}

func unknownAdvice(p *plan.Plan, f *plan.Failure) string {
	subject, respect := whatMustBeKnown(p, f)
	need := "The plan must know " + fmt.Sprintf(respect, subject)
	switch try := f.Step(value.Try); {
	case f.Engines != nil:
		return need + " only on the older engines that required_version allows."
	case f.Step(value.Readdressed) != nil:
		return need + ". The object exists, and the plan takes it for a new one only because its address changed."
	case f.Step(value.Impure) != nil:
		return need + ", but that rests on " + f.Step(value.Impure).Name + "(), which is new on every run, so no earlier apply helps."
	case f.Step(value.Deferred) != nil:
		return need + ", but that comes from a data source which is not read until apply."
	case try != nil && f.Step(value.NullTest, value.EmptyTest) == nil:
		return "Only an apply can tell " + subject + ", and " + try.Name + "() then makes all that is in it unknown."
	}
	return need + ", which only an apply can tell."
}

// whatMustBeKnown names the computed value, and gives a format for what the plan needs of it: "whether %s is null".
func whatMustBeKnown(p *plan.Plan, f *plan.Failure) (subject, respect string) {
	for _, step := range f.Steps {
		switch {
		case step.Kind == value.Deferred:
			subject, respect = "", ""
		case step.Kind == value.Reference && subject == "":
			subject = quote(p, step)
		case respect != "":
		case step.Kind == value.NullTest:
			respect = "whether %s is null"
		case step.Kind == value.EmptyTest:
			respect = "whether %s is empty"
		case step.Kind == value.ForKey, step.Kind == value.ObjectKey, f.Site.Demand.Keys && makesSet(step):
			respect = "the keys that come from %s"
		case step.Kind == value.Function && step.Name == "length":
			respect = "a length that rests on %s"
		case step.Kind == value.Comparison, step.Kind == value.ForFilter:
			respect = "%s"
		}
	}
	return cmp.Or(subject, "this value"), cmp.Or(respect, "%s")
}

func isOwn(p *plan.Plan, step value.Step) bool { return p.Sources.Editable(step.At.Range().Filename) }

// foreignInput returns the variable by which the value leaves the user's own code for the downloaded
// module that it breaks, or nil.
func foreignInput(p *plan.Plan, f *plan.Failure) *config.Variable {
	if p.Sources.Editable(f.Sink.Filename) {
		return nil
	}
	for _, step := range slices.Backward(f.Steps) {
		node := p.World.Root.Find(step.Module)
		if step.Kind == value.Argument && isOwn(p, step) && node != nil && node.Module != nil {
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
	for _, expr := range withLocals(module, f.Site.Argument.Expr) {
		for _, reference := range expr.Variables() {
			variable := module.Variables[secondName(reference, "var")]
			if variable != nil && variable.HoldsElementsOf(list) && variable.Default != nil {
				return variable
			}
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

// waitName matches the names that modules give to an input for what their resources must wait for.
var waitName = regexp.MustCompile(`depends_on$|^(module_)?dependenc(y|ies)$|^wait_for$`)

// WaitInput returns a module's input that takes the place of depends_on on its call, or nil.
func WaitInput(module *config.Module) *config.Variable {
	for _, name := range slices.Sorted(maps.Keys(module.Variables)) {
		variable := module.Variables[name]
		takesBlocks := variable.Type == cty.DynamicPseudoType || variable.Type.Equals(cty.List(cty.DynamicPseudoType))
		if takesBlocks && variable.Default != nil && waitName.MatchString(name) {
			return variable
		}
	}
	return nil
}
