package cli

import "testing"

const s3Backend = "-- backend.tf --\nterraform {\n  backend \"s3\" {}\n}\n"

// oldHazard plans while the pet exists, and fails in a new environment.
const oldHazard = s3Backend + `-- main.tf --
resource "random_pet" "name" {}
module "alias" {
  source = "./alias"
  target = random_pet.name.id
}
-- alias/main.tf --
variable "target" { type = string }
resource "terraform_data" "alias" { count = var.target != null ? 1 : 0 }
`

func TestRenamingMakesNoFailureNew(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, oldHazard+`-- flaws.tf --
locals { sizes = { small = null } }
resource "terraform_data" "disk" { count = local.sizes.small }
`)
	p.replace("main.tf", `module "alias"`, `module "nickname"`)
	p.replace("flaws.tf", `"disk" { count = local.sizes.small }`, "\"volume\" {\n  count = (local.sizes.small)\n}")
	p.finds("", "error null-count flaws.tf:3")
	p.expect(exitClean, "check --fail-on warning")

	// A copy is new, since what it was copied from is still there.
	p.write("copy.tf", "module \"alias\" {\n  source = \"./alias\"\n  target = random_pet.name.id\n}\n")
	mentions(t, p.expect(exitFindings, "check --fail-on warning").stdout, "works today, but fails in a new environment")
}

func TestAWarningThatBecomesAnErrorIsNew(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, s3Backend+`-- main.tf --
variable "on" { type = bool }
resource "terraform_data" "a" { count = var.on ? null : 1 }
`)
	p.replace("main.tf", "null : 1", "null : 2")
	p.expect(exitClean, "check --fail-on warning")
	p.replace("main.tf", "var.on ? null : 2", "null")
	p.expect(exitFindings, "check")
}

func TestADependsOnForAnImportedResourceIsAHazard(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, s3Backend+`-- main.tf --
module "zones" {
  source = "./zones"
}
-- zones/main.tf --
data "aws_availability_zones" "all" {}
resource "terraform_data" "zone" { for_each = toset(data.aws_availability_zones.all.names) }
`)
	p.write("queue.tf", "resource \"aws_sqs_queue\" \"q\" {}\nimport {\n  to = aws_sqs_queue.q\n  id = \"q\"\n}\n")
	p.finds("")
	p.replace("main.tf", `"./zones"`, "\"./zones\"\n  depends_on = [aws_sqs_queue.q]")
	p.finds("", "warning unknown-for-each main.tf:3")
	mentions(t, p.expect(exitClean, "check").stdout, "whenever aws_sqs_queue.q has a change pending")
}

func TestAWorkspaceThatNobodyFilledInFailsNoChange(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, s3Backend+`-- main.tf --
locals { settings = jsondecode(file("settings.json"))[terraform.workspace] } # such as local.settings.example
resource "terraform_data" "a" { input = try(local.settings.size, 1) }
-- settings.json --
{"dev": {"size": 1, "zone": "a"}, "prod": {"example": "replace me"}}
`)
	p.write("more.tf", `resource "terraform_data" "b" { input = local.settings.zone }`)
	p.finds("")
	p.replace("settings.json", `"example": "replace me"`, `"size": 2`)
	p.finds("", "error missing-key more.tf:1")
}
