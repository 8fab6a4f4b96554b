package prior

import (
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

type state struct {
	resources []addrs.Address
	objects   map[string][]Object
}

// FromState returns the managed objects of a state. All their values are private.
func FromState(file *config.State) Prior {
	s := &state{objects: map[string][]Object{}}
	for _, instance := range file.Instances {
		if instance.Kind != config.Managed {
			continue
		}
		address := AddressOf(instance)
		resource := address.Block().String()
		if s.objects[resource] == nil {
			s.resources = append(s.resources, address.Block())
		}
		s.objects[resource] = append(s.objects[resource], Object{
			Contents: &stored{instance: instance}, Address: address, Tainted: instance.Tainted, SecretKeys: true,
		})
	}
	return s
}

func (s *state) Resources() []addrs.Address { return s.resources }

func (s *state) Objects(resource addrs.Address) []Object { return s.objects[resource.String()] }

// stored is the JSON text of an object, which is decoded when first needed.
type stored struct {
	instance   *config.StateInstance
	attributes map[string]json.RawMessage
}

// Attribute allows for a state that another version of the provider wrote.
func (s *stored) Attribute(name string, ty cty.Type) *value.Value {
	if s.attributes == nil && json.Unmarshal(s.instance.Attributes, &s.attributes) != nil {
		return nil
	}
	raw, ok := s.attributes[name]
	if !ok {
		return nil
	}
	decoded, err := ctyjson.Unmarshal(raw, ty)
	if err != nil {
		var untyped ctyjson.SimpleJSONValue
		if ty != cty.DynamicPseudoType || untyped.UnmarshalJSON(raw) != nil {
			return nil
		}
		decoded = untyped.Value
	}
	return value.Of(decoded).WithMarks(value.Private)
}

// Argument has the type that its text implies.
func (s *stored) Argument(name string) *value.Value { return s.Attribute(name, cty.DynamicPseudoType) }

func (s *stored) Ignored(string) [][]cty.Value { return nil }

func (s *stored) Sensitive(name string) bool { return slices.Contains(s.instance.Sensitive, name) }

// Compare takes what is opaque to be unchanged: most plans change nothing.
func (s *stored) Compare(given, held *value.Value, like provider.Likeness) Comparison {
	if held == nil || value.Examine(given).Opaque || like.Equivalent(plain(given), plain(held)) {
		return Same
	}
	return Different
}

func plain(v *value.Value) cty.Value {
	view, _ := v.View().UnmarkDeep()
	return view
}

// AddressOf returns the address of an object in a state.
func AddressOf(instance *config.StateInstance) addrs.Address {
	var address addrs.Address
	for _, step := range instance.Module {
		address = append(address, addrs.Step{Name: "module." + step.Name, Index: addrs.IndexOf(step.Key)})
	}
	return append(address, addrs.Step{Name: instance.Type + "." + instance.Name, Index: addrs.IndexOf(instance.Key)})
}
