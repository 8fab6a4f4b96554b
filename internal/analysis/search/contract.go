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
	contract := plan.Contract{Computed: p.Probe(input, unknown(input, ty), value.UnknownValue, nil)}
	undecided := contract.Computed == nil && (p.gaveUp || p.suspects(input, unknown(input, ty)))
	if undecided {
		// The other inputs have too many combinations. Their defaults are the likeliest one.
		p.Allow(contractSteps)
		contract.Computed = p.Probe(input, unknown(input, ty), value.UnknownValue, p.otherDefaults(variable))
	}
	switch {
	case contract.Computed == nil:
		contract.Undecided = undecided
	case ty == cty.DynamicPseudoType:
		contract.Respect = p.untypedRespect(contract.Computed.Site, input)
	default:
		contract.Respect, contract.Attributes = p.respect(input, ty)
	}
	p.Allow(ExtraSteps)
	contract.Null = p.BrokenByNull(input)
	return contract
}

// otherDefaults binds each of the module's other variables that has a default to it.
func (p *Prober) otherDefaults(variable *config.Variable) (bindings []eval.Binding) {
	for _, name := range slices.Sorted(maps.Keys(p.Module.Variables)) {
		if other := p.Module.Variables[name]; other != variable && !other.Broken {
			if input := p.World.VariableInput(other); input.Default.Type() != cty.NilType {
				bindings = append(bindings, eval.Binding{Input: input, Constant: input.Default})
			}
		}
	}
	return bindings
}

// suffices reports whether a value was seen not to fail. A search that gave up has not seen that.
func (p *Prober) suffices(input *value.Input, given *value.Value) bool {
	return p.Probe(input, given, value.UnknownValue, nil) == nil && !p.gaveUp && !p.suspects(input, given)
}

// suspects reports whether a value's unknown parts reach a site for some other inputs. A replay
// tries only likely ones, so it can miss those.
func (p *Prober) suspects(input *value.Input, given *value.Value) bool {
	e := p.Next.Suppose([]eval.Binding{{Input: input, Form: eval.Given, Value: given}})
	return slices.ContainsFunc(p.sites, func(site *plan.Site) bool {
		return slices.ContainsFunc(plan.Observe(e, site).Outcomes, func(o *eval.Outcome) bool {
			steps := o.Trail.Steps()
			return o.Problem == value.UnknownValue && len(steps) > 0 && steps[0].Kind == value.Assumed && steps[0].Name == input.Name
		})
	})
}

// untypedRespect tries an input as a list, a map and a string, and asks for the most that any needs.
func (p *Prober) untypedRespect(site *plan.Site, input *value.Input) plan.Respect {
	as := func(ty cty.Type) plan.Respect {
		// A value of the wrong kind fails in another way, and so says nothing.
		if p.suffices(input, unknown(input, ty)) {
			return plan.Nullness
		}
		if ty.IsCollectionType() {
			sample := eval.Binding{Input: input, Form: eval.Given, Value: pairOf(ty, unknown(input, cty.DynamicPseudoType))}
			if seen := plan.Observe(p.Next.Suppose([]eval.Binding{sample}), site); slices.ContainsFunc(seen.Failures, func(f *plan.Failure) bool { return f.Problem == value.InvalidValue }) {
				return plan.Nullness
			}
		}
		respect, _ := p.respect(input, ty)
		return respect
	}
	switch asList, asMap := as(cty.List(cty.DynamicPseudoType)), as(cty.Map(cty.DynamicPseudoType)); {
	case asList == plan.Length && asMap == plan.Keys:
		return plan.LengthAndKeys
	case max(asList, asMap) > plan.Nullness:
		return max(asList, asMap)
	case p.suffices(input, unknown(input, cty.String)) && p.suffices(input, unknown(input, cty.List(cty.DynamicPseudoType))):
		return plan.Whole // it is of some other kind
	}
	return as(cty.String)
}

// respect finds the least that must be known of an input of a type, by trying ever better known values.
func (p *Prober) respect(input *value.Input, ty cty.Type) (plan.Respect, []string) {
	suffices := func(given *value.Value) bool { return p.suffices(input, given) }
	refined := func(refine func(*cty.RefinementBuilder) *cty.RefinementBuilder) *value.Value {
		return unknown(input, ty).WithView(cty.UnknownVal(ty).RefineWith(refine))
	}
	switch {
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
		if !suffices(value.NewObject(attributes)) {
			needed = append(needed, name)
		}
	}
	return needed
}
