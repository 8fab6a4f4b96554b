package behaviour

import (
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/test/example"
)

func TestAnErrorInATemplateNamesTheValue(t *testing.T) {
	const rendering = `variable "region" {}
variable "owner" {}
locals {
  text = templatefile("a.tftpl", { zones = { "eu-west" = 1, us = 2 }, ids = ["a"], region = var.region, owner = var.owner, tags = { team = null } })
}
`
	for template, want := range map[string]string{
		"${owner}\n${zones[region]}": `on line 2 of the template, zones has no key "eu-wset". It has eu-west and us. Did you mean "eu-west"? var.region is "eu-wset", set at terraform.tfvars:1. The error`,
		"${owner} ${ids[1]}":         `on line 1 of the template, ids has 1 element, so it has no index 1. The error`,
		"${owner} ${tags.team}":      `needs the template's tags.team, which is null`,
	} {
		files := casefile.Files{"main.tf": rendering, "a.tftpl": template, "terraform.tfvars": "region = \"eu-wset\"\nowner = \"me\"\n"}
		if found := example.Check(t, example.Write(t, files)); len(found) != 1 || !strings.Contains(found[0].Message, want) {
			t.Errorf("%q: want one finding that says %s, got %v", template, want, found)
		}
	}
}

func TestAnErrorInASensitiveTemplateDoesNotQuoteIt(t *testing.T) {
	dir := example.Write(t, casefile.Files{
		"main.tf": `locals {
  source = sensitive(file("a.tftpl"))
  text   = templatestring(local.source, { zones = { us = 1 } })
}
`,
		"a.tftpl": `a ${zones["hush"]}`,
	})
	if found := example.Check(t, dir); len(found) != 1 || found[0].Code != "failed-function" {
		t.Fatalf("want one failed-function, got %v", found)
	}
	keepsSecrets(t, dir, "the report", example.Run(t, dir, "check"))
}
