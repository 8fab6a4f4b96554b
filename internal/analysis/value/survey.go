package value

import "github.com/zclconf/go-cty/cty"

// Traits says cheaply what may be found anywhere inside a value.
type Traits uint16

// The traits.
const (
	UnknownPart Traits = 1 << iota
	OpaquePart
	UnsurePart
	// ChoicePart is a OneOf, or an Open collection in whose elements something can go wrong.
	ChoicePart
	// UnknownInChoice is a choice with more in it than nulls and marks.
	UnknownInChoice
	// NullPart leaves out the nulls inside Known collections.
	NullPart
	MarkedPart
	PrivatePart
	FailedPart
	// PartFromInput is a value that depends on an opaque input, even if it came out known.
	PartFromInput
	// LazyPart is an object whose attributes have not been looked at, such as a resource.
	LazyPart
	// ProviderObject is an object whose attributes a provider declares. Another version of the
	// provider may have more of them.
	ProviderObject
	// SchemalessObject is one that the configuration gives a provider whose schema is not known. See WithoutSchema.
	SchemalessObject

	// AcceptedParts is what cannot make a count or for_each fail.
	AcceptedParts = ProviderObject | SchemalessObject | OpaquePart | PrivatePart | PartFromInput
	// NotWhollyKnown is what may keep a value from being wholly known to the plan.
	NotWhollyKnown = UnknownPart | UnsurePart | ChoicePart | FailedPart | LazyPart
	// MayBeUnknown is that without the choices whose arms are all known to the plan.
	MayBeUnknown = NotWhollyKnown&^ChoicePart | UnknownInChoice
)

// MayHave reports whether the value may have one of some traits anywhere inside it.
func (v *Value) MayHave(traits Traits) bool { return v.Traits()&traits != 0 }

// HasOnly reports whether the value certainly has no traits but these.
func (v *Value) HasOnly(traits Traits) bool { return v.Traits()&^traits == 0 }

// Traits costs nothing and evaluates nothing, but may name more than there is.
func (v *Value) Traits() Traits {
	var traits Traits
	switch v.Kind {
	case Known:
		if v.view.IsNull() {
			traits = NullPart
		}
	case Unknown:
		traits = UnknownPart
	case Opaque:
		traits = OpaquePart
	case Unsure:
		traits = UnsurePart
	case Failed:
		traits = FailedPart
	case Composite:
		traits = v.parts.traits
	case Open:
		traits = OpaquePart | v.detail.element.Traits()&PrivatePart
		if !v.detail.element.HasOnly(AcceptedParts) {
			traits |= ChoicePart | hiding(v.detail.element)
		}
	case OneOf:
		traits = OpaquePart | ChoicePart | v.detail.hides
	}
	if v.Is(engineMarks) {
		traits |= MarkedPart
	}
	for _, input := range v.Inputs {
		if input.IsOpaque() {
			traits |= PartFromInput
			break
		}
	}
	if v.Is(Private) {
		traits |= PrivatePart
	}
	return traits
}

func hiding(values ...*Value) Traits {
	for _, v := range values {
		if v.MayHave(UnknownPart | UnsurePart | UnknownInChoice | LazyPart) {
			return UnknownInChoice
		}
	}
	return 0
}

// Survey says exactly what some values contain. Of several unknowns or nulls it has the most certain one, with
// the trail of the collections around it.
type Survey struct {
	// Unknown is certainly there; Suspect is an unknown that some inputs would put there.
	Unknown, Suspect     *Value
	Unsure, Null, Marked *Value
	Opaque, Choice       bool
	// InexactByInput is an unknown whose type is inexact because of an input, so that a replay can make it exact.
	InexactType, InexactByInput bool
	Marks                       Marks
	Inputs                      Inputs
}

// Examine walks values to their leaves, evaluating whatever is lazy.
func Examine(values ...*Value) *Survey {
	s := &Survey{}
	for _, v := range values {
		s.visit(v, nil, true)
	}
	return s
}

// HidesParts reports whether some part is opaque or unsure, so that the engine knows more than cty is told.
func (s *Survey) HidesParts() bool { return s.Opaque || s.Unsure != nil }

// enclosure is the chain of collections around a value, innermost first.
type enclosure struct {
	whole *Value
	outer *enclosure
}

func (e *enclosure) takeOut(v *Value) *Value {
	for ; e != nil; e = e.outer {
		v = v.Within(e.whole)
	}
	return v
}

func (s *Survey) visit(v *Value, around *enclosure, certain bool) {
	s.Inputs = s.Inputs.Union(v.Inputs)
	s.InexactType = s.InexactType || v.InexactType
	s.Marks |= v.Marks & Private
	if certain && v.Is(engineMarks) {
		s.Marks |= v.Marks
		if s.Marked == nil {
			s.Marked = around.takeOut(v)
		}
	}
	switch v.Kind {
	case Known:
		if certain && s.Null == nil && v.view.IsNull() {
			s.Null = around.takeOut(v)
		}
	case Unknown:
		s.InexactByInput = s.InexactByInput || v.InexactType && around.takeOut(v).MayHave(PartFromInput)
		slot := &s.Suspect
		if certain {
			slot = &s.Unknown
		}
		if *slot == nil || v.Trail.Outweighs((*slot).Trail) {
			*slot = around.takeOut(v)
		}
	case Opaque:
		s.Opaque = true
	case Unsure, Failed:
		if s.Unsure == nil && (certain || v.Kind == Unsure) {
			s.Unsure = v.AsUnsure()
		}
	case Composite:
		inside := &enclosure{v, around}
		for i := range v.Len() {
			s.visit(v.Part(i), inside, certain)
		}
	case Open, OneOf:
		s.Opaque = true
		s.Choice = s.Choice || v.MayHave(ChoicePart)
		inside := &enclosure{v, around}
		if v.Kind == Open {
			s.visit(v.detail.element, inside, false)
		}
		for _, arm := range v.detail.arms {
			s.visit(arm, inside, false)
		}
	}
}

// explored gathers the inputs of the elements that have been evaluated.
func (v *Value) explored() Inputs {
	inputs := v.Inputs
	switch {
	case v.Kind == Open:
		inputs = inputs.Union(v.detail.element.explored())
	case v.Kind == Composite && v.parts.traits&OpaquePart != 0:
		for _, element := range v.parts.elements {
			if element != nil {
				inputs = inputs.Union(element.explored())
			}
		}
	}
	return inputs
}

// AsUnsure turns an error into a gap, for what depends on it. The error is reported where it arises.
func (v *Value) AsUnsure() *Value {
	if v.Kind != Failed {
		return v
	}
	fault := v.Fault()
	gap := &Gap{Reason: AnotherError, Why: "It depends on an expression that fails: " + fault.Why + ".", Range: fault.Range}
	return NewUnsure(gap).WithView(cty.UnknownVal(v.Type()))
}

// Constant reports whether the value is wholly known, whatever any input is.
func (v *Value) Constant() bool {
	return !v.InexactType && !v.MayHave(NotWhollyKnown|OpaquePart|PartFromInput)
}

// OrUnknown returns known if all that was surveyed is wholly known to the plan, and otherwise an
// unknown of unknown type, or the choice between the two.
func OrUnknown(survey *Survey, known *Value, step Step) *Value {
	switch {
	case survey.Unknown != nil:
		return NewUnknown(cty.DynamicVal, survey.Unknown.Trail.Then(step))
	case survey.Unsure != nil:
		return survey.Unsure.WithView(cty.DynamicVal)
	case survey.Suspect != nil:
		return Join(survey.Inputs, NewUnknown(cty.DynamicVal, survey.Suspect.Trail.Then(step)), known)
	}
	return known
}

// AnyOf is the value that stands for each of some elements.
func AnyOf(inputs Inputs, elements []*Value) *Value {
	switch len(elements) {
	case 0:
		return NewOpaque(cty.DynamicPseudoType, inputs)
	case 1:
		return elements[0]
	}
	return Join(inputs, elements...)
}

// FindNull returns a null that is one of the values or is inside one, or nil.
func FindNull(values ...*Value) *Value {
	for _, v := range values {
		if v.IsNull() {
			return v
		}
	}
	for _, v := range values {
		if v = v.Expand(); v.Kind == Composite {
			for i := range v.Len() {
				if null := FindNull(v.Part(i)); null != nil {
					return null.Within(v)
				}
			}
		}
	}
	return nil
}
