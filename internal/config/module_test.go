package config

import (
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

func TestBlocks(t *testing.T) {
	module := moduleOf("main.tf", `
resource "google_x" "a" {
  count      = 2
  provider   = google-beta.eu
  depends_on = [module.m, aws_b.legacy, f(x)]
  name       = "a"
  rule {}
  dynamic "tag" {}
  _ { for_each = "escaped" }
  connection {}
  provisioner "local-exec" {}
  lifecycle {
    enabled              = var.on
    ignore_changes       = [tags["k"], name]
    replace_triggered_by = [aws_b.legacy.id]
    precondition { condition = var.pre }
    postcondition { condition = self.post }
  }
}
data "aws_x" "a" {
  for_each = var.all
  provider = aws.by_region[each.key]
  lifecycle { ignore_changes = all }
}
ephemeral "random_password" "a" {}
module "m" {
  source    = "a/b/c"
  version   = "1.0.0"
  providers = { aws = aws.eu }
  input     = 1
}
module "n" { source = "./${var.which}" }
import {
  for_each = var.ids
  to       = google_x.a[each.key]
  id       = each.value
}
moved {
  from = google_x.old
  to   = google_x.a[0]
}
check "up" {
  data "http" "scoped" {}
}
from_the_future "x" {}
`)
	equal(t, "problems", describe(module.Problems), "")
	equal(t, "names", names(module), "data.aws_x.a ephemeral.random_password.a google_x.a google_x.a[each.key] module.m module.n")
	equal(t, "addressable", len(module.ByAddress), 5)

	managed, data, ephemeral, call, dynamicCall, imported := module.Blocks[0], module.Blocks[1], module.Blocks[2], module.Blocks[3], module.Blocks[4], module.Blocks[5]
	equal(t, "kinds", []BlockKind{managed.Kind, data.Kind, ephemeral.Kind, call.Kind, imported.Kind}, []BlockKind{Managed, Data, Ephemeral, Call, Import})
	equal(t, "providers", []string{managed.Provider, data.Provider, ephemeral.Provider}, []string{"google-beta", "aws", "random"})
	equal(t, "header", textAt(module, managed.Header), `resource "google_x" "a"`)
	equal(t, "body", contents(managed.Body), "for_each name rule{} dynamic{tag}")
	equal(t, "escaped for_each is no meta-argument", managed.ForEach == nil, true)
	equal(t, "count", written(module, managed.Count.Expr), "2")
	equal(t, "enabled", written(module, managed.Enabled.Expr), "var.on")
	equal(t, "depends_on", len(managed.DependsOn.Entries), 2)
	equal(t, "depends_on entry", textAt(module, managed.DependsOn.Entries[1].SourceRange()), "aws_b.legacy")
	equal(t, "ignored", []string{managed.IgnoreChanges[0][0].(hcl.TraverseAttr).Name, managed.IgnoreChanges[1][0].(hcl.TraverseAttr).Name}, []string{"tags", "name"})
	equal(t, "ignore all", []bool{managed.IgnoreAllChanges, data.IgnoreAllChanges}, []bool{false, true})
	equal(t, "conditions, provisioning, triggers", []int{len(managed.Conditions), len(managed.Provisioning), len(managed.ReplaceTriggeredBy)}, []int{2, 2, 1})
	equal(t, "call", []string{call.Source, call.Version, contents(call.Body), textAt(module, call.SourceRange)}, []string{"a/b/c", "1.0.0", "input", `"a/b/c"`})
	equal(t, "source that is not constant", dynamicCall.Source, "")
	equal(t, "import", []string{contents(imported.Body), written(module, imported.ForEach.Expr)}, []string{"id to", "var.ids"})
	equal(t, "move", textAt(module, module.Moves[0].To.SourceRange()), "google_x.a[0]")
	equal(t, "check data", module.CheckData[0].Address, "data.http.scoped")
}

func TestVariablesAndOutputs(t *testing.T) {
	module := moduleOf("main.tf", `
variable "plain" {}
variable "full" {
  type      = object({ a = optional(number, 1) })
  default   = null
  nullable  = false
  sensitive = "true"
  ephemeral = true
  validation { condition = var.full.a > 0 }
}
variable "bare" { type = list }
variable "invalid" { type = strin }
output "plain" { value = 1 }
output "full" {
  value      = 1
  type       = string
  sensitive  = true
  depends_on = [a.b]
  precondition { condition = true }
}
output "empty" {}
`)
	equal(t, "names", names(module), "output.empty! output.full output.plain var.bare var.full var.invalid! var.plain")
	equal(t, "problems", len(module.Problems), 2)
	for name, want := range map[string]cty.Type{
		"plain": cty.DynamicPseudoType, "bare": cty.List(cty.DynamicPseudoType),
		"full": cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a": cty.Number}, []string{"a"}),
	} {
		equal(t, "type of "+name, module.Variables[name].Type, want)
	}
	plain, full := module.Variables["plain"], module.Variables["full"]
	equal(t, "plain", []bool{plain.Nullable, plain.Sensitive, plain.Ephemeral, plain.Default != nil, plain.TypeDefaults != nil}, []bool{true, false, false, false, false})
	equal(t, "full", []bool{full.Nullable, full.Sensitive, full.Ephemeral, full.Default != nil, full.TypeDefaults != nil}, []bool{false, true, true, true, true})
	equal(t, "validation", written(module, full.Validations[0].Test), "var.full.a > 0")
	output := module.Outputs["full"]
	equal(t, "output types", []cty.Type{module.Outputs["plain"].Type, output.Type}, []cty.Type{cty.NilType, cty.String})
	equal(t, "output", []any{output.Sensitive, len(output.DependsOn.Entries), len(output.Conditions)}, []any{true, 1, 1})
}

func TestSettings(t *testing.T) {
	file := ParseFile(textFile("main.tf", `
terraform {
  required_version = ">= 1.3"
  backend "local" { path = "x.tfstate" }
  required_providers {
    aws    = { source = "Registry.OpenTofu.org/HashiCorp/AWS", version = ">= 4", configuration_aliases = [aws.eu] }
    gh     = { "source" = "integrations/github" }
    legacy = "~> 1.0"
  }
}
provider "aws" { version = "< 6" }
provider "tls" { version = "4.0.0" }
`))
	NewModule("/m", []*File{file}) // must leave the file as it was
	module := NewModule("/m", []*File{file})
	equal(t, "required version", textAt(module, module.RequiredVersions[0].Range), `">= 1.3"`)
	path, _ := constantString(module.Backend.Arguments["path"])
	equal(t, "backend", []string{module.Backend.Type, path}, []string{"local", "x.tfstate"})
	equal(t, "provider block", textAt(module, module.ProviderConfigs["aws"]), `provider "aws"`)
	for name, want := range map[string][]string{"aws": {">= 4", "< 6"}, "gh": nil, "legacy": {"~> 1.0"}, "tls": {"4.0.0"}} {
		var got []string
		for _, version := range module.RequiredProviders[name].Versions {
			got = append(got, version.Text)
		}
		equal(t, "constraints of "+name, got, want)
	}
	for name, want := range map[string]string{
		"aws": "hashicorp/aws", "gh": "integrations/github", "legacy": "hashicorp/legacy", "random": "hashicorp/random", "terraform": "builtin/terraform",
	} {
		equal(t, "address of "+name, module.ProviderAddress(name), want)
	}
	equal(t, "cloud", moduleOf("main.tf", "terraform {\n  cloud {}\n}\n").Backend.Type, "cloud")
}

func TestOverrides(t *testing.T) {
	module := load(`
-- z_override.tf.json --
{"resource": {"a_b": {"c": {"count": 3, "disk": {"size": 1}}}}}
-- main.tf --
terraform {
  required_version = "1.0.0"
  backend "s3" {}
}
provider "aws" {
  version = "1.0.0"
  region  = "a"
}
variable "v" {
  type    = string
  default = "base"
}
locals { l = 1 }
output "o" { value = 1 }
resource "a_b" "c" {
  count      = 1
  kept       = 1
  changed    = 1
  depends_on = [x.y]
  disk {}
  rule {}
  rule {}
  other {}
  lifecycle { ignore_changes = [kept] }
}
-- override.tf --
terraform {
  required_version = "2.0.0"
  backend "local" {}
}
provider "aws" {
  version = "2.0.0"
  default_tags {}
}
variable "v" { default = "over" }
locals { l = 2 }
output "o" { sensitive = true }
resource "a_b" "c" {
  count    = 2
  changed  = 2
  provider = aws.west
  dynamic "rule" {}
  lifecycle {
    enabled              = true
    replace_triggered_by = [x.y]
  }
}
`)
	equal(t, "problems", describe(module.Problems), "")
	block := module.ByAddress["a_b.c"]
	equal(t, "listed", module.Blocks[0] == block, true)
	equal(t, "count", []string{written(module, block.Count.Expr), block.Count.Range().Filename}, []string{"3", "/m/z_override.tf.json"})
	equal(t, "header", block.Header.Filename, "/m/main.tf")
	equal(t, "body", contents(block.Body), "changed disk kept other{} dynamic{rule}")
	equal(t, "earlier override", written(module, block.Body.Attributes["changed"].Expr), "2")
	equal(t, "syntax", written(module, block.Syntax.Body.Attributes["count"].Expr), "1")
	equal(t, "kept", []any{len(block.DependsOn.Entries), len(block.IgnoreChanges), block.Enabled != nil, len(block.ReplaceTriggeredBy)}, []any{1, 1, false, 0})
	equal(t, "variable", []any{module.Variables["v"].Type, written(module, module.Variables["v"].Default)}, []any{cty.String, `"over"`})
	equal(t, "local", written(module, module.Locals["l"].Expr), "2")
	equal(t, "output", []any{module.Outputs["o"].Sensitive, written(module, module.Outputs["o"].Expr)}, []any{true, "1"})
	equal(t, "settings", []any{len(module.RequiredVersions), module.RequiredVersions[0].Text, module.Backend.Type}, []any{1, "2.0.0", "local"})
	equal(t, "provider", module.RequiredProviders["aws"].Versions[0].Text, "2.0.0")
	equal(t, "provider's arguments", contents(module.ProviderBodies["aws"][0]), "region version default_tags{}")
	equal(t, "chosen provider", written(module, block.ProviderExpr), "aws.west")
}

func TestModuleProblems(t *testing.T) {
	for _, test := range []struct{ archive, names, problem string }{
		{"-- a.tf --\nvariable \"v\" {}\n-- b.tf --\nvariable \"v\" {}", "var.v", "var.v is already declared at a.tf:1"},
		{"-- a.tf --\nlocals { a = 1 }\nlocals { a = 2 }", "local.a", "2: local.a is already declared"},
		{"-- a.tf --\ndata \"a\" \"b\" {}\ndata \"a\" \"b\" {}", "data.a.b", "2: data.a.b is already declared"},
		{"-- a.tf --\nresource \"a\" {}", "", "a resource block takes two labels"},
		{"-- a.tf --\nvariable \"v\" { sensitive = tru }", "var.v!", "sensitive must be true or false"},
		{"-- a.tf --\nvariable \"v\" { type = \"string\" }", "var.v!", "Terraform 0.11 syntax"},
		{"-- a.tf --\nmodule \"m\" { depends_on = [\"a.b\"] }", "module.m!", "Terraform 0.11 syntax"},
		{"-- a.tf --\nresource \"a\" \"b\" {\nlifecycle { ignore_changes = [\"tags\"] }\n}", "a.b!", "Terraform 0.11 syntax"},
		{"-- a.tf --\nmoved {}", "", "needs an address"},
		{"-- a.tf --\nimport {}", "", "needs a to argument"},
		{"-- override.tf --\nmodule \"m\" {}", "", "module.m overrides nothing"},
		{"-- a.tf --\nmodule \"m\" {}\n-- override.tf --\nmodule \"m\" { depends_on = [a.b] }", "module.m", "depends_on cannot be overridden"},
		{"-- a.tf --\nmodule \"m\" {}\n-- override.tf --\nmodule \"m\" { count = }", "module.m!", "syntax error"},
	} {
		module := load(test.archive)
		if got := describe(module.Problems); len(module.Problems) != 1 || !strings.Contains(got, test.problem) || names(module) != test.names {
			t.Errorf("%s\ndeclares %q with problems %q, want %q and %q", test.archive, names(module), got, test.names, test.problem)
		}
	}
	unreadable := NewModule("/m", []*File{UnreadableFile("/m/a.tf", errors.New("permission denied"))})
	equal(t, "unreadable", describe(unreadable.Problems), "1: permission denied")
}

func TestSelectFiles(t *testing.T) {
	all := strings.Fields("b.tofu b.tf a.tf b.tf.json c.tf.json c.tofu.json d.tofu .hidden.tf .#a.tf #a.tf# a.tf~ a.tfvars x.json a.tftest.hcl")
	equal(t, "Terraform", SelectFiles(all, false), strings.Fields("a.tf b.tf b.tf.json c.tf.json"))
	equal(t, "OpenTofu", SelectFiles(all, true), strings.Fields("a.tf b.tf.json b.tofu c.tofu.json d.tofu"))
	for path, want := range map[string]bool{"/m/override.tf": true, "a_override.tofu.json": true, "nooverride.tf": false, "/a_override/a.tf": false} {
		equal(t, "IsOverride "+path, IsOverride(path), want)
	}
}

func TestScanCalls(t *testing.T) {
	for text, want := range map[string]string{
		typical(t): "./app",
		"\uFEFFmodule \"a\" { source = \"../a\" }\r\nmodule b {\r\n x = { source = \"./no\" }\r\n source=(\"..\\\\b\")\r\n}": "../a ../b",
		`{"module": {"a": {"source": "./a"}, "b": {"source": "x/y/z", "in": {"source": "./no"}}}}`:                           "./a",
		"module \"a\" {\n  x = [\n  source = \"./half-typed\"\n}\nmodule \"b\" {\n  source = \"./b\"\n}\n":                   "./b ./half-typed",
		"/* module \"a\" { source = \"./a\" } */\nmodule \"b\" {\n  # source = \"./b\"\n  source = \"x/y/z\"\n}\n":           "",
		"resource \"a\" \"module\" { source = \"./file\" }\nmodule \"a\" { source = \"./${var.a}\" }\n":                      "",
	} {
		equal(t, text, strings.Join(ScanCalls([]byte(text)), " "), want)
	}
}

func TestSourcesInLocalValues(t *testing.T) {
	for source, want := range map[string]string{
		`local.base`: "../modules", `"${local.base}/${local.names.net}"`: "../modules/network",
		`local.loop`: "", `local.input`: "", `local.absent`: "", `local.names`: "",
	} {
		module := moduleOf("main.tf", `
locals {
  base  = "../modules"
  names = { net = "network" }
  loop  = "./${local.loop}"
  input = "./${var.which}"
}
module "m" { source = `+source+` }`)
		equal(t, source, []string{module.ByAddress["module.m"].Source, module.Blocks[0].Source}, []string{want, want})
	}
}
