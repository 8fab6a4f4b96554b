//go:build unix

package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

func (f tree) link(name, target string) {
	f.t.Helper()
	f.check(os.Symlink(target, f.path(name)))
}

func TestPipesAndLoopsDoNotHang(t *testing.T) {
	files := newTree(t, "-- main.tf --\nmodule \"loop\" { source = \"./self\" }\n-- data/a.txt --")
	for _, name := range []string{"pipe.tf", "terraform.tfvars", "terraform.tfstate", ".terraform-version", settings.FileName, ".terraform.lock.hcl"} {
		files.check(syscall.Mkfifo(files.path(name), 0o644))
	}
	files.link("self", "self")
	files.link("self.tf", "self.tf")
	files.link("data/one", ".")
	files.link("data/two", ".")
	snapshot := files.snapshot()
	equal(t, "roots", files.roots(snapshot), []string{"."})
	skipped := map[string]bool{}
	for _, finding := range files.analyze(snapshot, ".").Findings {
		skipped[files.name(finding.Range.Filename)] = true
	}
	for _, name := range []string{"terraform.tfvars", "terraform.tfstate", settings.FileName, ".terraform.lock.hcl"} {
		equal(t, name+" is reported", skipped[name], true)
	}
	target := files.target(snapshot, ".")
	equal(t, "unreadable configuration files", len(target.Module.Problems), 2)
	if _, err := target.Sources.ReadFile(files.path("pipe.tf")); !strings.Contains(fmt.Sprint(err), "not a regular file") {
		t.Errorf("reading a pipe: %v", err)
	}
	if _, err := target.Sources.Glob(files.path("data"), "**"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an endless fileset must be out of sight, not %v", err)
	}
}

func TestLinks(t *testing.T) {
	files := newTree(t, `
-- real/app/main.tf --
module "net" { source = "./modules/net" }
-- real/shared/net/main.tf --
-- real/shared/common.hcl --
variable "shared" {}
`)
	files.link("opened", "real")
	files.link("real/app/modules", "../shared")
	files.link("real/app/common.tf", "../shared/common.hcl")
	snapshot := New(unit.Options{Folders: []string{files.path("opened")}})
	app, common := files.path("opened/app"), files.path("opened/shared/common.hcl")
	equal(t, "a call through a link counts", files.roots(snapshot), []string{"opened/app"})
	equal(t, "the target is watched", files.analyze(snapshot, "opened/app").DependsOn(common), true)

	typed := snapshot.WithBuffer(files.buffer("opened/shared/common.hcl", `variable "typed" {}`))
	equal(t, "a buffer shows through a link", variables(typed, app), []string{"typed"})

	edited := must(snapshot.WithEdits([]source.Edit{{Range: must(snapshot.File(files.path("opened/app/common.tf"))).Range(10, 16), Text: "edited"}}))
	equal(t, "an edit goes through a link", string(must(edited.File(common)).Text), "variable \"edited\" {}\n")

	files.write("real/shared/common.hcl", `variable "saved" {}`)
	equal(t, "a change of the target", variables(snapshot.Invalidate(common), app), []string{"saved"})
}
