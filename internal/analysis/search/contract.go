package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// To find what must be known of a variable, this file passes an unknown for it. If a site fails, it
// passes ever better known values: one that is not null, a list of unknowns, an object with one
// unknown attribute. The first with which the site passes shows what the site needs.

// contractSteps is the budget for a variable whose contract the user has asked for.
const contractSteps = 50 * Steps

// maxDepth is how far into objects and collections a variable is probed.
const maxDepth = 6

// Thorough gives the prober the budget of a contract.
func (p *Prober) Thorough() *Prober {
	p.steps = contractSteps
	return p
}

// Contract finds all that the sites need of a variable.
func (p *Prober) Contract(variable *config.Variable) plan.Contract {
	p.Thorough()
	counts := *p
	counts.sites = slices.DeleteFunc(slices.Clone(p.sites), func(site *plan.Site) bool { return !site.Demand.Repeats })
	contract := counts.answer(func() { (&descent{Prober: &counts}).into(counts.wholeOf(variable), 0) })
	contract.Requirements = slices.Concat(contract.Requirements, p.NotNull(variable), counts.NotSensitive(variable))
	return contract
}

// KnownTexts finds what must be known of the strings in a variable. It leaves out flags and numbers.
func (p *Prober) KnownTexts(variable *config.Variable) []plan.Requirement {
	return p.answer(func() { (&descent{Prober: p, textsOnly: true}).into(p.wholeOf(variable), 0) }).Requirements
}

func holdsText(ty cty.Type) bool {
	switch {
	case ty.IsCollectionType():
		return holdsText(ty.ElementType())
	case ty.IsObjectType():
		return slices.ContainsFunc(slices.Collect(maps.Values(ty.AttributeTypes())), holdsText)
	}
	return ty == cty.String || ty == cty.DynamicPseudoType
}

// descent probes a variable from the whole down to its parts.
type descent struct {
	*Prober
	// textsOnly leaves out what is needed of anything but strings.
	textsOnly bool
}

func (d *descent) into(at part, depth int) {
	ty := LikelyType(at.input)
	if len(at.sites) == 0 || d.textsOnly && (!holdsText(ty) || d.budget.spent()) {
		return
	}
	if d.textsOnly && ty != cty.String && ty != cty.DynamicPseudoType {
		if depth < maxDepth && d.reachesSite(at, ty) {
			d.intoParts(at, ty, value.ShapeOf(ty), depth+1)
		}
		return
	}
	undecided := len(d.found.Undecided)
	failing := d.try(at, unknown(at.input, ty), value.UnknownValue)
	if len(failing) == 0 && (len(d.found.Undecided) == undecided || d.budget.spent()) {
		return
	}
	if ty.IsPrimitiveType() {
		d.scalar(at, ty, failing, func(v *value.Value) *value.Value { return v })
		return
	}

	first := len(d.found.Requirements)
	shape := value.ShapeOf(ty)
	if ty == cty.DynamicPseudoType {
		shape = d.likelyShape(at, failing)
	}
	if depth < maxDepth {
		d.intoParts(at, ty, shape, depth+1)
	}
	// That rules[*].name must be known implies that the length of rules must be.
	failing = slices.DeleteFunc(failing, func(whole plan.Requirement) bool {
		return slices.ContainsFunc(d.found.Requirements[first:], func(inner plan.Requirement) bool {
			return inner.Site == whole.Site && (len(inner.Conditions) <= len(whole.Conditions) || !ty.IsCollectionType())
		})
	})
	switch {
	case shape == value.Scalar && d.textsOnly && !slices.ContainsFunc(failing, d.fitsText(at)):
		// It is a flag or a number without a type.
	case shape == value.Scalar:
		d.scalar(at, cty.String, failing, func(v *value.Value) *value.Value { return v })
	case shape.Keyed():
		d.require(diag.KnownKeys, d.beyond(diag.KnownNullness, at, failing, notNull(at.input, ty, shape)))
	default:
		d.require(diag.KnownLength, d.beyond(diag.KnownNullness, at, failing, notNull(at.input, ty, shape)))
	}
}

// reachesSite reports whether an unknown for the part may fail one of its sites.
func (d *descent) reachesSite(at part, ty cty.Type) bool {
	e := d.Next.Suppose(at.call(unknown(at.input, ty)))
	return slices.ContainsFunc(at.sites, func(site *plan.Site) bool {
		return at.suspected(plan.Observe(e, site), value.UnknownValue)
	})
}

// beyond passes a better known value. The sites that pass with it have the given need. It returns the
// failures of the others.
func (d *descent) beyond(need diag.Need, at part, failing []plan.Requirement, better *value.Value) []plan.Requirement {
	still := d.try(at.only(failing), better, value.UnknownValue)
	d.require(need, slices.DeleteFunc(slices.Clone(failing), func(r plan.Requirement) bool {
		return slices.ContainsFunc(still, func(other plan.Requirement) bool {
			return other.Site == r.Site && len(other.Conditions) <= len(r.Conditions)
		})
	}))
	return still
}

// scalar finds what the failing sites need of a string, number or bool. wrap makes the part's value of one.
func (d *descent) scalar(at part, ty cty.Type, failing []plan.Requirement, wrap func(*value.Value) *value.Value) {
	first := len(d.found.Requirements)
	failing = d.beyond(diag.KnownNullness, at, failing, wrap(notNull(at.input, ty, value.Scalar)))
	if ty == cty.String {
		prefixed := cty.UnknownVal(ty).Refine().NotNull().StringPrefixFull("computed:").NewValue()
		failing = d.beyond(diag.KnownEmptiness, at, failing, wrap(unknown(at.input, ty).WithView(prefixed)))
	}
	d.require(diag.KnownValue, failing)
	for i := first; i < len(d.found.Requirements); i++ {
		// The prefix settles var.mode == "ipv6" too, but a caller can rely on no such luck.
		if r := &d.found.Requirements[i]; r.Need == diag.KnownEmptiness && r.SelectsByKeyword() {
			r.Need = diag.KnownValue
		}
	}
}

func (d *descent) intoParts(at part, ty cty.Type, shape value.Shape, depth int) {
	if ty.IsObjectType() {
		at = at.with(eval.Binding{Input: at.input, Form: eval.Present})
		readers := d.readers(at)
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			input := d.World.PartOf(at.input, cty.StringVal(name))
			d.into(at.inner(input, "."+name, readers.of(input)), depth)
		}
		return
	}
	// These are the parts that the module asks for by name, as in lookup(var.settings, "key", null).
	readers := d.readers(at)
	for _, input := range readers.partsOf(at.input) {
		d.into(at.inner(input, strings.TrimPrefix(input.Name, at.input.Name), readers.of(input)), depth)
	}
	switch {
	case shape == value.Scalar || ty.IsTupleType():
	case ty.IsCollectionType() && ty.ElementType().IsPrimitiveType():
		d.intoScalars(at, ty)
	default:
		sample, key := eval.Binding{Input: at.input, Form: eval.Sized, Shape: shape, Len: 1}, cty.Zero
		if shape.Keyed() {
			key = cty.StringVal("a")
		}
		if shape == value.Set {
			sample.Len = 2 // it takes two elements for the length of a set to be unknown
		}
		at = at.with(sample)
		input := d.World.PartOf(at.input, key)
		d.into(at.inner(input, "[*]", d.readers(at).of(input)), depth)
	}
}

// intoScalars probes the elements of a collection of strings, numbers or bools.
func (d *descent) intoScalars(at part, ty cty.Type) {
	pair := func(element *value.Value) *value.Value {
		if ty.IsMapType() {
			return value.NewKeyed(value.Object, []string{"a", "b"}, []*value.Value{element, element})
		}
		return value.NewSequence(value.Tuple, []*value.Value{element, element})
	}
	first := len(d.found.Requirements)
	d.scalar(at, ty.ElementType(), d.try(at, pair(unknown(at.input, ty.ElementType())), value.UnknownValue), pair)
	for i := first; i < len(d.found.Requirements); i++ {
		if r := &d.found.Requirements[i]; r.Need != diag.KnownValue {
			r.Path += "[*]"
		}
	}
}

// likelyShape tells from its use whether an input without a type is a list, a map or neither.
func (d *descent) likelyShape(at part, failing []plan.Requirement) value.Shape {
	isCounted := func(r plan.Requirement) bool {
		return slices.ContainsFunc(r.Steps, func(step value.Step) bool { return step.Kind == value.Function && step.Name == "length" })
	}
	fitsText := d.fitsText(at)
	if !slices.ContainsFunc(failing, func(r plan.Requirement) bool { return isCounted(r) || !fitsText(r) }) {
		return value.Scalar
	}
	shapes := []value.Shape{value.Tuple, value.Object}
	if fallback := at.input.Default.Type(); fallback != cty.NilType && value.ShapeOf(fallback).Keyed() {
		slices.Reverse(shapes)
	}
	for _, shape := range shapes {
		needed := d.try(at.only(failing), notNull(at.input, cty.DynamicPseudoType, shape), value.UnknownValue)
		if slices.ContainsFunc(needed, d.fits(at, eval.Binding{Input: at.input, Form: eval.Sized, Shape: shape, Len: 1})) {
			return shape
		}
	}
	return value.Scalar
}

// fits returns a test of whether a site takes a sample of the part, where it failed for an unknown.
func (d *descent) fits(at part, sample eval.Binding) func(plan.Requirement) bool {
	return func(r plan.Requirement) bool {
		result := plan.Observe(under(d.suppose(at.with(sample)), r.Conditions), r.Site)
		return result.Gap == nil && len(result.Failures) == 0
	}
}

func (d *descent) fitsText(at part) func(plan.Requirement) bool {
	return d.fits(at, eval.Binding{Input: at.input, Constant: cty.StringVal(plan.SampleText)})
}

// suppose returns the evaluation in which a part exists.
func (d *descent) suppose(at part) *eval.Evaluator {
	e := d.Next
	for _, binding := range at.around {
		e = e.Narrow(binding)
	}
	return e
}

// readers has the inputs that decide each of some sites.
type readers struct {
	sites  []*plan.Site
	inputs []value.Inputs
}

func (d *descent) readers(at part) readers {
	r, e := readers{sites: at.sites}, d.suppose(at)
	for _, site := range at.sites {
		result := plan.Observe(e, site)
		r.inputs = append(r.inputs, result.Inputs.Union(result.Suspects).WithArguments().WithoutHints())
	}
	return r
}

// of returns the sites that an input, or something inside it, may decide.
func (r readers) of(input *value.Input) []*plan.Site {
	within := func(other *value.Input) bool {
		for other != nil && other != input {
			other = other.Parent
		}
		return other == input
	}
	var sites []*plan.Site
	for i, site := range r.sites {
		if r.inputs[i].Full() || slices.ContainsFunc(r.inputs[i], within) {
			sites = append(sites, site)
		}
	}
	return sites
}

// partsOf returns the parts of an input that decide some site, or that hold one which does.
func (r readers) partsOf(whole *value.Input) []*value.Input {
	var parts []*value.Input
	for _, input := range slices.Concat(r.inputs...) {
		for input != nil && input.Parent != whole {
			input = input.Parent
		}
		if input != nil && !slices.Contains(parts, input) {
			parts = append(parts, input)
		}
	}
	return parts
}

// notNull is an unknown that is certainly not null. Without a type it takes one of the shape.
func notNull(input *value.Input, ty cty.Type, shape value.Shape) *value.Value {
	switch {
	case ty != cty.DynamicPseudoType:
	case shape.Keyed():
		ty = cty.Map(ty)
	default:
		ty = cty.List(ty)
	}
	return unknown(input, ty).WithView(value.NotNull(ty))
}

// LikelyType is an input's type, or without one that of a simple default.
func LikelyType(input *value.Input) cty.Type {
	fallback := input.Default.Type()
	if input.Type == cty.DynamicPseudoType && fallback != cty.NilType && fallback.IsPrimitiveType() {
		return fallback
	}
	return input.Type
}
