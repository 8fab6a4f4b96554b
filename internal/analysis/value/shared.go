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

// Frozen returns a copy of a value that is FromCode, or of nil. The copy is safe for concurrent use. It keeps
// nothing of its evaluation alive, as a step does that was allocated together with another value.
func (v *Value) Frozen() *Value {
	if v == nil {
		return nil
	}
	frozen := v.clone()
	frozen.Trail = v.Trail.copied()
	if v.Kind == Composite && !v.parts.frozen {
		p := *v.parts
		p.view, p.skipped, p.fetch, p.frozen = v.Unmarked(), p.skipped.Frozen(), nil, true
		p.elements = make([]*Value, v.Len())
		for i := range p.elements {
			p.elements[i] = v.Part(i).Frozen()
		}
		frozen.parts = &p
	}
	return frozen
}

func (t *Trail) copied() *Trail {
	if t == nil || t.frozen {
		return t
	}
	c := *t
	c.first, c.rest, c.frozen = t.first.copied(), t.rest.copied(), true
	return &c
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
