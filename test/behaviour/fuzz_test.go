package behaviour

import (
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
	"tfknown-ls/test/example"
)

// world gives an expression, which stands for @, values of every kind, and every kind of use.
const world = `locals { x = @ }
variable "s" { type = string }
variable "b" { type = bool }
variable "n" { type = number }
variable "ids" { type = list(string) }
variable "set" { type = set(string) }
variable "m" { type = map(object({ a = optional(string), b = optional(list(number), []) })) }
variable "any" { default = null }
variable "secret" { sensitive = true }
resource "random_pet" "p" {}
resource "random_pet" "many" { count = var.n }
resource "random_shuffle" "l" { input = var.ids }
resource "acme_thing" "t" { a = 1 }
data "aws_availability_zones" "z" {}
resource "terraform_data" "count" { count = local.x }
resource "terraform_data" "length" { count = length(local.x) }
resource "terraform_data" "each" { for_each = local.x }
resource "terraform_data" "test" { count = local.x == null ? 0 : 1 }
`

var (
	leaves = []string{
		"var.s", "var.b", "var.n", "var.ids", "var.set", "var.m", "var.any", "var.secret",
		"random_pet.p", "random_pet.p.id", "random_pet.many", "random_shuffle.l.result", "acme_thing.t", "acme_thing.t.id",
		"data.aws_availability_zones.z.names", "null", "tostring(null)", "tolist(null)", "true", "0", "-1", "1.5", "1/0",
		`""`, `"a"`, "[]", "{}", `sensitive(["a"])`, "undeclared.name",
	}
	forms = []string{
		"(@ ? @ : @)", "(var.b ? @ : @)", "(@ == @)", "(@ != null)", "(@ && @)", "(@ || @)", "(@ + @)", "(@ % @)", "(@ > @)", "(!@)", "(-@)",
		"[@, @]", "{ a = @, b = @ }", "{ (@) = @ }", "(@)[@]", "(@)[0]", "(@).a", "(@)[*]", "(@)[*].id", `"a${@}"`,
		`"%{ if @ }${@}%{ endif }"`, `"%{ for v in @ }${v}%{ endfor }"`, "[for v in @ : v if @]", "[for k, v in @ : [k, v, @]]",
		"{ for k, v in @ : k => @ }", "{ for v in @ : v => @... }", "try(@, @)", "can(@)", "toset(@)", "sensitive(@)",
	}
	hole = regexp.MustCompile("@")
)

// FuzzExpression requires that no text makes the analysis panic or hang.
func FuzzExpression(f *testing.F) {
	for _, form := range forms {
		f.Add(hole.ReplaceAllString(form, "random_pet.p.id"))
	}
	f.Add("file(var.secret...)") // an expansion can leave a function with no arguments
	analyse := newAnalyser(f)
	f.Fuzz(analyse)
}

// FuzzGeneratedExpression does the same with well-formed expressions, which reach further.
func FuzzGeneratedExpression(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed)
	}
	analyse, functions := newAnalyser(f), funcs.Names(dialect.Newest(dialect.Terraform))
	f.Fuzz(func(t *testing.T, seed uint64) {
		analyse(t, generate(rand.New(rand.NewPCG(seed, 0)), functions, 1+int(seed%3)))
	})
}

func generate(random *rand.Rand, functions []string, depth int) string {
	pick := func(choices []string) string { return choices[random.IntN(len(choices))] }
	if depth == 0 {
		return pick(leaves)
	}
	form := pick(forms)
	if random.IntN(2) == 0 {
		form = pick(functions) + pick([]string{"(@)", "(@)", "(@, @)", "(@, @)", "(@, @, @)", "(@...)"})
	}
	return hole.ReplaceAllStringFunc(form, func(string) string { return generate(random, functions, random.IntN(depth)) })
}

// newAnalyser returns a function that analyses an expression under the oldest and the newest rules.
func newAnalyser(f *testing.F) func(*testing.T, string) {
	dir := example.Write(f, alone(""))
	path := filepath.Join(dir, "main.tf")
	return func(t *testing.T, expression string) {
		t.Log(expression)
		file, err := source.NewFile(path, []byte(strings.Replace(world, "@", expression, 1)))
		if err != nil {
			t.Fatal(err)
		}
		for _, engine := range []dialect.Engine{dialect.Releases(dialect.Terraform)[0], dialect.Newest(dialect.Terraform)} {
			snapshot, root := workspace.New(unit.Options{Folders: []string{dir}, Restricted: true, Engine: engine}).WithBuffer(file), unit.Root{Dir: dir}
			analysed, err := snapshot.Analyze(t.Context(), root)
			if err != nil {
				t.Fatal(err)
			}
			if slices.ContainsFunc(analysed.Findings, func(f diag.Finding) bool { return f.Message == "" || f.Range.Filename != path }) {
				t.Errorf("a finding lacks a message or a place: %v", analysed.Findings)
			}
			if _, err := snapshot.Inspect(t.Context(), root, path, len("locals { ")); err != nil {
				t.Fatal(err)
			}
		}
	}
}
