package cli

import (
	"fmt"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/gittest"
)

const environments = `
-- app/main.tf --
variable "n" { default = 1 }
variable "names" { default = null }
resource "terraform_data" "a" { count = var.n }
resource "terraform_data" "b" { for_each = var.names }
-- app/env/dev.tfvars --
n     = 1
names = {}
-- app/env/prod.tfvars.json --
{"n": -1, "names": {}}
-- app/env/staging/terraform.tfvars --
n = -1
-- app/env/other.tfvars --
undeclared = 1
-- app/child/main.tf --
variable "n" {}
-- app/child/own.tfvars --
n = 2
`

func TestVarFilesAreEnvironments(t *testing.T) {
	p := newProject(t, environments)
	// Staging sets no names, but it may be planned together with a file that does.
	p.finds("", "error invalid-count app/main.tf:3", "warning null-for-each app/main.tf:4")
	mentions(t, p.expect(exitFindings, "check").stdout, "It fails in environments prod and staging.", "It fails in environment staging.", "Checked 2 roots")
	mentions(t, p.expect(exitFindings, "check --format json").stdout, `"environments":["prod","staging"]`)
	p.finds("--environment dev")
	p.finds("--root app --environment prod", "error invalid-count app/main.tf:3")
	p.finds("--root app", "error null-for-each app/main.tf:4")
	p.finds("--root app --var-file app/env/dev.tfvars")
	p.write(".tfknown.hcl", `root "app" { var_files = ["env/dev.tfvars"] }`)
	p.finds("")
}

func TestADefaultIsTrustedOnlyIfNothingInSightCanSetIt(t *testing.T) {
	const root = "-- app/main.tf --\nvariable \"names\" { default = null }\nprovider \"random\" {}\nresource \"terraform_data\" \"b\" { for_each = var.names }\n"
	for archive, severity := range map[string]string{
		"":                                       "error",
		"-- vars/prod.tfvars --\nother = 1":      "error",
		"-- vars/prod.tfvars --\nnames = {}":     "warning",
		"-- app/v.tf --\nvariable \"region\" {}": "warning",
		"-- app/v.tf --\nvariable \"token\" {}\n-- app/terraform.tfvars --": "error",
		"-- prod.tfvars --\nnames = {}":                                     "warning",
		"-- app/b.tf --\nterraform {\n cloud {}\n}":                         "warning",
		"-- app/b.tf --\nterraform {\n backend \"remote\" {}\n}":            "warning",
		"-- app/b.tf --\nterraform {\n backend \"s3\" {}\n}":                "error",
	} {
		newProject(t, root+archive).finds("", severity+" null-for-each app/main.tf:3")
	}
}

func TestValuesThatAnotherFileMayOverrideGiveNoError(t *testing.T) {
	const root = `
-- main.tf --
variable "on" { type = bool }
resource "terraform_data" "key" {}
resource "terraform_data" "a" { for_each = toset(var.on ? [terraform_data.key.id] : []) }
-- prod.tfvars --
on = false
`
	newProject(t, root).finds("")
	for _, name := range []string{"terraform.tfvars", "common.tfvars"} {
		newProject(t, root+"-- "+name+" --\non = true").finds("", "warning unknown-for-each main.tf:3")
	}
}

func TestEachEnvironmentHasTheStateOfItsWorkspace(t *testing.T) {
	p := newProject(t, `
-- main.tf --
variable "n" {}
resource "random_pet" "name" {}
resource "terraform_data" "a" { for_each = toset([random_pet.name.id]) }
-- dev.tfvars --
n = 1
-- prod.tfvars --
n = 1
-- terraform.tfstate.d/dev/terraform.tfstate --
`+petInState)
	mentions(t, p.expect(exitFindings, "check").stdout, "It fails in environment prod.")
	p.expect(exitClean, "check --environment dev")
	// One state fits one plan, so no environment is made up for it.
	p.expect(exitClean, "check --state terraform.tfstate.d/dev/terraform.tfstate")
}

func TestARootIsCheckedWhoeverCallsIt(t *testing.T) {
	const called = `
-- stack/main.tf --
variable "n" { default = null }
resource "terraform_data" "a" { count = var.n }
-- stack/test/main.tf --
module "stack" {
  source = "./.."
  n      = 1
}
`
	// Only a test calls it, so it is a reusable module too.
	newProject(t, called).finds("", "warning null-count stack/main.tf:2")
	for _, sign := range []string{
		"b.tf --\nterraform {\n backend \"s3\" {}\n}", `b.tf.json --` + "\n" + `{"terraform": {"backend": {"s3": {}}}}`,
		"terraform.tfvars --", "a.auto.tfvars --", "terraform.tfstate --",
	} {
		newProject(t, called+"-- stack/"+sign).finds("", "error null-count stack/main.tf:2")
	}
}

func TestArgumentsFromTheEnvironment(t *testing.T) {
	p := newProject(t, environments)
	for environ, code := range map[string]int{
		"TF_CLI_ARGS_plan=-no-color -var-file=env/dev.tfvars":                        exitClean,
		"TF_CLI_ARGS=--var-file 'env/prod.tfvars.json'":                              exitFindings,
		"TF_CLI_ARGS=-var-file=env/dev.tfvars -var='n=2'|TF_CLI_ARGS_plan=-var n=-1": exitClean,
		"TF_CLI_ARGS=-var n=-1|TF_CLI_ARGS_plan=-var-file env/dev.tfvars":            exitFindings,
		"TF_CLI_ARGS_plan=-var-file=env/dev.tfvars|TF_CLI_ARGS_apply=-var n=-1":      exitClean,
		"TF_CLI_ARGS_plan=-var-file=missing.tfvars":                                  exitFailure,
		"TF_CLI_ARGS=-var 'n=hunter2":                                                exitFailure,
	} {
		p.environ = strings.Split(environ, "|")
		lacks(t, p.expect(code, "check --root app").stderr, "hunter2")
	}
	p.environ = []string{"TF_CLI_ARGS=-var-file=env/prod.tfvars.json"}
	p.expect(exitClean, "check --root app --var n=1")
}

func TestANamedFileThatCannotBeUsedStopsTheCheck(t *testing.T) {
	p := newProject(t, "-- main.tf --\nvariable \"n\" { default = 1 }\nresource \"terraform_data\" \"a\" { count = var.n }\n-- bad.txt --\nn = {\n-- empty --\n")
	p.expect(exitFailure, "check --var-file bad.txt")
	p.expect(exitFailure, "explain main.tf:2 --var-file bad.txt")
	p.expect(exitFailure, "check --state bad.txt")
	mentions(t, p.expect(exitFailure, "check --state empty").stderr, "empty", "--first-apply")
	mentions(t, p.expect(exitFailure, "check --state -").stderr, "empty", "--first-apply")
	for _, named := range []string{`var_files = ["prd.tfvars"]`, `state = "gone.tfstate"`} {
		p.write(".tfknown.hcl", "root \".\" {\n"+named+"\n}")
		mentions(t, p.expect(exitFailure, "check").stderr, ".tfknown.hcl:2", "does not exist")
	}
}

func TestARunThatChecksNothingSaysSo(t *testing.T) {
	for _, archive := range []string{"-- README.md --", "-- a/main.tf --\n-- .tfknown.hcl --\nexclude = [\"**\"]"} {
		mentions(t, newProject(t, archive).expect(exitClean, "check --format json").stderr, "nothing was checked")
	}
}

func TestAFileThatRepeatsADefaultCastsNoDoubtOnIt(t *testing.T) {
	newProject(t, `
-- main.tf --
variable "on" { default = false }
variable "size" {}
resource "terraform_data" "key" {}
resource "terraform_data" "a" { for_each = toset(var.on ? [terraform_data.key.id] : []) }
-- dev.tfvars --
on = false
-- prod.tfvars --
size = 1
`).finds("")
}

func TestEachOfManyEnvironmentsIsJudged(t *testing.T) {
	p := newProject(t, environments)
	for i := range 30 {
		p.write(fmt.Sprintf("app/env/e%d.tfvars", i), fmt.Sprintf("n = %d\nnames = {}", i))
	}
	p.finds("", "error invalid-count app/main.tf:3", "warning null-for-each app/main.tf:4")
	mentions(t, p.expect(exitFindings, "check").stdout, "It fails in environments prod and staging.", "It fails in environment staging.")
}

func TestOneOfManyEnvironmentsIsNotBlamedForWhatItsOtherFileSets(t *testing.T) {
	p := newProject(t, `
-- main.tf --
variable "n" { default = 0 }
variable "names" { default = null }
resource "terraform_data" "x" {
  for_each = var.n > 0 ? var.names : {}
}
-- env/prod/size.tfvars --
n = 1
-- env/prod/names.tfvars --
names = {}
`)
	for i := range 30 {
		p.write(fmt.Sprintf("env/e%d.tfvars", i), "n = 0")
	}
	p.finds("")
	p.write("env/e7.tfvars", "n = 1")
	p.finds("", "warning null-for-each main.tf:4")
	p.write("env/e7.tfvars", "n = 1\nnames = null")
	p.finds("", "error null-for-each main.tf:4")
}

func TestOnlyValuesThatAreNotSensitiveAreShown(t *testing.T) {
	p := newProject(t, `
-- main.tf --
resource "terraform_data" "a" { for_each = toset([var.plain]) }
resource "terraform_data" "b" { for_each = toset([nonsensitive(var.marked)]) }
resource "terraform_data" "c" { for_each = toset([nonsensitive(var.ambient)]) }
resource "terraform_data" "d" { for_each = toset([var.passed]) }
variable "plain" {}
variable "marked" { sensitive = true }
variable "ambient" { sensitive = true }
variable "passed" {}
module "m" {
  source   = "./m"
  password = var.passed
}
-- m/main.tf --
variable "password" { sensitive = true }
-- terraform.tfvars --
plain  = "open"
marked = "hush"
passed = "hush"
`)
	p.environ = []string{"TF_VAR_ambient=hush"}
	mentions(t, p.expect(exitClean, "explain main.tf:1").stdout, `"open"`)
	for _, line := range []string{"2", "3", "4"} {
		if told := p.expect(exitClean, "explain main.tf:"+line).stdout; strings.Contains(told, "hush") || !strings.Contains(told, "known") {
			t.Errorf("want a verdict without the value for line %s, got:\n%s", line, told)
		}
	}
}

func TestAnInferredEnvironmentIsAnErrorOnlyForWhatAChangeBreaks(t *testing.T) {
	p := newProject(t, `
-- main.tf --
locals { size = { dev = 1, prod = 1 }[terraform.workspace] }
resource "terraform_data" "a" { count = local.size }
terraform {
  backend "s3" {}
}
`)
	gittest.Commit(t, p.dir)
	p.replace("main.tf", "prod = 1", "prod = null")
	p.finds("", "error null-count main.tf:2")
	mentions(t, p.expect(exitFindings, "check").stdout, "It fails in environment prod.")
	p.finds("--environment dev")
	p.finds("--since none", "warning null-count main.tf:2")
	p.write(".tfknown.hcl", `workspaces = "prod"`)
	p.finds("--since none", "error null-count main.tf:2")
}

func TestAVerdictThatTheWorkspaceHidesIsToldOf(t *testing.T) {
	p := newProject(t, `
-- main.tf --
resource "terraform_data" "key" {}
resource "terraform_data" "a" { for_each = toset(terraform.workspace == "prod" ? [] : [terraform_data.key.id]) }
terraform {
  backend "s3" {}
}
`)
	mentions(t, p.expect(exitClean, "check --first-apply --fail-on warning").stdout, "depends on terraform.workspace")
	p.write(".tfknown.hcl", `workspaces = ["dev", "prod"]`)
	p.finds("--first-apply", "error unknown-for-each main.tf:2")
}

func TestEachRunOfATestFileCallsTheModule(t *testing.T) {
	const module = `
-- main.tf --
variable "on" { type = bool }
variable "n" { type = number }
resource "terraform_data" "key" {}
resource "terraform_data" "a" { count = var.n }
resource "terraform_data" "b" { for_each = toset(var.on ? [terraform_data.key.id] : []) }
-- tests/a.tftest.hcl --
variables {
  on = false
  n  = 1
}
`
	run := func(name, settings string) string { return "run \"" + name + "\" {\n" + settings + "\n}\n" }
	const on, negative = "variables { on = true }", "variables { n = -1 }"
	for runs, fails := range map[string]bool{
		run("x", ""):       false,
		run("x", negative): true,
		run("x", on):       true,
		run("x", "variables { n = run.setup.n }"):                         false,
		run("x", negative+"\nexpect_failures = [var.n]"):                  false,
		run("x", negative+"\nmodule { source = \"./other\" }"):            false,
		run("first", "") + run("x", on):                                   false,
		run("first", "command = plan") + run("x", on):                     true,
		"mock_provider \"a\" {}\n" + run("x", on):                         true,
		"mock_provider \"a\" { override_during = plan }\n" + run("x", on): false,
	} {
		if p := newProject(t, module+runs); fails {
			mentions(t, p.expect(exitFindings, "check").stdout, "tests/a.tftest.hcl:x")
		} else {
			p.expect(exitClean, "check")
		}
	}
}

func TestAWorkspaceThatTheCodeRefusesIsNotInUse(t *testing.T) {
	newProject(t, `
-- main.tf --
locals {
  is_dev = terraform.workspace == "dev"
  suffix = regex("-[^-]*$", terraform.workspace)
}
terraform {
  backend "s3" {}
}
`).finds("")
}
