package behaviour

import (
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/test/example"
)

// No move can cure the failure in a new environment, and that must not keep the fix from being offered.
func TestARenamedObjectIsOfferedAMovedBlockFirst(t *testing.T) {
	files := casefile.Files{
		"main.tf": `resource "random_pet" "host" {}
resource "terraform_data" "a" { for_each = toset([random_pet.host.id]) }
`,
		"terraform.tfstate": `{"version": 4, "resources": [{"mode": "managed", "type": "random_pet", "name": "name",
  "instances": [{"attributes": {"id": "calm-owl", "length": 2, "separator": "-"}}]}]}`,
	}
	found := example.Check(t, example.Write(t, files))
	if len(found) != 1 || len(found[0].Fixes) == 0 || found[0].Fixes[0].ID != "add-moved-block" {
		t.Fatalf("want one finding whose first fix is add-moved-block, got %v", found)
	}
	moved, err := files.Apply(found[0].Fixes[0])
	if err != nil {
		t.Fatal(err)
	}
	found = example.Check(t, example.Write(t, moved))
	if len(found) != 1 || !strings.Contains(found[0].Message, "works today") {
		t.Errorf("after the move, want only the warning about a new environment, got %v", found)
	}
}
