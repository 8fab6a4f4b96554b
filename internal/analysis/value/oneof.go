package value

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// maxArms bounds a OneOf. Past it findings may be lost, but none is invented.
const maxArms = 6

var tooManyArms = NewUnsure(&Gap{Reason: TooManyArms, Why: "It has more possible forms than the analyser follows."})

// Join returns a value that is one of the arms, such as that of var.on ? a : b for an opaque var.on. The arms
// that cannot fail a plan merge into one opaque value.
func Join(inputs Inputs, arms ...*Value) *Value {
	j := joiner{inputs: inputs}
	for _, arm := range arms {
		if arm.Kind != OneOf {
			j.add(arm)
			continue
		}
		for _, form := range arm.detail.arms {
			j.add(form.Within(arm))
		}
	}
	return j.result().WithMarks(j.private)
}

// Arms lists the forms that a value can take: those of a OneOf, or else just itself.
func (v *Value) Arms() []*Value {
	if v.Kind != OneOf {
		return []*Value{v}
	}
	arms := make([]*Value, len(v.detail.arms))
	for i, arm := range v.detail.arms {
		arms[i] = arm.Within(v)
	}
	return arms
}

// Forms is the number of Arms.
func (v *Value) Forms() int {
	if v.Kind != OneOf {
		return 1
	}
	return len(v.detail.arms)
}

// Each applies f to every form that the value can take.
func (v *Value) Each(f func(*Value) *Value) *Value {
	if v.Kind != OneOf {
		return f(v)
	}
	arms := make([]*Value, 0, maxArms+1)
	for _, arm := range v.detail.arms {
		arms = append(arms, f(arm.Within(v)))
	}
	return Join(v.Inputs, arms...)
}

type joiner struct {
	inputs           Inputs
	private          Marks
	passing, failing []*Value
	// firstError is of no interest as an arm: it fails the plan in some other way than ours.
	firstError *Value
}

func (j *joiner) add(arm *Value) {
	j.inputs = j.inputs.Union(arm.Inputs)
	j.private |= arm.Marks & Private
	switch {
	case arm.Kind == Failed && !arm.Fault().FromNull():
		j.firstError = cmp.Or(j.firstError, arm)
	case arm.HasOnly(AcceptedParts) || onlyNullInside(arm) && slices.ContainsFunc(j.failing, onlyNullInside):
		j.passing = append(j.passing, arm)
		if arm.Kind == Composite || arm.Kind == Open {
			j.inputs = j.inputs.Union(arm.explored())
		}
		if arm.MayHave(PrivatePart) {
			j.private = Private
		}
	case slices.ContainsFunc(j.failing, arm.alike):
	case len(j.failing) < maxArms:
		j.failing = append(j.failing, arm)
	default:
		j.widen(arm)
	}
}

// onlyNullInside reports whether a null element is the only thing in a collection that could fail a plan. One
// such arm is enough to suggest a replay.
func onlyNullInside(v *Value) bool {
	return (v.Kind == Composite || v.Kind == Open) && v.HasOnly(AcceptedParts|NullPart|ChoicePart)
}

// widen keeps the number of arms down: it merges an arm with a collection of the same shape.
func (j *joiner) widen(arm *Value) {
	poolable := func(v *Value) bool {
		return (v.Kind == Open || v.Kind == Composite && !v.Partial() && v.Len() > 0) &&
			v.Shape() != Set && v.Shape().Keyed() == arm.Shape().Keyed()
	}
	i := slices.IndexFunc(j.failing, poolable)
	if i < 0 || !poolable(arm) {
		j.failing[maxArms-1] = tooManyArms
		return
	}
	var elements []*Value
	for _, v := range []*Value{j.failing[i], arm} {
		if v.Kind == Open {
			elements = append(elements, v.Representative())
			continue
		}
		for k := range v.Len() {
			elements = append(elements, v.Element(k))
		}
	}
	j.failing[i] = NewOpen(arm.Shape(), Join(j.inputs, elements...), j.inputs).WithInexactType()
}

func (j *joiner) result() *Value {
	if len(j.passing)+len(j.failing) == 0 {
		return j.firstError
	}
	arms := j.failing
	switch {
	case len(j.passing) > 0:
		arms = append(arms, merged(j.passing, j.inputs))
	case j.firstError != nil:
		arms = append(arms, NewOpaque(commonType(arms), j.inputs))
	}
	if len(arms) == 1 && (len(j.failing) == 0 || arms[0].Kind == Unsure || arms[0].IsNull()) {
		return arms[0].WithInputs(j.inputs)
	}
	return Value{Kind: OneOf, Inputs: j.inputs, view: cty.UnknownVal(commonType(arms))}.withDetail(detail{arms: arms, hides: hiding(arms...)})
}

// merged is the one value that stands for several in which nothing can go wrong.
func merged(arms []*Value, inputs Inputs) *Value {
	first, same, notNull := arms[0], true, true
	for i, arm := range arms {
		same = same && arm.Kind == Known && (i == 0 || Identical(first.view, arm.view))
		notNull = notNull && arm.NotNull()
	}
	if same {
		return first
	}
	if len(arms) == 1 && first.IsPlainOpaque() && len(first.Inputs) == len(inputs) {
		return first
	}
	opaque := NewOpaque(commonType(arms), inputs)
	if notNull && opaque.Type() != cty.DynamicPseudoType {
		opaque.view = NotNull(opaque.Type())
	}
	return opaque
}

// IsPlainOpaque reports whether a value is opaque, with no type, marks or trail. It cannot fail a plan, so it
// needs no trail.
func (v *Value) IsPlainOpaque() bool {
	return v.Kind == Opaque && v.Marks == 0 && !v.InexactType && v.Trail == nil && v.detail == nil && v.term == nil && v.view.Type() == cty.DynamicPseudoType
}

func commonType(arms []*Value) cty.Type {
	common := cty.NilType
	for _, arm := range arms {
		switch {
		case arm.Kind == Failed:
		case arm.MayHave(LazyPart):
			return cty.DynamicPseudoType
		case common == cty.NilType:
			common = arm.Type()
		case !common.Equals(arm.Type()):
			return cty.DynamicPseudoType
		}
	}
	if common == cty.NilType {
		return cty.DynamicPseudoType
	}
	return common
}

// alike reports whether two arms would behave the same from here on.
func (v *Value) alike(other *Value) bool {
	if v.Kind != other.Kind || v.Marks != other.Marks {
		return false
	}
	switch v.Kind {
	case Unsure, Failed:
		return true
	case Composite:
		return v.parts == other.parts
	case Open:
		return v.detail == other.detail
	default:
		return v.InexactType == other.InexactType && Identical(v.view, other.view)
	}
}

// Worst replaces every choice inside a value by its arm that is likeliest to fail, and every Open collection
// by one of two elements. What fails with it is worth a replay.
func (v *Value) Worst() *Value {
	if !v.MayHave(ChoicePart | LazyPart) {
		return v
	}
	switch v.Kind {
	case OneOf:
		return slices.MaxFunc(v.Arms(), func(a, b *Value) int { return a.harm() - b.harm() }).Worst()
	case Open:
		element := v.detail.element.Worst()
		var keys []string
		if v.Shape().Keyed() {
			keys = []string{"a", "b"}
		}
		return NewKeyed(v.Shape(), keys, []*Value{element, element}).Within(v)
	default:
		elements := make([]*Value, v.Len())
		for i := range elements {
			elements[i] = v.Part(i).Worst()
		}
		return NewKeyed(v.Shape(), v.Keys(), elements).Within(v)
	}
}

func (v *Value) harm() int {
	for i, traits := range []Traits{UnknownPart | LazyPart, UnknownInChoice, UnsurePart, MarkedPart, NullPart | ChoicePart} {
		if v.Kind != Failed && v.MayHave(traits) {
			return 5 - i
		}
	}
	return 0
}
