// Package value represents what can be said of an expression's value before a plan runs.
//
// A value is known (we have it), opaque (the plan will have it and we do not) or unknown (nobody
// has it until apply). What the analyser cannot model is unsure, and never passes for opaque.
package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Kind is the form of a Value.
type Kind uint8

// The kinds.
const (
	// Known is wholly known, with no marks below the top.
	Known Kind = iota
	// Unknown is known only after apply. Its view has the engine's type and refinements.
	Unknown
	// Opaque is known to the plan and decided by Inputs.
	Opaque
	// Unsure was not analysed; see Gap.
	Unsure
	// Failed is an evaluation error; see Fault.
	Failed
	// Composite is a collection or object with known keys, whose elements are of any kind.
	Composite
	// Open is a collection with opaque keys. One element stands for them all.
	Open
	// OneOf is one of a few values, chosen by Inputs. An arm may be impossible, so a failure that
	// rests on one is only a suspicion until a replay with real inputs confirms it.
	OneOf
)

// Marks are the flags that follow a value through expressions.
type Marks uint8

// The marks. Sensitive and Ephemeral are the engine's.
const (
	Sensitive Marks = 1 << iota
	Ephemeral
	// Private forbids showing the value: it derives from state or from something sensitive.
	Private

	engineMarks = Sensitive | Ephemeral
)

// Value is immutable; methods that change something return a copy.
type Value struct {
	Kind  Kind
	Marks Marks
	// InexactType means that the engine may know a more exact type or range than the view has.
	InexactType bool
	// Trail is the way that the value came. That of a collection covers only the steps taken as
	// a whole, and is added to an element's own when the element is taken out.
	Trail *Trail
	// Inputs decide the value, or for a collection its keys.
	Inputs Inputs

	view   cty.Value
	parts  *parts
	detail *detail
	term   *Term
}

// detail holds what only the rarer kinds need.
type detail struct {
	self    *Input
	gap     *Gap
	fault   *Fault
	arms    []*Value
	shape   Shape
	element *Value
	layers  []*Value
	// hides is UnknownInChoice if an arm or the element warrants it.
	hides Traits
}

// Of wraps a wholly known, unmarked value.
func Of(known cty.Value) *Value { return &Value{Kind: Known, view: known} }

// NewUnknown makes a value that is known only after apply.
func NewUnknown(view cty.Value, trail *Trail) *Value {
	return &Value{Kind: Unknown, view: view, Trail: trail}
}

// NewOpaque makes a value that inputs decide.
func NewOpaque(ty cty.Type, inputs Inputs) *Value {
	return &Value{Kind: Opaque, view: cty.UnknownVal(ty), Inputs: inputs}
}

// NewRefinedOpaque makes an opaque value with cty's refinements, such as a string that is not null.
func NewRefinedOpaque(view cty.Value, inputs Inputs) *Value {
	return &Value{Kind: Opaque, view: view, Inputs: inputs}
}

// OfInput is the opaque value of the input itself, from which those of its attributes derive.
func OfInput(input *Input) *Value {
	if input.opaque == nil {
		input.opaque = Value{Kind: Opaque, view: cty.UnknownVal(input.Type), Inputs: Inputs{input}}.withDetail(detail{self: input})
	}
	return input.opaque
}

// NewUnsure makes a value that was not analysed.
func NewUnsure(gap *Gap) *Value {
	return &Value{Kind: Unsure, view: cty.DynamicVal, detail: &detail{gap: gap}}
}

// NewFailed makes the result of an error.
func NewFailed(fault *Fault, trail *Trail) *Value {
	return Value{Kind: Failed, view: cty.DynamicVal, Trail: trail}.withDetail(detail{fault: fault})
}

// withDetail completes a value of one of the rarer kinds, in one allocation.
func (v Value) withDetail(d detail) *Value {
	both := &struct {
		Value
		own detail
	}{v, d}
	both.detail = &both.own
	return &both.Value
}

// Gap is set for an Unsure value.
func (v *Value) Gap() *Gap { return v.detail.gap }

// Fault is set for a Failed value.
func (v *Value) Fault() *Fault { return v.detail.fault }

// Self is the input that an Opaque value is, unchanged, or nil.
func (v *Value) Self() *Input {
	if v.detail == nil {
		return nil
	}
	return v.detail.self
}

// IsNull reports whether the value is certainly null.
func (v *Value) IsNull() bool { return v.Kind == Known && v.view.IsNull() }

// IsTrue reports whether the value is certainly true. It is much quicker than cty's own test.
func (v *Value) IsTrue() bool { return v.Kind == Known && v.view == cty.True }

// NotNull reports whether the value is certainly not null.
func (v *Value) NotNull() bool {
	switch v.Kind {
	case Known:
		return !v.view.IsNull()
	case Composite, Open:
		return true
	default:
		return v.view.Type() != cty.DynamicPseudoType && v.view.Range().DefinitelyNotNull()
	}
}

// Is reports whether the value has any of the marks.
func (v *Value) Is(marks Marks) bool { return v.Marks&marks != 0 }

func (v *Value) clone() *Value {
	c := *v
	return &c
}

// WithMarks adds marks. Whatever is marked for the engine is private too.
func (v *Value) WithMarks(marks Marks) *Value {
	if marks&engineMarks != 0 {
		marks |= Private
	}
	if v.Marks|marks == v.Marks {
		return v
	}
	c := v.clone()
	c.Marks |= marks
	return c
}

// WithoutMarks removes marks from the top of the value.
func (v *Value) WithoutMarks(marks Marks) *Value {
	if !v.Is(marks) {
		return v
	}
	c := v.clone()
	c.Marks &^= marks
	return c
}

// WithInputs adds deciding inputs.
func (v *Value) WithInputs(inputs Inputs) *Value {
	all := v.Inputs.Union(inputs)
	if len(all) == len(v.Inputs) {
		return v
	}
	c := v.clone()
	c.Inputs = all
	return c
}

// Without removes the inputs of one kind.
func (v *Value) Without(kind InputKind) *Value {
	c := v.clone()
	c.Inputs = slices.DeleteFunc(slices.Clone(v.Inputs), func(input *Input) bool { return input.Kind == kind })
	return c
}

// WithTrail replaces the trail.
func (v *Value) WithTrail(trail *Trail) *Value {
	c := v.clone()
	c.Trail = trail
	return c
}

// WithView replaces the type and refinements of a value that has no elements.
func (v *Value) WithView(view cty.Value) *Value {
	if view == cty.DynamicVal && v.view == cty.DynamicVal {
		return v
	}
	c := v.clone()
	c.view = view
	return c
}

// WithInexactType sets InexactType.
func (v *Value) WithInexactType() *Value {
	if v.InexactType {
		return v
	}
	c := v.clone()
	c.InexactType = true
	return c
}

// Via records a step that the value takes.
func (v *Value) Via(step Step) *Value {
	both := &struct { // one allocation, as nearly every reference comes here
		Value
		last Trail
	}{*v, v.Trail.followedBy(step)}
	both.Trail = &both.last
	return &both.Value
}

// Within returns v as an element of whole: with the marks, inputs and trail of whole added to its own.
func (v *Value) Within(whole *Value) *Value {
	trail := whole.Trail
	if whole.Marks == 0 && v.IsPlainOpaque() {
		trail = nil
	}
	inputs := v.Inputs
	if !inputs.startsWith(whole.Inputs) {
		inputs = whole.Inputs.Union(inputs)
	}
	if trail == nil && whole.Marks&^v.Marks == 0 && v.Inputs.startsWith(inputs) {
		return v
	}
	c := v.clone()
	c.Trail = v.Trail.Concat(trail)
	c.Marks |= whole.Marks
	c.Inputs = inputs
	return c
}

// SelectedBy copies to v the marks and inputs of the condition or key that selected it, as var.key does in
// local.sizes[var.key]. The selector's trail is taken only to explain a mark that v did not have.
func (v *Value) SelectedBy(chooser *Value) *Value {
	if chooser.Marks&^v.Marks&engineMarks != 0 && v.Kind != Unknown && v.Kind != Failed {
		v = v.WithTrail(chooser.Trail)
	}
	return v.WithMarks(chooser.Marks).WithInputs(chooser.Inputs)
}
