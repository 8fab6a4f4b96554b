package search

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// contractSteps is added for the contract of one variable, which the user has asked for.
const contractSteps = 300_000

// Contract finds in what respect a variable must be known at plan time, and whether null breaks it.
func (p *Prober) Contract(variable *config.Variable) plan.Contract {
	p.Allow(ExtraSteps + contractSteps)
	input := p.World.VariableInput(variable)
	ty := LikelyType(input)
	contract := plan.Contract{Computed: p.Probe(input, unknown(input, ty), eval.Unknown, nil)}
	if contract.Computed != nil {
		contract.Respect, contract.Attributes = p.respect(contract.Computed.Site, input, ty)
	}
	contract.TooLarge = p.Exhausted()
	p.Allow(ExtraSteps)
	contract.Null = p.BrokenByNull(input)
	return contract
}

// respect finds the least that must be known of an input, by trying ever better known values.
func (p *Prober) respect(site *plan.Site, input *value.Input, ty cty.Type) (plan.Respect, []string) {
	suffices := func(given *value.Value) bool { return p.Probe(input, given, eval.Unknown, nil) == nil }
	refined := func(refine func(*cty.RefinementBuilder) *cty.RefinementBuilder) *value.Value {
		return unknown(input, ty).WithView(cty.UnknownVal(ty).RefineWith(refine))
	}
	switch {
	case ty == cty.DynamicPseudoType:
		// Without a type, a sample may be of the wrong kind, and so fail in another way.
		fits := func(given *value.Value) bool {
			seen := plan.Observe(p.Next.Suppose([]eval.Binding{{Input: input, Form: eval.Given, Value: given}}), site)
			return len(seen.Failures) == 0 && seen.Gap == nil && !seen.Suspected && suffices(given)
		}
		element := unknown(input, cty.String)
		switch {
		case fits(element.WithView(cty.UnknownVal(cty.String).RefineNotNull())):
			return plan.Nullness, nil
		case fits(pairOf(cty.List(ty), element)):
			return plan.Length, nil
		case fits(pairOf(cty.Map(ty), element)):
			return plan.Keys, nil
		}
	case suffices(refined((*cty.RefinementBuilder).NotNull)):
		return plan.Nullness, nil
	case ty == cty.String:
		if suffices(refined(func(b *cty.RefinementBuilder) *cty.RefinementBuilder {
			return b.NotNull().StringPrefixFull("computed:")
		})) {
			return plan.Blankness, nil
		}
	case ty.IsCollectionType():
		whole := plan.Length
		if ty.IsMapType() {
			whole = plan.Keys
		}
		if suffices(pairOf(ty, unknown(input, ty.ElementType()))) {
			return whole, nil
		}
		if parts := p.neededAttributes(input, ty.ElementType(), func(element *value.Value) bool { return suffices(pairOf(ty, element)) }); parts != nil {
			return whole, parts
		}
		return plan.Elements, nil
	case ty.IsObjectType():
		if parts := p.neededAttributes(input, ty, suffices); parts != nil {
			return plan.Attributes, parts
		}
		return plan.Nullness, nil
	}
	return plan.Whole, nil
}

// neededAttributes names those attributes of an object that must not be unknown.
func (p *Prober) neededAttributes(input *value.Input, ty cty.Type, suffices func(*value.Value) bool) []string {
	if !ty.IsObjectType() {
		return nil
	}
	var needed []string
	for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
		attributes := map[string]*value.Value{}
		for other, otherType := range ty.AttributeTypes() {
			attributes[other] = value.NewOpaque(otherType, nil)
		}
		attributes[name] = unknown(input, ty.AttributeType(name))
		if !p.Exhausted() && !suffices(value.NewObject(attributes)) {
			needed = append(needed, name)
		}
	}
	return needed
}
