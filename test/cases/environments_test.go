package cases_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/testing/casefile"
)

// Environments take values from one another. None may get another result for it, nor count other steps.
func TestAnEnvironmentIsJudgedAsIfItWereAlone(t *testing.T) {
	t.Parallel()
	for _, c := range recordedCases(t) {
		if !declaredVariable.MatchString(c.Files["main.tf"]) {
			continue
		}
		t.Run(c.Name(), func(t *testing.T) {
			t.Parallel()
			compareEnvironments(t, newEditor(t, c))
		})
	}
}

func TestEnvironmentsThatDifferInOnePartOfAValue(t *testing.T) {
	t.Parallel()
	files := casefile.Files{"zones.json": `["a", "b"]`, "main.tf": `
variable "on" { default = false }
variable "name" { default = "a" }
variable "tags" { default = {} }
variable "size" {
  type    = object({ count = optional(number, 1), zones = optional(list(string), []) })
  default = {}
}
variable "secret" {
  default   = {}
  sensitive = true
}
resource "terraform_data" "new" {}
locals {
  all    = { on = var.on, name = var.name, tags = var.tags, id = terraform_data.new.id }
  picked = local.all.on == true ? { a = 1 } : { a = 1, b = 2 }
  merged = merge({ a = 1 }, try(local.all.tags, {}), var.on == null ? null : {})
  zones  = concat(jsondecode(file("zones.json")), var.size.zones)

  # Either way it is null, but the trace differs.
  none    = null
  nothing = null
  chosen  = var.on == true ? local.none : local.nothing
  wrapped = [local.chosen][0]
}
resource "terraform_data" "null" { count = local.wrapped }
module "m" {
  for_each = merge(local.picked)
  source   = "./m"
  given    = { key = each.key, size = var.size.count, name = lower(local.all.name), secret = var.secret }
}
resource "terraform_data" "merged" { for_each = local.merged }
resource "terraform_data" "zones" { for_each = toset(local.zones) }
resource "terraform_data" "index" { count = local.picked[var.name] + length(module.m["b"].keys) }
`, "m/main.tf": `
variable "given" {}
locals { names = { (var.given.key) = var.given.size, name = var.given.name } }
resource "terraform_data" "named" { count = local.names.a }
resource "terraform_data" "secret" { for_each = merge(var.given.secret) }
output "keys" { value = keys(local.names) }
`}
	for i := range 40 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			e := newEditor(t, &casefile.Case{Path: fmt.Sprint(i), Files: files})
			if compared := compareEnvironments(t, e); compared < 2 {
				t.Errorf("only %d environments share values", compared)
			}
		})
	}
}

func compareEnvironments(t *testing.T, e *editor) (compared int) {
	t.Helper()
	for i := range 5 {
		e.write(fmt.Sprintf("env/%d.tfvars", i), someValues(e.random, e.files["main.tf"]))
	}
	for _, root := range e.snapshot.RootsAt(e.root.Dir) {
		loaded, err := e.snapshot.Loader().Load(root)
		if err != nil || loaded.Target.Shared == nil {
			continue
		}
		analyze := func(shared *eval.Shared) *analysis.Result {
			target := loaded.Target
			target.Shared = shared
			return must(analysis.Analyze(t.Context(), &target))
		}
		alone, first, later := analyze(nil), analyze(&eval.Shared{}), analyze(loaded.Target.Shared)
		diff := cmp.Diff(alone.Findings, later.Findings, cmpopts.EquateEmpty()) + cmp.Diff(alone.Sites, later.Sites, cmpopts.EquateEmpty())
		if diff != "" {
			t.Fatalf("%s (-alone +after others):\n%s", root.Environment, diff)
		}
		if first.Steps != later.Steps {
			t.Fatalf("%s takes %d steps if it comes first, and %d after others", root.Environment, first.Steps, later.Steps)
		}
		compared++
	}
	return compared
}

var declaredVariable = regexp.MustCompile(`(?m)^variable "(\w+)"`)

// someValues returns a var file that sets one or two of a module's variables.
func someValues(random *rand.Rand, module string) string {
	values := []string{`true`, `false`, `null`, `0`, `2`, `""`, `"a"`, `"b"`, `[]`, `["a"]`, `{}`, `{ a = "a" }`, `{ count = 2 }`}
	declared := declaredVariable.FindAllStringSubmatch(module, -1)
	var text strings.Builder
	for _, i := range random.Perm(len(declared))[:min(len(declared), 1+random.IntN(2))] {
		fmt.Fprintf(&text, "%s = %s\n", declared[i][1], pick(random, values))
	}
	return text.String()
}
