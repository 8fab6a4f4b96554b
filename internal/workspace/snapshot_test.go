package workspace

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"testing"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
)

const callTree = `
-- app/main.tf --
module "net" { source = "../modules/net" }
-- other/main.tf --
locals { a = 1 }
-- modules/net/main.tf --
module "subnet" { source = "../subnet" }
-- modules/subnet/main.tf --
variable "cidr" {}
`

func variables(snapshot *Snapshot, dir string) []string {
	return slices.Sorted(maps.Keys(must(snapshot.Module(dir, dialect.Terraform)).Variables))
}

func TestDerivingLeavesASnapshotAsItWas(t *testing.T) {
	files := newTree(t, callTree)
	dir := files.path("modules/subnet")
	base := files.snapshot()
	typed := base.WithBuffer(files.buffer("modules/subnet/main.tf", `variable "typed" {}`))
	edited := must(typed.WithEdits([]source.Edit{
		{Range: must(typed.File(files.path("modules/subnet/main.tf"))).Range(10, 15), Text: "edited"},
		{Range: source.StartOf(files.path("modules/subnet/new.tf")), Text: `variable "created" {}`},
	}))
	equal(t, "edited", variables(edited, dir), []string{"created", "edited"})
	equal(t, "typed", variables(typed, dir), []string{"typed"})
	equal(t, "base", variables(base, dir), []string{"cidr"})
	equal(t, "closed", variables(typed.WithoutBuffer(files.path("modules/subnet/main.tf")), dir), []string{"cidr"})
}

func TestSnapshotsShareParses(t *testing.T) {
	files := newTree(t, callTree)
	base := files.snapshot()
	dir := files.path("modules/subnet")
	before := must(base.Module(dir, dialect.Terraform))
	if must(base.WithBuffer(files.buffer("app/main.tf", "")).Invalidate(files.path("other")).Module(dir, dialect.Terraform)) != before {
		t.Error("a change elsewhere rebuilt the module")
	}
	after := must(base.WithBuffer(files.buffer("modules/subnet/new.tf", "")).Module(dir, dialect.Terraform))
	if after == before || after.Variables["cidr"] != before.Variables["cidr"] {
		t.Error("a new file must make a new module of the old parses")
	}
}

func TestAnalysisKnowsWhatItRead(t *testing.T) {
	files := newTree(t, callTree)
	result := files.analyze(files.snapshot(), "app")
	for name, want := range map[string]bool{
		"app/main.tf": true, "app/new.auto.tfvars": true, "app/.terraform/environment": true, "app/terraform.tfstate": true,
		"modules/subnet/new.tf": true, "modules": true, settings.FileName: true, ".terraform-version": true, ".gitignore": true,
		".config/mise/config.toml": true, ".config/other.toml": false,
		"other/main.tf": false, "other": false, "README.md": false, ".git/index": false,
	} {
		equal(t, name, result.DependsOn(files.path(name)), want)
	}
}

func TestPollingFindsEachChangeOnDisk(t *testing.T) {
	files := newTree(t, callTree)
	snapshot := files.snapshot()
	poll := func(want ...string) {
		t.Helper()
		var got []string
		changed := snapshot.ChangedOnDisk()
		for _, path := range changed {
			got = append(got, files.name(path))
		}
		equal(t, "changed", got, want)
		if len(changed) > 0 {
			snapshot = snapshot.Invalidate(changed...)
		}
		files.roots(snapshot)
	}
	files.roots(snapshot)
	poll()
	files.write("modules/subnet/main.tf", `variable "longer_name" {}`)
	poll("modules/subnet/main.tf")
	equal(t, "variables", variables(snapshot, files.path("modules/subnet")), []string{"longer_name"})
	files.write("new/deep/main.tf", "")
	poll("new")
	equal(t, "roots", files.roots(snapshot), []string{"app", "new/deep", "other"})
	files.check(os.Remove(files.path("app/main.tf")))
	poll("app/main.tf")
	equal(t, "roots", files.roots(snapshot), []string{"modules/net", "new/deep", "other"})
	poll()
}

func TestInvalidatingOnePathHidesNoOtherChange(t *testing.T) {
	files := newTree(t, callTree)
	snapshot := files.snapshot()
	files.roots(snapshot)
	files.write("modules/subnet/told.tf", `variable "told" {}`)
	files.write("modules/subnet/untold.tf", "")
	files.write("modules/untold.tf", "")
	snapshot = snapshot.Invalidate(files.path("modules/subnet/told.tf"))
	equal(t, "variables", variables(snapshot, files.path("modules/subnet")), []string{"cidr", "told"})
	equal(t, "changed", snapshot.ChangedOnDisk(), []string{files.path("modules/subnet/untold.tf"), files.path("modules/untold.tf")})
}

func TestIndex(t *testing.T) {
	files := newTree(t, callTree+`
-- loop/a/main.tf --
module "b" { source = "../b" }
-- loop/b/main.tf --
module "a" { source = "../a" }
-- json/main.tf.json --
{"module": {"net": {"source": "../modules/net"}}}
-- app/.terraform/modules/x/main.tf --
-- node_modules/x/main.tf --
-- .terragrunt-cache/x/main.tf --
-- .git/main.tf --
`)
	snapshot := files.snapshot()
	equal(t, "roots", files.roots(snapshot), []string{"app", "json", "loop/a", "other"})
	index := must(snapshot.Index(t.Context()))
	equal(t, "reaching", files.names(index.RootsReaching(files.path("modules/subnet"))), []string{"app", "json"})
	equal(t, "callers", index.Callers(files.path("modules/subnet")), []string{files.path("modules/net")})

	if must(snapshot.WithBuffer(files.buffer("other/main.tf", "locals {}")).Index(t.Context())) != index {
		t.Error("an edit that changes no call rebuilt the index")
	}
	calling := snapshot.WithBuffer(files.buffer("unsaved/main.tf", `module "o" { source = "../other" }`))
	equal(t, "with an unsaved caller", files.roots(calling), []string{"app", "json", "loop/a", "unsaved"})

	inner := New(unit.Options{Folders: []string{files.path("modules")}})
	equal(t, "callers outside do not count", files.roots(inner), []string{"modules/net"})
	whole := must(inner.RepositoryIndex(t.Context(), files.path("modules/net")))
	equal(t, "callers in the repository", whole.Callers(files.path("modules/net")), []string{files.path("app"), files.path("json")})
}

func TestCancelledWorkFails(t *testing.T) {
	files := newTree(t, callTree)
	snapshot := files.snapshot()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := snapshot.Index(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Index: %v", err)
	}
	equal(t, "roots afterwards", files.roots(snapshot), []string{"app", "other"})
}
