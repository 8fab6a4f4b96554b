package analysis

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// maxProbeDepth is how far into an object or collection inputs are probed.
const maxProbeDepth = 3

// computedName matches what callers tend to take from a resource that they create.
var computedName = regexp.MustCompile(`(?i)(^|_)(id|arn|policy|policie|json|document|email|member|principal|identifier|self_link|security_group|subnet)s?$`)

// reportContracts hints at the inputs of a reusable module that are a trap for its callers.
func (a *analyzer) reportContracts() {
	if a.world.Steps() > maxExtraSteps {
		// One probe of these could take all the steps, and seldom ends in a failure that can be shown.
		for input, sites := range a.decides {
			a.decides[input] = slices.DeleteFunc(sites, func(site eval.Place) bool { return a.unread[site] })
		}
	}
	a.allowExtra()
	variables := slices.DeleteFunc(slices.Collect(maps.Values(a.Module.Variables)), func(v *config.Variable) bool {
		return v.Broken || len(a.decides[a.world.VariableInput(v)]) == 0
	})
	// Simple inputs come first, so that large objects cannot use up the steps.
	slices.SortFunc(variables, func(v, w *config.Variable) int {
		return cmp.Or(cmp.Compare(nesting(v.Type), nesting(w.Type)), strings.Compare(v.Name, w.Name))
	})
	for _, variable := range variables {
		input := a.world.VariableInput(variable)
		if f, part := a.fragile(input, variable.Name, nil); f != nil {
			a.hint(diag.FragileInput, variable, f, part.Name+" must be known at plan time: if a caller passes a value that is computed in the same apply, ",
				"Let a separate boolean decide, take the value inside an object, or take a map with fixed keys, so that callers can pass a computed value.")
		}
	}
	if !a.NullableInputs {
		return
	}
	for _, variable := range variables {
		a.allowExtra()
		if f := a.brokenByNull(a.world.VariableInput(variable)); f != nil {
			a.hint(diag.NullableInput, variable, f, "var."+variable.Name+" accepts null, but if a caller passes it, ",
				"Set nullable = false, so that a null selects the default or is refused with a clear message.")
		}
	}
}

func nesting(ty cty.Type) int {
	switch {
	case ty.IsCollectionType():
		return 1 + nesting(ty.ElementType())
	case ty.IsObjectType():
		return 2
	}
	return 0
}

func (a *analyzer) hint(code diag.Code, variable *config.Variable, f *failure, lead, advice string) {
	finding := a.finding(f)
	finding.Code, finding.Severity, finding.Advice = code, diag.Hint, advice
	finding.Message = lead + a.plan.Argument(f.Block).Name + " of " + f.address() + " " + complaint(f) + ", and the plan can fail."
	finding.Address, finding.Range, finding.Sink, finding.Calls = "var."+variable.Name, variable.Header, variable.Header, nil
	finding.Trace = a.contractTrace(f)
	a.result.Findings = append(a.result.Findings, finding)
}

// fragile finds a part of an input that callers plausibly compute, and that must not be. The
// bindings make the collections around it exist.
func (a *analyzer) fragile(input *value.Input, name string, around []eval.Binding) (*failure, *value.Input) {
	ty := likelyType(input)
	// In roles_by_principal, the last word names the keys, not the values.
	if subject, _, _ := strings.Cut(name, "_by_"); computedName.MatchString(subject) {
		if ty == cty.DynamicPseudoType && strings.HasSuffix(name, "s") {
			ty = cty.List(ty)
		}
		if computed := computedTexts(input, ty); computed != nil {
			if f := a.probe(input, computed, eval.Unknown, around); f != nil && !hasWayOut(f) && !namesFile(f) {
				return f, input
			}
			return nil, nil
		}
	}
	switch {
	case len(around) >= maxProbeDepth || a.exhausted():
	case ty.IsObjectType():
		for _, attribute := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			part := a.world.PartOf(input, cty.StringVal(attribute))
			if f, part := a.fragile(part, attribute, append(slices.Clip(around), eval.Binding{Input: input, Form: eval.Present})); f != nil {
				return f, part
			}
		}
	case ty.IsCollectionType() && ty.ElementType().IsObjectType():
		key := cty.Zero
		if ty.IsMapType() {
			key = cty.StringVal("a")
		}
		one := eval.Binding{Input: input, Form: eval.Sized, Shape: value.ShapeOf(ty), Len: 1}
		if ty.IsSetType() {
			one.Len = 2 // it takes two elements for the length of a set to be unknown
		}
		return a.fragile(a.world.PartOf(input, key), "", append(slices.Clip(around), one))
	}
	return nil, nil
}

// computedTexts is a string, or collections of them, as a caller computes it. It is nil for other types.
func computedTexts(input *value.Input, ty cty.Type) *value.Value {
	if ty == cty.String || ty == cty.DynamicPseudoType {
		return unknown(input, cty.String)
	}
	if ty.IsCollectionType() {
		if element := computedTexts(input, ty.ElementType()); element != nil {
			return pairOf(ty, element)
		}
	}
	return nil
}

// hasWayOut reports whether a failure needs an optional flag or number to be left null. The author
// has then provided for callers who compute the input.
func hasWayOut(f *failure) bool {
	return slices.ContainsFunc(f.conditions, func(c condition) bool {
		return c.Form == eval.Equals && c.Constant.IsNull() && (c.Input.Type == cty.Bool || c.Input.Type == cty.Number)
	})
}

// namesFile reports whether the input is a path, which callers write out whatever it is called.
func namesFile(f *failure) bool {
	return slices.ContainsFunc(f.steps, func(s value.Step) bool { return s.Kind == value.Function && funcs.ReadsFile(s.Name) })
}
