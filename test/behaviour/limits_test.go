package behaviour

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/test/example"
)

// witness fails whatever else is there. It sorts after main.tf, so that it is analysed last.
const witness = `resource "terraform_data" "witness" { count = length(uuid()) }`

func counted(expression string) string {
	return "resource \"terraform_data\" \"a\" { count = " + expression + " }\n"
}

func nested(depth int, opening, core, closing string) string {
	return strings.Repeat(opening, depth) + core + strings.Repeat(closing, depth)
}

// lines formats a line for each number from 1 to n, given that number and the one before it.
func lines(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, format+"\n", i, i-1)
	}
	return text.String()
}

// chain defines local.l0 to local.lN, each from the one before it, which step calls @.
func chain(n int, first, step string) string {
	return "locals {\nl0 = " + first + "\n" + lines(n, "l%[1]d = "+strings.ReplaceAll(step, "@", "local.l%[2]d")) + "}\n"
}

// callTree has depth modules, each of which calls the next one width times.
func callTree(depth, width int, meta string) casefile.Files {
	calls := func(source string) string {
		return lines(width, "module \"c%[1]d\" {\nsource = \""+source+"\"\n"+meta+"\n}")
	}
	files := casefile.Files{"main.tf": calls("./m1"), fmt.Sprintf("m%d/main.tf", depth): counted("1")}
	for i := 1; i < depth; i++ {
		files[fmt.Sprintf("m%d/main.tf", i)] = calls(fmt.Sprintf("../m%d", i+1))
	}
	return files
}

func alone(text string) casefile.Files { return casefile.Files{"main.tf": text} }

// checkBeside checks files beside the witness, which must be found, and returns the other findings.
func checkBeside(t *testing.T, dir string) []casefile.Diagnostic {
	t.Helper()
	found := example.Check(t, dir, "--root", ".")
	i := slices.IndexFunc(found, func(d casefile.Diagnostic) bool {
		return d.Address == "terraform_data.witness" && d.Code == "unknown-count"
	})
	if i < 0 {
		t.Fatalf("the rest of the root was not analysed: %.600v", fmt.Sprint(found))
	}
	return slices.Delete(found, i, i+1)
}

func writeWithWitness(t *testing.T, files casefile.Files) string {
	t.Helper()
	files = maps.Clone(files)
	files["witness.tf"] = witness
	return example.Write(t, files)
}

func TestALimitIsNamedAndCostsNothingElse(t *testing.T) {
	for _, test := range []struct {
		name  string
		files casefile.Files
		words string
	}{
		{"a large file", alone(strings.Repeat("# padding\n", 500_000)), "4 MiB"},
		{"deep parentheses", alone(counted(nested(100_000, "(", "1", ")"))), "256 levels"},
		{"deep templates", alone(counted(nested(50_000, `"${`, "1", `}"`))), "256 levels"},
		{"deep JSON", casefile.Files{"main.tf.json": `{"locals": {"a": ` + nested(100_000, "[", "1", "]") + "}}"}, "256 levels"},
		{"a long sum", alone(counted("1" + strings.Repeat(" + 1", 50_000))), "5000 chained"},
		{"a list that doubles", alone(chain(60, "[1]", "concat(@, @)") + counted("length(local.l60)")), "limit"},
		{"a tree that doubles", alone(chain(60, "[1]", "[@, @]") + counted("length(flatten(local.l60))")), "limit"},
		{"a text that doubles", alone(chain(60, `"ab"`, `"${@}${@}"`) + counted("length(local.l60)")), "limit"},
		{"a deep document", alone(counted(`length(jsondecode("` + nested(200, "[", "1", "]") + `"))`)), "100 levels"},
		{"a number that squares", alone(chain(60, "10", "@ * @") + counted(`length("n${local.l60}")`)), "limit"},
		{"nested loops", alone(counted("length(" + nested(5, "[for x in range(1000) : ", "x", "]") + ")")), "limit"},
		{"many costly blocks", alone(lines(5, `resource "terraform_data" "r%d" { count = %d * length(`+nested(3, "[for x in range(1000) : ", "x", "]")+") }")), "limit"},
		{"a large product", alone(counted("length(setproduct(range(1000), range(1000), range(1000)))")), "limit"},
		{"a huge count", alone("resource \"random_pet\" \"p\" { count = 1000000000 }\n" + counted("length(random_pet.p[*].id)")), "20000 instances"},
		{"many module instances", callTree(4, 1, "count = 1000"), "20000 instances"},
		{"many module calls", callTree(12, 10, ""), "20000 modules"},
		{"deep module calls", callTree(300, 1, ""), "256 deep"},
		{"a long chain of references", alone(chain(30_000, "1", "@") + counted("local.l30000")), "20000 deep"},
		{"a module that calls itself", alone(`module "m" { source = "./" }`), "itself"},
		{"modules that call each other", casefile.Files{
			"main.tf": `module "a" { source = "./a" }`, "a/main.tf": `module "b" { source = "../b" }`, "b/main.tf": `module "a" { source = "../a" }`,
		}, "itself"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			found := checkBeside(t, writeWithWitness(t, test.files))
			if !slices.ContainsFunc(found, func(d casefile.Diagnostic) bool { return strings.Contains(d.Message, test.words) }) {
				t.Errorf("no finding says %q: %.600v", test.words, fmt.Sprint(found))
			}
			for _, d := range found {
				if _, named := test.files[d.Range.Filename]; d.Code != "not-analysed" || !named {
					t.Errorf("%s: %s: %s", d.Range.Place(), d.Code, d.Message)
				}
			}
		})
	}
}

func TestCostlyShapesWithinTheLimitsGetAVerdict(t *testing.T) {
	const inputs = "variable \"v\" {}\nresource \"random_integer\" \"n\" {}\n"
	for name, text := range map[string]string{
		"try nested in its first argument": counted(nested(50, "try(", "random_integer.n.result", ", 0)")),
		"try nested in its last argument":  counted(nested(50, "try({}.a, ", "random_integer.n.result", ")")),
		"nested can":                       counted(nested(50, "can(", "random_integer.n.result", ")") + " ? 1 : 0"),
		"locals that are each used twice":  chain(200, "random_integer.n.result", "@ + @") + counted("local.l200"),
		"conditions that are used twice":   chain(200, "random_integer.n.result", "var.v.k%[1]d ? @ : @ + 1") + counted("local.l200"),
		"a chain of references":            chain(5000, "random_integer.n.result", "@") + counted("local.l5000"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			found := checkBeside(t, writeWithWitness(t, alone(inputs+text)))
			if len(found) != 1 || found[0].Code != "unknown-count" {
				t.Errorf("want one unknown-count, got %.600v", fmt.Sprint(found))
			}
		})
	}
}

// With no zones the plan succeeds, so elements of the wrong type are no certain error.
func TestASetOfUnseenElementsOfTheWrongTypeIsQuiet(t *testing.T) {
	for _, set := range []string{"set(number)", "set(list(string))", "set(object({ name = string }))"} {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			found := checkBeside(t, writeWithWitness(t, casefile.Files{
				"main.tf": "variable \"zones\" { type = list(string) }\n" +
					"module \"m\" {\nsource = \"./m\"\ngiven = [for zone in var.zones : { id = zone }]\n}",
				"m/main.tf": "variable \"given\" { type = " + set + " }\n" + counted("length(var.given)"),
			}))
			for _, d := range found {
				if d.Code != "not-analysed" {
					t.Errorf("%s: %s: %s", d.Range.Place(), d.Code, d.Message)
				}
			}
		})
	}
}

func TestWhatNeverEndsGetsNoVerdict(t *testing.T) {
	for name, files := range map[string]casefile.Files{
		"locals in a cycle": alone(counted("local.a") + "locals {\na = local.b\nb = local.a\n}"),
		"counts in a cycle": alone(counted("length(terraform_data.b)") + `resource "terraform_data" "b" { count = length(terraform_data.a) }`),
		"reads in a cycle": alone(counted("length(data.aws_region.a.name)") +
			"data \"aws_region\" \"a\" { region = data.aws_region.b.name }\ndata \"aws_region\" \"b\" { region = data.aws_region.a.name }"),
		"a cycle through a module": {
			"main.tf":   counted("module.m.n") + "module \"m\" {\nsource = \"./m\"\nn = module.m.n\n}",
			"m/main.tf": "variable \"n\" {}\noutput \"n\" { value = var.n }",
		},
		"a module that is given itself": {
			"main.tf":   counted("length(jsonencode(module.m))") + "module \"m\" {\nsource = \"./m\"\nn = module.m\n}",
			"m/main.tf": "variable \"n\" {}\noutput \"a\" { value = var.n }\noutput \"b\" { value = merge(var.n, {}) }",
		},
		"a half-typed module that is given itself": {
			"main.tf":   counted("length(jsonencode(module.m.a))") + "module \"m\" {\nsource = \"./m\"\nn = module.m\n}",
			"m/main.tf": "variable \"n\" {}\noutput \"a\" { value = [var.n] }\noutput \"b\" { value = }",
		},
		"resources that hold each other": alone(counted("length(jsonencode(terraform_data.x.input))") +
			"resource \"terraform_data\" \"x\" { input = terraform_data.y }\nresource \"terraform_data\" \"y\" { input = [terraform_data.x] }"),
		"a resource that holds itself": alone(counted("length(jsonencode(terraform_data.x.input))") +
			`resource "terraform_data" "x" { input = terraform_data.x }`),
		"a template that renders itself twice": {
			"main.tf":  counted(`length(templatefile("self.tpl", {}))`),
			"self.tpl": `${templatefile("self.tpl", {})}${templatefile("self.tpl", {})}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hasNoVerdict(t, writeWithWitness(t, files))
		})
	}
}

// hasNoVerdict requires that the count on the first line of main.tf is neither blamed nor passed.
func hasNoVerdict(t *testing.T, dir string) {
	t.Helper()
	for _, d := range checkBeside(t, dir) {
		if d.Code != "not-analysed" && d.Code != "dependency-cycle" {
			t.Errorf("%s: %s: %s", d.Range.Place(), d.Code, d.Message)
		}
	}
	if output := example.Run(t, dir, "explain", "main.tf:1"); !strings.Contains(output, ": not analysed\n") {
		t.Errorf("got a verdict:\n%s", output)
	}
}
