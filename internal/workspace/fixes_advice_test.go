package workspace

import (
	"cmp"
	"strings"
	"testing"
)

const makesID = `
-- app/key/main.tf --
resource "random_pet" "a" {}
output "id" { value = random_pet.a.id }
`

// workarounds has the commands that get past a failure. The engine tests run them.
var workarounds = map[string]struct{ files, engine, command string }{
	"every cause": {files: makesID + `
-- app/main.tf --
resource "random_pet" "b" {}
resource "random_pet" "unrelated" {}
module "key" { source = "./key" }
resource "terraform_data" "a" {
  count = length("${module.key.id}${random_pet.b.id}") > 0 ? 1 : 0
  input = random_pet.unrelated.id
}`, command: "terraform apply -target=module.key.random_pet.a -target=random_pet.b"},
	"a repeated module": {files: makesID + `
-- app/main.tf --
module "key" {
  source   = "./key"
  for_each = toset(["a b", "c"])
}
resource "terraform_data" "a" { count = length(module.key["c"].id) }`, command: "terraform apply -target=module.key"},
	"a read that waits": {files: `
-- app/main.tf --
resource "local_file" "names" {
  filename = "names"
  content  = "a"
}
module "m" {
  source     = "./m"
  depends_on = [local_file.names]
}
-- app/m/main.tf --
data "local_file" "names" { filename = "names" }
resource "terraform_data" "a" { count = length(data.local_file.names.content) }`, command: "terraform apply -target=local_file.names"},
	"one cause of two failures": {files: `
-- app/main.tf --
resource "random_pet" "b" {}
resource "terraform_data" "a" { count = length(random_pet.b.id) }
resource "terraform_data" "c" { count = length(random_pet.b.id) }`, engine: "opentofu-1.11.5", command: "tofu apply -target=random_pet.b"},
	"too many causes to name": {files: `
-- app/main.tf --
resource "random_pet" "b" {}
resource "random_pet" "c" {}
resource "random_pet" "d" {}
resource "random_pet" "e" {}
resource "random_pet" "f" {}
resource "random_pet" "g" {}
resource "random_pet" "h" {}
locals { pets = [random_pet.b, random_pet.c, random_pet.d, random_pet.e, random_pet.f, random_pet.g, random_pet.h] }
resource "terraform_data" "a" { count = length(toset(local.pets[*].id)) }`, engine: "opentofu-1.11.5", command: "tofu apply -exclude=terraform_data.a"},
	"a resource that changes on every run": {files: `
-- app/main.tf --
resource "terraform_data" "b" { triggers_replace = timestamp() }
resource "terraform_data" "a" { count = length(terraform_data.b.id) }`},
}

func TestAdviceGivesTheCommandThatGetsPastAFailure(t *testing.T) {
	for name, test := range workarounds {
		advice := newTree(t, test.files).offers("app", cmp.Or(test.engine, newest)).findings()[0].Advice
		_, command, _ := strings.Cut(advice, "first run: ")
		equal(t, name, command, test.command)
	}
}

func TestAdviceAsksForNoEditOfADownloadedModule(t *testing.T) {
	const downloaded = `
-- app/.terraform/modules/modules.json --
{"Modules": [{"Key": "m", "Source": "example.com/acme/m/aws", "Dir": ".terraform/modules/m"}]}
-- app/.terraform/modules/m/main.tf --
variable "ids" { type = list(string) }
resource "terraform_data" "a" { for_each = { for id in var.ids : id => id if id != "" } }
-- app/main.tf --
resource "random_pet" "a" {}
module "m" {
  source = "example.com/acme/m/aws"
  ids    = PASSED
}`
	for passed, want := range map[string]string{
		"[random_pet.a.id]":           "The plan must know whether random_pet.a.id is empty",
		"distinct([random_pet.a.id])": "The plan must know random_pet.a.id",
		"null":                        "The module cannot take a null in its input ids",
	} {
		if got := newTree(t, strings.Replace(downloaded, "PASSED", passed, 1)).offers("app", newest).findings()[0].Advice; !strings.HasPrefix(got, want) {
			t.Errorf("for %s the advice is %q", passed, got)
		}
	}
}

func TestALookupKeepsWaitingForWhatSharesItsObjects(t *testing.T) {
	const files = `
-- app/main.tf --
resource "AWAITED" "a" {}
module "m" {
  source     = "./m"
  depends_on = [AWAITED.a]
}
-- app/m/main.tf --
data "aws_subnets" "shared" {}
resource "terraform_data" "a" { for_each = toset(data.aws_subnets.shared.ids) }`
	for awaited, want := range map[string][]string{
		"aws_ram_principal_association": {"write-length", "suppress"},
		"aws_sqs_queue":                 {"move-depends-on", "remove-depends-on", "suppress"},
	} {
		equal(t, awaited, newTree(t, strings.ReplaceAll(files, "AWAITED", awaited)).offers("app", newest).ids(), want)
	}
}

func TestAUnitIsToldToApplyWithTerragrunt(t *testing.T) {
	finding := newTree(t, `
-- app/terragrunt.hcl --
terraform { source = "../code" }
-- code/main.tf --
resource "random_pet" "b" {}
resource "terraform_data" "a" { count = length(random_pet.b.id) }`).offers("app", newest).findings()[0]
	_, command, _ := strings.Cut(finding.Advice, "first run: ")
	equal(t, "command", command, "terragrunt apply -target=random_pet.b")
}
