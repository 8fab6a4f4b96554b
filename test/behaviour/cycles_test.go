package behaviour

import (
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/test/example"
)

func TestACycleIsFoundWhicheverModuleClosesIt(t *testing.T) {
	const leaf = `variable "in" {}
variable "other" { default = "" }
output "out" { value = var.in }
`
	const pair = `module "a" {
  source = "../leaf"
  in     = module.b.out
}
module "b" {
  source = "../leaf"
`
	for name, test := range map[string]struct {
		files  casefile.Files
		cycles int
	}{
		"two calls inside a module": {casefile.Files{
			"main.tf": `module "pair" { source = "./pair" }`, "pair/main.tf": pair + "  in = module.a.out\n}\n", "leaf/main.tf": leaf,
		}, 1},
		"two calls that name each other without a loop": {casefile.Files{
			"main.tf": `module "pair" { source = "./pair" }`, "pair/main.tf": pair + "  in = 1\n  other = module.a.out\n}\n", "leaf/main.tf": leaf,
		}, 0},
		"a provider that needs an output of a module that uses it": {casefile.Files{
			"main.tf":         "provider \"aws\" { region = module.account.region }\nmodule \"account\" { source = \"./account\" }\n",
			"account/main.tf": "data \"aws_region\" \"this\" {}\noutput \"region\" { value = data.aws_region.this.name }\n",
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			cycles := 0
			for _, found := range example.Check(t, example.Write(t, test.files)) {
				if found.Code == "dependency-cycle" {
					cycles++
				}
			}
			if cycles != test.cycles {
				t.Errorf("got %d cycles, want %d", cycles, test.cycles)
			}
		})
	}
}
