package unit

import "testing"

func TestVarFilesNameEnvironments(t *testing.T) {
	const sets = " --\nn = 1\n"
	for archive, want := range map[string][]string{
		"-- prod.tfvars" + sets + "-- env/dev.tfvars" + sets:                     {"dev", "prod"},
		"-- env/prod/terraform.tfvars" + sets:                                    {"prod"},
		"-- eu/prod.tfvars" + sets + "-- us/prod.tfvars" + sets:                  {"eu", "us"},
		"-- a/x.tfvars" + sets + "-- a/y.tfvars" + sets + "-- b/x.tfvars" + sets: {"a/x", "y", "b"},
		"-- p.tfvars" + sets + "-- p.tfvars.json --\n{\"n\": 1}":                 {"p.tfvars", "p.tfvars.json"},
		"-- encrypted.tfvars --\n\x00GITCRYPT\x00":                               {"encrypted"},
		"-- terraform.tfvars" + sets + "-- backend-prod.tfvars" + sets:           {"backend-prod"},
		"-- state.tfvars --\nbucket = \"b\"\nregion = \"r\"":                     nil,
		"-- eu.tfvars --\nregion = \"r\"":                                        {"eu"},
		"-- other.tfvars --\nm = 1":                                              nil,
		"-- .terraform/modules/x/prod.tfvars" + sets:                             nil,
		"-- prod.tfvars" + sets + "-- .tfknown.hcl --\nexclude = [\"prod.*\"]":   nil,
		// A file belongs to the nearest module whose variables it sets.
		"-- sub/main.tf --\nvariable \"n\" {}\n-- sub/env/prod.tfvars" + sets: nil,
		"-- sub/main.tf --\n-- sub/env/prod.tfvars" + sets:                    {"prod"},
		"-- sub/terragrunt.hcl --\n-- sub/env/prod.tfvars" + sets:             nil,
	} {
		f := newTree(t, "-- main.tf --\nvariable \"n\" {}\nvariable \"region\" {}\n"+archive)
		var names []string
		for _, environment := range f.loader().Environments(f.Dir) {
			names = append(names, environment.Name)
		}
		equal(t, archive, names, want)
	}
}
