package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// effectOf says what a change of an argument does.
func (o *object) effectOf(name string) action {
	switch attribute := o.schema.Attribute(name); {
	case attribute == nil || attribute.HasTwin && o.set(name) == nil:
	case attribute.Change == provider.Replaces:
		return replace
	case attribute.Change == provider.Updates:
		return update
	}
	return alter
}

// compare returns the fate that one argument calls for, or nil if it is as in the state. What is
// opaque is taken to be unchanged: most plans change nothing.
func (o *object) compare(name string, old *prior.Object) *fate {
	var attribute *provider.Attribute
	if o.schema != nil {
		if attribute = o.schema.Attributes[name]; !attribute.Configurable && !attribute.IsBlock || attribute.WriteOnly {
			return nil
		}
	}
	effect, given := o.effectOf(name), o.unignored(name, old)
	if attribute.Upgrades(viewOf(old.Argument(name)), given != nil && !given.IsNull()) {
		return nil
	}
	if given == nil || given.IsNull() {
		switch {
		case attribute == nil || effect == alter && (attribute.Nested != nil || attribute.Unset > provider.Defaulted || o.ignoresPart(name)):
			return nil
		case attribute.Unset == provider.Defaulted:
			given = value.Of(attribute.Default)
		case attribute.Computed || attribute.Unset == provider.Filled && o.Base != nil:
			return nil
		default:
			given = untypedNull
		}
	}
	survey := value.Examine(given)
	switch {
	case survey.Unknown != nil:
		return o.changed(effect, old, survey.Unknown.Trail, "its "+name+" is unknown", "")
	case survey.Unsure != nil:
		return &fate{action: undecided, prior: old, cause: survey.Unsure}
	}
	return o.differing(name, old.Compare(o.asSet(name, given), old.Argument(name), o.schema.Likeness(name)), old)
}

// differing returns the fate that the comparison of an argument calls for, or nil.
func (o *object) differing(name string, comparison prior.Comparison, old *prior.Object) *fate {
	attribute, effect := o.schema.Attribute(name), o.effectOf(name)
	rewritten := attribute != nil && attribute.Rewritten
	because, doubt := "its "+name+" differs from "+o.priorName(), ""
	switch {
	case comparison == prior.Same || rewritten && o.Base == nil:
		return nil
	case comparison == prior.Undecided:
		because, doubt = "its "+name+" may differ from "+o.priorName(), "whether "+name+" of "+o.address()+" changes rests on values that are out of sight"
	case old.Ignores(name):
		doubt = o.priorName() + " ignores changes to " + name + ", so the object may have the new value already"
	case effect == alter || rewritten:
		doubt = "the provider may see no difference in " + name
	}
	step := o.changeStep(effect, because, doubt)
	if o.Base != nil {
		step.Note.Edit = func() (hcl.Range, bool) { return o.editBehindArgument(name) }
	}
	return &fate{action: effect, prior: old, cause: value.NewUnknown(cty.DynamicVal, value.Begin(step))}
}

// kept returns an attribute that the plan takes from the state, or nil.
func (o *object) kept(name string, attribute *provider.Attribute) *value.Value {
	if o.block.Kind != config.Managed || o.State == nil && o.Base == nil {
		return nil
	}
	f := o.decideFate()
	at := slot{name, name, attribute}
	if f.action == create && !certain(f.cause) && (o.ignores(name) || o.ignoresPart(name)) {
		return o.filled(at) // it may exist, and then keeps what it has
	}
	if f.prior == nil || f.action == replace {
		return nil
	}
	given := o.set(name)
	if f.action != keep && f.action != undecided && o.ignoresPart(name) && given != nil {
		return o.planned(at, o.unignored(name, f.prior))
	}
	configured := !o.ignoresPart(name) && given != nil && !given.IsNull() && !o.ignores(name)
	computed := attribute == nil || attribute.Computed || attribute.IsBlock
	switch {
	case configured && (f.action != keep || attribute == nil || attribute.Nested == nil):
		return nil
	case f.action == keep || o.ignores(name) && !computed || f.action == update && name == "id":
	case f.action == undecided || !computed || o.schema != nil && o.schema.InEngine:
		return nil
	default:
		doubt := "whether " + o.address() + " is updated in place or replaced, and keeps its " + name + ", only the provider can tell"
		return o.unknown(at, f.cause, doubt)
	}
	stored := f.prior.Attribute(name, at.ty())
	switch {
	case stored == nil:
		return o.filled(at)
	case o.ignores(name) && f.prior.Sensitive(name):
		return o.mark(stored, value.Sensitive, value.Span(o.block.Header), "the state marks "+o.block.Address+"."+name+" as sensitive")
	case stored.IsNull():
		return stored.Via(o.step(value.Unset, value.Span(o.block.Header), o.block.Address+"."+name))
	}
	return stored
}

// viewOf is cty.NilVal for nil.
func viewOf(v *value.Value) cty.Value {
	if v == nil {
		return cty.NilVal
	}
	return v.Unmarked()
}
