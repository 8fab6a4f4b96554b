package unit

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"tfknown-ls/internal/git"
	"tfknown-ls/internal/testing/gittest"
)

// newChange commits one archive as the branch main, and lays another over it. An empty file there is deleted.
func newChange(t *testing.T, before, change string) tree {
	t.Helper()
	f := newTree(t, before)
	gittest.Commit(t, f.Dir)
	for _, file := range txtar.Parse([]byte(change)).Files {
		if len(file.Data) == 0 {
			f.Check(os.Remove(f.Path(file.Name)))
		} else {
			f.Write(file.Name, string(file.Data))
		}
	}
	f.options.Bases, f.options.Since = git.NewBases(nil), "main"
	return f
}

func s3Root(dir, key string) string {
	return "-- " + dir + "/main.tf --\nterraform {\n backend \"s3\" { key = \"" + key + "\" }\n}\n" +
		"variable \"name\" {}\nvariable \"size\" {}\nvariable \"zone\" {}\nresource \"terraform_data\" \"a\" {}\n"
}

const (
	applied   = "main taken as applied"
	isNew     = "new since main (first apply)"
	notLoaded = "remote state not loaded"
)

func TestOnlyWhatTheBaseHadIsApplied(t *testing.T) {
	values := func(file, name, size string) string {
		return "-- app/" + file + ".tfvars --\nname = \"" + name + "\"\nsize = " + size + "\nzone = 1\n"
	}
	root, dev, demo, prod := s3Root("app", "app"), values("dev", "dev", "1"), values("demo", "demo", "1"), values("prod", "prod", "1")
	const noDev, noDemo = "-- app/dev.tfvars --\n", "-- app/demo.tfvars --\n"
	for name, test := range map[string]struct{ before, change, root, want string }{
		"an old environment":             {root + dev, prod, "app:dev", applied},
		"a new environment":              {root + dev, prod, "app:prod", isNew},
		"beside a retired one":           {root + dev + demo, prod + noDemo, "app:prod", isNew},
		"in place of all others":         {root + dev + demo, prod + noDemo + noDev, "app:prod", isNew},
		"a renamed file":                 {root + dev + demo, values("show", "demo", "1") + noDemo, "app:show", applied},
		"a moved and edited file":        {root + dev + demo, values("env/demo", "x", "2") + noDemo, "app:demo", applied},
		"a renamed and edited file":      {root + dev + demo, values("show", "demo", "2") + noDemo, "app:show", notLoaded},
		"beside terraform.tfvars":        {root + values("terraform", "dev", "1"), prod, "app:prod", isNew},
		"split from terraform.tfvars":    {root + values("terraform", "prod", "1"), prod + "-- app/terraform.tfvars --\n", "app:prod", applied},
		"a further layer":                {root + "-- app/dev.tfvars --\nname = 1\n", "-- app/sizes.tfvars --\nsize = 1\n", "app:sizes", applied},
		"a changed key":                  {root, s3Root("app", "other"), "app", isNew},
		"an edit beside the backend":     {root, root + "# Notes\n", "app", applied},
		"a moved root with its key":      {root, s3Root("web", "app") + "-- app/main.tf --\n", "web", applied},
		"a copied root with its own key": {root, s3Root("web", "web"), "web", isNew},
	} {
		equal(t, name, newChange(t, test.before, test.change).load(test.root).Setup.State, test.want)
	}
}

func TestARootThatASparseCheckoutLeavesOutHasNotMoved(t *testing.T) {
	f := newChange(t, s3Root("dev", ""), s3Root("prod", ""))
	gittest.Must(t, f.Dir, "add -A", "sparse-checkout set prod")
	equal(t, "state", f.load("prod").Setup.State, isNew)
}

func TestAVarFileThatAPipelineWritesStandsForTheBaseToo(t *testing.T) {
	before := s3Root("app", "app") + "-- app/terraform.tfvars --\nname = 1\n"
	const written = "-- app/terraform.tfvars --\nsize = 1\n-- app/ci.auto.tfvars --\nzone = 1\n"
	for _, test := range []struct{ ci, then, want string }{
		{"true", "status", "size zone"},
		{"true", "add -A", "name"},
		{"", "status", "name"},
	} {
		f := newChange(t, before, written)
		gittest.Must(t, f.Dir, test.then)
		f.options.Environ = map[string]string{"CI": test.ci}
		var names []string
		for _, value := range f.load("app").Target.Base.Target().Values {
			names = append(names, value.Name)
		}
		equal(t, "CI="+test.ci+" after git "+test.then, strings.Join(names, " "), test.want)
	}
}

func TestARootForOldEnginesIsNotAnalysed(t *testing.T) {
	requires := func(constraint string) string { return "terraform {\n required_version = \"" + constraint + "\"\n}\n" }
	for archive, isSkipped := range map[string]bool{
		requires("= 0.11.15"): true, requires("~> 0.14.3"): true, requires("~> 0.12"): true, requires("< 1.0"): true,
		"-- .terraform-version --\n0.13.7": true,
		requires(">= 0.12"):                false, requires("~> 1.0.0"): false, requires("< 1.2"): false,
		requires(">= 1.3") + "-- .terraform-version --\n0.13.7": false,
	} {
		f := newTree(t, "-- main.tf --\n"+archive)
		_, err := f.loader().Load(Root{Dir: f.Dir})
		equal(t, archive, err != nil, isSkipped)
	}
}

func TestAUnitWithAnotherStateKeyHasNothingApplied(t *testing.T) {
	unit := func(key, more string) string {
		return "-- app/terragrunt.hcl --\nremote_state {\n backend = \"s3\"\n config = { key = \"" + key + "\" }\n}\n" + more
	}
	before := "-- app/main.tf --\nlocals {}\n" + unit("app", "")
	equal(t, "another key", newChange(t, before, unit("other", "")).load("app").Setup.State, isNew)
	equal(t, "another edit", newChange(t, before, unit("app", "inputs = {}\n")).load("app").Setup.State, applied)
}
