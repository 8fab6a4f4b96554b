package workspace

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/diag"
)

// The proof judges only count and for_each, so these edits would pass it and still be wrong.
func TestFixesThatWouldChangeTheMeaningAreNotOffered(t *testing.T) {
	const (
		app   = "-- app/main.tf --\nresource \"random_pet\" \"a\" {}\n"
		build = `
resource "null_resource" "build" {
  provisioner "local-exec" { command = "mkdir dist" }
}
`
		countsFile = `
resource "terraform_data" "a" { count = length(data.local_file.out.content) }
`
	)
	readsFileAfter := func(dependency string) string {
		return `
data "local_file" "out" {
  filename   = "dist/out"
  depends_on = [` + dependency + `]
}` + countsFile
	}
	for name, test := range map[string]struct{ files, refused string }{
		"a folder that a provisioner makes": {app + build + `
data "archive_file" "z" {
  type        = "zip"
  source_dir  = "dist"
  output_path = "z.zip"
  depends_on  = [null_resource.build]
}
resource "terraform_data" "a" { count = data.archive_file.z.output_md5 != "" ? 1 : 0 }`, "remove-depends-on"},
		"a provisioner behind a pause": {app + build + `
resource "time_sleep" "pause" { depends_on = [null_resource.build] }` + readsFileAfter("time_sleep.pause"), "remove-depends-on"},
		"a provisioner in a module": {app + `
module "build" { source = "../build" }` + readsFileAfter("module.build") + "-- build/main.tf --" + build, "remove-depends-on"},
		"a file that another type writes": {app + `
resource "local_sensitive_file" "out" {
  filename = "dist/out"
  content  = "a"
}` + readsFileAfter("local_sensitive_file.out"), "remove-depends-on"},
		"a program": {app + `
data "external" "out" {
  program    = ["list"]
  depends_on = [random_pet.a]
}
resource "terraform_data" "a" { for_each = data.external.out.result }`, "remove-depends-on"},
		"another reader in the module that waits": {app + build + `
module "m" {
  source     = "../m"
  depends_on = [null_resource.build]
}
-- m/main.tf --
data "aws_partition" "this" {}
data "local_file" "out" { filename = "dist/out" }
resource "terraform_data" "a" { count = data.aws_partition.this.partition == "aws" ? 1 : 0 }`, "remove-depends-on"},
		"each.key in an override in JSON": {app + `
resource "terraform_data" "keyed" { for_each = toset([random_pet.a.id]) }
-- app/override.tf.json --
{"resource": {"terraform_data": {"keyed": {"input": "${each.key}"}}}}`, "static-keys"},
		"each.key in the override of a reader": {app + `
resource "terraform_data" "a" { for_each = toset([random_pet.a.id]) }
resource "terraform_data" "b" { for_each = terraform_data.a }
-- app/override.tf --
resource "terraform_data" "b" { input = each.key }`, "static-keys"},
		"keys from another branch": {app + `
variable "own" { default = true }
resource "terraform_data" "a" {
  for_each = var.own ? { for id in [random_pet.a.id] : id => id } : { shared = "other" }
  input    = each.key
}`, "static-keys"},
		"a loop's key over what may be a map for other callers": {app + `
module "m" {
  source = "../m"
  ids    = toset([random_pet.a.id])
}
-- m/main.tf --
variable "ids" {}
resource "terraform_data" "a" { for_each = { for k, v in var.ids : v => upper(k) } }`, "static-keys"},
		"a flag that other inputs would contradict": {testsForNull + `
-- app/main.tf --
variable "wanted" { default = true }
module "key" {
  source   = "../key"
  settings = { create = var.wanted }
}
module "store" {
  source = "../store"
  key_id = module.key.id
}
-- key/main.tf --
variable "settings" { type = object({ create = optional(bool, true) }) }
resource "random_pet" "key" { count = var.settings.create ? 1 : 0 }
output "id" { value = one(random_pet.key[*].id) }`, "add-flag-variable"},
		"the keys of another caller": {app + `
module "new" {
  source = "../m"
  ids    = [random_pet.a.id]
}
module "old" {
  source = "../m"
  ids    = ["old"]
}
-- m/main.tf --
variable "ids" { type = list(string) }
resource "terraform_data" "a" { for_each = toset(var.ids) }`, "static-keys"},
		"one of two blocks that a cause breaks": {app + `
module "m" {
  source = "../m"
  ids    = [random_pet.a.id]
}
-- m/main.tf --
variable "ids" { type = list(string) }
resource "terraform_data" "a" { for_each = toset(var.ids) }
resource "terraform_data" "b" { for_each = toset(var.ids) }
output "first" { value = terraform_data.b[var.ids[0]] }`, "static-keys"},
		"a term that guards the next one": {app + `
terraform { required_version = ">= 1.0" }
variable "acl" { default = { on = false } }
locals { wanted = var.acl != null ? random_pet.a.id != "" : false }
resource "terraform_data" "a" { count = local.wanted && var.acl.on ? 1 : 0 }`, "short-circuit"},
		"an element that an instance may lack": {app + `
resource "random_shuffle" "a" {
  count = 1
  input = ["a"]
}
resource "terraform_data" "a" { count = try(random_shuffle.a[0].result[0], null) != null ? 1 : 0 }`, "use-known-value"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newTree(t, test.files).offers("app", newest)
			if finding := o.findings()[0]; !finding.FailsPlan() {
				t.Fatalf("the first finding is %s", finding.Message)
			}
			if ids := o.ids(); slices.Contains(ids, test.refused) {
				t.Errorf("the offers are %v", ids)
			}
		})
	}
}

func TestFixesKeepTheMeaningOrSayWhatTheyAssume(t *testing.T) {
	makesKey := func(arguments, module string) string {
		return testsForNull + `
-- app/main.tf --
variable "wanted" { default = true }
module "key" {
  source = "../key"
  ` + arguments + `
}
module "store" {
  source = "../store"
  key_id = module.key.id
}
-- key/main.tf --
output "id" { value = one(random_pet.key[*].id) }
` + module
	}
	const byFlag = `resource "random_pet" "key" { count = var.create ? 1 : 0 }`
	for name, test := range map[string]struct {
		files, engine, id, file, text, says string
		safe                                bool
	}{
		"a flag that the module converts and defaults": {
			files: makesKey("create = var.wanted", "variable \"create\" {\n type = bool\n default = true\n nullable = false\n}\n"+byFlag),
			id:    "add-flag-variable", text: "has_key_id = coalesce(tobool(var.wanted), true)\n",
		},
		"a number of instances": {
			files: makesKey("copies = var.wanted ? 1 : 0", "variable \"copies\" {}\nresource \"random_pet\" \"key\" { count = var.copies }"),
			id:    "add-flag-variable", text: "has_key_id = (var.wanted ? 1 : 0) > 0\n",
		},
		"a condition in a part of an input": {
			files: makesKey("settings = { create = var.wanted }", "variable \"settings\" {}\n"+strings.Replace(byFlag, "var.", "var.settings.", 1)),
			id:    "add-flag-variable", text: "has_key_id = var.wanted\n",
		},
		"the same, wrapped": {
			files: makesKey("settings = { create = var.wanted }", "variable \"settings\" {}\n"+strings.Replace(byFlag, "var.", "var.settings.", 1)),
			id:    "wrap-in-object", text: "var.wanted ? { id = module.key.id } : null\n",
		},
		"a condition that the caller cannot say": {
			files: makesKey("", "data \"aws_region\" \"this\" {}\nresource \"random_pet\" \"key\" { count = data.aws_region.this.name == \"a\" ? 0 : 1 }"),
			id:    "add-flag-variable", text: "has_key_id = true\n", says: "assumes that module.key.id always has a value",
		},
		"a test that was the only ordering": {files: `
-- app/main.tf --
variable "wanted" { default = true }
resource "random_pet" "a" {}
locals { id = var.wanted ? random_pet.a.id : null }
resource "terraform_data" "a" { count = local.id != null ? 1 : 0 }`,
			id: "use-known-value", text: "count = var.wanted ? 1 : 0", says: "no longer waits for random_pet.a",
		},
		"text that && made a boolean of": {files: `
-- app/main.tf --
variable "settings" { default = null }
locals { on = var.settings != null && var.settings.on }
resource "terraform_data" "a" { count = local.on == true ? 1 : 0 }`,
			engine: "terraform-1.5.7", id: "short-circuit", text: "var.settings != null ? tobool(var.settings.on) : false", safe: true,
		},
		"a null that breaks a local too": {files: `
-- app/main.tf --
variable "salted" {
  type    = bool
  default = null
}
resource "terraform_data" "a" { count = var.salted ? 1 : 0 }
locals { label = var.salted ? "salted" : "plain" }`,
			id: "guard-null", text: `label = coalesce(var.salted, false) ? "salted"`,
		},
		"a count that an override replaces": {files: testsForNull + passesNewID + `
-- store/more.tf --
resource "terraform_data" "log" {
  count = var.key_id != null ? 1 : 0
  input = var.key_id
}
-- store/override.tf --
resource "terraform_data" "log" { count = 1 }`,
			id: "wrap-in-object", file: "store/more.tf", text: "input = var.key_id == null ? null : var.key_id.id\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newTree(t, test.files).offers("app", cmp.Or(test.engine, newest))
			if got := o.apply(test.id).text(cmp.Or(test.file, "app/main.tf")); !strings.Contains(got, test.text) {
				t.Errorf("want %q in:\n%s", test.text, got)
			}
			fixes := o.first()
			offered := fixes[slices.IndexFunc(fixes, func(offered diag.Fix) bool { return offered.ID == test.id })]
			equal(t, "safe", offered.Safe, test.safe)
			if !strings.Contains(offered.Title, test.says) || test.says == "" && strings.Contains(offered.Title, "assumes") {
				t.Errorf("the title is %q", offered.Title)
			}
		})
	}
}
