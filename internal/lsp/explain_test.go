package lsp

import (
	"strings"
	"testing"

	"tfknown-ls/internal/testing/lsptest"
)

type page struct {
	Markdown, Text string
	Actions        []lsptest.CodeAction
}

func (s *session) explain(text string) (result *page) {
	s.Call("tfknown/explain", s.At("main.tf", text), &result)
	return result
}

func mustContainInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func TestAnExplanationGivesTheCureAndThenTheChain(t *testing.T) {
	s := start(t, fileSet{"main.tf": callerText + passingText, "child/main.tf": childText}, nil)
	s.Open("main.tf")
	got := s.explain(callerArgument)
	mustContainInOrder(t, got.Markdown, "## ", "### What to do", "[Apply safe fix](fix:0)", "coalesce", "### Why",
		"[main.tf:5](file://", "```hcl\n   name   = "+callerArgument, "[child/main.tf:7](file://", "[unknown-count](file://")
	if lines := strings.Count(got.Markdown, "\n"); lines > 45 {
		t.Errorf("%d lines:\n%s", lines, got.Markdown)
	}
	mustContain(t, s.explain("count").Markdown, "**count**", "2")
	if got := s.explain("\n\nmodule"); got != nil {
		t.Errorf("explained nothing as %q", got.Markdown)
	}
	s.Apply(got.Actions[0].Edit)
	s.expect("main.tf")
}

func TestADownloadedModuleIsNamedByItsSource(t *testing.T) {
	s := start(t, fileSet{
		"main.tf":                          strings.Replace(callerText, "./child", "example/child/null", 1),
		".terraform/modules/child/main.tf": childText,
		".terraform/modules/modules.json": `{"Modules":[{"Key":"child","Source":"registry.terraform.io/example/child/null",` +
			`"Version":"1.0.0","Dir":".terraform/modules/child"}]}`,
	}, nil)
	s.Open("main.tf")
	related := s.expect("main.tf", "unknown-count")[0].RelatedInformation
	mustContain(t, related[len(related)-1].Message, "(in example/child/null)")
	mustContain(t, s.explain(callerArgument).Markdown, "[example/child/null/main.tf:7]")
}

func TestASourceIsShownWithoutItsCredentials(t *testing.T) {
	for source, want := range (fileSet{
		"git::https://user:to/ken@example.com/a.git//m?ref=v1": "example.com/a.git//m",
		"git@example.com:a/b.git":                              "example.com:a/b.git",
		"https://example.com/a.zip?token=b":                    "example.com/a.zip",
	}) {
		if got := plainSource(source); got != want {
			t.Errorf("%s is shown as %s", source, got)
		}
	}
}

func countLog(file, line string) string {
	return "Error: Invalid count argument\n\n  on " + file + " line " + line + ", in resource \"terraform_data\" \"optional\":\n" +
		"   " + line + ":   count = " + childCount + "\n\nThe \"count\" value depends on resource attributes that cannot be determined until apply.\n"
}

func TestALogGetsTheSamePage(t *testing.T) {
	s := start(t, callerAndChild(), nil)
	var got page
	s.Call("tfknown/explainLog", object{"log": countLog("child/main.tf", "7")}, &got)
	mustContainInOrder(t, got.Markdown, "Invalid count argument", "### What to do", "(fix:0)", "### Why", "[main.tf:5](file://")
	mustContain(t, got.Text, "random_pet.name", "main.tf:5")
	s.Apply(got.Actions[0].Edit)
	s.expect("main.tf")

	s.Call("tfknown/explainLog", object{"log": countLog("child/main.tf", "7")}, &got)
	if mustContain(t, got.Markdown, "No failure was found"); strings.Contains(got.Markdown, "--") {
		t.Errorf("the page names a flag:\n%s", got.Markdown)
	}
	mustContain(t, s.expectError("tfknown/explainLog", object{"log": "No changes."}, requestFailed), "no error")
}

func TestALogIsExplainedWhicheverEnvironmentIsPicked(t *testing.T) {
	root := "variable \"on\" {}\n" + strings.Replace(callerText, callerArgument, "var.on ? "+callerArgument+" : null", 1)
	s := start(t, fileSet{"main.tf": root, "child/main.tf": childText, "prod.tfvars": "on = true\n", "staging.tfvars": "on = false\n"}, nil)
	s.Call("tfknown/setEnvironment", object{"root": s.URI("."), "environment": "staging"}, nil)
	s.expect("main.tf")
	var got page
	s.Call("tfknown/explainLog", object{"log": countLog("child/main.tf", "7")}, &got)
	mustContain(t, got.Markdown, "prod", "### Why")
}
