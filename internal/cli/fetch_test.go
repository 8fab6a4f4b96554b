package cli

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/testing/fetchtest"
)

const (
	// fragileModule fails when it is given a computed target, and sturdyModule does not.
	fragileModule = "variable \"target\" { type = string }\nresource \"terraform_data\" \"a\" { count = var.target != null ? 1 : 0 }\n"
	sturdyModule  = "variable \"target\" { type = string }\nresource \"terraform_data\" \"a\" { count = 1 }\n"
)

// caller is a root that passes a computed target, on line 3, to a module.
func caller(source, version string) string {
	return "resource \"random_pet\" \"name\" {}\n" + call(source, version, "random_pet.name.id")
}

// wrapper is a module that hands its target on.
func wrapper(source, version string) string {
	return "variable \"target\" { type = string }\n" + call(source, version, "var.target")
}

func call(source, version, target string) string {
	if version != "" {
		version = fmt.Sprintf("  version = %q\n", version)
	}
	return fmt.Sprintf("module \"m\" {\n  target = %s\n  source = %q\n%s}\n", target, source, version)
}

// newEstate returns an empty project with a cache of its own, and the registry that it asks.
func newEstate(t *testing.T) (*project, *fetchtest.Registry) {
	registry := fetchtest.NewRegistry(t)
	registry.Start()
	p := newProject(t, "")
	p.environ = append(registry.Environ(), modcache.Variable+"="+t.TempDir())
	return p, registry
}

func (p *project) names() []string {
	var names []string
	p.check(fs.WalkDir(os.DirFS(p.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names
}

func TestFetchThenCheckOffline(t *testing.T) {
	p, registry := newEstate(t)
	repository := fetchtest.NewRepository(t)
	repository.Commit("v1", "-- modules/outer/main.tf --\n"+wrapper("../inner", "")+"-- modules/inner/main.tf --\n"+wrapper("acme/alias/aws", "1.0.0"))
	registry.Token = "secret"
	registry.Publish("acme/alias/aws", "1.0.0", "-- main.tf --\n"+fragileModule)
	registry.Publish("acme/alias/aws", "2.0.0", "-- main.tf --\n"+sturdyModule)
	p.environ = append(p.environ, "TF_TOKEN_registry_terraform_io=secret")
	p.write("nested/main.tf", caller(repository.Source()+"//modules/outer?ref=v1", ""))
	p.write("old/main.tf", caller("acme/alias/aws", "~> 1.0"))
	for i := range 6 {
		p.write(fmt.Sprintf("new%d/main.tf", i), caller("acme/alias/aws", "2.0.0"))
	}
	before := p.names()
	mentions(t, p.expect(exitClean, "check").stdout, "tfknown-ls fetch")
	equal(t, "requests of a plain check", registry.Requests("/"), 0)

	mentions(t, p.expect(exitClean, "fetch").stderr, "(3 downloaded)")
	equal(t, "archives", registry.Requests("/archives"), 2)
	equal(t, "the project's files", p.names(), before)

	registry.Close()
	p.check(os.RemoveAll(repository.Dir))
	p.finds("", "error unknown-count nested/main.tf:3", "error unknown-count old/main.tf:3")
	found := p.report("old").Diagnostics[0]
	equal(t, "the sink", p.read(found.Sink.Filename), fragileModule)
	p.run("check", "--unsafe-fixes")
	equal(t, "the sink after fixing", p.read(found.Sink.Filename), fragileModule)
}

func TestFetchTheSourceOfATerragruntUnit(t *testing.T) {
	p, registry := newEstate(t)
	registry.Publish("acme/alias/aws", "1.0.0", "-- main.tf --\n"+fragileModule)
	registry.Publish("acme/app/aws", "1.0.0", "-- main.tf --\n"+caller("acme/alias/aws", "1.0.0"))
	p.write("live/terragrunt.hcl", "terraform {\n  source = \"tfr:///acme/app/aws?version=1.0.0\"\n}\n")
	p.finds("", "info not-analysed live/terragrunt.hcl:2")
	p.finds("--fetch", "error unknown-count live/terragrunt.hcl:2")
}

func TestFetchBringsTheVersionOfTheBaseRevision(t *testing.T) {
	p, registry := newEstate(t)
	registry.Publish("acme/alias/aws", "1.0.0", "-- main.tf --\n"+sturdyModule)
	registry.Publish("acme/alias/aws", "2.0.0", "-- main.tf --\nresource \"random_pet\" \"new\" {}\n"+strings.Replace(fragileModule, "var.target", "random_pet.new.id", 1))
	repository := fetchtest.NewRepository(t)
	repository.Commit("applied", "-- main.tf --\n"+caller("acme/alias/aws", "1.0.0")+remoteBackend)
	p.dir = repository.Dir
	p.replace("main.tf", "1.0.0", "2.0.0")
	got := p.expect(exitFindings, "check --fetch")
	mentions(t, got.stderr, "(2 downloaded)")
	mentions(t, got.stdout, "random_pet.new", "This is new since")
}

func TestCheckGoesOnAfterAFailedDownload(t *testing.T) {
	p, registry := newEstate(t)
	registry.Publish("acme/alias/aws", "1.0.0", "-- main.tf --\n"+fragileModule)
	p.write("a/main.tf", caller("acme/typo/aws", ""))
	p.write("b/main.tf", caller("acme/alias/aws", ""))
	p.finds("--fetch", "info not-analysed a/main.tf:2", "error unknown-count b/main.tf:3")
	mentions(t, p.expect(exitFailure, "fetch").stderr, "cannot fetch acme/typo/aws", "Check the module's source", "1 module could not be fetched")
	p.expect(exitClean, "fetch b")

	p.write("a/main.tf", caller("s3::https://bucket.invalid/a.zip", ""))
	mentions(t, p.expect(exitClean, "check a").stdout, "run `terraform init`, or map its source")
}

func TestACacheInsideTheProjectIsNotChecked(t *testing.T) {
	p, registry := newEstate(t)
	p.environ = append(p.environ, modcache.Variable+"="+p.path(".cache"))
	registry.Publish("acme/alias/aws", "1.0.0", "-- main.tf --\n"+sturdyModule+"-- examples/a/main.tf --\nresource \"terraform_data\" \"a\" { count = -1 }")
	p.write("main.tf", caller("acme/alias/aws", ""))
	p.expect(exitClean, "fetch")
	p.finds("")
	equal(t, "roots", p.report("").Summary.Roots, 1)
}

func TestWhereRemoteModulesAreFound(t *testing.T) {
	p, registry := newEstate(t)
	install := func(root, version, text string) {
		p.write(root+"/.terraform/modules/modules.json", fmt.Sprintf(
			`{"Modules": [{"Key": "m", "Source": "registry.terraform.io/acme/alias/aws//first", "Version": %q, "Dir": ".terraform/modules/m/first"}]}`, version))
		p.write(root+"/.terraform/modules/m/first/main.tf", text)
		p.write(root+"/.terraform/modules/m/second/main.tf", text)
	}
	usesCopyIn := func(folder string) {
		t.Helper()
		found := p.report("--root app").Diagnostics
		if len(found) != 1 || found[0].Range.Filename != "app/main.tf" || !strings.Contains(found[0].Sink.Filename, folder) {
			t.Errorf("want a failure in %s, got %+v", folder, found)
		}
	}
	p.write(".git/HEAD", "")
	p.write("app/main.tf", caller("acme/alias/aws//second", "1.0.0"))
	install("newer", "2.0.0", fragileModule)
	p.finds("--root app", "info not-analysed app/main.tf:2")

	registry.Publish("acme/alias/aws", "1.0.0", "-- first/main.tf --\n"+fragileModule+"-- second/main.tf --\n"+fragileModule)
	p.expect(exitClean, "fetch app")
	usesCopyIn("/modules/acme-alias-aws-1.0.0-")

	install("other", "1.0.0", fragileModule)
	usesCopyIn("other/.terraform/modules/m/second")

	p.replace("app/main.tf", "//second", "//first")
	install("app", "1.0.0", fragileModule)
	usesCopyIn("app/.terraform/modules/m/first")
}
