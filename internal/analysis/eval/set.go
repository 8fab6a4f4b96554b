package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// maxSorted bounds the sets with unknown elements that are put in order. That takes quadratic
// time, as all unknowns have one hash, and the order of such a set rarely matters.
const maxSorted = 200

// SetOf builds a set from elements of one type. Their marks go to the set as a whole.
func (in *Instance) SetOf(elements []*value.Value, step value.Step) *value.Value {
	survey := value.Examine(elements...)
	if survey.Unknown != nil && len(elements) > maxSorted && sameType(elements) {
		whole := value.NewSequence(value.Set, elements).Typed(cty.Set(elements[0].Type()))
		return whole.Via(step).WithMarks(survey.Marks).WithInputs(survey.Inputs)
	}
	views := make([]cty.Value, len(elements))
	for i, element := range elements {
		views[i], _ = element.Unmarked().UnmarkDeep()
	}
	view := value.Assemble(value.Set, nil, views)
	var v *value.Value
	switch {
	case survey.Unknown != nil:
		v = value.NewSequence(value.Set, distinct(elements, views, view)).Via(step)
	case survey.Choice:
		return pessimistic(elements, func(worst []*value.Value) *value.Value { return in.SetOf(worst, step) })
	case survey.Unsure != nil:
		v = survey.Unsure.WithView(cty.UnknownVal(view.Type()))
	case survey.Opaque && survey.Null == nil && elements[0].Type() != cty.Number && elements[0].Type() != cty.Bool:
		v = value.NewOpen(value.Set, value.AnyOf(survey.Inputs, elements).Bare().WithInputs(survey.Inputs), nil)
	case survey.Opaque || survey.Null != nil:
		v = value.NewSequence(value.Set, distinct(elements, views, view))
	default:
		v = value.Of(view)
	}
	if survey.Marked != nil && survey.Unknown == nil {
		v = v.WithTrail(survey.Marked.Trail.Then(step))
	}
	return v.WithMarks(survey.Marks).WithInputs(survey.Inputs)
}

// inAnyOrder prepares a collection for use by position. The order of a set depends on the values of
// its elements, so if one is opaque, any of them may come at any place.
func inAnyOrder(v *value.Value) *value.Value {
	if v.Kind != value.Composite || v.Shape() != value.Set || v.Len() < 2 || !v.MayHave(value.OpaquePart|value.UnsurePart) {
		return v
	}
	element := value.Join(value.Examine(v).Inputs, v.Bare().Elements()...)
	return value.NewSequence(value.Set, slices.Repeat([]*value.Value{element}, v.Len())).Within(v)
}

// distinct returns the elements that a set keeps, in its order.
func distinct(elements []*value.Value, views []cty.Value, set cty.Value) []*value.Value {
	if len(elements) > maxSorted || !set.Type().IsSetType() {
		return elements
	}
	used := make([]bool, len(elements))
	var kept []*value.Value
	for _, member := range set.AsValueSlice() {
		for i, view := range views {
			if !used[i] && view.RawEquals(member) {
				used[i] = true
				kept = append(kept, elements[i].WithoutMarks(value.Sensitive|value.Ephemeral))
				break
			}
		}
	}
	if len(kept) != set.LengthInt() {
		return elements
	}
	return kept
}

// unknownMember returns an unknown in a set of several elements, which leaves its length open, or nil.
// The traits alone cannot tell: they also count an unknown that merge has replaced.
func unknownMember(v *value.Value) *value.Value {
	if v.Shape() != value.Set || v.Len() < 2 || !v.MayHave(value.UnknownPart) {
		return nil
	}
	return value.Examine(v).Unknown
}
