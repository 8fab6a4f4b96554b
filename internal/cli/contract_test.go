package cli

import (
	"encoding/json"
	"fmt"
	"testing"
)

const publishedModule = `
-- main.tf --
variable "create" {
  type     = bool
  nullable = false
}
variable "logging" { type = object({ bucket = string, prefix = string }) }
variable "name" { type = string }
variable "readers" {
  type     = list(string)
  nullable = false
}
data "aws_partition" "this" {}
resource "terraform_data" "log" { count = var.create && var.logging.bucket != null ? 1 : 0 }
resource "terraform_data" "china" { count = data.aws_partition.this.partition == "aws-cn" ? 1 : 0 }
module "grants" {
  source     = "./modules/grants"
  principals = var.readers
}
-- modules/grants/main.tf --
variable "principals" { type = list(string) }
resource "terraform_data" "grant" { for_each = toset(var.principals) }
-- examples/basic/main.tf --
resource "random_pet" "name" {}
module "m" {
  source  = "../.."
  create  = true
  name    = random_pet.name.id
  logging = { bucket = "logs", prefix = random_pet.name.id }
  readers = []
}
`

func TestAContractListsWhatCallersMustKnow(t *testing.T) {
	t.Parallel()
	p := newProject(t, publishedModule)
	var printed struct {
		Modules []struct {
			Path         string
			Requirements []struct {
				Input, Needs, When string
				Sinks              []struct {
					Filename string
					Start    struct{ Line int }
				}
			}
		}
	}
	p.check(json.Unmarshal([]byte(p.expect(exitClean, "contract --format json").stdout), &printed))
	var paths, lines []string
	for _, module := range printed.Modules {
		paths = append(paths, module.Path)
	}
	for _, r := range printed.Modules[0].Requirements {
		lines = append(lines, fmt.Sprintf("%s %s (%s) %s:%d", r.Input, r.Needs, r.When, r.Sinks[0].Filename, r.Sinks[0].Start.Line))
	}
	equal(t, "modules", paths, []string{".", "modules/grants"})
	equal(t, "requirements", lines, []string{
		"create value (var.logging.bucket is not null) main.tf:12",
		"logging.bucket nullness (var.create is true) main.tf:12",
		"logging not-null (var.create is true) main.tf:12",
		"readers value () modules/grants/main.tf:2",
		"readers not-sensitive () modules/grants/main.tf:2",
		" no-depends-on () main.tf:13",
	})
	mentions(t, p.expect(exitClean, "contract modules/grants/main.tf").stdout,
		"## Plan-time requirements of `modules/grants`", "| `principals` | its value | always | `main.tf:2` |")
}

func TestAContractSaysWhatItCouldNotTell(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- main.tf --
variable "seed" { type = string }
variable "size" { type = number }
resource "terraform_data" "a" { count = md5(var.seed) == "0cc175b9c0f1b6a831c399e269772661" ? var.size : 0 }
module "remote" { source = "acme/network/aws" }
`)
	got := p.expect(exitClean, "contract").stdout
	mentions(t, got, "The search gave up on these", "| `size` |  |  | `main.tf:3` |", "module.remote was not analysed")
	lacks(t, got, "Every input may be computed")
	mentions(t, newProject(t, nullTest).expect(exitClean, "contract app").stderr, "no reusable module")
}

func TestATighterContractFailsARelease(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, publishedModule)
	mentions(t, p.expect(exitClean, "contract --since main").stdout, "Unchanged since `main`.")

	p.write("flag.tf", "variable \"on\" { default = true }\nresource \"terraform_data\" \"on\" { count = var.on ? 1 : 0 }\n")
	p.replace("main.tf", `data.aws_partition.this.partition == "aws-cn"`, "false")
	mentions(t, p.expect(exitClean, "contract --since main").stdout,
		"Added since `main`", "| `on` | its value |", "Dropped since `main`", "| the call | no `depends_on` |")

	p.write("name.tf", `resource "terraform_data" "named" { count = var.name != "" ? 1 : 0 }`)
	mentions(t, p.expect(exitFindings, "contract --since main").stdout,
		"| `name` | whether it is null or empty |", "Calls that this breaks:", "- `examples/basic/main.tf:5`")
	p.expect(exitFailure, "contract --since no-such-tag")
}
