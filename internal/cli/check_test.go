package cli

import (
	"strings"
	"testing"
)

const (
	failure    = "error unknown-count app/main.tf:5"
	petInState = `{"version": 4, "resources": [{"mode": "managed", "type": "random_pet", "name": "name",
		"provider": "provider[\"registry.terraform.io/hashicorp/random\"]",
		"instances": [{"attributes": {"id": "hunter2", "keepers": null, "length": 2, "prefix": null, "separator": "-"}}]}]}`
)

func TestFailOn(t *testing.T) {
	p := newProject(t, lockMismatch)
	p.expect(exitFindings, "check")
	p.expect(exitClean, "check . --fail-on never")
	p.write(".tfknown.hcl", `severity = { lock-mismatch = "info" }`)
	for threshold, want := range map[string]int{"error": exitClean, "warning": exitClean, "info": exitFindings, "hint": exitFindings} {
		p.expect(want, "check --fail-on="+threshold)
	}
	p.write(".tfknown.hcl", `severity = { lock-mismatch = "off" }`)
	p.finds("")
	mentions(t, p.expect(exitClean, "check").stdout, "no findings (1 left out by the settings)")
}

func TestPaths(t *testing.T) {
	p := newProject(t, nullTest+"-- unrelated/main.tf --\nmodule \"a\" { source = \"a/b/c\" }\n-- app/vars/dev.tfvars --\n-- empty/README.md --")
	const note = "info not-analysed unrelated/main.tf:1"
	p.finds("", failure, note)
	p.finds("app app/ . "+p.dir, failure, note)
	p.finds("--root app", failure)
	p.finds("modules/alias/main.tf app/main.tf", failure)
	p.finds("modules/alias/main.tf unrelated", failure, note)
	p.finds("app/vars/dev.tfvars", failure)
	p.in("modules").finds("../app", "error unknown-count ../app/main.tf:5")
	mentions(t, p.in("modules").expect(exitClean, "check").stdout, "Checked 1 reusable module")
	mentions(t, p.expect(exitFindings, "check modules").stdout, "Checked 1 root, 1 reusable module")
	mentions(t, p.expect(exitClean, "check --root modules/alias").stdout, "1 root")
	mentions(t, p.expect(exitClean, "check empty").stdout, "No Terraform or OpenTofu files")
}

func TestVariables(t *testing.T) {
	p := newProject(t, `
-- main.tf --
variable "n" {
  type    = number
  default = 1
}
resource "terraform_data" "a" { count = var.n }
-- vars/bad.tfvars --
n = -1
`)
	fails := func(flags string) bool { return p.run(strings.Fields("check "+flags)...).code == exitFindings }
	equal(t, "default", fails("--root ."), false)
	equal(t, "a lone folder with values is a root", fails("--var n=-1"), true)
	equal(t, "the file is last", fails("--var n=2 --var-file vars/bad.tfvars"), true)
	equal(t, "the value is last", fails("--var-file vars/bad.tfvars --var n=2"), false)
	mentions(t, p.expect(exitFailure, "check --var m=-1").stderr, `no root here declares a variable named "m"`)
	p.environ = []string{"TF_VAR_n=-1"}
	equal(t, "from the environment", fails("--root ."), true)
	p.write("terraform.tfvars", "n = 3")
	equal(t, "a file outranks the environment", fails("--root ."), false)
}

func TestState(t *testing.T) {
	p := newProject(t, nullTest+"-- app/backend.tf --\nterraform {\n  backend \"s3\" {}\n}\n-- pulled.json --\n"+petInState+"\n-- cut.json --\n"+petInState[:40])
	const warning = "warning unknown-count app/main.tf:5"
	p.finds("", warning)
	p.finds("--first-apply", failure)
	mentions(t, p.expect(exitFailure, "check --state cut.json").stderr, "cut.json", "truncated")
	for _, line := range []string{"check", "check --format json", "check --format sarif", "check --format github", "explain modules/alias/main.tf:7"} {
		got := p.expect(exitClean, line+" --state pulled.json")
		lacks(t, got.stdout+got.stderr, "hunter2")
	}
	p.stdin = petInState
	equal(t, "from stdin", p.report("--state -"), p.report("--state pulled.json"))
	p.stdin = petInState[:40]
	p.expect(exitFailure, "check --state -")
	p.write(".tfknown.hcl", "first_apply = true")
	p.finds("", failure)
}

func TestEnvironments(t *testing.T) {
	p := newProject(t, `
-- app/main.tf --
variable "n" { type = number }
resource "terraform_data" "a" { count = var.n }
-- vars/dev.tfvars --
n = 1
-- vars/prod.tfvars --
n = -1
-- .tfknown.hcl --
root "app" {
  environment "dev" { var_files = ["../vars/dev.tfvars"] }
  environment "prod" { var_files = ["../vars/prod.tfvars"] }
}
`)
	mentions(t, p.expect(exitFindings, "check").stdout, "environment prod", "Checked 1 root")
	p.expect(exitClean, "check --environment dev")
	p.expect(exitFindings, "check --root app --environment prod")
	p.expect(exitClean, "check vars/dev.tfvars")
	p.expect(exitFindings, "check vars/prod.tfvars")
}

func TestSettings(t *testing.T) {
	p := newProject(t, nullTest)
	p.replace("app/main.tf", "../modules/alias", "git::https://example.com/modules.git//alias?ref=v1")
	p.finds("app", "info not-analysed app/main.tf:3")
	mentions(t, p.expect(exitClean, "check app").stdout, "1 module call that neither fetch nor init has downloaded")

	const mapping = "module_source \"example.com/modules\" { path = \"modules\" }\n"
	p.write(".tfknown.hcl", mapping)
	p.finds("app", failure)
	p.write(".tfknown.hcl", mapping+`exclude = ["app", "modules"]`)
	p.finds("")
	p.finds("app/main.tf")
	p.finds("--root app", failure)
	p.write(".tfknown.hcl", mapping+`provider_schemas = ["missing.json"]`)
	p.finds("app", "info not-analysed .tfknown.hcl:2", failure)
}

func TestProviderSchemas(t *testing.T) {
	p := newProject(t, `
-- main.tf --
resource "acme_thing" "a" {}
resource "acme_thing" "b" { count = acme_thing.a.size }
-- schemas.json --
{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/hashicorp/acme": {"resource_schemas":
  {"acme_thing": {"block": {"attributes": {"size": {"type": "number", "computed": true}}}}}}}}
`)
	p.expect(exitClean, "check")
	p.write(".tfknown.hcl", `provider_schemas = ["schemas.json"]`)
	p.finds("", "error unknown-count main.tf:2")
}

func TestAMistakeInTheSettingsFailsTheCheck(t *testing.T) {
	p := newProject(t, "-- app/main.tf --\n-- .tfknown.hcl --\n\nengin = \"opentofu\"")
	got := p.in("app").expect(exitFailure, "check")
	mentions(t, got.stderr, "../.tfknown.hcl:2:1:", `Did you mean "engine"?`)
	mentions(t, got.stdout, "info[not-analysed] ../.tfknown.hcl:2")
	p.write(".tfknown.hcl", `root "ap" {}`)
	got = p.expect(exitFailure, "check")
	mentions(t, got.stderr, ".tfknown.hcl:1:1:", "no configuration files")
	mentions(t, got.stdout, "info[not-analysed] .tfknown.hcl:1")
}

func TestSuppressionComments(t *testing.T) {
	const ignore = " # tfknown:ignore unknown-count applied in two steps"
	for _, edit := range [][2]string{
		{"app/main.tf", "random_pet.name.id"}, {"app/main.tf", `module "alias" {`},
		{"modules/alias/main.tf", "? 1 : 0"}, {"modules/alias/main.tf", `"terraform_data" "alias" {`},
	} {
		p := newProject(t, nullTest)
		p.replace(edit[0], edit[1], edit[1]+ignore)
		mentions(t, p.expect(exitClean, "check").stdout, "no findings (1 suppressed)", "1 failing")
	}
}

func TestSuppressionOnACountThatFailsInALocal(t *testing.T) {
	p := newProject(t, `
-- main.tf --
locals { n = length(one([])) }

resource "terraform_data" "a" {
  count = local.n
}
`)
	p.expect(exitFindings, "check")
	p.replace("main.tf", "local.n", "local.n // tfknown:ignore null-count")
	p.expect(exitClean, "check")
}

func TestSummaryCountsEachSiteOnceAtItsWorst(t *testing.T) {
	p := newProject(t, nullTest+`
-- good/main.tf --
provider "random" {}
variable "n" { type = number }
module "alias" { source = "../modules/alias" }
module "remote" { source = "acme/vpc/aws" }
resource "terraform_data" "known" { count = 2 }
resource "terraform_data" "input" { count = var.n }
resource "terraform_data" "unsure" { count = module.remote.n }
`)
	sites := p.report("").Summary.Sites
	delete(sites, "not_analysed_reasons")
	equal(t, "sites", sites, map[string]any{"total": 4.0, "known": 1.0, "input_dependent": 1.0, "failing": 1.0, "not_analysed": 1.0, "unreached": 0.0})
	mentions(t, p.expect(exitFindings, "check").stdout, "Checked 2 roots", "1 proven known", "1 not analysed (module not available: 1)")
}

// The validation pass covers blocks with no instances, and what passes it in one root is not tried in the next.
func TestAModuleThatValidatesInOneRootCanFailInAnother(t *testing.T) {
	for _, broken := range []string{"a", "b", "c"} {
		p := newProject(t, `
-- shared/main.tf --
locals { text = file("${path.root}/text.txt") }
resource "terraform_data" "off" {
  count = 0
  input = jsondecode(local.text)
}
`)
		for _, root := range []string{"a", "b", "c"} {
			p.write(root+"/main.tf", "provider \"random\" {}\nmodule \"m\" { source = \"../shared\" }\n")
			p.write(root+"/text.txt", "{}")
		}
		p.write(broken+"/text.txt", "{")
		var roots []string
		for _, found := range p.report("").Diagnostics {
			roots = append(roots, found.Root+" "+found.Code)
		}
		equal(t, "findings", roots, []string{broken + " failed-function"})
	}
}
