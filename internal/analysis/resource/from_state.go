package resource

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// kept returns an attribute that the plan takes from the state, or nil.
func (o *object) kept(name string, attribute *provider.Attribute) *value.Value {
	if o.planner.applied && (o.ignoresPart(name) || o.ignores(name) && (attribute == nil || attribute.Configurable)) {
		return o.stored(field{name, name, attribute}) // it has the value that it was created with
	}
	if o.block.Kind != config.Managed || o.planner.State == nil && o.planner.Base == nil {
		return nil
	}
	f := o.change()
	at := field{name, name, attribute}
	if f.action == create && !certain(f.cause) && (o.ignores(name) || o.ignoresPart(name)) {
		return o.filled(at) // it may exist, and then keeps what it has
	}
	if f.prior == nil || f.action == replace {
		return nil
	}
	given := o.set(name)
	if f.action != noOp && f.action != undecided && o.ignoresPart(name) && given != nil {
		return o.planned(at, o.unignored(name, f.prior))
	}
	configured := !o.ignoresPart(name) && given != nil && !given.IsNull() && !o.ignores(name)
	computed := attribute == nil || attribute.Computed || attribute.IsBlock
	switch {
	case configured && (f.action != noOp || attribute == nil || attribute.Nested == nil):
		return nil
	case f.action == noOp || o.ignores(name) && !computed:
	case f.action == undecided:
		return nil
	case attribute != nil && attribute.Prediction != nil && o.schema.InEngine:
		if v := o.predicted(at); v != nil {
			return v
		}
	default:
		if v := o.updated(at, f); v != nil {
			return v
		}
	}
	stored := f.prior.Attribute(name, at.ty())
	switch {
	case stored == nil:
		return o.filled(at)
	case o.ignores(name) && f.prior.Sensitive(name):
		return o.in.Mark(stored, value.Sensitive, value.Span(o.block.Header), fmt.Sprintf("the state marks %s.%s as sensitive", o.block.Address, name))
	case stored.IsNull():
		return stored.Via(o.in.Step(value.Unset, value.Span(o.block.Header), o.block.Address+"."+name))
	}
	return stored
}

// updated is an attribute that the configuration leaves alone, of an object that is or may be updated
// in place. It is nil if the attribute keeps its value.
func (o *object) updated(at field, f *plannedChange) *value.Value {
	a := at.attribute
	if a == nil {
		return o.perhapsReplaced(at, f)
	}
	if !a.Computed && a.Unset <= provider.Defaulted {
		switch {
		case a.Unset == provider.Defaulted:
			return value.Of(a.Default)
		case !o.schema.Legacy || o.schema.Strict:
			return o.null(at)
		}
		return o.filled(at) // the old plugin SDK may keep "" or false for what is not set
	}
	lost := o.lost(at, f)
	switch {
	case certain(lost):
		return lost
	case f.action == alter && a.Unset >= provider.Unknown && len(o.givenOf(a.KnownGiven)) == 0:
		return o.perhapsReplaced(at, f)
	case lost != nil:
		return lost
	case a.Reworked:
		return o.workedOut(at, o.givenOf(slices.Concat(a.KnownGiven, a.UnknownGiven)), o.filled(at))
	case f.action == alter:
		return o.filled(at)
	}
	return nil
}

func (o *object) perhapsReplaced(at field, f *plannedChange) *value.Value {
	return o.unknown(at, f.cause, fmt.Sprintf("whether %s is updated in place or replaced, and keeps its %s, only the provider can tell", o.address(), at.path))
}

// lost returns an unknown for an attribute that an update recomputes, as a new policy does a version id. It is
// nil if the attribute keeps its value.
func (o *object) lost(at field, f *plannedChange) (result *value.Value) {
	loss := at.attribute.Loss
	if loss == nil {
		return nil
	}
	isOn := true
	if loss.While != "" {
		flag := o.set(loss.While)
		if flag == nil || flag.IsNull() || flag.IsKnown(cty.Bool) && flag.Unmarked().False() {
			return nil
		}
		isOn = flag.IsKnown(cty.Bool)
	}
	for i, name := range slices.Concat(loss.With, loss.PerhapsWith) {
		if edit := f.edits[name]; edit != nil && edit.Kind == value.Unknown {
			var doubt string
			if i >= len(loss.With) || !isOn {
				doubt = fmt.Sprintf("the provider may keep %s when %s changes", at.path, name)
			}
			result = moreCertain(result, o.unknown(at, edit, doubt))
		}
	}
	return result
}
