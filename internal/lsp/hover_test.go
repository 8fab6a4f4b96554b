package lsp

import (
	"slices"
	"strings"
	"testing"
)

const twoCallers = callerText + `
module "named" {
  source = "./child"
  name   = "fixed"
}
`

func TestHoverGivesTheVerdictForEachCaller(t *testing.T) {
	s := start(t, files{"main.tf": twoCallers, "child/main.tf": childText}, nil)
	s.Open("child/main.tf")
	hover := s.Hover("child/main.tf", "count")
	failing, known, _ := strings.Cut(hover.Value, "**count for module.named**")
	mustContain(t, failing, "**count for module.child**", "apply", "[main.tf:5]("+string(hostPlatform.uri(s.Path("main.tf")))+"#L5)")
	mustContain(t, known, "1")
	if hover.Kind != "markdown" {
		t.Errorf("kind %q", hover.Kind)
	}
	if got := s.Hover("child/main.tf", "\n\nresource"); got.Value != "" {
		t.Errorf("hover on nothing: %q", got.Value)
	}
	if got := s.Hover("main.tf", "name"); got.Value != "" {
		t.Errorf("hover in a file that is not open: %q", got.Value)
	}
}

func TestHoverNamesTheRootsThatAgree(t *testing.T) {
	call := "module \"m\" {\n  source = \"../child\"\n}\n"
	s := start(t, files{"a/main.tf": call, "b/main.tf": call, "child/main.tf": childText}, nil)
	s.Open("child/main.tf")
	mustContain(t, s.Hover("child/main.tf", "count").Value, "**count for module.m in a, module.m in b**")
}

func TestHoverOnNames(t *testing.T) {
	s := start(t, callerAndChild(), nil)
	s.Open("child/main.tf")
	mustContain(t, s.Hover("child/main.tf", `name" {`).Value, "var.name", "module.child")
	mustContain(t, s.Hover("child/main.tf", "name != null").Value, "**count", "**var.name")
}

func TestHoverSaysEachThingOnce(t *testing.T) {
	const step = "it is passed to module.child as name"
	for hasDiagnostics, want := range map[bool]int{false: 1, true: 0} {
		s := start(t, callerAndChild(), object{"initializationOptions": object{"hoverHasDiagnostics": hasDiagnostics}})
		s.Open("child/main.tf")
		got := s.Hover("child/main.tf", "name != null").Value
		if strings.Count(got, step) != want || strings.Count(got, "The plan fails") != want || !strings.Contains(got, "**count") {
			t.Errorf("with hoverHasDiagnostics = %v:\n%s", hasDiagnostics, got)
		}
	}
}

func TestHoverDoesNotReassureWhereNoFailureWasReproduced(t *testing.T) {
	const root = `
terraform {
  backend "s3" {}
}
variable "name" { type = string }
variable "on" { type = bool }
resource "random_pet" "new" {}
resource "terraform_data" "a" { count = CONDITION ? length(random_pet.new.id) : 0 }
`
	for condition, want := range map[string]string{
		`md5(var.name) == "abc"`: "It may be unknown for some inputs",
		"var.on && !var.on":      "It is known at plan time", // a boolean has no value that was not tried
	} {
		s := start(t, files{"main.tf": strings.Replace(root, "CONDITION", condition, 1)}, nil)
		s.Open("main.tf")
		mustContain(t, s.Hover("main.tf", "count").Value, want)
	}
}

func TestHoverInAnUncalledModuleSaysThatCallersDecide(t *testing.T) {
	s := start(t, files{"main.tf": "variable \"n\" { type = number }\nresource \"terraform_data\" \"a\" { count = var.n }\n"}, nil)
	s.Open("main.tf")
	mustContain(t, s.Hover("main.tf", "count").Value, "known at plan time, unless a caller passes a computed value")
}

func TestHoverKeepsUsersTextAsText(t *testing.T) {
	s := start(t, files{"main.tf": "resource \"terraform_data\" \"x\" {\n  for_each = toset([\"[a](b)<i>\"])\n}\n"}, nil)
	s.Open("main.tf")
	mustContain(t, s.Hover("main.tf", "for_each").Value, `\[a\](b)\<i\>`)
}

func (s *session) labels(name string) (labels []string) {
	for _, hint := range s.InlayHints(name) {
		labels = append(labels, hint.Label)
	}
	return labels
}

func TestInlayHints(t *testing.T) {
	s := start(t, files{"main.tf": twoCallers, "child/main.tf": childText + passingText}, object{"capabilities.workspace.inlayHint.refreshSupport": true})
	s.Open("child/main.tf")
	if got, want := s.labels("child/main.tf"), []string{"known after apply for module.child | = 1 for module.named"}; !slices.Equal(got, want) {
		t.Errorf("labels %q, want %q", got, want)
	}
	params := s.Document("child/main.tf")
	params["range"] = s.Find("child/main.tf", childText)
	var hints []struct{ Position struct{ Line, Character int } }
	if s.Call("textDocument/inlayHint", params, &hints); len(hints) != 1 || hints[0].Position.Character != s.Find("child/main.tf", childCount).End.Character {
		t.Errorf("hints in the first block: %+v", hints)
	}

	awaitRefresh := func(change func()) {
		s.settle()
		s.Forget()
		change()
		s.Until("a refresh", func() bool { return s.Count("workspace/inlayHint/refresh") > 0 })
	}
	awaitRefresh(func() { s.WriteFile("main.tf", callerText) })
	awaitRefresh(func() { s.configure(object{"inlayHints": false}) })
	if got := s.labels("child/main.tf"); got != nil {
		t.Errorf("labels when switched off: %q", got)
	}
}

func TestExplain(t *testing.T) {
	s := start(t, files{"main.tf": callerText + passingText, "child/main.tf": childText}, object{"capabilities": object{}})
	s.Open("main.tf")
	explain := func(text string) (result *explanation) {
		s.Call("tfknown/explain", s.At("main.tf", text), &result)
		return result
	}
	mustContain(t, explain(callerArgument).Markdown, "### unknown-count in ", "[child/main.tf:7](file://", "\n# ", "```",
		"**What to do**", "**Safe quick fix**", "coalesce")
	mustContain(t, explain("count").Markdown, "**count**", "2")
	if got := explain("\n\nmodule"); got != nil {
		t.Errorf("explained nothing as %q", got.Markdown)
	}
}

func TestAnInlayHintSaysWhoseInputItNames(t *testing.T) {
	caller := func(variable string) string {
		return "variable \"" + variable + "\" { type = number }\nmodule \"m\" {\n  source = \"../m\"\n  n = var." + variable + "\n}\n"
	}
	s := start(t, files{
		"a/main.tf": caller("size"), "b/main.tf": caller("width"),
		"m/main.tf": "variable \"n\" {}\nresource \"terraform_data\" \"a\" { count = var.n }\n",
	}, nil)
	s.Open("m/main.tf")
	if got, want := s.labels("m/main.tf"), []string{"depends on the root's var.size for a | depends on the root's var.width for b"}; !slices.Equal(got, want) {
		t.Errorf("labels %q, want %q", got, want)
	}
}

func TestExplainLog(t *testing.T) {
	s := start(t, callerAndChild(), nil)
	const log = "Error: Invalid count argument\n\n  on child/main.tf line 7, in resource \"terraform_data\" \"optional\":\n" +
		"   7:   count = " + childCount + "\n\nThe \"count\" value depends on resource attributes that cannot be determined until apply.\n"
	var answer logExplanation
	s.Call("tfknown/explainLog", object{"log": log}, &answer)
	mustContain(t, answer.Text, "random_pet.name", "main.tf:5")
	mustContain(t, s.expectError("tfknown/explainLog", object{"log": "No changes."}, requestFailed), "no error")
}
