//go:build engines

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"tfknown-ls/internal/analysis/provider"
)

// drawn is a random resource, and a random edit of it.
type drawn struct {
	*subject
	edit string
	// before has a null state if the resource is new.
	before object
	after  cty.Value
}

// draw looks for an edit that the provider validates and plans. Wherever an argument has more than
// two values, it uses others than the tables were measured with.
func draw(t *testing.T, random *rand.Rand, s *subject) (drawn, bool) {
	t.Helper()
	all, valid := s.learn(t.Context())
	accepted := func(asked change) (plan, bool) {
		found, err := s.server.validate(t.Context(), s.name, s.schema.Type, asked.configuration)
		if err != nil || len(found) > 0 {
			return plan{}, false
		}
		return s.plan(t.Context(), asked)
	}
	kind := []string{"create", "change", "change", "change", "add", "remove", "make unknown", "keep"}[random.IntN(8)]
	for attempt := 0; attempt < 12 && len(all) > 0; attempt++ {
		set := slices.DeleteFunc(slices.Clone(all), func(leaf path) bool {
			return (leaf.parent() != "" || !leaf.attribute(s.schema).Required) && random.IntN(len(all)) >= 3
		})
		leaf := all[random.IntN(len(all))]
		without := valid.overlay(s.schema, valid.required(s.schema).object(s.schema), slices.DeleteFunc(set, leaf.within), valid.pick(2))
		with := func(pick func(*provider.Attribute) cty.Value) cty.Value {
			return valid.overlay(s.schema, without, []path{leaf}, pick)
		}
		before, after := with(valid.pick(2)), with(valid.pick(3))
		switch kind {
		case "add":
			before = without
		case "remove":
			after = without
		case "make unknown":
			after = with(func(a *provider.Attribute) cty.Value { return cty.UnknownVal(a.Type) })
		case "keep", "create":
			after = before
		}
		created, ok := accepted(creation(before))
		if !ok {
			continue
		}
		d := drawn{s, kind + " " + string(leaf), object{before, applied(created.planned, "")}, after}
		if kind == "create" {
			d.before.state = cty.NullVal(s.schema.Type)
			return d, true
		}
		if _, ok := accepted(d.before.editedTo(s.schema, after)); ok {
			if _, ok := accepted(creation(after)); ok {
				return d, true
			}
		}
	}
	return drawn{}, false
}

// resource writes the block for a configuration.
func (d drawn) resource(configuration cty.Value) string {
	return fmt.Sprintf("resource %q \"x\" {\n%s}\n", d.name, body(d.schema, configuration))
}

func body(schema *provider.Schema, object cty.Value) string {
	var text strings.Builder
	for _, name := range schema.Names {
		switch attribute, v := schema.Attributes[name], object.GetAttr(name); {
		case onlyElement(v).IsNull():
		case attribute.IsBlock:
			fmt.Fprintf(&text, "%s {\n%s}\n", name, body(attribute.Nested, onlyElement(v)))
		default:
			fmt.Fprintf(&text, "%s = %s\n", name, expression(v))
		}
	}
	return text.String()
}

func expression(v cty.Value) string {
	switch {
	case v.IsWhollyKnown():
		return string(hclwrite.TokensForValue(v).Bytes())
	case !v.IsKnown():
		return "jsondecode(terraform_data.new.id)"
	case v.Type().IsListType() || v.Type().IsSetType():
		return "[" + expression(onlyElement(v)) + "]"
	}
	var items []string
	for key, element := range v.Elements() {
		items = append(items, key.AsString()+" = "+expression(element))
	}
	return "{ " + strings.Join(items, ", ") + " }"
}

// probes has a line for each count that fails if an attribute is unknown, or null, and one that
// fails if the resource has a change pending.
func (d drawn) probes() string {
	var text strings.Builder
	probe := func(name, count string) {
		fmt.Fprintf(&text, "resource \"terraform_data\" \"%s-%s\" { count = %s }\n", d.name, name, count)
	}
	for _, name := range d.schema.Names {
		reference := d.name + ".x." + name
		if attribute := d.schema.Attributes[name]; !attribute.WriteOnly {
			probe(name+"-unknown", `sha1(jsonencode(`+reference+`)) == "" ? 1 : 0`)
			probe(name+"-null", reference+" == null ? null : 0")
		}
	}
	fmt.Fprintf(&text, "data \"terraform_remote_state\" %q {\nbackend = \"local\"\nconfig = { path = \"other.json\" }\ndepends_on = [%s.x]\n}\n", d.name, d.name)
	probe("pending", "length(data.terraform_remote_state."+d.name+".outputs)")
	return text.String()
}

// stored is the resource's entry in a state file.
func (d drawn) stored(t *testing.T, source string, schemaVersion uint64) map[string]any {
	t.Helper()
	attributes, err := ctyjson.Marshal(d.before.state, d.schema.Type)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]any{
		"mode": "managed", "type": d.name, "name": "x", "provider": `provider["registry.terraform.io/` + source + `"]`,
		"instances": []any{map[string]any{"schema_version": schemaVersion, "attributes": json.RawMessage(attributes)}},
	}
}
