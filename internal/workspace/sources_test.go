package workspace

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
)

func TestCallee(t *testing.T) {
	files := newTree(t, `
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
	target := files.target(files.snapshot(), ".")
	for name, want := range map[string]string{
		"local":     "local editable",
		"installed": ".terraform/modules/installed/sub read-only",
		"mapped":    "checkout/db read-only",
		"pinned":    "checkout2/db read-only",
		"absent":    "the folder ./absent cannot be read (file does not exist): check the module's source",
		"moved":     "its source has changed since it was installed: run `terraform init`",
		"outdated":  "the installed version 1.0.0 does not meet \"~> 2.0\": run `terraform init`",
		"deleted":   "its installed copy cannot be read (file does not exist): run `terraform init`",
		"remote":    "it is not installed: run `terraform init`, or map its source to a local checkout in .tfknown.hcl",
	} {
		switch module, err := target.Sources.Callee(target.Module, target.Module.ByAddress["module."+name], name); {
		case err != nil:
			equal(t, name, err.Error(), want)
		case target.Sources.Editable(module.Files[0].Path):
			equal(t, name, files.name(module.Dir)+" editable", want)
		default:
			equal(t, name, files.name(module.Dir)+" read-only", want)
		}
	}
	equal(t, "missing modules", files.analyze(files.snapshot(), ".").Setup.MissingModules, 4)
}

func TestSpellingsOfASource(t *testing.T) {
	seen := map[sourceAddress]string{}
	for _, same := range [][]string{
		{"acme/vpc/aws", "registry.terraform.io/acme/vpc/aws", "registry.opentofu.org/Acme/vpc/aws"},
		{"app.terraform.io/acme/vpc/aws"},
		{"acme/vpc/aws//modules/a", "acme/vpc/aws//modules/a/"},
		{"github.com/a/b", "git::https://github.com/a/b.git", "git@github.com:a/b.git", "git::ssh://git@github.com/a/b.git"},
		{"github.com/a/b?ref=v1&depth=1", "git::https://github.com/a/b.git?depth=1&ref=v1"},
		{"github.com/a/b/sub", "git::https://github.com/a/b.git//sub"},
		{"bucket.s3.amazonaws.com/m.zip", "s3::https://s3.amazonaws.com/bucket/m.zip"},
		{"/srv/modules/a", "file:///srv/modules/a"},
	} {
		address := parseSourceAddress(same[0])
		if other, found := seen[address]; found {
			t.Errorf("%s is taken for %s", same[0], other)
		}
		seen[address] = same[0]
		for _, spelling := range same[1:] {
			if got := parseSourceAddress(spelling); got != address {
				t.Errorf("%s is %v, and %s is %v", spelling, got, same[0], address)
			}
		}
	}
}

func TestFileFunctionsSeeBuffersAndAreRecorded(t *testing.T) {
	files := newTree(t, "-- main.tf --\n-- data/a.yaml --\n-- data/b.txt --\n-- data/deep/c.yaml --\n-- data/folder.yaml/x --")
	v := view{files.snapshot().WithBuffer(files.buffer("data/new.yaml", "unsaved")), &readSet{paths: map[string]interest{}}}
	sources := must(v.loadRoot(Root{Dir: files.dir})).sources
	equal(t, "glob", must(sources.Glob(files.dir, "data/**/*.{yaml,yml}")), []string{"data/a.yaml", "data/deep/c.yaml", "data/new.yaml"})
	equal(t, "plain name", must(sources.Glob(files.path("data"), "b.txt")), []string{"b.txt"})
	equal(t, "missing folder", must(sources.Glob(files.path("none"), "**")), nil)
	equal(t, "buffer", string(must(sources.ReadFile(files.path("data/new.yaml")))), "unsaved")
	if _, err := sources.ReadFile(files.path("data/b.txt/x")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("below a file: %v", err)
	}
	result := Analysis{reads: v.reads.paths}
	equal(t, "a new match counts", result.DependsOn(files.path("data/new/deeper/d.yaml")), true)
}

func TestOversizedFileIsNamed(t *testing.T) {
	files := newTree(t, "-- main.tf --")
	files.write("big.tf", strings.Repeat(" ", maxFileSize+1))
	problems := files.target(files.snapshot(), ".").Module.Problems
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "limit") || problems[0].Range.Filename != files.path("big.tf") {
		t.Errorf("problems: %+v", problems)
	}
}
