package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// maxSharedSize and maxSharedSteps keep it quick to compare a value with a shared one.
const maxSharedSize, maxSharedSteps = 2_000, 100

// FromCode reports whether the value is wholly known and evaluated, and came through nothing but the
// code. A variable's default does, and so may be the same in another environment. A var file's value does not.
func (v *Value) FromCode() bool {
	if !v.mayBeFromCode() {
		return false
	}
	p := v.parts
	return v.Kind == Known || p.frozen || (p.skipped == nil || p.skipped.FromCode()) &&
		!slices.ContainsFunc(p.elements, func(element *Value) bool { return element == nil || !element.FromCode() })
}

func (v *Value) mayBeFromCode() bool {
	isFromCode := v.Trail == nil || !v.Trail.fromOutside && v.Trail.length <= maxSharedSteps
	return isFromCode && v.Inputs == nil && v.term == nil && v.Constant() && v.Size() <= maxSharedSize
}

// Complete evaluates the elements that nothing has asked for yet, as far as the value may be FromCode.
func (v *Value) Complete() {
	if v.Kind == Composite && !v.parts.frozen && v.mayBeFromCode() {
		for i := range v.Len() {
			v.Part(i).Complete()
		}
	}
}

// Freeze makes a value that is FromCode safe for concurrent use, and cuts it loose from its evaluation.
func (v *Value) Freeze() {
	if v == nil || v.Kind != Composite || v.parts.frozen {
		return
	}
	for _, element := range v.parts.elements {
		element.Freeze()
	}
	v.parts.skipped.Freeze()
	v.Unmarked()
	v.parts.fetch, v.parts.frozen = nil, true
}

// Same reports whether nothing tells a value from a frozen one, not even the way that it came.
func (v *Value) Same(frozen *Value) bool {
	switch {
	case v == frozen:
		return true
	case v == nil || frozen == nil || v.Kind != frozen.Kind || v.Marks != frozen.Marks:
		return false
	case v.InexactType || v.Inputs != nil || v.term != nil || !v.Trail.same(frozen.Trail):
		return false
	case v.Kind == Known:
		return Identical(v.view, frozen.view)
	}
	a, b := v.parts, frozen.parts
	return a == b || a.shape == b.shape && a.ofProvider == b.ofProvider && a.traits == b.traits && a.size == b.size &&
		(a.ty == cty.NilType && b.ty == cty.NilType || a.ty.Equals(b.ty)) && slices.Equal(a.keys, b.keys) &&
		a.skipped.Same(b.skipped) && slices.EqualFunc(a.elements, b.elements, (*Value).Same)
}

func (t *Trail) same(other *Trail) bool {
	return t == other || t != nil && other != nil && t.step == other.step && t.first.same(other.first) && t.rest.same(other.rest)
}
