package lsp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/lsptest"
)

const twoCallers = callerText + `
module "named" {
  source = "./child"
  name   = "fixed"
}
`

func TestHoverGivesTheVerdictForEachCaller(t *testing.T) {
	s := start(t, fileSet{"main.tf": twoCallers, "child/main.tf": childText}, nil)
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
	s := start(t, fileSet{"a/main.tf": call, "b/main.tf": call, "child/main.tf": childText}, nil)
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
	const step = "is passed to module.child in name"
	for hasDiagnostics, want := range map[bool]int{false: 1, true: 0} {
		s := start(t, callerAndChild(), object{"initializationOptions": object{"hoverHasDiagnostics": hasDiagnostics}})
		s.Open("child/main.tf")
		got := s.Hover("child/main.tf", "name != null").Value
		if strings.Count(got, step) != want || strings.Contains(got, "The plan fails here") != hasDiagnostics {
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
		`md5(var.name) == "abc"`: "count may be unknown for some inputs",
		"var.on && !var.on":      "count is known at plan time", // a boolean has no value that was not tried
	} {
		s := start(t, fileSet{"main.tf": strings.Replace(root, "CONDITION", condition, 1)}, nil)
		s.Open("main.tf")
		mustContain(t, s.Hover("main.tf", "count").Value, want)
	}
}

func TestHoverInAnUncalledModuleSaysThatCallersDecide(t *testing.T) {
	s := start(t, fileSet{"main.tf": "variable \"n\" { type = number }\nresource \"terraform_data\" \"a\" { count = var.n }\n"}, nil)
	s.Open("main.tf")
	mustContain(t, s.Hover("main.tf", "count").Value, "known at plan time, unless a caller passes a computed value")
}

func TestHoverKeepsUsersTextAsText(t *testing.T) {
	s := start(t, fileSet{"main.tf": "resource \"terraform_data\" \"x\" {\n  for_each = toset([\"[a](b)<i>\"])\n}\n"}, nil)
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
	s := start(t, fileSet{"main.tf": twoCallers, "child/main.tf": childText + passingText}, object{"capabilities.workspace.inlayHint.refreshSupport": true})
	s.Open("child/main.tf")
	if got, want := s.labels("child/main.tf"), []string{"known after apply | = 1"}; !slices.Equal(got, want) {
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

func TestAnInlayHintSaysWhoseInputItNames(t *testing.T) {
	caller := func(variable string) string {
		return "variable \"" + variable + "\" { type = number }\nmodule \"m\" {\n  source = \"../m\"\n  n = var." + variable + "\n}\n"
	}
	s := start(t, fileSet{
		"a/main.tf": caller("size"), "b/main.tf": caller("width"),
		"m/main.tf": "variable \"n\" {}\nresource \"terraform_data\" \"a\" { count = var.n }\n",
	}, nil)
	s.Open("m/main.tf")
	if got, want := s.labels("m/main.tf"), []string{"decided by the root's var.size | 1 more"}; !slices.Equal(got, want) {
		t.Errorf("labels %q, want %q", got, want)
	}
}

func TestAHintFitsAndDropsNoValueSilently(t *testing.T) {
	const call = "module %q {\n  source = \"./m\"\n  for_each = { for n in %s : n => n }\n  n = each.value\n}\n"
	for _, test := range []struct{ first, second, hint string }{
		{"[1, 2, 3, 4, 5, 6, 50]", "[]", "= 1 to 6 or 50"},
		{"[1]", "[2]", "= 1 for module.a | = 2 for module.b"},
		{"[1, 2, 3, 4, 5, 6, 50]", "[2]", "= 1 to 6 or 50 | = 2"},
		{"range(10, 52, 2)", "[]", "= 21 values from 10 to 50"},
		{"range(10, 52, 2)", "range(11, 52, 2)", "= 21 values from 10 to 50 | 1 more"},
	} {
		s := start(t, fileSet{
			"main.tf":   fmt.Sprintf(call, "a", test.first) + fmt.Sprintf(call, "b", test.second),
			"m/main.tf": "variable \"n\" {}\nresource \"terraform_data\" \"a\" { count = var.n }\n",
		}, nil)
		s.Open("m/main.tf")
		if got := s.labels("m/main.tf"); !slices.Equal(got, []string{test.hint}) {
			t.Errorf("labels %q, want %q", got, test.hint)
		}
		if test.first != "[1]" {
			mustContain(t, s.Hover("m/main.tf", "count").Value, " 50.")
		}
	}
}

const expressionsText = `variable "size" { default = 1 }
variable "secrets" {
  default   = {}
  sensitive = true
}
variable "unset" {}
provider "aws" { region = "eu-west-${var.size}" }
resource "random_pet" "new" {}
locals {
  ports  = { http = 80, https = 443 }
  sum    = var.size + 10
  secure = [for name, port in local.ports : upper(name) if port > 100]
  mixed  = { fixed = var.size, later = random_pet.new.id, hidden = var.secrets }
  leaked = [for user, password in var.secrets : "${user}:${password}"]
  ids    = random_pet.new[*].length
  open   = "${var.unset}!"
}
resource "aws_security_group" "a" {
  description = "size ${var.size}"
  dynamic "ingress" {
    for_each = local.ports
    iterator = rule
    content {
      from_port = rule.value
      dynamic "inner" {
        for_each = [rule.key]
        content { label = inner.value }
      }
    }
  }
  dynamic "egress" {
    for_each = var.secrets
    content { text = "${egress.key}${egress.value}" }
  }
}
`

func TestHoverGivesTheValueOfAnyExpressionInEachEnvironment(t *testing.T) {
	const secrets = "secrets = { s3cret = \"s3cret\" }\n"
	s := start(t, fileSet{"main.tf": expressionsText, "dev.tfvars": "size = 2\n" + secrets, "prod.tfvars": "size = 3\n" + secrets},
		object{"capabilities.textDocument.hover": object{}})
	s.Open("main.tf")
	for at, want := range map[string][]string{
		"+ 10":              {"This expression for dev: Known at plan time: 12", "for prod: Known at plan time: 13"},
		"description":       {`description for dev: Known at plan time: "size 2"`},
		"eu-west":           {`"eu-west-3"`},
		"upper":             {`upper(…): Known at plan time: "HTTPS"`},
		"port > 100":        {"80, 443"},
		"fixed":             {"fixed for dev: Known at plan time: 2"},
		"mixed":             {`{ "fixed" = 2, "hidden" = (not shown), "later" = (known after apply) }`},
		"random_pet.new.id": {"Known only after apply, because this plan creates that resource."},
		".length":           {"[2]"},
		"!":                 {"decided by var.unset", "is given when the plan runs"},
		`dynamic "ingress"`: {"http = 80"},
		"rule.value":        {"80, 443"},
		"inner.value":       {`"http", "https"`},
		"user}":             {"not shown"},
		"egress.key":        {"not shown"},
	} {
		mustContain(t, s.Hover("main.tf", at).Value, want...)
	}
	for _, at := range []string{"80,", "http ="} {
		if got := s.Hover("main.tf", at).Value; got != "" {
			t.Errorf("hover on %q: %s", at, got)
		}
	}
	for line, content := range strings.Split(expressionsText, "\n") {
		for character := range len(content) {
			params := s.Document("main.tf")
			params["position"] = lsptest.Position{Line: line, Character: character}
			var hover struct{ Contents lsptest.Markup }
			if s.Call("textDocument/hover", params, &hover); strings.Contains(hover.Contents.Value, "s3cret") {
				t.Fatalf("leaked at %q: %s", content[character:], hover.Contents.Value)
			}
		}
	}
}

func TestHoverTellsAHintBeyondItsDots(t *testing.T) {
	s := start(t, fileSet{"main.tf": strings.ReplaceAll(childText, "name", "arn")}, object{"initializationOptions": object{"hoverHasDiagnostics": true}})
	s.Open("main.tf")
	s.settle()
	hint := s.Shown()["main.tf"][0]
	params := s.Document("main.tf")
	for character, want := range map[int]bool{hint.Range.Start.Character: false, hint.Range.End.Character - 1: true} {
		params["position"] = lsptest.Position{Line: hint.Range.Start.Line, Character: character}
		var hover struct{ Contents lsptest.Markup }
		if s.Call("textDocument/hover", params, &hover); strings.Contains(hover.Contents.Value, "**fragile-input**") != want {
			t.Errorf("at character %d: %s", character, hover.Contents.Value)
		}
	}
}
