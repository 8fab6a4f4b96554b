package main

import (
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// givenSamples has the values that a type needs to plan and that no complaint of its provider tells.
func givenSamples(typeName string, schema *provider.Schema) samples {
	given := samples{}
	add := func(name, text string) {
		for _, text := range variations(text, 1) {
			given[schema.Attributes[name]] = append(given[schema.Attributes[name]], cty.StringVal(text))
		}
	}
	if typeName == "kubectl_manifest" {
		add("yaml_body", `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"sample"},"data":{"key":"sample#"}}`)
	}
	return given
}

// applyRules adds what planning one resource under one set of settings cannot show.
// The cases that show them are in testdata/cases/providers.
func applyRules(providerName, typeName string, schema *provider.Schema) {
	// Only the old SDK gives a type an optional id of its own accord, and it never plans one.
	if id := schema.Attributes["id"]; !schema.Measured && id != nil && id.Unset == provider.AssumedUnknown {
		id.Unset = provider.Unknown
	}
	switch providerName {
	case "aws":
		if tagsAll := schema.Attributes["tags_all"]; tagsAll != nil && schema.Attributes["tags"] != nil && tagsAll.Unset != provider.Filled {
			tagsAll.KnownGiven, tagsAll.KnownGivenSetting = []string{"tags"}, "default_tags"
		}
	case "google":
		// These are unknown only on the few types that get no label of the provider's own.
		for _, name := range []string{"effective_labels", "terraform_labels"} {
			if labels := schema.Attributes[name]; labels != nil && labels.Unset == provider.Unknown {
				labels.KnownGivenSetting = "default_labels"
			}
		}
	case "kubernetes":
		// Planning this type takes a cluster, so the rule has no case. It can only silence a finding.
		if typeName == "kubernetes_manifest" {
			schema.Attributes["object"].KnownGiven = []string{"manifest"}
		}
	case builtin.Name():
		// It is not a plugin, so its one resource type is measured by recorded cases alone.
		if typeName == "terraform_data" {
			schema.Measured = true
			schema.Attributes["id"].NotNull = true
			schema.Attributes["input"].Unset = provider.Null
			schema.Attributes["triggers_replace"].Unset = provider.Null
		}
	}
}
