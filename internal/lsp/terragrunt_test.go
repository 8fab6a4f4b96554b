package lsp

import (
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/lsptest"
)

const prodUnit, sharedInclude, appModule = "live/prod/terragrunt.hcl", "live/root.hcl", "modules/app/main.tf"

// estate has two units of one module. An input of prod turns on a for_each that fails.
func estate() fileSet {
	unit := "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n\nterraform {\n  source = \"../../modules/app\"\n}\n"
	return fileSet{
		sharedInclude:             "inputs = {\n  audit = false\n}\n",
		prodUnit:                  unit + "\ninputs = {\n  audit = true\n}\n",
		"live/dev/terragrunt.hcl": unit,
		appModule: `resource "terraform_data" "key" {}

variable "audit" {
  type = bool
}

resource "terraform_data" "grant" {
  for_each = var.audit ? toset([terraform_data.key.id]) : toset([])
}
`,
	}
}

func TestAUnitIsMarkedExplainedAndFixed(t *testing.T) {
	s := start(t, estate(), nil, withoutPolling)
	s.Open(prodUnit)
	found := s.expect(prodUnit, "unknown-for-each")[0]
	mustContain(t, s.Covered(prodUnit, found.Range), "audit")
	mustContain(t, s.Hover(prodUnit, "audit").Value, "true")
	var status statusResult
	if s.Call("tfknown/status", s.Document(prodUnit), &status); len(status.Roots) != 1 || !status.Roots[0].Terragrunt {
		t.Errorf("status: %+v", status)
	}
	for text, want := range (fileSet{"audit": appModule + ":3", "../../modules": appModule + ":1"}) {
		if got := s.Definitions(prodUnit, text); !slices.Equal(got, []string{want}) {
			t.Errorf("%q is defined at %v, want %s", text, got, want)
		}
	}

	actions := s.CodeActions(prodUnit, found.Range)
	if !slices.ContainsFunc(actions, func(action lsptest.CodeAction) bool { return action.Data.ID == "static-keys" }) {
		t.Fatalf("actions: %+v", actions)
	}
	for _, action := range actions {
		fixed := start(t, estate(), nil, withoutPolling)
		fixed.Open(prodUnit)
		again := fixed.CodeActions(prodUnit, found.Range)
		fixed.Apply(again[slices.IndexFunc(again, func(other lsptest.CodeAction) bool { return other.Title == action.Title })].Edit)
		fixed.expect(prodUnit)
		fixed.expect(appModule)
	}
}

func TestEditsOfAUnitAndItsInclude(t *testing.T) {
	s := start(t, estate(), watchingClient(), withoutPolling)
	s.Open(prodUnit)
	before := s.outcomes()
	s.Replace(prodUnit, "true", "false")
	s.expect(prodUnit)
	if after := s.outcomes(); after["live/dev"] != before["live/dev"] {
		t.Error("the other unit was analysed again")
	}

	s.WriteFile(sharedInclude, "inputs = {\n  audit = true\n}\n")
	s.report(changed, sharedInclude)
	s.expect(sharedInclude, "unknown-for-each")
	s.Open(sharedInclude)
	mustContain(t, s.Hover(sharedInclude, "audit").Value, "true")

	want := s.marked()
	s.Splice(sharedInclude, 0, 0, "\n")
	s.typeIn(sharedInclude, 0, `locals { a = "b" }`, func() {
		if got := s.marked(); !slices.Equal(got, want) {
			t.Fatalf("marked %q, want %q, in:\n%s", got, want, s.Text(sharedInclude))
		}
	})
}

func TestAUnitWithoutItsSourceOffersTheFetch(t *testing.T) {
	tree := estate()
	tree[prodUnit] = strings.Replace(tree[prodUnit], "../../modules/app", "tfr:///acme/app/null?version=1.0.0", 1)
	s := start(t, tree, nil)
	s.Open(prodUnit)
	actions := s.CodeActions(prodUnit, s.expect(prodUnit, "not-analysed")[0].Range)
	if len(actions) == 0 || actions[0].Command.Command != fetchCommand {
		t.Errorf("actions: %+v", actions)
	}
}

func TestAUnitOutsideTheWorkspace(t *testing.T) {
	s := start(t, estate(), object{"rootUri": nil})
	s.Open(prodUnit)
	s.expect(prodUnit, "unknown-for-each")
}
