package eval

import (
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// predicted returns the attributes whose planned shape follows from the arguments in a way that
// no table can say, and nil for all others.
func (o *object) predicted(name string) *value.Value {
	if o.block.Kind != config.Managed || o.schema == nil {
		return nil
	}
	var predict func(slot, *value.Value) *value.Value
	switch o.block.Type + "." + name {
	case "terraform_data.output":
		predict = o.dataOutput
	case "aws_acm_certificate.domain_validation_options":
		predict = o.validationOptions
	default:
		return nil
	}
	f := o.decideFate()
	if f.cause == nil || f.action == undecided {
		return nil
	}
	return predict(slot{name, name, o.schema.Attributes[name]}, f.cause)
}

// dataOutput is unknown with the type of input, or null with it (resource-terraform-data).
func (o *object) dataOutput(at slot, cause *value.Value) *value.Value {
	input := o.set("input")
	if input == nil {
		return o.null(at)
	}
	return input.Each(func(input *value.Value) *value.Value {
		if input.IsNull() || input.Kind == value.Unsure {
			return input
		}
		output := value.NewUnknown(cty.UnknownVal(input.Type()), cause.Trail)
		if vague(input) {
			return output.Loosened().WithInputs(value.Examine(input).Inputs)
		}
		return output
	})
}

// validationOptions has one element for each domain of a certificate that is validated by DNS. The
// provider knows the domain of each, and nothing else (certificate-options-with-unknown-domain).
func (o *object) validationOptions(at slot, cause *value.Value) *value.Value {
	domain, method := o.set("domain_name"), o.set("validation_method")
	if domain == nil || method == nil || method.Kind == value.Known && textOf(method) != "DNS" || !at.ty().IsSetType() {
		return o.unknown(at, cause, "")
	}
	option := func(domain *value.Value) *value.Value {
		attributes := map[string]*value.Value{}
		for name, ty := range at.ty().ElementType().AttributeTypes() {
			attributes[name] = value.NewUnknown(cty.UnknownVal(ty), cause.Trail)
		}
		attributes["domain_name"] = o.viaProvider(o.convert(domain, conversion{to: cty.String, step: o.typeStep(at)}).AsUnsure())
		return value.NewObject(attributes)
	}
	others := o.set("subject_alternative_names")
	if others == nil {
		others = value.Of(cty.EmptyTupleVal)
	}
	return others.Each(func(others *value.Value) *value.Value {
		options := []*value.Value{option(domain)}
		switch {
		case others.IsNull():
		case others.Traits()&(value.HasUnknown|value.HasUnsure) != 0 || others.Kind == value.Known && !others.Shape().Sequence():
			return unsure(value.Span(o.block.Header), "provider behaviour", "What the provider predicts from alternative names that are unknown was not measured.")
		default:
			for _, other := range elementsOf(others) {
				if other.Kind != value.Known || textOf(other) != textOf(domain) {
					options = append(options, option(other))
				}
			}
		}
		if isOpen(others) {
			return value.NewOpen(value.Set, anyOf(others.Inputs, options), others.Inputs)
		}
		return value.NewSequence(value.Set, options)
	})
}
