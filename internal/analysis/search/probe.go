package search

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// ExtraSteps bounds a search for one hint or for unstable values, which no failure depends on.
const ExtraSteps = 20_000

// Prober tries values for one input of a reusable module, as its callers might pass them.
type Prober struct {
	*Searcher
	// sites are those that the input has a say in.
	sites []*plan.Site
	// until is the step at which probing ends.
	until int
	// gaveUp means that the last probe may have missed a failure.
	gaveUp bool
}

// Prober returns a prober of some sites, which may take ExtraSteps.
func (s *Searcher) Prober(sites []*plan.Site) *Prober {
	p := &Prober{Searcher: s, sites: sites}
	p.Allow(ExtraSteps)
	return p
}

// Deciding names the root variables that have a say in a verdict.
func Deciding(verdict *plan.Verdict) []string {
	var names []string
	for _, input := range verdict.Next.Inputs.WithArguments().Only(value.Variable) {
		if name := VariableName(input.Root()); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Allow begins a search that may take some steps.
func (p *Prober) Allow(steps int) { p.until = p.World.Steps() + steps }

// Exhausted reports whether the steps allowed are spent.
func (p *Prober) Exhausted() bool { return p.World.Steps() > p.until }

// WorthProbing leaves out the sites that very many inputs decide, or a file out of sight: in the
// module itself, only those where both hold. One probe of them can take all the steps, and seldom
// ends in a failure that can be shown.
func WorthProbing(verdict *plan.Verdict) bool {
	tangled, unread := isTangled(verdict.Next.Inputs), needsUnreadFile(verdict.Next.Inputs)
	if verdict.Site.Node.Parent == nil {
		return !tangled || !unread
	}
	return !tangled && !unread
}

// maxPlainTests bounds the inputs and the constants that they are tested against, together. More
// than that come from a loop over a large table, which each replay would run again.
const maxPlainTests = 40

// isPlain reports whether few inputs and tests, and no file out of sight, decide something.
func isPlain(inputs value.Inputs) bool {
	return len(inputs) <= maxPlainTests && !needsUnreadFile(inputs) && !isTangled(inputs)
}

// VariableName is the name of the variable that a root input is.
func VariableName(root *value.Input) string { return strings.TrimPrefix(root.Name, "var.") }

// unknown is a value that a caller computes for an input, or for a part of it.
func unknown(input *value.Input, ty cty.Type) *value.Value {
	return value.NewUnknown(cty.UnknownVal(ty), value.Begin(value.Step{Kind: value.Assumed, At: value.Span(input.Range), Name: input.Name}))
}

// LikelyType is an input's type, or without one that of a simple default.
func LikelyType(input *value.Input) cty.Type {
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

// MakesPath reports whether an input, or an object that it is in, goes into the path of a file
// that decides one of the sites.
func (p *Prober) MakesPath(input *value.Input) bool {
	return slices.ContainsFunc(p.sites, func(site *plan.Site) bool {
		deciding := plan.Observe(p.Next, site).Inputs
		return makesPath(input, deciding) || input.Parent != nil && makesPath(input.Parent, deciding)
	})
}

// BrokenByNull returns the first failure that a null for the input causes.
func (p *Prober) BrokenByNull(input *value.Input) *plan.Failure {
	if input.NeverNull {
		return nil
	}
	return p.Probe(input, value.Of(cty.NullVal(cty.DynamicPseudoType)), value.NullValue, nil)
}

// Probe gives an input a value, and returns the first failure that this value causes.
func (p *Prober) Probe(input *value.Input, given *value.Value, problem value.Problem, around []eval.Binding) *plan.Failure {
	e := p.Next.Suppose(append(slices.Clip(around), eval.Binding{Input: input, Form: eval.Given, Value: given}))
	p.gaveUp = false
	caused := func(f *plan.Failure) bool {
		return f.Problem == problem && len(f.Steps) > 0 && f.Steps[0].Kind == value.Assumed && f.Steps[0].Name == input.Name
	}
	for _, site := range p.sites {
		if p.Exhausted() {
			p.gaveUp = true
			break
		}
		result := plan.Observe(e, site)
		if i := slices.IndexFunc(result.Failures, caused); i >= 0 {
			return result.Failures[i]
		}
		if result.Suspected && slices.ContainsFunc(result.Outcomes, func(o *eval.Outcome) bool { return o.Problem == problem }) {
			f, complete := p.reproduce(e, site, result, caused)
			if f != nil {
				return f
			}
			p.gaveUp = p.gaveUp || !complete
		}
	}
	return nil
}

// ComputedTexts is a string, or collections of them, as a caller computes it. It is nil for other types.
func ComputedTexts(input *value.Input, ty cty.Type) *value.Value {
	if ty == cty.String || ty == cty.DynamicPseudoType {
		return unknown(input, cty.String)
	}
	if ty.IsCollectionType() {
		if element := ComputedTexts(input, ty.ElementType()); element != nil {
			return pairOf(ty, element)
		}
	}
	return nil
}
