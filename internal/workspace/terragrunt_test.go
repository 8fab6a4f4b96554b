package workspace

import (
	"bytes"
	"strings"
	"testing"

	"tfknown-ls/internal/unit"
)

const estate = `
-- live/root.hcl --
locals { modules = "../../modules" }
-- live/a/terragrunt.hcl --
include "root" {
  path   = find_in_parent_folders("root.hcl")
  expose = true
}
terraform { source = "${include.root.locals.modules}//app" }
inputs = { names = ["a"] }
-- modules/app/main.tf --
variable "names" { type = set(string) }
resource "terraform_data" "a" { for_each = var.names }
-- modules/other/main.tf --
variable "x" {}
`

func TestTheIndexFollowsEditsOfAUnit(t *testing.T) {
	files := newTree(t, estate)
	snapshot := files.snapshot()
	equal(t, "roots", files.roots(snapshot), []string{"live/a", "modules/other"})
	equal(t, "the include is read", files.analyze(snapshot, "live/a").Read(files.path("live/root.hcl")), true)
	edited := func(name, old, with string) *Snapshot {
		return snapshot.WithBuffer(files.buffer(name, strings.Replace(string(must(snapshot.File(files.path(name))).Text), old, with, 1)))
	}
	if must(edited("live/a/terragrunt.hcl", `"a"]`, `"b"]`).Index(t.Context())) != must(snapshot.Index(t.Context())) {
		t.Error("an edit of an input rebuilt the index")
	}
	equal(t, "another source", files.roots(edited("live/a/terragrunt.hcl", "//app", "//other")), []string{"live/a", "modules/app"})
	equal(t, "another include", files.roots(edited("live/root.hcl", "../../modules", "../../gone")), []string{"live/a", "modules/app", "modules/other"})
}

func TestAnInputIsInspectedAsItsVariable(t *testing.T) {
	files := newTree(t, estate)
	snapshot, path := files.snapshot(), files.path("live/a/terragrunt.hcl")
	offset := bytes.Index(must(snapshot.File(path)).Text, []byte("names"))
	var texts []string
	for _, insight := range must(snapshot.Inspect(t.Context(), unit.Root{Dir: files.path("live/a")}, path, offset)) {
		equal(t, "range", []any{insight.Range.Filename, insight.Range.Start.Byte}, []any{path, offset})
		texts = append(texts, insight.Text)
	}
	if all := strings.Join(texts, " "); !strings.Contains(all, `["a"]`) {
		t.Errorf("want the value, got %q", all)
	}
}
