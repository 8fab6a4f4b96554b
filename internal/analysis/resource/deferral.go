package resource

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// A cause says whether a change is pending, as a value: nil if none is, Unknown if one is (its trail says
// which), OneOf if inputs decide, and Unsure if that cannot be told.

// unread is a field of a data source that the configuration leaves to the provider.
func (o *object) unread(at field) *value.Value {
	return o.read(at, func(cause *value.Value) *value.Value {
		switch {
		case at.attribute == nil:
			return o.unmeasured(at, cause)
		case at.attribute.Unset == provider.Null && o.block.Kind == config.Data:
			return o.null(at)
		}
		return o.unknown(at, cause, "")
	})
}

// isAnswered reports whether a data source may give back more than the collection that a field is set to.
// With tags = { Name = "main" }, aws_vpc finds a VPC by that tag, and then has all its tags.
func (o *object) isAnswered(at field, given *value.Value) bool {
	mayBeComputed := at.attribute == nil || at.attribute.Computed
	isCollection := given.Shape() != value.Scalar || value.ShapeOf(at.ty()) != value.Scalar
	return o.block.Kind != config.Managed && mayBeComputed && isCollection && given.Kind != value.Failed
}

// read is what a data source answers for a field, or what whenDeferred gives if it is read only during apply.
func (o *object) read(at field, whenDeferred func(cause *value.Value) *value.Value) *value.Value {
	reading := func() *value.Value {
		if _, secret := o.made.Index(o.position); secret {
			return o.filled(at)
		}
		v := o.planner.ev.Outside(value.Reading, o.address()+"."+at.path, o.block.Header, at.ty())
		if input := v.Self(); input != nil {
			input.Arguments = input.Arguments.Union(o.decided.readWith)
		}
		return o.planner.ev.WithTerm(v, o.block.Type+"."+at.path, o.decided.arguments)
	}
	cause := o.deferral()
	if cause == nil {
		return reading()
	}
	return cause.Each(func(cause *value.Value) *value.Value {
		switch {
		case cause.Kind == value.Unsure:
			return cause.WithView(cty.UnknownVal(at.ty()))
		case cause.Kind != value.Unknown:
			return reading()
		}
		return whenDeferred(cause)
	})
}

// deferral returns the cause for which a data source is read only during apply.
func (o *object) deferral() *value.Value {
	if o.decided != nil {
		return o.decided.cause
	}
	o.decided = &plannedChange{cause: value.NewUnsure(value.CycleGap(o.block.Header))}
	var arguments []*value.Value
	names := config.ArgumentNames(o.block.Body)
	for _, name := range names {
		arguments = append(arguments, o.received(name))
	}
	header := value.Span(o.block.Header)
	step := o.in.Noted(value.Deferred, header, o.block.Address, fmt.Sprintf("%s has an unknown argument, so it is read only during apply", o.block.Address))
	survey := value.Examine(arguments...)
	var cause *value.Value
	if survey.Unknown != nil || survey.Suspect != nil || survey.Unsure != nil {
		cause = value.OrUnknown(survey, value.NewOpaque(cty.DynamicPseudoType, nil), step)
	}
	if !certain(cause) && o.block.Kind == config.Data && !o.planner.applied {
		cause = moreCertain(cause, o.planner.waits(o.made))
	}
	o.decided = &plannedChange{cause: cause, arguments: value.NewKeyed(value.Object, names, arguments), readWith: survey.Inputs.WithArguments().Only(value.Variable)}
	return cause
}

func certain(cause *value.Value) bool {
	return cause != nil && cause.Kind == value.Unknown && !cause.Trail.Doubtful()
}

// moreCertain returns the more certain of two causes.
func moreCertain(a, b *value.Value) *value.Value {
	rank := func(cause *value.Value) int {
		switch {
		case cause == nil:
			return 0
		case certain(cause):
			return 4
		case cause.Kind == value.Unknown:
			return 3
		case cause.Kind == value.Unsure:
			return 2
		}
		return 1
	}
	switch {
	case rank(b) > rank(a):
		return b
	case rank(a) == 1 && rank(b) == 1:
		return a.WithInputs(b.Inputs)
	}
	return a
}

func via(cause *value.Value, step value.Step) *value.Value {
	if cause == nil {
		return nil
	}
	return cause.Via(step)
}
