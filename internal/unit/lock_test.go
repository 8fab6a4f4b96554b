package unit

import (
	"testing"

	"tfknown-ls/internal/analysis/lock"
	"tfknown-ls/internal/testing/gittest"
)

func TestExamplesNeedNotShareTheirLockFile(t *testing.T) {
	const floating = "terraform {\n required_providers {\n aws = { source = \"hashicorp/aws\" }\n }\n}\n"
	for root, want := range map[string]int{"examples/simple": 0, "demo": 0, "test/basic": 0, "envs/test": 1, "envs/prod": 1} {
		f := newTree(t, "-- .gitignore --\n.terraform*\n-- main.tf --\nvariable \"a\" {}\n-- demo/call.tf --\nmodule \"a\" { source = \"../\" }")
		f.Write(root+"/main.tf", floating)
		f.Write(root+"/"+lockFile, "provider \"registry.terraform.io/hashicorp/aws\" {\n version = \"5.0.0\"\n}\n")
		equal(t, root, lockFindings(f.load(root)), want)
	}
}

func TestALockFileThatGitTracksIsShared(t *testing.T) {
	f := newTree(t, `
-- .gitignore --
.terraform*
-- app/main.tf --
resource "random_pet" "a" {}
-- app/.terraform.lock.hcl --
provider "registry.terraform.io/hashicorp/random" { version = "3.9.0" }
`)
	gittest.Must(t, f.Dir, "init")
	equal(t, "findings while it is untracked", lockFindings(f.load("app")), 1)
	gittest.Must(t, f.Dir, "add --force app/"+lockFile)
	equal(t, "findings once it is tracked", lockFindings(f.load("app")), 0)
}

func lockFindings(u *Unit) int {
	return len(lock.Check(lock.Input{Target: &u.Target, LockFile: u.Target.ReadLock()}))
}
