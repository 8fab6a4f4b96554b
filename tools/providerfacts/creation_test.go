package main

import (
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

func accountSchema() *provider.Schema {
	optional := &tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true}
	either := &tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true, Computed: true}
	computed := &tfjson.SchemaAttribute{AttributeType: cty.String, Computed: true}
	required := &tfjson.SchemaAttribute{AttributeType: cty.String, Required: true}
	disk := &tfjson.SchemaBlockType{NestingMode: tfjson.SchemaNestingModeList, Block: &tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{"device": required, "kind": optional, "size": either},
	}}
	schema := provider.FromBlock(&tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{
			"name": required, "note": optional, "path": optional, "zone": optional, "tier": optional, "tag": optional,
			"policy": either, "region": either, "id": computed, "email": computed, "tag_copy": computed,
		},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{"disk": disk},
	}, provider.Managed)
	schema.Legacy = true
	return schema
}

// planAccount behaves as real providers were seen to.
func planAccount(schema *provider.Schema, set arguments) cty.Value {
	values := set.object(schema).AsValueMap()
	for name, fallback := range map[string]cty.Value{
		"id": unknownText.RefineNotNull(), "email": values["name"], "tag_copy": unknownText, "policy": unknownText,
		"path": cty.StringVal("/"), "tier": cty.StringVal("basic"), "region": cty.StringVal("anywhere"), "zone": cty.StringVal(awsRegion + "a"),
	} {
		if !set.has(name) {
			values[name] = fallback
		}
	}
	if set.has("tag") {
		values["tag_copy"] = set["tag"]
	}
	if !values["zone"].IsKnown() {
		values["email"] = unknownText
	}
	if set.has("policy") && !set.has("tier") {
		values["tier"] = cty.StringVal("premium")
	}
	if values["name"].IsKnown() {
		values["name"] = cty.StringVal(strings.ToLower(values["name"].AsString()))
	}
	if set.has("disk") {
		disk := set["disk"].AsValueSlice()[0].AsValueMap()
		if disk["kind"].IsNull() {
			disk["kind"] = cty.StringVal("ssd")
		}
		if disk["size"].IsNull() {
			disk["size"] = unknownText
		}
		values["disk"] = cty.ListVal([]cty.Value{cty.ObjectVal(disk)})
	}
	return cty.ObjectVal(values)
}

func TestMeasure(t *testing.T) {
	schema := accountSchema()
	measureCreation(schema, nil, func(set arguments) (cty.Value, bool) { return planAccount(schema, set), true })

	disk := schema.Attributes["disk"].Nested
	if !schema.Measured || !disk.Measured {
		t.Errorf("Measured = %t, and %t for the block", schema.Measured, disk.Measured)
	}
	for name, want := range map[string]provider.Attribute{
		"name":     {Rewritten: true},
		"note":     {Unset: provider.Null},
		"disk":     {Unset: provider.Null},
		"path":     {Unset: provider.Defaulted, Default: cty.StringVal("/")},
		"kind":     {Unset: provider.Defaulted, Default: cty.StringVal("ssd")},
		"tier":     {Unset: provider.Filled},
		"region":   {Unset: provider.Filled},
		"zone":     {Unset: provider.Filled},
		"policy":   {Unset: provider.Unknown},
		"size":     {Unset: provider.Unknown},
		"id":       {Unset: provider.Unknown, NotNull: true},
		"email":    {Unset: provider.Unknown, KnownGiven: []string{"name"}, UnknownGiven: []string{"zone"}},
		"tag_copy": {Unset: provider.Unknown, KnownGiven: []string{"tag"}},
	} {
		got := schema.Attributes[name]
		if got == nil {
			got = disk.Attributes[name]
		}
		if got.Unset != want.Unset || got.NotNull != want.NotNull || got.Rewritten != want.Rewritten ||
			!slices.Equal(got.KnownGiven, want.KnownGiven) || !slices.Equal(got.UnknownGiven, want.UnknownGiven) ||
			want.Unset == provider.Defaulted && !got.Default.RawEquals(want.Default) {
			t.Errorf("%s = %+v, want %+v", name, *got, want)
		}
	}
}

func TestMeasureFussyProviders(t *testing.T) {
	for name, test := range map[string]struct {
		accepts  func(arguments) bool
		measured bool
		policy   provider.Unset
	}{
		"refuses everything":           {func(arguments) bool { return false }, false, provider.AssumedUnknown},
		"refuses every known name":     {func(set arguments) bool { return !set["name"].IsKnown() }, true, provider.AssumedUnknown},
		"wants an ARN":                 {func(set arguments) bool { return set["name"].RawEquals(sampleTexts[1]) }, true, provider.Unknown},
		"needs an optional argument":   {func(set arguments) bool { return set.has("note") }, true, provider.Unknown},
		"needs two optional arguments": {func(set arguments) bool { return set.has("note") && set.has("path") }, true, provider.Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			schema := accountSchema()
			measureCreation(schema, nil, func(set arguments) (cty.Value, bool) { return planAccount(schema, set), test.accepts(set) })
			if got := schema.Attributes["policy"].Unset; schema.Measured != test.measured || got != test.policy {
				t.Errorf("Measured = %t and policy = %d, want %t and %d", schema.Measured, got, test.measured, test.policy)
			}
		})
	}
}
