package workspace

import (
	"testing"

	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/unit"
)

func TestSettingsShapeTheIndex(t *testing.T) {
	files := newTree(t, callTree+`
-- legacy/old/main.tf --
-- a/fixtures/main.tf --
-- team/.tfknown.hcl --
-- team/fixtures/main.tf --
-- .tfknown.hcl --
exclude = ["./legacy/", "**/fixtures/**"]
root "modules/subnet" {}
root "app" {
  environment "dev" {}
  environment "prod" {}
}
`)
	snapshot := files.snapshot()
	equal(t, "roots", files.roots(snapshot), []string{"app:dev", "app:prod", "modules/subnet", "other", "team/fixtures"})
	equal(t, "skips", snapshot.Skips(files.path("legacy/old/main.tf")), true)
	chosen := snapshot.WithOptions(unit.Options{RootInputs: map[string]unit.Inputs{files.path("app"): {Environment: "prod"}}})
	equal(t, "one environment", files.names(chosen.RootsAt(files.path("app"))), []string{"app:prod"})
	equal(t, "unsaved settings", files.roots(snapshot.WithBuffer(files.buffer(settings.FileName, `exclude = ["a*", "le*", "team"]`))), []string{"modules/net", "other"})
}
