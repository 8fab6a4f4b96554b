package unit

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

func TestCallee(t *testing.T) {
	f := newTree(t, `
-- main.tf --
module "local"     { source = "./local" }
module "absent"    { source = "./absent" }
module "installed" { source = "acme/vpc/aws//sub" }
module "moved"     { source = "git::https://user:hunter2@example.com/x.git?ref=v2" }
module "remote"    { source = "acme/dns/aws" }
module "mapped"    { source = "git@github.com:acme/modules.git//db?ref=v1" }
module "pinned"    { source = "github.com/acme/modules//db?ref=v2" }
module "deleted"   { source = "acme/gone/aws" }
module "outdated" {
  source  = "acme/vpc/aws"
  version = "~> 2.0"
}
-- local/main.tf --
-- checkout/db/main.tf --
-- checkout2/db/main.tf --
-- .terraform/modules/installed/sub/main.tf --
-- .terraform/modules/modules.json --
{"Modules": [
  {"Key": "installed", "Source": "registry.terraform.io/acme/vpc/aws//sub", "Version": "1.0.0", "Dir": ".terraform/modules/installed/sub"},
  {"Key": "outdated", "Source": "registry.terraform.io/acme/vpc/aws", "Version": "1.0.0", "Dir": ".terraform/modules/installed/sub"},
  {"Key": "deleted", "Source": "registry.terraform.io/acme/gone/aws", "Dir": ".terraform/modules/deleted"},
  {"Key": "moved", "Source": "git::https://user:hunter2@example.com/x.git?ref=v1", "Dir": ".terraform/modules/installed/sub"}
]}
-- .tfknown.hcl --
module_source "github.com/acme/modules" { path = "checkout" }
module_source "github.com/acme/modules?ref=v2" { path = "checkout2" }
`)
	target := f.load(".").Target
	for name, want := range map[string]string{
		"local":     "local editable",
		"installed": ".terraform/modules/installed/sub read-only",
		"mapped":    "checkout/db read-only",
		"pinned":    "checkout2/db read-only",
		"absent":    "the folder ./absent cannot be read (file does not exist): check the module's source",
		"moved":     "its source has changed since it was installed: run `tfknown-ls fetch` or `terraform init`",
		"outdated":  "the installed version 1.0.0 does not meet \"~> 2.0\": run `tfknown-ls fetch` or `terraform init`",
		"deleted":   "its installed copy cannot be read (file does not exist): run `tfknown-ls fetch` or `terraform init`",
		"remote":    "it is not installed: run `tfknown-ls fetch` or `terraform init`",
	} {
		switch module, err := target.Sources.Callee(target.Module, target.Module.ByAddress["module."+name], name); {
		case err != nil:
			equal(t, name, err.Error(), want)
		case target.Sources.Editable(module.Files[0].Path):
			equal(t, name, f.Name(module.Dir)+" editable", want)
		default:
			equal(t, name, f.Name(module.Dir)+" read-only", want)
		}
	}
	equal(t, "missing modules", f.load(".").Setup.MissingModules, 4)
}

func TestFileFunctionsSeeBuffersAndAreRecorded(t *testing.T) {
	f := newTree(t, "-- main.tf --\n-- data/a.yaml --\n-- data/b.txt --\n-- data/deep/c.yaml --\n-- data/folder.yaml/x --")
	loader, reads := f.loader(), files.NewReads()
	loader.Files = loader.Files.WithBuffers(must(source.NewFile(f.Path("data/new.yaml"), []byte("unsaved")))).Recording(reads)
	sources := must(loader.Load(Root{Dir: f.Dir})).Target.Sources
	equal(t, "glob", must(sources.Glob(f.Dir, "data/**/*.{yaml,yml}")), []string{"data/a.yaml", "data/deep/c.yaml", "data/new.yaml"})
	equal(t, "plain name", must(sources.Glob(f.Path("data"), "b.txt")), []string{"b.txt"})
	equal(t, "missing folder", must(sources.Glob(f.Path("none"), "**")), nil)
	equal(t, "buffer", string(must(sources.ReadFile(f.Path("data/new.yaml")))), "unsaved")
	if _, err := sources.ReadFile(f.Path("data/b.txt/x")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("below a file: %v", err)
	}
	equal(t, "a new match counts", reads.DependsOn(f.Path("data/new/deeper/d.yaml")), true)
}

func TestOversizedFileIsNamed(t *testing.T) {
	f := newTree(t, "-- main.tf --")
	f.Write("big.tf", strings.Repeat(" ", files.MaxFileSize+1))
	problems := f.load(".").Target.Module.Problems
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "limit") || problems[0].Range.Filename != f.Path("big.tf") {
		t.Errorf("problems: %+v", problems)
	}
}

func TestRestrictedModeReadsOnlyInsideTheWorkspace(t *testing.T) {
	f := newTree(t, "-- ws/main.tf --\n-- ws/inside.txt --\n-- ws2/outside.txt --")
	f.Link("ws/file", "../ws2/outside.txt")
	f.Link("ws/folder", "../ws2")
	f.options = Options{Folders: []string{f.Path("ws")}, Restricted: true}
	sources := f.load("ws").Target.Sources
	must(sources.ReadFile(f.Path("ws/inside.txt")))
	for _, name := range []string{"ws2/outside.txt", "ws2/missing.txt", "ws/file", "ws/folder/outside.txt"} {
		_, readErr := sources.ReadFile(f.Path(name))
		_, statErr := sources.Stat(f.Path(name))
		equal(t, name, errors.Is(readErr, errRestricted) && errors.Is(statErr, errRestricted), true)
	}
	if found, err := sources.Glob(f.Path("ws"), "**"); !errors.Is(err, errRestricted) {
		t.Errorf("glob: %v, %v", found, err)
	}
}

func TestParseCacheIsBounded(t *testing.T) {
	f := newTree(t, "")
	loader := f.loader()
	for i := range 6 {
		f.Write(fmt.Sprintf("m%d/main.tf", i), "# "+strings.Repeat("x", parseBudget/4-10)+"\n")
		must(loader.Module(f.Path(fmt.Sprintf("m%d", i)), dialect.Terraform))
	}
	equal(t, "folders kept", loader.Cache.folders.Len(), 4)
	for i := range 6 {
		loader.Cache.Release(f.Path(fmt.Sprintf("m%d", i)))
	}
	equal(t, "weight after release", loader.Cache.weight, 0)
}
