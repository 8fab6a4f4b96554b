package provider

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

const thingJSON = `{"version": 0, "block": {
	"attributes": {
		"name":     {"type": "string", "required": true, "description": "Dropped."},
		"size":     {"type": "number", "optional": true},
		"zone":     {"type": "string", "optional": true, "computed": true},
		"token":    {"type": "string", "computed": true, "sensitive": true},
		"secret":   {"type": "string", "optional": true, "write_only": true},
		"ports":    {"type": ["set", ["object", {"from": "number"}]], "optional": true},
		"users":    {"nested_type": {"nesting_mode": "map", "attributes": {"id": {"type": "string", "computed": true}}}, "optional": true},
		"typeless": {"optional": true},
		"missing":  null
	},
	"block_types": {
		"disk":     {"nesting_mode": "list", "block": {"attributes": {"id": {"type": "string", "computed": true}}}},
		"timeouts": {"nesting_mode": "single", "block": {}},
		"bodiless": {"nesting_mode": "list"}
	}}}`

func acmeCatalog(t *testing.T) Catalog {
	t.Helper()
	catalog, err := FromSchemaJSON([]byte(`{"format_version": "1.0", "provider_schemas": {
		"registry.opentofu.org/Acme/things": {
			"resource_schemas": {"thing": ` + thingJSON + `, "broken": {"block": {"attributes": {"a": {"type": "nonsense"}}}}},
			"data_source_schemas": {"thing": ` + thingJSON + `}},
		"registry.terraform.io/hashicorp/random": {"resource_schemas": {"random_id": {"block": {}}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func TestFromSchemaJSON(t *testing.T) {
	catalog := acmeCatalog(t)
	managed, data := catalog.Schema("acme/things", Managed, "thing"), catalog.Schema("acme/things", Data, "thing")
	if want := strings.Fields("disk name ports secret size timeouts token users zone"); !slices.Equal(managed.Names, want) || managed.Measured {
		t.Fatalf("Names = %v and Measured = %t", managed.Names, managed.Measured)
	}
	withID := cty.Object(map[string]cty.Type{"id": cty.String})
	for name, want := range map[string]struct {
		managed, data Unset
		valueType     cty.Type
	}{
		"size":     {Filled, Null, cty.Number},
		"zone":     {AssumedUnknown, Unknown, cty.String},
		"token":    {Unknown, Unknown, cty.String},
		"secret":   {Null, Null, cty.String},
		"ports":    {Filled, Null, cty.Set(cty.Object(map[string]cty.Type{"from": cty.Number}))},
		"users":    {Filled, Null, cty.Map(withID)},
		"disk":     {Filled, Null, cty.List(withID)},
		"timeouts": {Null, Null, cty.EmptyObject},
	} {
		inManaged, inData := managed.Attributes[name].Unset, data.Attributes[name].Unset
		if got := managed.Type.AttributeType(name); inManaged != want.managed || inData != want.data || !got.Equals(want.valueType) {
			t.Errorf("%s: got %d, %d and %#v, want %+v", name, inManaged, inData, got, want)
		}
	}
	for _, key := range []Key{{Managed, "broken"}, {Managed, "absent"}, {Ephemeral, "thing"}} {
		if catalog.Schema("acme/things", key.Mode, key.Name) != nil {
			t.Errorf("found %s", key)
		}
	}
}

func TestFromSchemaJSONRejects(t *testing.T) {
	for raw, want := range map[string]string{
		``:                          "not the output",
		`[]`:                        "not the output",
		`{}`:                        "no format_version",
		`{"format_version": "2.0"}`: "2.0 is not supported",
		`{"format_version": "1.0", "values": {}}`: "no provider_schemas",
	} {
		if _, err := FromSchemaJSON([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", raw, err, want)
		}
	}
}

func TestChainPrefersTheFirst(t *testing.T) {
	catalog := Chain(nil, library.For(nil), acmeCatalog(t))
	if !catalog.Schema("hashicorp/random", Managed, "random_id").Measured {
		t.Error("the later catalog answered for a type that both know")
	}
	if catalog.Schema("acme/things", Managed, "thing") == nil || catalog.Schema("acme/things", Managed, "absent") != nil {
		t.Error("the later catalog's answers were lost")
	}
}

func TestTableRoundTrip(t *testing.T) {
	key := Key{Managed, "thing"}
	schema := acmeCatalog(t).Schema("acme/things", key.Mode, key.Name)
	schema.Measured, schema.Legacy = true, true
	*schema.Attributes["size"] = Attribute{Type: cty.Number, Unset: Defaulted, Default: cty.NumberFloatVal(1.5), Rewritten: true}
	*schema.Attributes["zone"] = Attribute{Type: cty.String, Unset: Unknown, KnownGiven: []string{"name"}, KnownGivenSetting: "zone", NotNull: true}

	encoded, err := EncodeTable("1.0.0", map[Key]*Schema{key: schema})
	if err != nil {
		t.Fatal(err)
	}
	table, err := DecodeTable(encoded)
	if err != nil {
		t.Fatal(err)
	}
	decoded := table[key]
	if !decoded.Type.Equals(schema.Type) || !decoded.Measured || !decoded.Legacy {
		t.Errorf("decoded %+v", decoded)
	}
	for name, want := range schema.Attributes {
		got := decoded.Attributes[name]
		same := got.Unset == want.Unset && got.KnownGivenSetting == want.KnownGivenSetting && slices.Equal(got.KnownGiven, want.KnownGiven) &&
			(want.Unset != Defaulted || got.Default.RawEquals(want.Default))
		for i, flag := range want.flags() {
			same = same && *got.flags()[i] == *flag
		}
		if !same {
			t.Errorf("%s = %+v, want %+v", name, got, want)
		}
	}
	if decoded.Attributes["disk"].Nested != decoded.Attributes["users"].Nested {
		t.Error("equal nested schemas are not shared")
	}

	newer := bytes.Replace(encoded, []byte(tableFormat), []byte("provider-facts/2 "), 1)
	if _, err := openTable(bytes.NewReader(newer), int64(len(newer))); err == nil {
		t.Error("opened a table of another format")
	}
}
