package unit

import (
	"fmt"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
)

func TestRootOrReusable(t *testing.T) {
	const variable = "-- variables.tf --\nvariable \"a\" {}\n"
	for archive, want := range map[string]bool{
		variable: true,
		variable + "-- main.tf --\nterraform {\n required_version = \">= 1.0\"\n}": true,
		"-- main.tf --\nlocals {}":                                                 false,
		variable + "-- main.tf --\nprovider \"aws\" {}":                            false,
		variable + "-- main.tf --\nterraform {\n backend \"s3\" {}\n}":             false,
		variable + "-- main.tf --\nterraform {\n cloud {}\n}":                      false,
		variable + "-- .terraform.lock.hcl --":                                     true,
		"-- main.tf --\nvariable \"a\" { default = 1 }\n-- .terraform.lock.hcl --": false,
		variable + "-- prod.tfvars --":                                             false,
		variable + "-- terraform.tfstate --":                                       false,
		variable + "-- terraform.tfstate.d/dev/terraform.tfstate --":               false,
		variable + "-- .tfknown.hcl --\nroot \".\" {}":                             false,
	} {
		f := newTree(t, archive)
		equal(t, archive, f.load(".").Target.Reusable, want)
	}
}

func TestEngineDetection(t *testing.T) {
	requires := func(constraint string) string {
		return fmt.Sprintf("-- app/versions.tf --\nterraform {\n required_version = %q\n}\n", constraint)
	}
	terraform, openTofu := dialect.Newest(dialect.Terraform).String(), dialect.Newest(dialect.OpenTofu).String()
	for _, test := range []struct{ archive, want string }{
		{"", terraform},
		{"-- .terraform-version --\nv1.5.7", "terraform-1.5.7"},
		{"-- .terraform-version --\n1.5.7\n-- app/.terraform-version --\n1.9.0", "terraform-1.9.0"},
		{"-- .opentofu-version --\nlatest", openTofu},
		{"-- .terraform-version --\nlatest-allowed\n" + requires("~> 1.4.0"), "terraform-1.4.7"},
		{"-- .tool-versions --\nnodejs 20\nterraform 1.6.2 1.5.0 # why", "terraform-1.6.2"},
		{"-- .tool-versions --\nterraform 1.6.2\nopentofu 1.8.1\n-- app/x.tofu --", "opentofu-1.8.1"},
		{"-- app/.tool-versions --\nnodejs 20\n-- .terraform-version --\n1.5.7", "terraform-1.5.7"},
		{"-- mise.toml --\n[tools]\nopentofu = \"1.9\"", "opentofu-1.9.0"},
		{"-- .config/mise/config.toml --\n[tools]\n\"aqua:hashicorp/terraform\" = { version = \"1.7.1\" }", "terraform-1.7.1"},
		{"-- .tfknown.hcl --\nengine = \"opentofu-1.8.0\"\n-- .terraform-version --\n1.5.7", "opentofu-1.8.0"},
		{"-- .tfknown.hcl --\nengine = \"opentofu\"\nroot \"app\" { engine = \"terraform-1.4.0\" }", "terraform-1.4.0"},
		{"-- app/x.tofu --", openTofu},
		{"-- app/x.tf --\nmodule \"a\" {\n source = \"a/b/c\"\n lifecycle { enabled = true }\n}", openTofu},
		{"-- app/.terraform.lock.hcl --\nprovider \"registry.opentofu.org/hashicorp/aws\" {}", openTofu},
		{"-- app/x.tofu --\n-- app/.terraform.lock.hcl --\nprovider \"registry.terraform.io/hashicorp/aws\" {}", terraform},
		{requires("1.5.2"), "terraform-1.5.2"},
		{requires(">= 1.4, < 1.7"), "terraform-1.6.6 older terraform-1.4.7 terraform-1.5.7"},
		{requires(">= 1.4, < 1.7") + "-- .terraform-version --\n1.6.1", "terraform-1.6.1"},
		{requires("< 1.7") + "-- app/call.tf --\nmodule \"m\" { source = \"../m\" }\n-- m/v.tf --\nterraform { required_version = \">= 1.5\" }", "terraform-1.6.6 older terraform-1.5.7"},
		{requires(">= 2.1"), "terraform-2.1.0"},
		{requires("nonsense"), terraform},
	} {
		f := newTree(t, "-- app/main.tf --\n"+test.archive)
		target := f.load("app").Target
		got := target.Engine.String()
		if len(target.OlderEngines) > 0 {
			got += " older " + strings.Trim(fmt.Sprint(target.OlderEngines), "[]")
		}
		equal(t, test.archive, got, test.want)
	}
}

func TestValuesComeInTheEnginesOrder(t *testing.T) {
	f := newTree(t, `
-- main.tf --
-- b.auto.tfvars --
b_auto = 1
-- a.auto.tfvars.json --
{"a_auto": 1}
-- terraform.tfvars.json --
{"json": 1}
-- terraform.tfvars --
plain = 1
-- unused.tfvars --
unused = 1
-- shared.tfvars --
shared = 1
-- prod.tfvars --
prod = 1
-- flag.tfvars --
flag_file = 1
-- .tfknown.hcl --
root "." {
  var_files = ["shared.tfvars"]
  environment "prod" { var_files = ["prod.tfvars"] }
}
`)
	f.options = Options{
		Ambient: []config.Assignment{{Name: "ambient"}},
		Inputs:  Inputs{Values: []Value{{Name: "first", Text: "1"}, {File: f.Path("flag.tfvars")}, {Name: "last", Text: "1"}}},
	}
	target := f.load(".:prod").Target
	var names []string
	for _, value := range target.Values {
		names = append(names, value.Name)
	}
	equal(t, "order", strings.Join(names, " "), "ambient plain json a_auto b_auto shared prod first flag_file last")
	equal(t, "hidden", target.HiddenInputs, false)
}

func TestAnUnreadableVariablesFileHidesWhatItMayOverride(t *testing.T) {
	f := newTree(t, "-- main.tf --\n-- terraform.tfvars --\na = 1\n-- z.auto.tfvars --\nc = 1")
	f.Write("m.auto.tfvars", "\xff\xfea\x00=\x002\x00")
	target := f.load(".").Target
	if !target.HiddenInputs || len(target.Values) != 1 || target.Values[0].Name != "c" {
		t.Errorf("hidden %v, values %+v", target.HiddenInputs, target.Values)
	}
	findings := f.load(".").Skipped
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "UTF-16") || findings[0].Range.Filename != f.Path("m.auto.tfvars") {
		t.Errorf("findings: %+v", findings)
	}
}

func TestStateSelection(t *testing.T) {
	const state = " --\n{\"version\": 4, \"resources\": []}\n"
	backend := func(block string) string { return "-- backend.tf --\nterraform {\n" + block + "\n}\n" }
	for _, test := range []struct {
		archive, state, workspace string
		remote                    bool
	}{
		{"", "no state (first apply)", "default", false},
		{"-- terraform.tfstate" + state, "state from terraform.tfstate", "default", false},
		{"-- terraform.tfstate --\n", "empty state (first apply)", "default", false},
		{"-- terraform.tfstate --\n{\"version\": 4, \"reso", "state unreadable", "default", true},
		{"-- terraform.tfstate" + state + "-- .terraform/environment --\ndev", "no state (first apply)", "dev", false},
		{"-- terraform.tfstate.d/dev/terraform.tfstate" + state + "-- .terraform/environment --\ndev", "state from terraform.tfstate.d/dev/terraform.tfstate", "dev", false},
		{backend(`backend "local" { path = "s/x.tfstate" }`) + "-- s/x.tfstate" + state, "state from s/x.tfstate", "default", false},
		{backend(`backend "local" {}`) + "-- x" + state + "-- .terraform/terraform.tfstate --\n" + `{"backend": {"type": "local", "config": {"path": "x"}}}`, "state from x", "default", false},
		{backend(`backend "local" { path = "y" }`) + "-- x" + state + "-- .terraform/terraform.tfstate --\n" + `{"backend": {"type": "local", "config": {"path": "x"}}}`, "state from x", "default", false},
		{backend(`backend "local" {}`), "state not found", "default", true},
		{backend(`backend "local" { path = "x" }`), "no state (first apply)", "default", false},
		{backend(`backend "local" { path = "${local.a}.tfstate" }`) + "locals { a = var.a }\nvariable \"a\" { default = \"x\" }\n-- x.tfstate" + state, "state from x.tfstate", "default", false},
		{backend(`backend "local" { path = "${var.a}.tfstate" }`) + "variable \"a\" {}\n-- terraform.tfstate" + state, "state not found", "default", true},
		{backend(`backend "s3" {}`) + "-- terraform.tfstate" + state, "remote state not loaded", "", true},
		{backend(`cloud {}`) + "-- .terraform/environment --\nprod", "remote state not loaded", "prod", true},
		{"-- .terraform/terraform.tfstate --\n" + `{"backend": {"type": "gcs"}}`, "remote state not loaded", "", true},
		{"-- terragrunt.hcl --\n", "no state (first apply)", "default", false},
		{"-- terragrunt.hcl --\n-- .terragrunt-cache/x --", "state not found", "default", true},
		{"-- terragrunt.hcl --\nremote_state { backend = \"s3\" }", "remote state not loaded", "", true},
		{backend(`cloud {}`) + "-- x" + state + "-- .tfknown.hcl --\nroot \".\" { state = \"x\" }", "state from x", "", false},
	} {
		f := newTree(t, "-- main.tf --\n"+test.archive)
		loaded := f.load(".")
		target := loaded.Target
		equal(t, test.archive,
			[]any{loaded.Setup.State, target.Workspace, target.RemoteState, target.State != nil, target.HiddenInputs},
			[]any{test.state, test.workspace, test.remote, strings.HasPrefix(test.state, "state from"), strings.Contains(test.archive, "cloud")})
	}
}

func TestStateInMemoryReplacesARemoteOne(t *testing.T) {
	f := newTree(t, "-- main.tf --\nterraform {\n cloud {}\n}")
	state := &config.State{}
	f.options.RootInputs = map[string]Inputs{f.Dir: {State: state}}
	target := f.load(".").Target
	if target.State != state || target.RemoteState {
		t.Errorf("state %v, remote %v", target.State, target.RemoteState)
	}
}
