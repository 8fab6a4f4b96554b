package cli

import (
	"os"
	"strings"
	"testing"
)

const audited = `
-- modules/app/main.tf --
variable "audit" {
  type    = bool
  default = false
}
resource "terraform_data" "key" {}
resource "terraform_data" "grant" { for_each = toset(var.audit ? [terraform_data.key.id] : []) }
`

func unitWith(name, settings string) string {
	return "-- live/" + name + "/terragrunt.hcl --\nterraform { source = \"../../modules/app\" }\n" + settings + "\n"
}

func TestEachUnitIsARootAndItsSourceIsNot(t *testing.T) {
	p := newProject(t, audited+"-- modules/app/backend.tf --\nprovider \"random\" {}\n"+
		"-- live/terragrunt.hcl --\nterraform { source = \"../modules//${path_relative_to_include()}\" }\n"+
		unitWith("dev", "include { path = find_in_parent_folders() }")+unitWith("prod", "inputs = {\n  name  = 1\n  audit = true\n}"))
	p.finds("", "error unknown-for-each live/prod/terragrunt.hcl:4")
	mentions(t, p.expect(exitFindings, "check").stdout, "Checked 2 roots", "when planning live/prod", "modules/app/main.tf:6")
	p.expect(exitFindings, "check modules/app/main.tf")
	p.expect(exitClean, "check live/terragrunt.hcl")
	mentions(t, p.expect(exitClean, "explain modules/app/main.tf:6").stdout, "Root live/dev", "Root live/prod")
	p.replace("live/prod/terragrunt.hcl", "true", "true # tfknown:ignore unknown-for-each")
	p.finds("")
}

func TestWhatOnlyARunCouldTellIsOpaque(t *testing.T) {
	for _, inputs := range []string{
		`inputs = { audit = run_cmd("touch", "ran") }`,
		`inputs = { audit = yamldecode(sops_decrypt_file("secrets.yaml")).audit }`,
		`inputs = { audit = get_aws_account_id() == "1" }`,
		`inputs = { audit = get_env("AUDIT") }`,
		`inputs = { audit = get_env("AUDIT", "true") }`,
		"feature \"a\" { default = true }\ninputs = { audit = feature.a.value }",
		"dependency \"a\" { mock_outputs = { on = true } }\ninputs = { audit = dependency.a.outputs.on }",
		`inputs = merge({ audit = true }, jsondecode(file("missing.json")))`,
		`inputs = jsondecode(read_tfvars_file("missing.tfvars"))`,
		"locals { a = local.b }\nlocals { b = read_terragrunt_config(\"terragrunt.hcl\").inputs }\ninputs = local.a",
	} {
		p := newProject(t, audited+unitWith("a", inputs))
		mentions(t, p.expect(exitClean, "check").stdout, "warning[unknown-for-each]", "when var.audit is true")
		if _, err := os.Stat(p.path("live/a/ran")); err == nil {
			t.Error("run_cmd was run")
		}
	}
	newProject(t, audited+unitWith("a", `inputs = merge(jsondecode(run_cmd("x")), { audit = true })`)).finds("", "error unknown-for-each live/a/terragrunt.hcl:2")
}

func TestRemoteStateMakesAWarningOfWhatFailsOnCreation(t *testing.T) {
	for settings, severity := range map[string]string{
		"remote_state {\n backend = \"s3\"\n}":                                                                                           "warning",
		`remote_state = { backend = "gcs" }`:                                                                                             "warning",
		"remote_state {\n backend = \"local\"\n config = { path = run_cmd(\"x\") }\n}":                                                   "warning",
		"remote_state {\n backend = \"local\"\n config = { path = \"x.tfstate\" }\n}":                                                    "error",
		"generate \"b\" {\n path = \"b.tf\"\n contents = <<EOF\nterraform {\n backend \"s3\" { key = \"${run_cmd(\"x\")}\" }\n}\nEOF\n}": "warning",
	} {
		newProject(t, audited+unitWith("a", "inputs = { audit = true }\n"+settings)).finds("", severity+" unknown-for-each live/a/terragrunt.hcl:2")
	}
}

func TestAFindingInAGeneratedFileIsShownWhereItIsWritten(t *testing.T) {
	const failing = `resource "terraform_data" "a" { count = length(terraform_data.key.id) }`
	p := newProject(t, audited+"-- live/extra.txt --\n\n"+strings.Replace(failing, `"a"`, `"b"`, 1)+"\n"+unitWith("a", `generate "a" {
  path     = "a.tf"
  contents = <<-EOF
    locals { token = "${get_env("TOKEN")}" }
    `+failing+`
    resource "terraform_data" "c" { for_each = toset([local.token]) }
  EOF
}
generate "b" {
  path     = "b.tf"
  contents = file("../extra.txt")
}`))
	p.environ = []string{"TOKEN=hunter2"}
	p.finds("", "error unknown-count live/a/terragrunt.hcl:6", "error unknown-count live/extra.txt:2")
	lacks(t, p.expect(exitClean, "explain live/a/terragrunt.hcl:7").stdout, "hunter2")
	p.expect(exitFindings, "check --unsafe-fixes")
	if _, err := os.Stat(p.path("live/a/a.tf")); err == nil {
		t.Error("a fix wrote a generated file")
	}
}

func TestTheEnvironmentIsNeverShown(t *testing.T) {
	p := newProject(t, "-- modules/app/main.tf --\nvariable \"key\" {}\nresource \"terraform_data\" \"a\" { for_each = toset([var.key]) }\n"+
		unitWith("a", `inputs = { key = get_env("TOKEN") }`))
	p.environ = []string{"TOKEN=hunter2"}
	got := p.expect(exitClean, "explain modules/app/main.tf:2").stdout
	mentions(t, got, "known at plan time")
	lacks(t, got, "hunter2")
}

func TestAUnitThatCannotBeReadLeavesNoDefaultTrusted(t *testing.T) {
	const module = "-- modules/app/main.tf --\nvariable \"names\" { default = null }\nprovider \"random\" {}\nresource \"terraform_data\" \"a\" { for_each = var.names }\n"
	for written, note := range map[string]string{
		`terraform { source = "git::https://example.com/infra.git//modules/app?ref=v1" }`: "info",
		`terraform { source = "${get_env("TOP")}/modules/app" }`:                          "info",
		`terraform { source = run_cmd("where") }`:                                         "info",
		`terraform { source = "../../modules/app" `:                                       "warning",
	} {
		newProject(t, module+"-- live/a/terragrunt.hcl --\n"+written).finds("",
			note+" not-analysed live/a/terragrunt.hcl:1", "warning null-for-each modules/app/main.tf:3")
	}
}

func TestASourceThatTheEnvironmentChoosesIsTheLocalOne(t *testing.T) {
	newProject(t, audited+`-- live/a/terragrunt.hcl --
terraform { source = get_env("STAGE") == "prod" ? "git::https://example.com/x.git//app?ref=${get_env("V")}" : "../../modules//app" }
inputs = { audit = true }
`).finds("", "error unknown-for-each live/a/terragrunt.hcl:2")
	newProject(t, audited+`-- live/a/terragrunt.hcl --
terraform { source = "${get_env("MODULES", "../../modules")}//app" }
inputs = { audit = true }
`).finds("", "error unknown-for-each live/a/terragrunt.hcl:2")
}

func TestAMappedSourceIsAnalysedAndNeverEdited(t *testing.T) {
	p := newProject(t, audited+`-- live/a/terragrunt.hcl --
terraform { source = "tfr:///acme/app/aws?version=1.0.0" }
inputs = { audit = true }
-- .tfknown.hcl --
module_source "acme/app/aws" { path = "modules/app" }
`)
	before := p.read("modules/app/main.tf")
	p.finds("--unsafe-fixes", "error unknown-for-each live/a/terragrunt.hcl:2")
	equal(t, "the checkout", p.read("modules/app/main.tf"), before)
}

func TestAStackGeneratesUnits(t *testing.T) {
	p := newProject(t, audited+`
-- catalog/units/app/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "${dirname(find_in_parent_folders("root.hcl"))}/../modules/app" }
inputs = { audit = values.audit }
-- catalog/stacks/pair/terragrunt.stack.hcl --
unit "inner" {
  source = "../../units/app"
  path   = "inner"
  values = { audit = values.on }
}
-- live/root.hcl --
-- live/prod/terragrunt.stack.hcl --
locals { on = true }
unit "off" {
  source = "../../catalog/units/app"
  path   = "off"
  values = { audit = !local.on }
}
stack "pair" {
  source = "../../catalog/stacks/pair"
  path   = "pair"
  values = { on = local.on }
}
-- live/prod/.terragrunt-stack/stale/main.tf --
resource "terraform_data" "a" { count = null }
`)
	for _, flags := range []string{"", "live", "--root live/prod", "live/prod/terragrunt.stack.hcl"} {
		p.finds(flags, "error unknown-for-each catalog/units/app/terragrunt.hcl:3")
	}
	mentions(t, p.expect(exitFindings, "check").stdout, "Checked 2 roots", "when planning live/prod/.terragrunt-stack/pair/.terragrunt-stack/inner")
}

func TestAUnitInJSONSyntax(t *testing.T) {
	const unit = `{"terraform": {"source": "../../modules/app"}, "locals": {"a": true},` + "\n" + `"inputs": {"audit": "${local.a}"}}`
	newProject(t, audited+"-- live/a/terragrunt.hcl.json --\n"+unit).finds("", "error unknown-for-each live/a/terragrunt.hcl.json:2")
}

func TestWhatIsNotModelledLeavesAUnitUnsure(t *testing.T) {
	const on = "inputs = { audit = true }\n"
	for _, archive := range []string{
		unitWith("a", on) + "-- live/a/terragrunt.autoinclude.hcl --\ninputs = { audit = false }",
		unitWith("a", on+"novelty {}"),
		unitWith("a", on+"dependency \"b\" {\n expansion {}\n}"),
		"-- units/a/terragrunt.hcl --\nterraform { source = \"../../modules/app\" }\n" + on +
			"-- live/terragrunt.stack.hcl --\nunit \"a\" {\n source = \"../units/a\"\n path = \"a\"\n autoinclude {\n inputs = { audit = false }\n }\n}",
	} {
		mentions(t, newProject(t, audited+archive).expect(exitClean, "check").stdout, "is not analysed, so what Terragrunt gives the plan is not known")
	}
}

func TestAUnitThatRunAllLeavesOutIsNotAnalysed(t *testing.T) {
	for _, settings := range []string{"skip = true", "feature \"off\" { default = true }\nexclude {\n if = feature.off.value\n actions = [\"all\"]\n}"} {
		p := newProject(t, audited+unitWith("a", "inputs = { audit = true }\n"+settings))
		mentions(t, p.expect(exitClean, "check").stdout, "Terragrunt does not plan it")
	}
}

func TestTheEnvironmentNamesTheEngineOfAUnit(t *testing.T) {
	p := newProject(t, audited+unitWith("a", `terraform_binary = "terraform"`))
	p.environ = []string{"TG_TF_PATH=/opt/bin/tofu"}
	mentions(t, p.expect(exitClean, "check").stdout, "opentofu-")
}

func TestASourceAtTheTopOfARepositoryNamesNoOtherRoot(t *testing.T) {
	const root = "-- other/main.tf --\nprovider \"random\" {}\nvariable \"on\" { default = false }\nresource \"terraform_data\" \"key\" {}\n" +
		"resource \"terraform_data\" \"a\" { count = var.on ? length(terraform_data.key.id) : 0 }\n"
	for _, ending := range []string{"//?ref=main", "//.?ref=main", "/", ""} {
		p := newProject(t, root+"-- live/terragrunt.hcl --\nterraform { source = \"git::https://example.com/acme/app.git"+ending+"\" }")
		p.expect(exitClean, "check --fail-on warning")
	}
}

func TestAFindingInATemplateOfAUnitNamesTheFileInTheWorkspace(t *testing.T) {
	p := newProject(t, "-- modules/app/main.tf --\noutput \"a\" { value = templatefile(\"${path.module}/a.tftpl\", { a = null }) }\n"+
		"-- modules/app/a.tftpl --\nname = ${a}\n"+unitWith("a", ""))
	if report := p.expect(exitFindings, "check --format json").stdout; strings.Contains(report, ".terragrunt-cache") {
		t.Errorf("the report names Terragrunt's copy:\n%s", report)
	}
}
