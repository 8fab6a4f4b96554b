package analysis

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

const (
	// maxExtraSteps bounds a search for hints or for unstable values, which no failure depends on.
	maxExtraSteps = 20_000
	// maxHoverSteps is added for the contract of one variable, which the user has asked for.
	maxHoverSteps = 300_000
)

// allowExtra begins a search that may take maxExtraSteps, with a fresh allowance for its replays.
func (a *analyzer) allowExtra() {
	a.extraUntil, a.allowance = a.world.Steps()+maxExtraSteps, allowance{}
}

func (a *analyzer) exhausted() bool { return a.world.Steps() > a.extraUntil }

func variableName(root *value.Input) string { return strings.TrimPrefix(root.Name, "var.") }

func (a *analyzer) contractTrace(f *failure) []diag.Step {
	origin := f.step(value.Assumed)
	text := "suppose that a caller computes " + origin.Name
	if f.Problem == eval.Null {
		text = "suppose that a caller passes null for " + origin.Name
	}
	return append([]diag.Step{{Range: origin.At.Range(), Message: text}}, a.trace(f)...)
}

// unknown is a value that a caller computes for an input, or for a part of it.
func unknown(input *value.Input, ty cty.Type) *value.Value {
	return value.NewUnknown(cty.UnknownVal(ty), value.Begin(value.Step{Kind: value.Assumed, At: value.Span(input.Range), Name: input.Name}))
}

// likelyType is an input's type, or without one that of a simple default.
func likelyType(input *value.Input) cty.Type {
	if fallback := input.Default.Type(); input.Type == cty.DynamicPseudoType && fallback != cty.NilType && fallback.IsPrimitiveType() {
		return fallback
	}
	return input.Type
}

// pairOf is a collection of two elements, written as a caller would.
func pairOf(ty cty.Type, element *value.Value) *value.Value {
	if ty.IsMapType() {
		return value.NewKeyed(value.Object, []string{"a", "b"}, []*value.Value{element, element})
	}
	return value.NewSequence(value.Tuple, []*value.Value{element, element})
}

func (a *analyzer) brokenByNull(input *value.Input) *failure {
	if input.NeverNull {
		return nil
	}
	return a.probe(input, value.Of(cty.NullVal(cty.DynamicPseudoType)), eval.Null, nil)
}

// probe gives an input a value, and returns the first failure that this value causes.
func (a *analyzer) probe(input *value.Input, given *value.Value, problem eval.Problem, around []eval.Binding) *failure {
	e := a.plan.Suppose(append(slices.Clip(around), eval.Binding{Input: input, Form: eval.Given, Value: given}))
	caused := func(f *failure) bool {
		return f.Problem == problem && len(f.steps) > 0 && f.steps[0].Kind == value.Assumed && f.steps[0].Name == input.Name
	}
	for _, site := range a.decides[input.Root()] {
		if a.exhausted() {
			break
		}
		result := observe(e, site)
		if i := slices.IndexFunc(result.failures, caused); i >= 0 {
			return result.failures[i]
		}
		if result.suspected && slices.ContainsFunc(result.outcomes, func(o *eval.Outcome) bool { return o.Problem == problem }) {
			if f, _ := a.reproduce(e, site, result, caused); f != nil {
				return f
			}
		}
	}
	return nil
}

// contract says in what respect a variable must be known at plan time, and whether null breaks it.
func (a *analyzer) contract(variable *config.Variable) (string, []diag.Step) {
	a.allowExtra()
	a.extraUntil += maxHoverSteps
	input := a.world.VariableInput(variable)
	text, trace := "It may be computed: no count or for_each needs it to be known at plan time.", []diag.Step(nil)
	if slices.ContainsFunc(a.result.Sites, func(s diag.Site) bool { return s.Verdict == diag.Unsure }) ||
		slices.ContainsFunc(a.result.Findings, func(f diag.Finding) bool { return f.Code == diag.NotAnalysed }) {
		text = "No count or for_each that could be analysed needs it to be known at plan time."
	}
	ty := likelyType(input)
	if f := a.probe(input, unknown(input, ty), eval.Unknown, nil); f != nil {
		text = a.respect(f.Place, input, ty) + " must be known at plan time, for the " + a.plan.Argument(f.Block).Name + " of " + f.address() + "."
		trace = a.contractTrace(f)
	}
	if a.exhausted() {
		text = "The module is too large to work out what must be known of this input."
	}
	a.allowExtra()
	if f := a.brokenByNull(input); f != nil {
		text += " A null breaks the " + a.plan.Argument(f.Block).Name + " of " + f.address() + "."
	}
	return text, trace
}

// respect finds the least that must be known of an input, by trying ever better known values.
func (a *analyzer) respect(site eval.Place, input *value.Input, ty cty.Type) string {
	suffices := func(given *value.Value) bool { return a.probe(input, given, eval.Unknown, nil) == nil }
	refined := func(refine func(*cty.RefinementBuilder) *cty.RefinementBuilder) *value.Value {
		return unknown(input, ty).WithView(cty.UnknownVal(ty).RefineWith(refine))
	}
	switch {
	case ty == cty.DynamicPseudoType:
		// Without a type, a sample may be of the wrong kind, and so fail in another way.
		fits := func(given *value.Value) bool {
			seen := observe(a.plan.Suppose([]eval.Binding{{Input: input, Form: eval.Given, Value: given}}), site)
			return len(seen.failures) == 0 && seen.gap == nil && !seen.suspected && suffices(given)
		}
		element := unknown(input, cty.String)
		switch {
		case fits(element.WithView(cty.UnknownVal(cty.String).RefineNotNull())):
			return "Whether it is null"
		case fits(pairOf(cty.List(ty), element)):
			return "Its length"
		case fits(pairOf(cty.Map(ty), element)):
			return "Its keys"
		}
	case suffices(refined((*cty.RefinementBuilder).NotNull)):
		return "Whether it is null"
	case ty == cty.String:
		if suffices(refined(func(b *cty.RefinementBuilder) *cty.RefinementBuilder {
			return b.NotNull().StringPrefixFull("computed:")
		})) {
			return "Whether it is null, empty or a keyword"
		}
	case ty.IsCollectionType():
		whole := "Its length"
		if ty.IsMapType() {
			whole = "Its keys"
		}
		if suffices(pairOf(ty, unknown(input, ty.ElementType()))) {
			return whole
		}
		if parts := a.neededAttributes(input, ty.ElementType(), func(element *value.Value) bool { return suffices(pairOf(ty, element)) }); parts != "" {
			return whole + " and each element's " + parts
		}
		return "All its elements"
	case ty.IsObjectType():
		if parts := a.neededAttributes(input, ty, suffices); parts != "" {
			return "Its " + parts
		}
		return "Whether it is null"
	}
	return "Its value"
}

// neededAttributes names those attributes of an object that must not be unknown.
func (a *analyzer) neededAttributes(input *value.Input, ty cty.Type, suffices func(*value.Value) bool) string {
	if !ty.IsObjectType() {
		return ""
	}
	var needed []string
	for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
		attributes := map[string]*value.Value{}
		for other, otherType := range ty.AttributeTypes() {
			attributes[other] = value.NewOpaque(otherType, nil)
		}
		attributes[name] = unknown(input, ty.AttributeType(name))
		if !a.exhausted() && !suffices(value.NewObject(attributes)) {
			needed = append(needed, name)
		}
	}
	return enumerate(needed)
}
