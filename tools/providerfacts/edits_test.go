package main

import (
	"reflect"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

func functionSchema() *provider.Schema {
	optional := &tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true}
	computed := &tfjson.SchemaAttribute{AttributeType: cty.String, Computed: true}
	block := func(nesting tfjson.SchemaNestingMode) *tfjson.SchemaBlockType {
		return &tfjson.SchemaBlockType{NestingMode: nesting, Block: &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{
			"name": {AttributeType: cty.String, Required: true}, "zone": optional,
		}}}
	}
	schema := provider.FromBlock(&tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{
			"name": {AttributeType: cty.String, Required: true}, "code": optional, "note": optional, "label": optional,
			"size": {AttributeType: cty.Number, Optional: true}, "publish": {AttributeType: cty.Bool, Optional: true},
			"id": computed, "modified": computed, "version": computed, "label_copy": computed,
		},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{"network": block(tfjson.SchemaNestingModeList), "disk": block(tfjson.SchemaNestingModeSet)},
	}, provider.Managed)
	for _, attribute := range schema.Attributes {
		if !attribute.Computed {
			attribute.Unset = provider.Null
		}
	}
	return schema
}

// planFunction behaves as real providers were seen to.
func planFunction(asked change) (plan, bool) {
	values := asked.proposed.AsValueMap()
	values["label_copy"] = values["label"]
	if asked.prior.IsNull() {
		values["id"], values["modified"], values["version"] = unknownText, unknownText, unknownText
		return plan{planned: cty.ObjectVal(values)}, true
	}
	changes := func(p path) bool { return p.differs(asked.prior, asked.proposed) }
	var answer plan
	for named, replaces := range map[path]bool{
		"name": changes("name"), "network.zone": changes("network.zone"), "disk": changes("disk.zone"), "label_copy": changes("label"),
		"size": values["size"].RawEquals(cty.NumberIntVal(1)) && changes("size"),
	} {
		if replaces {
			answer.replaces = append(answer.replaces, named)
		}
	}
	if changes("code") {
		if values["modified"] = unknownText; values["publish"].RawEquals(cty.True) {
			values["version"] = unknownText
		}
	}
	answer.planned = cty.ObjectVal(values)
	return answer, true
}

func TestMeasureEdits(t *testing.T) {
	schema := functionSchema()
	measureEdits(schema, nil, samples{}.required(schema), leaves(schema, "", maxDepth), planFunction)

	for want, paths := range map[provider.Change][]path{
		provider.Replaces:   {"name", "network.zone", "label"},
		provider.Updates:    {"code", "note", "publish", "network.name"},
		provider.Unmeasured: {"size", "disk", "network"},
	} {
		for _, p := range paths {
			if got := p.attribute(schema).Change; got != want {
				t.Errorf("%s: Change = %d, want %d", p, got, want)
			}
		}
	}
	for name, want := range map[string]*provider.Loss{
		"id": nil, "modified": {With: []string{"code"}}, "version": {With: []string{"code"}, While: "publish"},
	} {
		if got := schema.Attributes[name].Loss; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: Loss = %+v, want %+v", name, got, want)
		}
	}
}

func TestARefusedArgumentLeavesTheOthersMeasured(t *testing.T) {
	schema := functionSchema()
	measureEdits(schema, nil, samples{}.required(schema), leaves(schema, "", maxDepth), func(asked change) (plan, bool) {
		answer, _ := planFunction(asked)
		return answer, !path("note").isIn(asked.configuration)
	})
	for name, want := range map[string]provider.Change{"note": provider.Unmeasured, "name": provider.Replaces, "publish": provider.Updates} {
		if got := schema.Attributes[name].Change; got != want {
			t.Errorf("%s: Change = %d, want %d", name, got, want)
		}
	}
}

func TestLearnFromComplaints(t *testing.T) {
	schema, valid := functionSchema(), samples{}
	valid.learn(schema, []complaint{
		{"note", `expected note to be one of ["a" "b"], got sample1: `},
		{"disk", `expected disk.0.zone to be one of [east west], got sample1: `},
		{"size", `expected size to be in the range (128 - 10240), got 1: `},
		{"code", `"code" contains an invalid JSON: `},
	})
	for p, want := range map[path]cty.Value{
		"note": cty.StringVal("b"), "disk.zone": cty.StringVal("west"), "size": cty.NumberIntVal(129), "label": cty.StringVal("sample2"),
		"code": cty.StringVal(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:sample2","Resource":"*"}]}`),
	} {
		if got := valid.pick(1)(p.attribute(schema)); !got.RawEquals(want) {
			t.Errorf("%s: the second sample is %#v, want %#v", p, got, want)
		}
	}
}
