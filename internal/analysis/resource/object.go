package resource

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// object is one instance of a resource, data source or ephemeral resource.
type object struct {
	planner *planner
	in      *eval.Instance
	scope   *eval.Scope
	// made is the block in its module instance, and position the place among its instances.
	made     *eval.Expansion
	position int
	block    *config.Block
	// schema is nil when the provider is not known.
	schema *provider.Schema

	// arguments remembers what the block sets, by name; nil stands for one that it does not.
	arguments map[string]*value.Value
	decided   *plannedChange
	whole     *value.Value
}

// Declaration locates a step at a block's header.
type Declaration struct {
	*config.Block
	// Facts names the provider releases that the step rests on, if any.
	Facts string
}

func (o *object) declaration() Declaration {
	if o.schema == nil || o.schema.InEngine {
		return Declaration{Block: o.block}
	}
	return Declaration{o.block, o.schema.Source}
}

// Range returns the header.
func (d Declaration) Range() hcl.Range { return d.Header }

var modes = map[config.BlockKind]provider.Mode{config.Managed: provider.Managed, config.Data: provider.Data, config.Ephemeral: provider.Ephemeral}

// ModeOf tells a resource from a data source of the same type.
func ModeOf(block *config.Block) provider.Mode { return modes[block.Kind] }

func (o *object) providerAddress() string { return o.in.Node.Module.ProviderAddress(o.block.Provider) }

func (o *object) address() string {
	return addrs.Qualify(o.in.Address(), o.block.Address+o.scope.Key())
}

// set returns the value of an argument or nested block as written, or nil.
func (o *object) set(name string) *value.Value {
	v, ok := o.arguments[name]
	if !ok {
		if o.arguments == nil {
			o.arguments = map[string]*value.Value{}
		}
		o.arguments[name] = value.NewUnsure(value.CycleGap(o.block.Header))
		v = o.in.Finite(o.scope.Written(o.block.Body, name), addrs.Of(o.block), o.block.Header)
		o.arguments[name] = v
	}
	return v
}

// received is what the provider gets for an argument, or nil. Conversion can make more known:
// an unknown object with no attributes is a known, empty map.
func (o *object) received(name string) *value.Value {
	v := o.set(name)
	if v == nil || o.schema == nil || !v.MayHave(value.UnknownPart|value.UnknownInChoice) {
		return v
	}
	if attribute := o.schema.Attributes[name]; attribute != nil && attribute.Nested == nil {
		return o.in.ConvertTo(v, attribute.Type, o.typeStep(field{path: name}))
	}
	return v
}

func (o *object) value() *value.Value {
	if o.whole != nil {
		return o.whole
	}
	lazy := value.Lazy{Shape: value.Object, Traits: value.LazyPart | value.ProviderObject}
	if o.schema == nil {
		lazy.Keys = slices.Compact(slices.Sorted(slices.Values(append(config.ArgumentNames(o.block.Body), "id"))))
		lazy.Other = o.attribute
	} else {
		lazy.Keys = o.schema.Names
		if !o.schema.InEngine {
			lazy.Type, lazy.OfProvider = o.schema.Type, true
		}
	}
	lazy.Fetch = func(i int) *value.Value { return o.attribute(lazy.Keys[i]) }
	o.whole = value.NewLazy(lazy)
	if o.block.Kind == config.Ephemeral {
		o.whole = o.in.Mark(o.whole, value.Ephemeral, value.Span(o.block.Header), fmt.Sprintf("%s is ephemeral", o.block.Address))
	}
	return o.whole
}

// attribute is the planned value of an attribute.
func (o *object) attribute(name string) *value.Value {
	attribute := o.schema.Attribute(name)
	var v *value.Value
	o.planner.ev.Separately(func() {
		if v = o.kept(name, attribute); v != nil {
			return
		}
		if v = o.predicted(field{name, name, attribute}); v == nil {
			v = o.planned(field{name, name, attribute}, o.set(name))
		}
	})
	if o.planner.Identify != nil {
		v = o.afterApply(field{name, name, attribute}, v)
	}
	return o.guarded(v, name, attribute)
}

// guarded marks an attribute as sensitive if the provider's schema does.
func (o *object) guarded(v *value.Value, path string, attribute *provider.Attribute) *value.Value {
	if attribute == nil || !attribute.Sensitive || v.Is(value.Sensitive) {
		return v
	}
	return o.in.Mark(v, value.Sensitive, value.Span(o.block.Header), fmt.Sprintf("the provider marks %s.%s as sensitive", o.block.Address, path))
}

// field is an attribute at some depth of an object. Without a schema, attribute is nil.
type field struct {
	name, path string
	attribute  *provider.Attribute
}

func (at field) ty() cty.Type {
	if at.attribute == nil {
		return cty.DynamicPseudoType
	}
	return at.attribute.Type
}

// planned is what the plan holds for a field, given what the configuration sets there, or nil.
func (o *object) planned(at field, given *value.Value) *value.Value {
	switch {
	case given == nil:
		return o.unset(at)
	case o.isAnswered(at, given):
		return o.read(at, func(*value.Value) *value.Value { return o.configured(at, given) }).SelectedBy(given)
	}
	return o.configured(at, given)
}

// configured is what the plan makes of the value that a field is set to.
func (o *object) configured(at field, given *value.Value) *value.Value {
	return given.Each(func(v *value.Value) *value.Value {
		switch a := at.attribute; {
		case v.IsNull():
			if unset := o.unset(at); !unset.IsNull() {
				return unset
			}
		case a == nil && v.Shape() == value.Tuple && o.block.Body.Attributes[at.name] == nil:
			return value.UnsureAt(value.Span(o.block.Header), value.NoSchema, "It reads nested blocks of a resource whose provider's schema is not known.")
		case a == nil && v.Shape() == value.Scalar:
			return v
		case a == nil:
			return v.WithoutSchema()
		case a.WriteOnly:
			return o.null(at)
		case o.legacy() && v.IsEmptyString() && a.FillsEmpty:
			return o.filled(at)
		case o.legacy() && vanishes(v, a):
			return o.unset(at)
		case o.legacy() && a.Nested == nil && v.Kind == value.Composite && v.MayHave(value.UnknownPart|value.UnknownInChoice):
			step := o.in.Noted(value.Attribute, value.Span(o.block.Header), o.block.Address,
				fmt.Sprintf("the provider plans all of %s.%s as unknown when one element is", o.block.Address, at.path))
			return typed(value.OrUnknown(value.Examine(v), o.filled(at), step), at.ty())
		case a.Nested != nil && (v.Kind == value.Known || v.Kind == value.Composite || v.Kind == value.Open):
			return o.nested(at, v)
		case a.Rewritten && !v.MayHave(value.NotWhollyKnown):
			return o.planner.ev.WithTerm(o.filled(at), "rewritten", v).SelectedBy(v)
		}
		return o.viaProvider(o.in.ConvertTo(v, at.ty(), o.typeStep(at)))
	})
}

// legacy reports whether a resource is built on the old plugin SDK, which holds no unknown inside
// a collection of scalars (resource-legacy-collections).
func (o *object) legacy() bool { return o.block.Kind == config.Managed && o.schema.Legacy }

// vanishes reports whether the old plugin SDK treats a configured value, such as "", as not set.
func vanishes(v *value.Value, attribute *provider.Attribute) bool {
	if v = v.Expand(); v.Kind == value.Composite {
		return v.Len() == 0 && attribute.Nested == nil && (attribute.Type.IsMapType() || attribute.Type.IsSetType())
	}
	return attribute.Computed && attribute.Type == cty.String && v.IsEmptyString()
}

func (o *object) typeStep(at field) value.Step {
	return o.in.Step(value.Type, value.Span(o.block.Header), o.block.Address+"."+at.path)
}

// viaProvider drops refinements, which do not survive the trip to a provider and back.
func (o *object) viaProvider(v *value.Value) *value.Value {
	if o.block.Kind != config.Managed || o.schema.InEngine || !v.MayHave(value.UnknownPart) {
		return v
	}
	if v.Kind == value.Unknown {
		return v.WithView(cty.UnknownVal(v.Type()))
	}
	elements := make([]*value.Value, v.Len())
	for i := range elements {
		elements[i] = o.viaProvider(v.Part(i))
	}
	return value.NewKeyed(v.Shape(), v.Keys(), elements).Within(v)
}

// nested completes the blocks or objects that are set for a field with what they leave unset.
func (o *object) nested(at field, given *value.Value) *value.Value {
	schema, shape := at.attribute.Nested, value.ShapeOf(at.ty())
	complete := func(given *value.Value) *value.Value {
		return given.Each(func(given *value.Value) *value.Value {
			if given = given.Expand(); given.Kind != value.Composite || !given.Shape().Keyed() {
				return given
			}
			bare := given.Bare()
			return value.NewLazy(value.Lazy{
				Shape: value.Object, Keys: schema.Names, Traits: value.LazyPart | value.ProviderObject, Type: schema.Type, OfProvider: true,
				Fetch: func(i int) *value.Value {
					name := schema.Names[i]
					inner := field{name, at.path + "." + name, schema.Attributes[name]}
					v := o.planned(inner, bare.Get(name))
					if v.Kind == value.Unknown && schema.SwitchesOff && switchedOff(bare) {
						v = o.filled(inner)
					}
					return o.guarded(v, inner.path, inner.attribute)
				},
			}).Within(given)
		})
	}

	given = given.Expand()
	switch {
	case given.Shape() == value.Scalar || shape == value.Scalar:
		return o.filled(at)
	case given.Kind == value.Open && shape == value.Object:
		return value.Join(given.Inputs, complete(given.Representative()), o.filled(at))
	case given.Kind == value.Open:
		return value.NewOpen(shape, complete(given.Representative()), given.Inputs)
	case shape == value.Object && given.Shape().Keyed():
		return complete(given)
	case given.Shape().Keyed() && shape != value.Map: // JSON syntax writes one block as an object
		given = value.NewSequence(value.Tuple, []*value.Value{given})
	case given.Len() == 0 && at.attribute.IsBlock:
		return o.unset(at)
	case given.Len() == 0 || given.Shape().Keyed() != (shape == value.Map) && shape != value.Object:
		return o.filled(at)
	case shape == value.Object:
		return complete(given.Element(0))
	}
	elements := make([]*value.Value, given.Len())
	for i := range elements {
		elements[i] = complete(given.Part(i))
	}
	if shape == value.Set {
		return o.in.SetOf(elements, o.typeStep(at)).Within(given)
	}
	return value.NewKeyed(shape, given.Keys(), elements).Within(given)
}

func switchedOff(block *value.Value) bool {
	enabled := block.Get(provider.BlockSwitch)
	return enabled != nil && enabled.IsKnown(cty.Bool) && enabled.Unmarked().False()
}

func (o *object) path() addrs.Address {
	index, _ := o.made.Index(o.position)
	return append(o.in.Path(), addrs.Step{Name: o.block.Address, Index: index})
}
