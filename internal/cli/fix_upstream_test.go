package cli

import (
	"strings"
	"testing"
)

const triesAMap = `
variable "node" { type = any }
resource "terraform_data" "a" { for_each = try(var.node.policies, {}) }
`

func TestAFailureInACachedModuleGetsAPatchAndThenAnUpgrade(t *testing.T) {
	p, registry := newEstate(t)
	registry.Publish("acme/addons/aws", "1.0.0", "-- main.tf --"+triesAMap)
	registry.Publish("acme/addons/aws", "1.1.0", "-- main.tf --"+strings.Replace(triesAMap, "try(var.node.policies,", `lookup(var.node, "policies",`, 1))
	p.write("main.tf", `resource "random_pet" "a" {}
module "addons" {
  source  = "acme/addons/aws"
  version = "1.0.0"
  node    = { policies = { extra = random_pet.a.id } }
}
`)
	p.expect(exitClean, "fetch")
	mentions(t, p.expect(exitFindings, "check").stdout, "a patch for its authors")
	mentions(t, p.expect(exitFindings, "check --format github").stdout, "a patch for its authors")
	mentions(t, p.expect(exitFindings, "check --unsafe-fixes").stderr, "no fix to apply")

	p.expect(exitClean, "fetch --newer")
	mentions(t, p.expect(exitFindings, "check").stdout, "Upgrade module.addons to 1.1.0")
	p.expect(exitFindings, "check --fix")
	p.expect(exitClean, "check --unsafe-fixes")
	mentions(t, p.read("main.tf"), `version = "1.1.0"`)
}

func TestANewerReleaseThatFailsTooIsNotOffered(t *testing.T) {
	p, registry := newEstate(t)
	registry.Publish("acme/alias/aws", "1.0.0", "-- main.tf --\n"+fragileModule)
	registry.Publish("acme/alias/aws", "2.0.0", "-- main.tf --\n"+strings.Replace(fragileModule, `"terraform_data" "`, `"terraform_data" "new_`, 1))
	p.write("main.tf", caller("acme/alias/aws", "1.0.0"))
	p.expect(exitClean, "fetch --newer")
	lacks(t, p.expect(exitFindings, "check --format json").stdout, "upgrade-module")
}
