package workspace

import (
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

const fiveSites = `
-- main.tf --
variable "n" {}
locals {
  one  = 1
  tags = { team = "a" }
}
resource "terraform_data" "by_variable" { count = var.n }
resource "terraform_data" "by_file" { count = length(file("names.txt")) }
resource "terraform_data" "by_missing" { count = local.later }
resource "terraform_data" "by_output" {
  count = module.m.out
  input = local.tags
}
module "m" {
  source = "./m"
  size   = local.one
  label  = "x"
}
-- m/main.tf --
variable "size" {}
variable "label" {}
resource "terraform_data" "by_argument" { count = var.size }
output "out" { value = 2 }
-- names.txt --
abc
-- terraform.tfvars --
n = 3
`

func TestOnlySitesWhoseReadsChangedAreJudgedAgain(t *testing.T) {
	for _, edit := range []struct {
		name, file, old, text string
		judged                int
	}{
		{"a comment that moves all", "main.tf", "variable", "# note\nvariable", 0},
		{"a local that nothing uses", "main.tf", "one  = 1", "one  = 1\n  unused = 2", 0},
		{"a local that only an argument uses", "main.tf", `"a"`, `"b"`, 0},
		{"an input that no count uses", "main.tf", `"x"`, `"y"`, 0},
		{"a local that is passed down", "main.tf", "one  = 1", "one  = 4", 1},
		{"a name that was missing", "main.tf", "one  = 1", "one  = 1\n  later = 2", 1},
		{"an output", "m/main.tf", "= 2", "= 3", 1},
		{"a file that a function reads", "names.txt", "abc", "abcd", 1},
		{"a variables file", "terraform.tfvars", "3", "4", 1},
		{"a half-typed block", "main.tf", `module "m"`, "resource \"terraform_data\" \"half\" {\n  count =\nmodule \"m\"", 1},
		{"a moved block", "main.tf", `module "m"`, "moved {\n  from = terraform_data.a\n  to = terraform_data.by_file\n}\nmodule \"m\"", 5},
	} {
		t.Run(edit.name, func(t *testing.T) {
			files := newTree(t, fiveSites)
			snapshot, root := files.snapshot(), unit.Root{Dir: files.path(".")}
			before := must(snapshot.Reanalyze(t.Context(), root, nil))
			text := strings.Replace(string(must(snapshot.File(files.path(edit.file))).Text), edit.old, edit.text, 1)
			snapshot = snapshot.WithBuffer(must(source.NewFile(files.path(edit.file), []byte(text))))
			after := must(snapshot.Reanalyze(t.Context(), root, before))
			equal(t, "sites judged", after.Judged, edit.judged)
			equal(t, "verdicts", after.Sites, must(snapshot.Analyze(t.Context(), root)).Sites)
		})
	}
}

const valueOfThePlace = `
-- main.tf --
locals {
  name  = basename(path.cwd)
  other = "x"
}
resource "terraform_data" "plain" { input = local.other }
resource "terraform_data" "first" { input = local.name }
resource "terraform_data" "second" { input = local.name }
resource "terraform_data" "counted" { count = length(local.other) }
module "m" { source = "./m" }
-- m/main.tf --
output "size" { value = 1 }
`

// Each edit is made on top of the one before, as each analysis builds on the one before.
func TestAChainOfEditsGivesWhatAColdAnalysisDoes(t *testing.T) {
	files := newTree(t, valueOfThePlace)
	snapshot, root := files.snapshot(), unit.Root{Dir: files.path(".")}
	previous := must(snapshot.Reanalyze(t.Context(), root, nil))
	for _, edit := range []struct{ name, file, old, text, told string }{
		{"an unrelated block", "main.tf", "module", "resource \"terraform_data\" \"new\" { count = 1 }\nmodule", "first"},
		{"a new reference", "main.tf", "count = 1", "count = module.m.size", "first"},
		{"what it refers to", "m/main.tf", "= 1", "= 2", "first"},
		{"an earlier use", "main.tf", `other = "x"`, "other = local.name", "plain"},
		{"that use gone", "main.tf", "other = local.name", `other = "yy"`, "first"},
		{"a use without instances", "main.tf", `"first" { input = local.name }`, "\"first\" {\n  count = 0\n  input = local.name\n}", "second"},
		{"a call without a name", "main.tf", `module "m"`, "module \"\" { source = \"./m\" }\nmodule \"m\"", "second"},
		{"no origin", "main.tf", "basename(path.cwd)", `"fixed"`, ""},
	} {
		text := strings.Replace(string(must(snapshot.File(files.path(edit.file))).Text), edit.old, edit.text, 1)
		snapshot = snapshot.WithBuffer(must(source.NewFile(files.path(edit.file), []byte(text))))
		previous = must(snapshot.Reanalyze(t.Context(), root, previous))
		cold := must(snapshot.Analyze(t.Context(), root))
		equal(t, edit.name+": verdicts", previous.Sites, cold.Sites)
		equal(t, edit.name+": findings", previous.Findings, cold.Findings)
		told := ""
		for _, finding := range previous.Findings {
			if finding.Code == rules.UnstablePlanValue {
				told += strings.TrimPrefix(finding.Address, "terraform_data.")
			}
		}
		equal(t, edit.name+": the use that is told", told, edit.told)
	}
}
