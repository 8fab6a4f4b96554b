//go:build engines

package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/testing/oracle"
)

var engines *oracle.Oracle

func TestMain(m *testing.M) { os.Exit(oracle.Main(m, &engines)) }

func TestParseStateReadsWhatEnginesWrite(t *testing.T) {
	files := map[string]string{
		"main.tf": "module \"m\" {\n  source   = \"./m\"\n  for_each = toset([\"a.\\\"b\"])\n}\n",
		"m/main.tf": `
resource "terraform_data" "first" {}
resource "terraform_data" "second" {
  count            = 1
  triggers_replace = [terraform_data.first.id, sensitive("x")]
}
`,
	}
	want := []string{
		`m cty.StringVal("a.\"b") first cty.NilVal`,
		`m cty.StringVal("a.\"b") second cty.NumberIntVal(0)`,
	}
	for _, engine := range oracle.Engines {
		t.Run(engine, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.Mkdir(filepath.Join(dir, "m"), 0o755); err != nil {
				t.Fatal(err)
			}
			for name, text := range files {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if result, err := engines.Apply(t.Context(), engine, dir); err != nil || result.ExitCode != 0 {
				t.Fatalf("apply: %v, %v", err, result.Errors)
			}
			for _, args := range [][]string{{"state", "pull"}, {"show", "-json"}} {
				result, err := engines.Run(t.Context(), oracle.Command{Engine: engine, Dir: dir, Args: args})
				if err != nil {
					t.Fatal(err)
				}
				state, err := config.ParseState(result.Stdout)
				if err != nil {
					t.Fatalf("%v: %v", args, err)
				}
				var got []string
				for _, i := range state.Instances {
					got = append(got, fmt.Sprintf("%s %#v %s %#v", i.Module[0].Name, i.Module[0].Key, i.Name, i.Key))
				}
				if !slices.Equal(got, want) {
					t.Errorf("%v: got %q, want %q", args, got, want)
				}
			}
		})
	}
}
