package main

import (
	"regexp"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// object is a made-up object in a state, with the configuration that it was applied from.
type object struct{ configuration, state cty.Value }

var (
	namesARN  = regexp.MustCompile(`(^|_)arn$`)
	namesTime = regexp.MustCompile(`time|date|_(at|on)$|modified|expir`)
)

// applied fills in what a plan leaves unknown, as an apply would. None of it is null, since
// providers take a null in the state for a value that is still to be computed.
func applied(planned cty.Value, name string) cty.Value {
	switch t := planned.Type(); {
	case planned.IsWhollyKnown():
		return planned
	case t.IsObjectType():
		values := map[string]cty.Value{}
		for name := range t.AttributeTypes() {
			values[name] = applied(planned.GetAttr(name), name)
		}
		return cty.ObjectVal(values)
	case planned.IsKnown() && t.IsCollectionType():
		return holding(t, applied(onlyElement(planned), name))
	case t.IsCollectionType():
		return empty(t)
	case t == cty.Bool:
		return cty.False
	case namesARN.MatchString(name):
		return sampleValue(t, cty.StringVal("arn:aws:iam::"+awsAccount+":role/stored"))
	case namesTime.MatchString(name):
		return sampleValue(t, cty.StringVal("2091-02-03T04:05:06Z"))
	default:
		return sampleValue(t, cty.StringVal("stored"))
	}
}

func empty(t cty.Type) cty.Value {
	switch {
	case t.IsListType():
		return cty.ListValEmpty(t.ElementType())
	case t.IsSetType():
		return cty.SetValEmpty(t.ElementType())
	case t.IsMapType():
		return cty.MapValEmpty(t.ElementType())
	default:
		return cty.NullVal(t)
	}
}

// editedTo is the change that an engine asks for when the object's configuration is edited.
func (o object) editedTo(schema *provider.Schema, configuration cty.Value) change {
	return change{o.state, o.proposed(schema, configuration), configuration}
}

// proposed is a configuration with the state's values for the computed attributes that it leaves out.
func (o object) proposed(schema *provider.Schema, configuration cty.Value) cty.Value {
	values := configuration.AsValueMap()
	for name, given := range values {
		attribute := schema.Attributes[name]
		if given.IsNull() && attribute.Computed {
			values[name] = o.state.GetAttr(name)
		}
		if attribute.Nested == nil || !given.IsKnown() || onlyElement(given).IsNull() {
			continue
		}
		before := o.configuration.GetAttr(name)
		inner := object{onlyElement(before), onlyElement(o.state.GetAttr(name))}
		// An element of a set that is edited is a new element.
		if !inner.configuration.IsNull() && !inner.state.IsNull() && (!attribute.Type.IsSetType() || before.RawEquals(given)) {
			values[name] = holding(attribute.Type, inner.proposed(attribute.Nested, onlyElement(given)))
		}
	}
	return cty.ObjectVal(values)
}
