package workspace

import (
	"path/filepath"
	"testing"

	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/unit"
)

func TestDataDirMovesWhatInitLeft(t *testing.T) {
	files := newTree(t, `
-- app/main.tf --
module "m" {
  source = "acme/m/aws"
  n      = length(uuid())
}
-- app/cache/prod/environment --
prod
-- app/cache/prod/modules/modules.json --
{"Modules": [{"Key": "m", "Source": "registry.terraform.io/acme/m/aws", "Version": "1.0.0", "Dir": "cache/prod/modules/m"}]}
-- app/cache/prod/modules/m/main.tf --
variable "n" {}
resource "terraform_data" "a" { count = var.n }
`)
	for _, dataDir := range []string{"cache/prod/", files.path("app/cache/prod")} {
		options := must(unit.OptionsFromEnviron([]string{"TF_DATA_DIR=" + filepath.FromSlash(dataDir)}))
		options.Folders = []string{files.dir}
		snapshot := New(options)

		equal(t, "roots", files.roots(snapshot), []string{"app"})
		equal(t, "workspace", files.target(snapshot, "app").Workspace, "prod")
		findings := files.analyze(snapshot, "app").Findings
		if len(findings) != 1 || findings[0].Code != rules.UnknownCount || files.name(findings[0].Range.Filename) != "app/main.tf" {
			t.Fatalf("%s: want unknown-count at the call, got %+v", dataDir, findings)
		}
		equal(t, "root of the sink", options.InstalledFor(findings[0].Sink.Filename, files.path("app")), files.path("app"))
		equal(t, "root of an own file", options.InstalledFor(files.path("app/main.tf"), files.path("app")), "")
	}
}
