package analysis

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

const (
	// maxExtraSteps bounds a search for hints or for unstable values, which no failure depends on.
	maxExtraSteps = 20_000
	// maxHoverSteps is added for the contract of one variable, which the user has asked for.
	maxHoverSteps = 300_000
	// maxProbeDepth is how far into an object or collection inputs are probed.
	maxProbeDepth = 3
)

// computedName matches what callers tend to take from a resource that they create.
var computedName = regexp.MustCompile(`(?i)(^|_)(id|arn|policy|policie|json|document|email|member|principal|identifier|self_link|security_group|subnet)s?$`)

// allowExtra begins a search that may take maxExtraSteps, with a fresh allowance for its replays.
func (a *analyzer) allowExtra() {
	a.extraUntil, a.allowance = a.world.Steps()+maxExtraSteps, allowance{}
}

func (a *analyzer) exhausted() bool { return a.world.Steps() > a.extraUntil }

func variableName(root *value.Input) string { return strings.TrimPrefix(root.Name, "var.") }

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
			a.hint(FragileInput, variable, f, part.Name+" must be known at plan time: if a caller passes a value that is computed in the same apply, ",
				"Let a separate boolean decide, take the value inside an object, or take a map with fixed keys, so that callers can pass a computed value.")
		}
	}
	if !a.NullableInputs {
		return
	}
	for _, variable := range variables {
		a.allowExtra()
		if f := a.brokenByNull(a.world.VariableInput(variable)); f != nil {
			a.hint(NullableInput, variable, f, "var."+variable.Name+" accepts null, but if a caller passes it, ",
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

func (a *analyzer) hint(code Code, variable *config.Variable, f *failure, lead, advice string) {
	finding := a.finding(f)
	finding.Code, finding.Severity, finding.Advice = code, Hint, advice
	finding.Message = lead + a.plan.Argument(f.Block).Name + " of " + f.address() + " " + complaint(f) + ", and the plan can fail."
	finding.Address, finding.Range, finding.Sink, finding.Calls = "var."+variable.Name, variable.Header, variable.Header, nil
	finding.Trace = a.contractTrace(f)
	a.result.Findings = append(a.result.Findings, finding)
}

func (a *analyzer) contractTrace(f *failure) []Step {
	origin := f.step(value.Assumed)
	text := "suppose that a caller computes " + origin.Name
	if f.Problem == eval.Null {
		text = "suppose that a caller passes null for " + origin.Name
	}
	return append([]Step{{origin.At.Range(), text}}, a.trace(f)...)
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
func (a *analyzer) contract(variable *config.Variable) (string, []Step) {
	a.allowExtra()
	a.extraUntil += maxHoverSteps
	input := a.world.VariableInput(variable)
	text, trace := "It may be computed: no count or for_each needs it to be known at plan time.", []Step(nil)
	if slices.ContainsFunc(a.result.Sites, func(s Site) bool { return s.Verdict == Unsure }) ||
		slices.ContainsFunc(a.result.Findings, func(f Finding) bool { return f.Code == NotAnalysed }) {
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
