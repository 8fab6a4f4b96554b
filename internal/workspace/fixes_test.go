package workspace

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/fix"
	"tfknown-ls/internal/analysis/fix/recipes"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/unit"
)

var updateFixes = flag.Bool("update-fixes", false, "rewrite the golden files of the fixes")

const fixCases = "../../testdata/cases/fixes"

// offers is a tree of files with the findings of one of its roots.
type offers struct {
	tree
	snapshot *Snapshot
	root     unit.Root
}

func (f tree) offers(root, engine string) offers {
	options := unit.Options{Folders: []string{f.dir}, Engine: must(dialect.Parse(engine))}
	return offers{f, New(options), unit.Root{Dir: f.path(root)}}
}

func caseOffers(t *testing.T, c *casefile.Case, engine string) offers {
	t.Helper()
	files := tree{t, t.TempDir()}
	files.check(c.Files.Visible().Extract(files.dir))
	o := files.offers(".", engine)
	options := o.snapshot.Options()
	options.Roots = options.Folders
	o.snapshot = New(options)
	return o
}

func (o offers) findings() []diag.Finding {
	return must(o.snapshot.Analyze(o.t.Context(), o.root)).Findings
}

// first lists the fixes for the first finding.
func (o offers) first() []diag.Fix {
	o.t.Helper()
	findings := o.findings()
	if len(findings) == 0 {
		o.t.Fatal("there is no finding to fix")
	}
	return o.snapshot.WithFixes(o.t.Context(), o.root, findings[0]).Fixes
}

func (o offers) ids() []string {
	var ids []string
	for _, offered := range o.first() {
		ids = append(ids, offered.ID)
	}
	return ids
}

// apply makes the first finding's fix of some id.
func (o offers) apply(id string) offers {
	o.t.Helper()
	fixes := o.first()
	i := slices.IndexFunc(fixes, func(offered diag.Fix) bool { return offered.ID == id })
	if i < 0 {
		o.t.Fatalf("%s is not among %v", id, o.ids())
	}
	o.snapshot = must(o.snapshot.WithEdits(fixes[i].Edits))
	return o
}

func (o offers) text(name string) string { return string(must(o.snapshot.File(o.path(name))).Bytes()) }

// diff shows a fix, and checks that it leaves formatted files formatted.
func (o offers) diff(offered diag.Fix) string {
	edited := o
	edited.snapshot = must(o.snapshot.WithEdits(offered.Edits))
	var names []string
	for _, edit := range offered.Edits {
		names = append(names, o.name(edit.Range.Filename))
	}
	var text strings.Builder
	for _, name := range slices.Compact(names) {
		before, after := o.text(name), edited.text(name)
		equal(o.t, offered.ID+" formats "+name, after, string(hclwrite.Format([]byte(after))))
		unified := must(udiff.ToUnified(name, name, before, udiff.Lines(before, after), 0))
		for line := range strings.Lines(unified) {
			if !strings.HasPrefix(line, "@@") && !strings.HasPrefix(line, "+++") {
				text.WriteString(line)
			}
		}
	}
	return text.String()
}

// failingEngine is the newest Terraform that refuses a case.
func failingEngine(c *casefile.Case) string {
	for _, engine := range slices.Backward(c.Engines()) {
		if outcomes, _ := c.Outcomes(engine); len(outcomes) > 0 && strings.HasPrefix(engine, "terraform") {
			return engine
		}
	}
	return casefile.FixEngine
}

func TestFixesMatchTheGoldenFiles(t *testing.T) {
	for _, c := range must(casefile.Collect(fixCases)) {
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			o := caseOffers(t, c, failingEngine(c))
			var got strings.Builder
			for _, finding := range o.findings() {
				fmt.Fprintf(&got, "== %s at %s\n\n", finding.Code, finding.Address)
				fixes := o.snapshot.WithFixes(t.Context(), o.root, finding).Fixes
				last := len(fixes) - 1
				if last < 0 || fixes[last].ID != diag.Suppress || fixes[last].Safe {
					t.Fatalf("the fixes for %s do not end with an unsafe suppress", finding.Address)
				}
				suppressed := o
				suppressed.snapshot = must(o.snapshot.WithEdits(fixes[last].Edits))
				if slices.ContainsFunc(suppressed.findings(), func(other diag.Finding) bool {
					return other.Address == finding.Address
				}) {
					t.Errorf("suppress leaves the finding at %s", finding.Address)
				}
				for _, patch := range o.snapshot.WithFixes(t.Context(), o.root, finding).UpstreamFixes {
					fmt.Fprintf(&got, "upstream %s: %s\n%s\n%s\n", patch.ID, patch.Title, patch.Report, patch.Patch)
				}
				for _, offered := range fixes[:last] {
					fmt.Fprintf(&got, "%s, safe=%t: %s\n%s\n", offered.ID, offered.Safe, offered.Title, o.diff(offered))
					equal(t, "whether the title tells an effect: "+offered.Title, strings.Contains(offered.Title, ": "), !offered.Safe)
				}
			}
			golden := strings.TrimSuffix(c.Path, ".txtar") + ".golden"
			if *updateFixes {
				o.check(os.WriteFile(golden, []byte(got.String()), 0o644))
			}
			equal(t, golden, got.String(), strings.ReplaceAll(string(must(os.ReadFile(golden))), "\r\n", "\n"))
			for _, id := range c.Header("fix") {
				if !strings.Contains(got.String(), "\n"+id+", ") {
					t.Errorf("%s is not offered", id)
				}
			}
		})
	}
}

func TestEveryFixHasACaseAndIsDocumented(t *testing.T) {
	asked := []string{recipes.UpgradeModule.ID} // it needs a module cache, so it has a test of its own
	for _, c := range must(casefile.Collect(fixCases)) {
		asked = append(asked, c.Header("fix")...)
	}
	slices.Sort(asked)
	equal(t, "ids that cases ask for", slices.Compact(asked), recipeIDs())
	page := string(must(os.ReadFile("../../docs/fixes.md")))
	for _, id := range append(recipeIDs(), diag.Suppress) {
		if !strings.Contains(page, "| `"+id+"` |") {
			t.Errorf("docs/fixes.md has no row for %s", id)
		}
	}
}

const (
	newest       = casefile.FixEngine
	testsForNull = `
-- store/main.tf --
variable "key_id" {
  type    = string
  default = null
}

resource "terraform_data" "grant" {
  count = var.key_id != null ? 1 : 0
  input = var.key_id
}
`
	passesNewID = `
-- app/main.tf --
resource "random_pet" "key" {}

module "store" {
  source = "../store"
  key_id = random_pet.key.id
}
`
)

func TestFixesOffered(t *testing.T) {
	const all = "assert-not-null add-flag-variable wrap-in-object suppress"
	for name, test := range map[string]struct{ files, engine, want string }{
		"plain": {testsForNull + passesNewID, newest, all},
		"an engine without refinements": {testsForNull + passesNewID, "terraform-1.5.7",
			"add-flag-variable wrap-in-object suppress"},
		"a module that allows such an engine": {testsForNull + passesNewID + `
-- app/versions.tf --
terraform {
  required_version = ">= 1.0"
}`, newest, all},
		"a splat that tests for null": {strings.Replace(testsForNull, "var.key_id != null ? 1 : 0", "length(var.key_id[*])",
			1) + passesNewID,
			newest, "assert-not-null suppress"},
		"another caller in JSON": {testsForNull + passesNewID + `
-- other/main.tf.json --
{"module": {"store": {"source": "../store", "key_id": "k"}}}`, newest, "assert-not-null add-flag-variable suppress"},
		"a use in JSON": {testsForNull + passesNewID + `
-- store/outputs.tf.json --
{"output": {"id": {"value": "${var.key_id}"}}}`, newest, "assert-not-null add-flag-variable suppress"},
		"a downloaded module": {strings.Replace(testsForNull, "store/", "app/.terraform/modules/store/", 1) +
			strings.Replace(passesNewID, "../store", "example.com/acme/store/aws", 1) + `
-- app/.terraform/modules/modules.json --
{"Modules": [{"Key": "store", "Source": "example.com/acme/store/aws", "Dir": ".terraform/modules/store"}]}`, newest, "assert-not-null suppress"},
		"a failure in JSON": {`
-- app/main.tf.json --
{"resource": {"terraform_data": {"a": {"for_each": ["a"]}}}}`, newest, ""},
		"a status that is compared with a keyword": {`
-- app/main.tf --
resource "random_password" "key" { length = 1 }
module "store" {
  source = "../store"
  state  = random_password.key.result
}
-- store/main.tf --
variable "state" { type = string }
resource "terraform_data" "a" { count = var.state == "a" ? 1 : 0 }`, newest, "suppress"},
		"a data source that waits for what it reads": {`
-- app/main.tf --
resource "local_file" "names" {
  filename = "names"
  content  = "a"
}
data "local_file" "names" {
  filename   = "names"
  depends_on = [local_file.names]
}
resource "terraform_data" "a" { count = length(data.local_file.names.content) }`, newest, "suppress"},
		"a null that means no count": {`
-- app/main.tf --
locals { single = true }
resource "terraform_data" "a" { count = local.single ? null : 0 }`, newest, "suppress"},
		"an empty string that compact is there to drop": {`
-- app/main.tf --
resource "random_pet" "a" {}
module "m" {
  source = "../m"
  ids    = [random_pet.a.id, ""]
}
-- m/main.tf --
variable "ids" { type = list(string) }
resource "terraform_data" "a" { count = length(compact(var.ids)) }`, newest, "suppress"},
		"a comment in what would be rewritten": {`
-- app/main.tf --
resource "random_pet" "a" {}
resource "terraform_data" "a" {
  count = length(compact([
    random_pet.a.id, # keep me
    "",
  ]))
}`, newest, "suppress"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "fixes", strings.Join(newTree(t, test.files).offers("app", test.engine).ids(), " "), test.want)
		})
	}
}

func TestANullFlagWithoutADefaultIsNotGuessedSafely(t *testing.T) {
	best := newTree(t, `
-- app/main.tf --
variable "enabled" { default = null }
resource "terraform_data" "a" { count = var.enabled ? 1 : 0 }
`).offers("app", newest).first()[0]
	equal(t, "id", best.ID, "guard-null")
	equal(t, "safe", best.Safe, false)
}

func TestAFixMustNotHarmAnotherRoot(t *testing.T) {
	const files = `
-- app/main.tf --
resource "random_pet" "a" {}
module "m" {
  source   = "../m"
  settings = { ids = { a = random_pet.a.id } }
}
-- m/main.tf --
variable "settings" { type = any }
resource "terraform_data" "a" { for_each = try(var.settings.ids, {}) }
`
	const passesNull = `
-- other/main.tf --
module "m" {
  source   = "../m"
  settings = null
}
`
	equal(t, "alone", newTree(t, files).offers("app", newest).ids(), []string{"try-to-lookup", "suppress"})
	equal(t, "with a caller that needs the try", newTree(t, files+passesNull).offers("app", newest).ids(), []string{"suppress"})
}

func TestAFixMayUncoverTheFailureBehindIt(t *testing.T) {
	o := newTree(t, testsForNull+`
-- app/main.tf --
resource "random_pet" "key" {}
module "store" {
  source   = "../store"
  for_each = toset([random_pet.key.id])
  key_id   = each.key
}
`).offers("app", newest).apply("static-keys").apply("assert-not-null")
	equal(t, "findings", len(o.findings()), 0)
}

func TestAnInterfaceFixReachesCallersOutsideTheFolder(t *testing.T) {
	files := newTree(t, testsForNull+passesNewID+`
-- .git/HEAD --
-- other/main.tf --
variable "key" { type = string }
module "store" {
  source = "../store"
  key_id = var.key
}
`)
	o := files.offers("app", newest)
	o.snapshot = New(unit.Options{Folders: []string{files.path("app")}})
	got := o.apply("wrap-in-object").text("other/main.tf")
	if !strings.Contains(got, "key_id = var.key != null ? { id = var.key } : null\n") {
		t.Errorf("the other caller is now:\n%s", got)
	}
}

func TestFixesKeepTheBytesAroundThem(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	const untidy = "resource \"random_pet\"   \"key\" {\n    length=2\n}\n\n"
	files := newTree(t, testsForNull)
	files.write("app/main.tf",
		windows(untidy+"module \"store\" {\n  source = \"../store\"\n  key_id = random_pet.key.id # é\n}"))
	o := files.offers("app", newest)

	equal(t, "with a flag", o.apply("add-flag-variable").text("app/main.tf"),
		windows(untidy+"module \"store\" {\n  source     = \"../store\"\n  key_id     = random_pet.key.id # é\n  has_key_id = true\n}"))
	suppressed := o.apply(diag.Suppress)
	equal(t, "suppressed", suppressed.text("app/main.tf"),
		windows(untidy+"module \"store\" {\n  source = \"../store\"\n  # tfknown:ignore unknown-count TODO: say why\n  key_id = random_pet.key.id # é\n}"))
	equal(t, "findings", len(suppressed.findings()), 0)
}

func TestFixesForHints(t *testing.T) {
	const takesSet = `
-- store/main.tf --
variable "key_ids" {
  type = set(string)
}

resource "terraform_data" "grant" {
  for_each = var.key_ids
}
`
	const countsWithNull = `
-- .tfknown.hcl --
severity = { nullable-input = "hint" }
-- store/main.tf --
variable "copies" {
  type    = number
  default = 1
}

resource "terraform_data" "copy" {
  count = var.copies
}
`
	for id, test := range map[string]struct{ files, want string }{
		"add-flag-variable":  {testsForNull, "count = coalesce(var.has_key_id, var.key_id != null) ? 1 : 0\n"},
		"wrap-in-object":     {testsForNull, "input = var.key_id.id\n"},
		"static-keys":        {takesSet, "for_each = { for index, item in var.key_ids : index => item }\n"},
		"set-nullable-false": {countsWithNull, "  default  = 1\n  nullable = false\n"},
	} {
		t.Run(id, func(t *testing.T) {
			o := newTree(t, test.files).offers("store", newest).apply(id)
			if got := o.text("store/main.tf"); !strings.Contains(got, test.want) {
				t.Errorf("want %q in:\n%s", test.want, got)
			}
			equal(t, "findings", len(o.findings()), 0)
		})
	}
}

func TestACancelledProofOffersNothingAndIsNotRemembered(t *testing.T) {
	o := newTree(t, testsForNull+passesNewID).offers("app", newest)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	equal(t, "fixes when cancelled", len(o.snapshot.WithFixes(cancelled, o.root, o.findings()[0]).Fixes), 0)
	equal(t, "fixes afterwards", len(o.first()), 4)
}

func TestAnInterfaceFixReachesExcludedCallers(t *testing.T) {
	files := newTree(t, testsForNull+passesNewID+`
-- .tfknown.hcl --
exclude = ["legacy"]
-- legacy/main.tf --
module "store" {
  source = "../store"
  key_id = "k"
}
`)
	got := files.offers("app", newest).apply("wrap-in-object").text("legacy/main.tf")
	if !strings.Contains(got, `key_id = { id = "k" }`) {
		t.Errorf("the excluded caller is now:\n%s", got)
	}
}

func recipeIDs() (ids []string) {
	for _, r := range recipes.All() {
		ids = append(ids, r.ID)
	}
	return slices.Sorted(slices.Values(ids))
}

func TestAnEngineWithAFunctionForItAssumesNotNull(t *testing.T) {
	const onlyNew = "-- app/versions.tf --\nterraform {\n  required_version = \">= 1.13\"\n}\n"
	o := newTree(t, testsForNull+passesNewID+onlyNew).offers("app", "opentofu-1.13.0").apply("assert-not-null")
	if got := o.text("app/main.tf"); !strings.Contains(got, "key_id = assumenotnull(random_pet.key.id)") {
		t.Errorf("the call is now:\n%s", got)
	}
}

func TestAMistypedArgumentIsCorrected(t *testing.T) {
	o := newTree(t, testsForNull+"-- app/main.tf --\nmodule \"store\" {\n  source = \"../store\"\n  key_ids = \"k\"\n}\n").offers("app", newest)
	equal(t, "findings", len(o.apply("correct-name").findings()), 0)
}

func TestAProofComparesEveryInstanceKey(t *testing.T) {
	const block = `resource "terraform_data" "a" { for_each = toset(["a", "b", "c", "d", "e", "f", "g"]) }`
	o := newTree(t, "-- app/main.tf --\n"+block).offers("app", newest)
	for text, want := range map[string]bool{"# a comment\n" + block: false, strings.Replace(block, `"g"`, `"h"`, 1): true} {
		edited := o.snapshot.WithBuffer(o.buffer("app/main.tf", text))
		impact := fix.ImpactOn(t.Context(), &project{o.snapshot, o.snapshot, o.root}, &project{edited, o.snapshot, o.root}, false)
		equal(t, "whether it harms: "+text, impact.Harms, want)
	}
}
