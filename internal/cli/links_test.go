package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestASharedFileStandsForTheRootsThatLinkToIt(t *testing.T) {
	p := newProject(t, `
-- common/shared.tf --
resource "terraform_data" "a" { for_each = local.names }
-- app/main.tf --
locals { names = ["a"] }
`)
	p.check(os.Symlink("../common/shared.tf", p.path("app/shared.tf")))
	p.finds("common/shared.tf", "error invalid-for-each app/shared.tf:1")
	mentions(t, p.expect(exitClean, "explain common/shared.tf:1").stdout, "it is a list")
	mentions(t, p.expect(exitFindings, "check --diff").stdout, "--- a/common/shared.tf\n+++ b/common/shared.tf\n")
}

func TestABaselineHoldsThroughALink(t *testing.T) {
	p := newProject(t, nullTest)
	link := filepath.Join(t.TempDir(), "link")
	p.check(os.Symlink(p.dir, link))
	p.expect(exitClean, "check --write-baseline base.json")
	p.finds("--baseline base.json " + link)
	p.finds("--baseline " + filepath.Join(link, "base.json"))
}
