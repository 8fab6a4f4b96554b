package cli

import (
	"errors"
	"os"
	"testing"

	"tfknown-ls/internal/testing/gittest"
)

// flawed has a finding of every kind.
const flawed = `
-- app/main.tf --
terraform {
  backend "s3" {}
  required_providers {
    aws = { source = "hashicorp/aws", version = "4.29.0" }
  }
}
-- app/flaws.tf --
resource "terraform_data" "list" { for_each = ["a"] }
resource "terraform_data" "null" { count = null }
module "remote" { source = "acme/thing/aws" }
-- app/.terraform.lock.hcl --
provider "registry.terraform.io/hashicorp/aws" {
  version = "4.31.0"
}
-- other/main.tf --
terraform {
  backend "s3" {}
}
-- module/main.tf --
variable "id" { type = string }
resource "terraform_data" "a" { count = var.id != null ? 1 : 0 }
`

func inPullRequest(t *testing.T, archive string) *project {
	t.Helper()
	p := newProject(t, archive)
	gittest.Commit(t, p.dir)
	p.git("checkout -q -b work")
	p.environ = []string{"GITHUB_BASE_REF=main"}
	return p
}

func TestOldFindingsFailNoChange(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, flawed)
	mentions(t, p.expect(exitFindings, "check").stdout, "Scope: all, because no file differs from main.")

	p.write("README.md", "Notes\n")
	mentions(t, p.expect(exitClean, "check --fail-on hint").stdout, "The change reaches no root or module.", "Left out: 3 folders")
	p.expect(exitFindings, "check --scope all")
	p.finds("")
	equal(t, "the findings of a named root", len(p.report("--root app").Diagnostics), 4)

	p.git("mv app/flaws.tf app/moved.tf")
	p.replace("app/moved.tf", `{ count = null }`, "{\n  count = (null)\n}")
	p.replace("app/moved.tf", `"remote"`, `"renamed"`)
	p.replace("app/main.tf", "terraform {", "# A comment.\nterraform {")
	p.replace("module/main.tf", `"a" {`, `"b" {`)
	got := p.expect(exitClean, "check --fail-on hint").stdout
	mentions(t, got, "no new findings", "Older than the change, and not counted: 3 errors, 1 note, 2 hints.", "Left out: 1 folder")
	lacks(t, got, "null-count")
	lacks(t, p.expect(exitClean, "check --format github").stdout, "::")
	mentions(t, p.expect(exitClean, "check --format json").stdout, `"null-count"`, `"scope":{"name":"change"`)
	mentions(t, p.expect(exitClean, "check --format sarif").stdout, `"baselineState":"unchanged"`)

	p.environ = nil
	mentions(t, p.expect(exitFindings, "check").stdout, "Scope: all, because this is no pipeline")
	p.expect(exitClean, "check --scope change")
	p.expect(exitClean, "check --since main")
}

func TestANewFindingOfAnyKindFailsAChange(t *testing.T) {
	t.Parallel()
	for code, edit := range map[string][2]string{
		"error[invalid-for-each]": {"app/more.tf", `resource "terraform_data" "second" { for_each = ["a"] }`},
		"error[null-count]":       {"other/more.tf", `resource "terraform_data" "null" { count = null }`},
		"error[lock-mismatch]": {"other/.terraform.lock.hcl",
			`provider "registry.terraform.io/hashicorp/random" { version = "2.0.0" }`},
		"warning[not-analysed]": {"other/broken.tf", `resource "a" {{`},
		"warning[fragile-input]": {"module/more.tf",
			"variable \"arn\" { type = string }\nresource \"terraform_data\" \"b\" { count = var.arn != null ? 1 : 0 }"},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			p := inPullRequest(t, flawed+"-- other/versions.tf --\nterraform {\n  required_providers {\n"+
				"    random = { source = \"hashicorp/random\", version = \"3.0.0\" }\n  }\n}\n")
			p.write(edit[0], edit[1]+"\n")
			mentions(t, p.expect(exitFindings, "check --fail-on warning").stdout, code)
		})
	}
}

func TestAFailureThatIsNewInOneEnvironmentCounts(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, `
-- main.tf --
variable "n" { type = number }
resource "terraform_data" "a" { count = var.n }
-- dev.tfvars --
n = null
-- prod.tfvars --
n = 1
`)
	p.write("prod.tfvars", "n = null\n")
	gittest.Commit(t, p.dir)
	mentions(t, p.expect(exitFindings, "check").stdout, "It fails in environment prod.", "not counted: 1 error")
}

func TestAMovedRootKeepsItsOldFindings(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, flawed)
	p.git("mv app moved", "mv module library")
	p.expect(exitClean, "check --fail-on hint")
}

func TestEveryFindingCountsWhereGitCannotTellWhatChanged(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, flawed+"-- .gitignore --\n/cdktf.out\n")
	p.write("stack.py", "# edited\n")
	p.write("cdktf.out/stack/main.tf", `resource "terraform_data" "null" { count = null }`)
	mentions(t, p.expect(exitFindings, "check").stdout, "cdktf.out/stack/main.tf:1", ": 1 new error")
}

func TestABaselineIsWrittenForEveryRoot(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, flawed)
	p.write("README.md", "Notes\n")
	p.expect(exitFailure, "check --scope change --write-baseline all.json")
	p.expect(exitClean, "check --write-baseline all.json")
	p.expect(exitClean, "check --scope all --fail-on hint --baseline all.json")
}

func TestFindingTheChangeRunsNoFilter(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, estate+"-- .gitattributes --\n*.tf filter=mark\n")
	p.write(".git/config", p.read(".git/config")+"[filter \"mark\"]\nclean = touch ran\nrequired = true\n")
	p.write("app/more.tf", `resource "terraform_data" "null" { count = null }`)
	p.rotate()
	mentions(t, p.expect(exitFindings, "check").stdout, "Scope: change")
	if _, err := os.Stat(p.path("ran")); err == nil {
		t.Error("the filter was run")
	}
}

func TestAPathStandsForTheRootsThatReadIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- app/main.tf --
resource "terraform_data" "a" { count = yamldecode(file("${path.module}/../data/app.yaml")).size }
-- data/app.yaml --
size: null
-- data/unread.yaml --
-- caller/main.tf --
module "m" {
  source = "../modules/m"
  n      = null
}
-- modules/m/main.tf --
variable "n" { type = number }
resource "terraform_data" "a" { count = var.n }
-- live/a/terragrunt.hcl --
terraform { source = "../../modules/m" }
inputs = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals
-- live/env.hcl --
locals { n = null }
`)
	for path, want := range map[string][]string{
		"data/app.yaml": {"app"}, "data": {"app"}, "data/unread.yaml": nil, "live/env.hcl": {"live/a"},
		"modules/m": {"caller", "live/a"}, "modules": {"caller", "live/a"}, "modules/m/main.tf": {"caller", "live/a"},
	} {
		var roots []string
		for _, found := range p.report(path).Diagnostics {
			if found.Severity == "error" {
				roots = append(roots, found.Root)
			}
		}
		equal(t, path, roots, want)
	}
}

func TestAFileThatWasNeverCheckedOutIsNoDeletion(t *testing.T) {
	t.Parallel()
	p := inPullRequest(t, `
-- app/main.tf --
terraform {
  backend "s3" {}
}
resource "random_pet" "a" { keepers = { files = length(fileset(path.module, "*.py")) } }
resource "terraform_data" "a" { count = random_pet.a.id != null ? 1 : 0 }
-- app/handler.py --
print()
-- large.csv --
1,2
`)
	p.write("app/handler.py", "print(1)\n")
	gittest.Commit(t, p.dir)
	p.git("sparse-checkout set --no-cone *.tf *.csv")
	p.finds("")

	blob := p.git("rev-parse HEAD:large.csv")
	p.check(errors.Join(os.Remove(p.path("large.csv")), os.Remove(p.path(".git/objects/"+blob[:2]+"/"+blob[2:]))))
	mentions(t, p.expect(exitClean, "check").stdout, "1 file changed")
}

func TestAScheduledRunThatSavesItsReportChecksEverything(t *testing.T) {
	t.Parallel()
	p := newProject(t, flawed)
	gittest.Commit(t, p.dir)
	p.environ = []string{"CI=true"}
	p.write("tfknown.sarif", "")
	mentions(t, p.expect(exitFindings, "check").stdout, "Scope: all")
	p.write("other/more.tf", "locals {}\n")
	mentions(t, p.expect(exitClean, "check").stdout, "Scope: change")
}
