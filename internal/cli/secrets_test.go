package cli

import "testing"

func TestNoFormatQuotesASensitiveValue(t *testing.T) {
	t.Parallel()
	const module = `
-- m/main.tf --
variable "pw" { sensitive = true }
resource "terraform_data" "a" { for_each = toset([var.pw]) }
`
	for name, caller := range map[string]string{
		"Terragrunt inputs": `
-- u/terragrunt.hcl --
terraform { source = "../m" }
include "secrets" { path = "../secrets.hcl" }
-- secrets.hcl --
inputs = { pw = "hunter2" }
`,
		"a module argument": `
-- u/main.tf --
module "m" {
  source = "../m"
  pw     = "hunter2"
}
`,
		"a local on the line of the failure": `
-- u/main.tf --
locals { all = { pw = "hunter2", length = length(null) } }
resource "terraform_data" "b" { count = local.all.length }
module "m" {
  source = "../m"
  pw     = local.all.pw
}
`,
		"a JSON argument": `
-- u/main.tf.json --
{"module": {"m": {"source": "../m", "pw": "hunter2"}}}
`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, module+caller)
			for _, format := range []string{"text", "text --verbose", "json", "sarif", "github"} {
				got := p.expect(exitFindings, "check --format "+format)
				lacks(t, got.stdout+got.stderr, "hunter2")
			}
			mentions(t, p.expect(exitClean, "explain m/main.tf:2").stdout, "toset([var.pw])")
		})
	}
}
