package cli

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

func TestDiffOnlyPrints(t *testing.T) {
	p := newProject(t, lockMismatch)
	before := p.read("main.tf")
	got := p.expect(exitFindings, "check --diff --fix --unsafe-fixes")
	mentions(t, got.stdout, "--- a/main.tf\n+++ b/main.tf\n", "\n-    aws = ", "\n+    aws = ", "4.31.0")
	mentions(t, got.stderr, "would fix lock-mismatch")
	equal(t, "file", p.read("main.tf"), before)
}

func TestFixAppliesSafeFixesUntilNoneIsLeft(t *testing.T) {
	p := newProject(t, nullTest+"-- app/second.tf --\nmodule \"second\" {\n  source = \"../modules/alias\"\n  target = random_pet.name.id\n}")
	equal(t, "findings before", len(p.report("").Diagnostics), 2)
	got := p.expect(exitClean, "check --fix")
	equal(t, "fixes", strings.Count(got.stderr, "fixed unknown-count"), 2)
	lacks(t, p.read("app/main.tf"), workspace.IgnoreDirective)
	p.finds("")
}

func TestNoFixesKeepsTheFindings(t *testing.T) {
	p := newProject(t, nullTest)
	mentions(t, p.expect(exitFindings, "check").stdout, "Safe fix")
	lacks(t, p.expect(exitFindings, "check --no-fixes").stdout, "Safe fix")
	mentions(t, p.expect(exitFailure, "check --no-fixes --fix").stderr, "cannot be used with")
}

func TestFixAloneAppliesNothingUnsafe(t *testing.T) {
	p := newProject(t, lockMismatch)
	mentions(t, p.expect(exitFindings, "check --fix").stdout, "Fix to review (--unsafe-fixes):")
	equal(t, "diff", p.expect(exitFindings, "check --diff").stdout, "")
	mentions(t, p.read("main.tf"), "4.29.0")
}

func TestFixKeepsTheFileAsItWasSaved(t *testing.T) {
	p := newProject(t, lockMismatch)
	before := "\ufeff" + strings.ReplaceAll(p.read("main.tf"), "\n", "\r\n")
	p.write("main.tf", before)
	p.check(os.Chmod(p.path("main.tf"), 0o640))
	mentions(t, p.expect(exitClean, "check --fix --unsafe-fixes").stdout, "no findings")
	equal(t, "file", p.read("main.tf"), strings.Replace(before, "4.29.0", "4.31.0", 1))
	if info, err := os.Stat(p.path("main.tf")); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o640 {
		t.Errorf("mode %v, %v", info.Mode(), err)
	}
	entries, err := os.ReadDir(p.dir)
	p.check(err)
	equal(t, "no temporary file is left", len(entries), 2)
	mentions(t, p.expect(exitClean, "check --unsafe-fixes").stderr, "no fix to apply")
}

func TestFixChangesASharedFileOnceAndKeepsLinks(t *testing.T) {
	p := newProject(t, strings.ReplaceAll(lockMismatch, "\n-- ", "\n-- a/"))
	p.write("b/.terraform.lock.hcl", p.read("a/.terraform.lock.hcl"))
	p.check(os.Symlink("../a/main.tf", p.path("b/main.tf")))
	p.expect(exitClean, "check --unsafe-fixes")
	p.expect(exitClean, "check")
	_, err := os.Readlink(p.path("b/main.tf"))
	p.check(err)
}

func TestFixLeavesTheBaselineAlone(t *testing.T) {
	p := newProject(t, lockMismatch)
	p.expect(exitClean, "check --write-baseline base.json")
	p.expect(exitClean, "check --unsafe-fixes --baseline base.json")
	mentions(t, p.read("main.tf"), "4.29.0")
}

func TestFixRefusesAFileThatChangedAndWritesNone(t *testing.T) {
	for _, meddled := range []string{"b.tf", "new.tf"} {
		p := newProject(t, "-- a.tf --\n# a\n-- b.tf --\n# b")
		made := &changes{original: workspace.New(unit.Options{})}
		var batch fix.Batch
		for _, name := range []string{"a.tf", "b.tf", "new.tf"} {
			batch.Edits = append(batch.Edits, source.Edit{Range: source.StartOf(p.path(name)), Text: "# fixed\n"})
		}
		_, _, err := made.apply(made.original, batch)
		p.check(err)
		p.write(meddled, "# c\n")
		run := checkRun{Process: &Process{Dir: p.dir}, scope: &scope{snapshot: made.original}}
		if err := run.writeChanges(made, run.files()); err == nil || !strings.Contains(err.Error(), meddled+" changed after it was read") {
			t.Errorf("got %v", err)
		}
		equal(t, "files", p.read("a.tf")+p.read(meddled), "# a\n# c\n")
	}
}

func TestFixesOfDifferentRootsAreJoinedOnlyIfIndependent(t *testing.T) {
	batch := func(id, root, sink, edited string) fix.Batch {
		finding := diag.Finding{Range: source.StartOf(root + "/main.tf"), Sink: source.StartOf(sink + "/main.tf")}
		edits := []source.Edit{{Range: source.StartOf(edited + "/main.tf")}}
		return fix.Batch{Edits: edits, Choices: []fix.Choice{{Fix: diag.Fix{ID: id}, Finding: finding}}}
	}
	var ids []string
	for _, c := range independent([]fix.Batch{
		batch("in its root", "/a", "/m", "/a"), batch("in a module", "/d", "/n", "/n"),
		batch("in another root", "/b", "/m", "/b"), batch("behind the edited module", "/e", "/n", "/e"),
		batch("in a module that others rest on", "/c", "/m", "/m"),
	}).Choices {
		ids = append(ids, c.ID)
	}
	equal(t, "fixes", ids, []string{"in its root", "in a module", "in another root"})
}

// wrongList is a file with one safe fix.
const wrongList = "resource \"terraform_data\" \"a\" {\n  for_each = [\"a\"]\n}\n"

func TestFixKeepsTheFileItselfWithItsOwnerAndHardLinks(t *testing.T) {
	p := newProject(t, "-- main.tf --\n"+wrongList)
	p.check(os.Link(p.path("main.tf"), p.path("link.txt")))
	p.expect(exitClean, "check --fix")
	mentions(t, p.read("link.txt"), `toset(["a"])`)
}

func TestFixRefusesAReadOnlyFileAndWritesNone(t *testing.T) {
	p := newProject(t, "-- a/main.tf --\n"+wrongList+"-- b/main.tf --\n"+wrongList)
	p.check(os.Chmod(p.path("b/main.tf"), 0o444))
	mentions(t, p.expect(exitFailure, "check --fix").stderr, "main.tf, so no file was changed: it is read-only")
	equal(t, "files", p.read("a/main.tf")+p.read("b/main.tf"), wrongList+wrongList)
}

func TestAFailedWritePutsTheOtherFilesBack(t *testing.T) {
	p := newProject(t, "-- a.tf --\n# a")
	if replaceFiles(map[string][]byte{p.path("a.tf"): []byte("#"), p.path("b.tf"): nil, p.path("missing/c.tf"): nil}, nil) == nil {
		t.Error("a file was written into a missing folder")
	}
	entries, err := os.ReadDir(p.dir)
	p.check(err)
	equal(t, "files", len(entries), 1)
	equal(t, "content", p.read("a.tf"), "# a\n")
}

func TestTheLogNamesTheFilesThatChange(t *testing.T) {
	p := newProject(t, `
-- main.tf --
module "m" {
  source = "./m"
  names  = null
}
-- m/main.tf --
variable "names" { type = list(string) }
resource "terraform_data" "a" { count = length(var.names) }`)
	mentions(t, p.expect(exitFindings, "check --diff").stderr, "would fix null-count in m/main.tf: ")
}

func TestADiffCommandsNoRunner(t *testing.T) {
	p := newProject(t, "-- main.tf --\n/*\n  ::error::x */\n"+wrongList)
	got := p.expect(exitFindings, "check --diff")
	mentions(t, got.stdout, "@@ -1,5 +1,5 @@\n /*\n-  ::error::x */\n+  ::error::x */\n resource")
	lacks(t, got.stderr, "will not apply")

	p.write("main.tf", "# ##[error]x\n# \r::error::x\n"+wrongList)
	got = p.expect(exitFindings, "check --diff")
	lacks(t, got.stdout, "##[", "\r")
	mentions(t, got.stderr, "will not apply")
}

func TestManyCallersOfAModuleGetOneFlag(t *testing.T) {
	caller, module, _ := strings.Cut(nullTest, "-- modules")
	module = "-- modules" + strings.Replace(module, "!= null", `!= ""`, 1)
	p := newProject(t, caller+strings.Replace(caller, "app/", "b/", 1)+strings.Replace(caller, "app/", "c/", 1)+module)
	p.expect(exitClean, "check --unsafe-fixes")
	equal(t, "new variables", strings.Count(p.read("modules/alias/main.tf"), `variable "has_`), 1)
	mentions(t, p.read("b/main.tf")+p.read("c/main.tf"), "has_target = true")
}

func TestFixesThatCanAndCannotBeProvenTogether(t *testing.T) {
	p := newProject(t, `
-- main.tf --
resource "random_pet" "a" {}
resource "random_pet" "b" {}
resource "terraform_data" "one" { for_each = ["a"] }
resource "terraform_data" "two" { for_each = ["b"] }
resource "terraform_data" "in_two_steps" { count = length([for id in [random_pet.a.id, random_pet.b.id] : id if id != null]) }
resource "terraform_data" "never" { count = length(random_pet.a.id) }`)
	got := p.expect(exitFindings, "check --fix")
	equal(t, "fixes", strings.Count(got.stderr, ": fixed "), 3)
	p.finds("", "error unknown-count main.tf:6")
}

func TestAFixIsProvenInEveryEnvironmentWhicheverIsChosen(t *testing.T) {
	p := newProject(t, `
-- main.tf --
variable "ids" {}
resource "terraform_data" "a" { for_each = var.ids }
-- dev.tfvars --
ids = ["a"]
-- prod.tfvars --
ids = { k = "v" }`)
	p.expect(exitFindings, "check --unsafe-fixes --environment dev")
	mentions(t, p.read("main.tf"), "for_each = var.ids }")
}

func TestKeysChangeOnlyByHandWhereNothingSaysWhatExists(t *testing.T) {
	p := newProject(t, `
-- main.tf --
terraform {
  backend "s3" {}
}
resource "random_pet" "a" {}
resource "terraform_data" "a" { for_each = toset([random_pet.a.id]) }`)
	mentions(t, p.expect(exitClean, "check --unsafe-fixes").stdout, "the plan then may destroy")
	mentions(t, p.read("main.tf"), "toset(")
	p.expect(exitClean, "check --unsafe-fixes --first-apply")
	mentions(t, p.read("main.tf"), "{ a = random_pet.a.id }")
}
