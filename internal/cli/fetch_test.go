package cli

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/modcache"
	"tfknown-ls/internal/testing/fetchtest"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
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
	p.finds("--fetch", "warning not-analysed a/main.tf:2", "error unknown-count b/main.tf:3")
	mentions(t, p.report("--fetch a").Diagnostics[0].Message, "its download failed", "404 Not Found", "Check the module's source")
	mentions(t, p.expect(exitFailure, "fetch").stderr, "cannot fetch acme/typo/aws", "Check the module's source", "1 module could not be fetched")
	p.expect(exitClean, "fetch b")

	p.write("a/main.tf", caller("s3::https://bucket.invalid/a.zip", ""))
	mentions(t, p.expect(exitClean, "check a").stdout, "run `terraform init`, or map its source")
	mentions(t, p.expect(exitClean, "fetch a").stderr, "a/main.tf:4", "only registry, git and HTTP sources")
}

func TestASourceThatIsNotValidIsAFailure(t *testing.T) {
	p, _ := newEstate(t)
	for source, cause := range map[string]string{
		"modules/vpc": "a path that starts with ./",
		"git::https://hunter2/hunter2@localhost:1/vpc.git": "%2F",
	} {
		p.write("main.tf", caller(source, ""))
		fetched, checked := p.expect(exitFailure, "fetch"), p.expect(exitFindings, "check --fetch --fail-on warning")
		mentions(t, fetched.stderr, "the module at main.tf:4", cause)
		mentions(t, checked.stdout, cause)
		equal(t, "the token is shown", strings.Contains(fetched.stderr+checked.stderr+checked.stdout, "hunter2"), false)
	}
}

func TestAFolderPatternKeepsTheSiblingModules(t *testing.T) {
	p, registry := newEstate(t)
	archive := registry.Archive("all", "-- top-1/modules/outer/main.tf --\n"+wrapper("../inner", "")+"-- top-1/modules/inner/main.tf --\n"+fragileModule)
	p.write("main.tf", caller(registry.URL+archive+"//*/modules/outer", ""))
	p.finds("--fetch", "error unknown-count main.tf:3")
}

func TestFetchNewerBringsTheNewestReleaseOfFailingModules(t *testing.T) {
	p, registry := newEstate(t)
	for _, name := range []string{"fails", "plans"} {
		registry.Publish("acme/"+name+"/aws", "2.0.0", "-- main.tf --\n"+wrapper("acme/nested/aws", "1.0.0"))
		p.write(name+"/main.tf", caller("acme/"+name+"/aws", "~> 1.0"))
	}
	registry.Publish("acme/fails/aws", "1.0.0", "-- main.tf --\n"+fragileModule)
	registry.Publish("acme/plans/aws", "1.0.0", "-- main.tf --\n"+sturdyModule)
	registry.Publish("acme/nested/aws", "1.0.0", "-- main.tf --\n"+sturdyModule)
	repository := fetchtest.NewRepository(t)
	repository.Commit("v1.0.0", "-- a/main.tf --\n"+fragileModule)
	repository.Commit("v1.10.0", "-- a/main.tf --\n"+sturdyModule)
	p.write("git/main.tf", caller(repository.Source()+"//a?ref=v1.0.0", ""))
	newer := func(dir string) unit.Release {
		options, _ := unit.OptionsFromEnviron(p.environ)
		snapshot := workspace.New(options)
		module, err := snapshot.Module(p.path(dir), dialect.Terraform)
		p.check(err)
		release, _ := snapshot.NewerRelease(unit.Root{Dir: p.path(dir)}, module.Blocks[1])
		return release
	}
	p.expect(exitClean, "fetch")
	equal(t, "without --newer", newer("fails"), unit.Release{})

	mentions(t, p.expect(exitClean, "fetch --newer").stderr, "(3 downloaded)")
	equal(t, "fails", newer("fails"), unit.Release{Version: "2.0.0", Argument: "version", Text: "2.0.0"})
	equal(t, "git", newer("git"), unit.Release{Version: "v1.10.0", Argument: "source", Text: repository.Source() + "//a?ref=v1.10.0"})
	equal(t, "plans", newer("plans"), unit.Release{})

	registry.Close()
	p.replace("fails/main.tf", "~> 1.0", "2.0.0")
	p.finds("fails")
	equal(t, "once it is used", newer("fails"), unit.Release{})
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
