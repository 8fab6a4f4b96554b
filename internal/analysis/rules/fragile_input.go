package rules

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// maxProbeDepth is how far into an object or collection inputs are probed.
const maxProbeDepth = 3

// computedName matches what callers tend to take from a resource that they create.
var computedName = regexp.MustCompile(`(?i)(^|_)(id|arn|policy|policie|json|document|email|member|principal|identifier|self_link|security_group|subnet)s?$`)

// FragileInput is an input that must not be computed.
const FragileInput diag.Code = "fragile-input"

var _ = register(Rule{
	Titles: map[diag.Code]string{FragileInput: "A module fails if a caller passes this input a computed value"},
	Input:  fragileInput,
})

// fragileInput hints at an input that callers must not compute.
func fragileInput(p *search.Prober, variable *config.Variable) []diag.Finding {
	if f := fragile(p, p.World.VariableInput(variable), variable.Name, nil); f != nil {
		return []diag.Finding{explain.Hint(p.Plan, FragileInput, variable, f)}
	}
	return nil
}

// fragile finds a part of an input that callers plausibly compute, and that must not be. The
// bindings make the collections around it exist.
func fragile(p *search.Prober, input *value.Input, name string, around []eval.Binding) *plan.Failure {
	ty := search.LikelyType(input)
	// In roles_by_principal, the last word names the keys, not the values.
	if subject, _, _ := strings.Cut(name, "_by_"); computedName.MatchString(subject) {
		if ty == cty.DynamicPseudoType && strings.HasSuffix(name, "s") {
			ty = cty.List(ty)
		}
		if computed := search.ComputedTexts(input, ty); computed != nil {
			if p.MakesPath(input) {
				return nil
			}
			if f := p.Probe(input, computed, value.UnknownValue, around); f != nil && !namesFile(f) && !hasWayOut(p, f, input, computed, around) {
				return f
			}
			return nil
		}
	}
	switch {
	case len(around) >= maxProbeDepth || p.Exhausted():
	case ty.IsObjectType():
		for _, attribute := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			part := p.World.PartOf(input, cty.StringVal(attribute))
			if f := fragile(p, part, attribute, append(slices.Clip(around), eval.Binding{Input: input, Form: eval.Present})); f != nil {
				return f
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
		return fragile(p, p.World.PartOf(input, key), "", append(slices.Clip(around), one))
	}
	return nil
}

// hasWayOut reports whether a failure needs an optional flag or number to be left null, and goes away
// whatever that is set to. The author has then provided for callers who compute the input.
func hasWayOut(p *search.Prober, f *plan.Failure, input *value.Input, computed *value.Value, around []eval.Binding) bool {
	settings := map[cty.Type][]cty.Value{cty.Bool: {cty.True, cty.False}, cty.Number: {cty.NumberIntVal(1), cty.Zero}}
	bindings := slices.Clip(around)
	for _, c := range f.Conditions {
		fails := func(setting cty.Value) bool {
			return p.Probe(input, computed, value.UnknownValue, append(slices.Clip(bindings), eval.Binding{Input: c.Input, Constant: setting})) != nil
		}
		if c.Form == eval.Equals && c.Constant.IsNull() && c.Input.Type.IsPrimitiveType() && settings[c.Input.Type] != nil &&
			!slices.ContainsFunc(settings[c.Input.Type], fails) {
			return true
		}
		bindings = append(bindings, c.Binding)
	}
	return false
}

// namesFile reports whether the input is a path, which callers write out whatever it is called.
func namesFile(f *plan.Failure) bool {
	return slices.ContainsFunc(f.Steps, func(s value.Step) bool { return s.Kind == value.Function && funcs.ReadsFile(s.Name) })
}
