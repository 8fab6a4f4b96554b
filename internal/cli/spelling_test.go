package cli

import (
	"os"
	"testing"

	"tfknown-ls/internal/testing/gittest"
)

func TestPathsCompareAsTheFileSystemDoes(t *testing.T) {
	t.Parallel()
	p := newProject(t, estate)
	if _, err := os.Stat(p.path("MODULES")); err != nil {
		mentions(t, p.expect(exitFailure, "check MODULES/alias/main.tf").stderr, "does not exist")
		return
	}
	p.replace("app/main.tf", "../modules/alias", "../Modules/Alias")
	p.finds("MODULES/alias/MAIN.tf", unjudged)
	equal(t, "the roots and modules", p.report("").Summary.Roots, 1)
	lacks(t, p.expect(exitClean, "check").stdout, "reusable module")

	gittest.Commit(t, p.dir)
	p.finds("")
	p.write("modules/alias/more.tf", `resource "terraform_data" "b" { count = null }`)
	p.in("APP").finds("--since HEAD", "error null-count ../modules/alias/more.tf:1")
}
