package resource

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// unset is what the plan holds for a field that the configuration leaves alone.
func (o *object) unset(at field) *value.Value {
	a := at.attribute
	if o.block.Kind != config.Managed {
		return o.unread(at)
	}
	f := o.change()
	switch {
	case o.planner.applied:
		return o.left(at)
	case f.action == imported || f.action == noOp:
		return o.filled(at)
	case f.action == undecided:
		return f.cause.WithView(cty.UnknownVal(at.ty()))
	case a == nil && at.path == "id" && f.action >= replace:
		return o.unknown(at, f.cause, "")
	case a == nil:
		return o.unmeasured(at, f.cause)
	case f.action == alter && a.Unset >= provider.Unknown:
		return o.perhapsReplaced(at, f)
	case f.action < replace:
		return o.filled(at)
	case at.name != at.path:
		return o.created(at, f)
	}
	return o.workedOut(at, o.givenOf(a.UnknownGiven), o.created(at, f))
}

// unmeasured is an unset attribute of a provider without facts. It is assumed to be computed.
func (o *object) unmeasured(at field, cause *value.Value) *value.Value {
	if b := o.planner.ev.BindingOf(o.planner.ev.World.UnmeasuredInput()); b != nil {
		return value.Of(b.Constant)
	}
	doubt := fmt.Sprintf("no schema of %s is in sight, so %s is assumed to be computed", o.providerAddress(), at.path)
	step := o.in.Noted(value.Unmeasured, value.Span(o.block.Header), o.block.Address+"."+at.path, doubt)
	step.Note.Doubt = doubt
	return value.NewUnknown(cty.DynamicVal, cause.Trail.Then(step))
}

// created is what the table says of a field of an object that is not there yet.
func (o *object) created(at field, f *plannedChange) *value.Value {
	switch a := at.attribute; {
	case a.Unset == provider.Null:
		return o.null(at)
	case a.Unset == provider.Defaulted:
		return value.Of(a.Default)
	case a.Unset == provider.Filled:
		return o.filled(at)
	case at.name == at.path && len(o.givenOf(a.KnownGiven)) > 0:
		return o.derived(at, f.cause)
	}
	if v := o.fromSetting(at); v != nil {
		return v
	}
	return o.unknown(at, f.cause, o.doubtOf(at))
}

// doubtOf says why it is not certain that a new object's field is unknown, or is empty.
func (o *object) doubtOf(at field) string {
	switch a := at.attribute; {
	case a.Doubt != "":
		return fmt.Sprintf("%s is unknown %s", at.path, a.Doubt)
	case a.Unset == provider.AssumedUnknown:
		return fmt.Sprintf("the provider may fill in %s during the plan; it is assumed to be computed at apply", at.path)
	}
	return ""
}

// derived is an attribute that the provider works out during the plan from the arguments that are set.
func (o *object) derived(at field, cause *value.Value) *value.Value {
	v := o.workedOut(at, o.givenOf(at.attribute.KnownGiven), o.filled(at))
	if doubt := at.attribute.DoubtGiven; doubt != "" && v.Kind == value.Opaque {
		return o.unknown(at, cause, fmt.Sprintf("%s is unknown %s", at.path, doubt))
	}
	return v
}

// givenOf returns those of some arguments that are set.
func (o *object) givenOf(names []string) []*value.Value {
	var given []*value.Value
	for _, name := range names {
		if v := o.received(name); v != nil && !v.IsNull() {
			given = append(given, v)
		}
	}
	return given
}

// workedOut is an attribute that the provider computes from some arguments. It is unknown if any of them is.
func (o *object) workedOut(at field, arguments []*value.Value, otherwise *value.Value) *value.Value {
	if len(arguments) == 0 || otherwise.Kind == value.Unknown {
		return otherwise
	}
	step := o.in.Noted(value.Attribute, value.Span(o.block.Header), o.block.Address,
		fmt.Sprintf("the provider works out %s.%s from that, so it is unknown too", o.block.Address, at.path))
	return typed(value.OrUnknown(value.Examine(arguments...), otherwise, step), at.ty())
}

// typed gives a type to the forms of a value that are unknown.
func typed(v *value.Value, ty cty.Type) *value.Value {
	return v.Each(func(v *value.Value) *value.Value {
		if v.Kind == value.Unknown || v.Kind == value.Unsure {
			return v.WithView(cty.UnknownVal(ty))
		}
		return v
	})
}

// unknown is an attribute that is known after apply. A doubt, if given, says why that is not certain.
func (o *object) unknown(at field, cause *value.Value, doubt string) *value.Value {
	view := cty.UnknownVal(at.ty())
	if at.attribute != nil && at.attribute.NotNull && o.planner.ev.Rules.Refinements && at.ty() != cty.DynamicPseudoType {
		view = view.RefineNotNull()
	}
	trail := cause.Trail
	if doubt != "" {
		step := o.in.Noted(value.Attribute, value.Span(o.block.Header), o.block.Address, doubt)
		step.Note.Doubt = doubt
		trail = trail.Then(step)
	}
	return value.NewUnknown(view, trail)
}

func (o *object) null(at field) *value.Value {
	view := cty.NullVal(at.ty())
	if at.attribute.IsBlock && at.ty().IsCollectionType() {
		switch element := at.ty().ElementType(); value.ShapeOf(at.ty()) {
		case value.List:
			view = cty.ListValEmpty(element)
		case value.Set:
			view = cty.SetValEmpty(element)
		default:
			view = cty.MapValEmpty(element)
		}
	}
	return value.Of(view).Via(o.in.Step(value.Unset, o.declaration(), o.block.Address+"."+at.path))
}

// filled is a field that the provider fills in during the plan.
func (o *object) filled(at field) *value.Value {
	return o.planner.ev.Outside(value.Fixed, addrs.Qualify(o.in.Node.Address(), o.block.Address)+"."+at.path, o.block.Header, at.ty())
}
