package unit

import (
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"tfknown-ls/internal/analysis/lock"
)

func TestExamplesNeedNotShareTheirLockFile(t *testing.T) {
	const floating = "terraform {\n required_providers {\n aws = { source = \"hashicorp/aws\" }\n }\n}\n"
	for root, want := range map[string]int{"examples/simple": 0, "demo": 0, "test/basic": 0, "envs/test": 1, "envs/prod": 1} {
		f := newTree(t, "-- .git/HEAD --\n-- .gitignore --\n.terraform*\n-- main.tf --\nvariable \"a\" {}\n-- demo/call.tf --\nmodule \"a\" { source = \"../\" }")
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
	for tracked, want := range map[string]int{"app/" + lockFile: 0, "other/" + lockFile: 1} {
		var encoded strings.Builder
		f.Check(index.NewEncoder(&encoded).Encode(&index.Index{Version: 2, Entries: []*index.Entry{{Name: tracked}}}))
		f.Write(".git/index", encoded.String())
		equal(t, "findings with "+tracked+" tracked", lockFindings(f.load("app")), want)
	}
}

func lockFindings(u *Unit) int {
	return len(lock.Check(lock.Input{Target: &u.Target, LockFile: u.Target.ReadLock()}))
}
