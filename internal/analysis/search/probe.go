package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// ExtraSteps bounds a search for hints or for unstable values, which no failure depends on.
const ExtraSteps = 20_000

// Prober tries values for the inputs of a reusable module, as its callers might pass them.
type Prober struct {
	*Searcher
	// decides lists the sites that each root variable has a say in.
	decides map[*value.Input][]*plan.Site
	// until is the step at which probing ends.
	until int
}

// Prober returns a prober of the sites that have been judged.
func (s *Searcher) Prober(verdicts []*plan.Verdict) *Prober {
	p := &Prober{Searcher: s, decides: map[*value.Input][]*plan.Site{}}
	for _, verdict := range verdicts {
		for _, input := range verdict.Next.Inputs.WithArguments().Only(value.Variable) {
			if root := input.Root(); !slices.Contains(p.decides[root], verdict.Site) {
				p.decides[root] = append(p.decides[root], verdict.Site)
			}
		}
	}
	return p
}

// Allow begins a search that may take some steps, with a fresh allowance for its replays.
func (p *Prober) Allow(steps int) { p.until, p.allowance = p.World.Steps()+steps, allowance{} }

// Exhausted reports whether the steps allowed are spent.
func (p *Prober) Exhausted() bool { return p.World.Steps() > p.until }

// Deciding lists the variables that have a say in some site. Simple ones come first, so that large
// objects cannot use up the steps.
func (p *Prober) Deciding() []*config.Variable {
	variables := slices.DeleteFunc(slices.Collect(maps.Values(p.Module.Variables)), func(v *config.Variable) bool {
		return v.Broken || len(p.decides[p.World.VariableInput(v)]) == 0
	})
	slices.SortFunc(variables, func(v, w *config.Variable) int {
		return cmp.Or(cmp.Compare(nesting(v.Type), nesting(w.Type)), strings.Compare(v.Name, w.Name))
	})
	return variables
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

// NeedsUnreadFile reports whether a file out of sight has a say in a verdict.
func NeedsUnreadFile(verdict *plan.Verdict) bool { return needsUnreadFile(verdict.Next.Inputs) }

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

// BrokenByNull returns the first failure that a null for the input causes.
func (p *Prober) BrokenByNull(input *value.Input) *plan.Failure {
	if input.NeverNull {
		return nil
	}
	return p.Probe(input, value.Of(cty.NullVal(cty.DynamicPseudoType)), eval.Null, nil)
}

// Probe gives an input a value, and returns the first failure that this value causes.
func (p *Prober) Probe(input *value.Input, given *value.Value, problem eval.Problem, around []eval.Binding) *plan.Failure {
	e := p.Next.Suppose(append(slices.Clip(around), eval.Binding{Input: input, Form: eval.Given, Value: given}))
	caused := func(f *plan.Failure) bool {
		return f.Problem == problem && len(f.Steps) > 0 && f.Steps[0].Kind == value.Assumed && f.Steps[0].Name == input.Name
	}
	for _, site := range p.decides[input.Root()] {
		if p.Exhausted() {
			break
		}
		result := plan.Observe(e, site)
		if i := slices.IndexFunc(result.Failures, caused); i >= 0 {
			return result.Failures[i]
		}
		if result.Suspected && slices.ContainsFunc(result.Outcomes, func(o *eval.Outcome) bool { return o.Problem == problem }) {
			if f, _ := p.reproduce(e, site, result, caused); f != nil {
				return f
			}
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
