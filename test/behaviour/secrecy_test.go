package behaviour

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
	"tfknown-ls/test/example"
)

// Every secret has one of these in it, in either case.
var secrets = []string{"hush", "7351"}

const secretState = `
# terraform.tfstate
{"version": 4, "resources": [
  {"mode": "managed", "type": "random_pet", "name": "p", "instances": [{"attributes": {"id": "hush-id", "length": 2, "separator": "-"}}]},
  {"mode": "managed", "type": "random_integer", "name": "n", "instances": [{"attributes": {"id": "7351", "min": 1, "max": 9999, "result": 7351}}]},
  {"mode": "managed", "type": "random_id", "name": "old", "instances": [{"index_key": "hush-key", "attributes": {"id": "hush", "byte_length": 2}}]},
  {"mode": "managed", "type": "terraform_data", "name": "d", "instances": [{"attributes": {"id": "hush",
    "input": {"value": "hush-old", "type": "string"}, "output": {"value": "hush-old", "type": "string"}}}]}
]}`

const fromState = `
resource "random_pet" "p" {}
resource "random_integer" "n" {
  min = 1
  max = 9999
}
locals {
  text   = random_pet.p.id
  number = random_integer.n.result
}
`

const fromSensitiveVariables = `
variable "text" { sensitive = true }
variable "number" { sensitive = true }
locals {
  text   = var.text
  number = var.number
}
# terraform.tfvars
text   = "hush-value"
number = 7351
`

const fromFile = `
locals {
  outputs = jsondecode(%s).outputs
  text    = local.outputs.text.value
  number  = local.outputs.number.value
}
`

const copiedState = `
# copy.json
{"version": 4, "serial": 1, "lineage": "x", "outputs": {"text": {"value": "hush-value"}, "number": {"value": 7351}}}`

// uses puts local.text and local.number wherever a value could come to be printed.
const uses = `
# uses.tf
locals {
  upper    = upper(local.text)
  template = "a-${local.text}"
  keys     = keys({ (local.text) = 1 })
  encoded  = jsonencode({ a = [local.text] })
  tried    = try(local.text, "")
  looped   = [for part in split("-", local.text) : part]
  by_key   = [for key, _ in { (local.text) = 1 } : key]
  sum      = local.number + 0
  missing  = { a = 1 }[local.text]
  looked   = lookup({ a = 1 }, local.text)
  parsed   = tonumber(local.text)
  network  = cidrhost(local.text, 1)
  matched  = regex(local.text, "a")
  read     = file(local.text)
  repeated = { for x in [1, 2] : local.text => x }
  rendered = templatestring(local.source, { x = local.text })
  source   = "$${x}"
}
variable "env" { type = string }
resource "random_pet" "new" {}
resource "terraform_data" "keyed" {
  for_each = toset([local.text])
  input    = each.key
}
resource "terraform_data" "counted" { count = local.number }
resource "terraform_data" "negative" { count = -local.number }
resource "terraform_data" "fraction" { count = local.number + 0.5 }
resource "terraform_data" "text" { count = local.text }
resource "terraform_data" "scalar" { for_each = local.text }
resource "terraform_data" "missing" { count = local.missing }
resource "terraform_data" "parsed" { count = local.parsed }
resource "terraform_data" "compared" { count = var.env == local.text ? length(random_pet.new.id) : 0 }
resource "terraform_data" "indexed" { count = length(terraform_data.keyed[local.text].id) }
data "aws_region" "keyed" {
  for_each   = toset([local.text])
  depends_on = [terraform_data.keyed]
}
output "whole" { value = terraform_data.keyed }
module "m" {
  source   = "./m"
  for_each = toset([local.text])
  name     = each.key
}
module "plain" {
  source = "./m"
  name   = local.text
}
# m/main.tf
variable "name" { type = string }
resource "random_pet" "new" { prefix = var.name }
resource "terraform_data" "a" { count = length(random_pet.new.id) }
resource "terraform_data" "b" { for_each = { (var.name) = 1 } }
output "name" { value = var.name }
`

const changedObjects = `
resource "random_id" "renamed" { byte_length = 2 }
resource "terraform_data" "d" { input = "new" }
resource "terraform_data" "a" { count = length(random_id.renamed.hex) }
resource "terraform_data" "b" { count = length(terraform_data.d.output) }
output "d" { value = terraform_data.d.id }
`

func TestSecretsAreNeverShown(t *testing.T) {
	for name, text := range map[string]string{
		"values from state":   fromState + uses + secretState,
		"sensitive variables": fromSensitiveVariables + uses,
		"changed objects":     changedObjects + secretState,
		"a damaged state":     changedObjects + strings.Replace(secretState, `"hush-id"`, `hush-id`, 1),
		"a value of the wrong type": `variable "n" {
  type      = number
  sensitive = true
}
resource "terraform_data" "a" { count = var.n }
# terraform.tfvars
n = "hush"`,
		"a value without quotes":      strings.Replace(fromSensitiveVariables, `"hush-value"`, `hush`, 1) + uses,
		"an interpolation in a value": strings.Replace(fromSensitiveVariables, `"hush-value"`, `"a${hush}b"`, 1) + uses,
		"a call in a value":           strings.Replace(fromSensitiveVariables, `"hush-value"`, `hush(1)`, 1) + uses,
		"a value like a heredoc":      strings.Replace(fromSensitiveVariables, `"hush-value"`, `<<hush`, 1) + uses,
		"a half-typed flag":           strings.ReplaceAll(fromSensitiveVariables, `= true`, `= tru`) + uses,
		"a misspelt flag":             strings.ReplaceAll(fromSensitiveVariables, `sensitive =`, `sensitiv =`) + uses,
		"a state read as a file":      fmt.Sprintf(fromFile, `file("copy.json")`) + uses + copiedState,
		"a state read as base64":      fmt.Sprintf(fromFile, `base64decode(filebase64("copy.json"))`) + uses + copiedState,
		"a state read as a template":  fmt.Sprintf(fromFile, `templatefile("copy.json", {})`) + uses + copiedState,
		"a broken tfvars file":        strings.Replace(fromSensitiveVariables, `"hush-value"`, `hush value`, 1) + uses,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := example.Parse(text).Files
			dir := example.Write(t, files)
			for _, format := range []string{"text", "json", "sarif", "github"} {
				keepsSecrets(t, dir, format, example.Run(t, dir, "check", "--format", format))
			}
			analysed, err := workspace.New(unit.Options{Folders: []string{dir}}).Analyze(t.Context(), unit.Root{Dir: dir})
			if err != nil || len(analysed.Sites) == 0 {
				t.Fatalf("no sites: %v", err)
			}
			for _, site := range analysed.Sites {
				keepsSecrets(t, dir, "a site", fmt.Sprint(site))
			}
			for file, text := range files {
				if !strings.HasSuffix(file, ".tf") {
					continue
				}
				for _, word := range names.FindAllStringIndex(text, -1) {
					keepsSecrets(t, dir, "a hover", fmt.Sprint(example.Inspect(t, dir, file, word[0])))
				}
			}
		})
	}
}

// names matches the declarations and references that have a hover.
var names = regexp.MustCompile(`(?m)\b\w+ += |^(variable|output|data) |\b(local|var|terraform_data)\.`)

// fingerprint matches a hash, which may have the digits of a secret by chance.
var fingerprint = regexp.MustCompile(`[0-9a-f]{16,}`)

// movedFrom matches the one place for an instance key from the state: a moved block needs the old address.
var movedFrom = regexp.MustCompile(`from = [\w.]+\[.*?\]`)

func keepsSecrets(t *testing.T, dir, what, output string) {
	t.Helper()
	output = movedFrom.ReplaceAllString(output, "")
	for line := range strings.Lines(fingerprint.ReplaceAllString(strings.ReplaceAll(output, dir, ""), "")) {
		for _, secret := range secrets {
			if strings.Contains(strings.ToLower(line), secret) {
				t.Errorf("%s shows a secret: %s", what, line)
			}
		}
	}
}
