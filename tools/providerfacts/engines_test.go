//go:build engines

package main

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/testing/oracle"
)

var engines *oracle.Oracle

func TestMain(m *testing.M) { os.Exit(oracle.Main(m, &engines)) }

// The tables come from providers alone, given made-up arguments. This checks them against an engine and real ones.
func TestTablesAgreeWithARealPlan(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	if result, err := engines.Plan(t.Context(), engine, dir, "-out=plan"); err != nil || result.ExitCode != 0 {
		t.Fatalf("plan: %v %+v", err, result.Errors)
	}
	shown, err := engines.Run(t.Context(), oracle.Command{Engine: engine, Dir: dir, Args: []string{"show", "-json", "plan"}})
	if err != nil {
		t.Fatal(err)
	}
	var plan tfjson.Plan
	if err := json.Unmarshal(shown.Stdout, &plan); err != nil {
		t.Fatalf("%v: %s", err, shown.Stderr)
	}
	configured := map[string]map[string]*tfjson.Expression{}
	for _, resource := range plan.Config.RootModule.Resources {
		configured[resource.Address] = resource.Expressions
	}
	compared := 0
	for _, change := range plan.ResourceChanges {
		_, address, _ := strings.Cut(change.ProviderName, "/")
		schema := new(provider.Library).For(newest()).Schema(address, provider.Managed, change.Type)
		compared += compare(t, change.Address, schema, configured[change.Address], change.Change.After, change.Change.AfterUnknown)
	}
	if compared == 0 {
		t.Error("the plan has no unset attributes")
	}
	t.Logf("compared %d unset attributes of %d resources", compared, len(plan.ResourceChanges))
}

// compare checks each unset attribute about which schema makes a claim, and returns their number.
func compare(t *testing.T, path string, schema *provider.Schema, set map[string]*tfjson.Expression, after, afterUnknown any) int {
	t.Helper()
	values, _ := after.(map[string]any)
	unknowns, _ := afterUnknown.(map[string]any)
	compared := 0
	for name, attribute := range schema.Attributes {
		value, unknown := values[name], unknowns[name] == true
		if expression := set[name]; expression != nil {
			blocks, _ := value.([]any)
			unknownBlocks, _ := unknowns[name].([]any)
			if len(expression.NestedBlocks) == 1 && len(blocks) == 1 && len(unknownBlocks) == 1 {
				compared += compare(t, path+"."+name, attribute.Nested, expression.NestedBlocks[0], blocks[0], unknownBlocks[0])
			}
			continue
		}
		if name == "domain_validation_options" {
			continue // partly known, which no table can say: the evaluator models it
		}
		var agrees bool
		switch attribute.Unset {
		case provider.Filled, provider.AssumedUnknown:
			continue
		case provider.Unknown:
			agrees = unknown != slices.ContainsFunc(attribute.KnownGiven, func(name string) bool { return set[name] != nil })
		case provider.Null:
			agrees = !unknown && (value == nil || attribute.IsBlock && reflect.DeepEqual(value, []any{}))
		case provider.Defaulted:
			var want any
			encoded, err := ctyjson.Marshal(attribute.Default, attribute.Type)
			agrees = err == nil && json.Unmarshal(encoded, &want) == nil && reflect.DeepEqual(value, want)
		}
		compared++
		if !agrees {
			t.Errorf("%s.%s is planned as %#v (unknown: %t), but the table has Unset %d, Default %#v, KnownGiven %v",
				path, name, value, unknown, attribute.Unset, attribute.Default, attribute.KnownGiven)
		}
	}
	return compared
}

// newest locks each provider to the release that the oracle plans with.
func newest() map[string]provider.Requirement {
	required := map[string]provider.Requirement{}
	for _, r := range slices.Backward(releases()) {
		required[r.Source] = provider.Requirement{Locked: r.Version}
	}
	return required
}
