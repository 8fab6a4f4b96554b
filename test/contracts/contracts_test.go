//go:build engines

// Package contracts_test holds contracts to real plans, both ways: an unknown where a contract forbids
// one fails, and unknowns everywhere else plan.
package contracts_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

var (
	engines   *oracle.Oracle
	modules   = flag.Int("modules", 4, "how many modules to generate")
	seed      = flag.Uint64("seed", 1, "the seed of the generated modules")
	published = flag.String("module", "", "the `folder` of a real module, to test in place of generated ones")
)

func TestMain(m *testing.M) { os.Exit(oracle.Main(m, &engines)) }

// uses has, for each type, ways in which a module may use a variable X of it.
var uses = map[string][]string{
	"bool":   {"count = X ? 1 : 0", "input = X"},
	"number": {"count = X", "count = X == null ? 0 : 1"},
	"string": {
		"count = X != null ? 1 : 0", `count = X != "" ? 1 : 0`, `count = X == "ipv6" ? 1 : 0`, "for_each = toset([X])",
		"for_each = { a = X }", "count = length(compact([X]))", "count = length([X])", "count = length(try([X], []))",
	},
	"list(string)": {
		"count = length(X)", "for_each = toset(X)", "for_each = { for i, v in X : i => v }",
		"count = length([for v in X : v if v != null])", `count = X[0] == "" ? 0 : 1`,
	},
	"set(string)": {"for_each = X", "count = length(X)"},
	"map(string)": {
		"for_each = X", "for_each = toset(values(X))", `count = lookup(X, "a", null) == null ? 0 : 1`,
		`for_each = merge(X, { z = "z" })`,
	},
	"object({ on = bool, id = string })": {
		"count = X != null ? 1 : 0", "count = X.on ? 1 : 0", "count = try(X.id, null) != null ? 1 : 0", "for_each = X",
	},
	"list(object({ name = string, id = string }))": {
		"for_each = { for r in X : r.name => r }", "count = length(X)", "for_each = toset(X[*].id)",
		"for_each = { for r in X : r.name => r if r.id != null }",
	},
	"map(object({ id = string, zones = list(string) }))": {
		"for_each = X", "count = length(flatten([for r in X : r.zones]))", `for_each = { for k, r in X : k => r if r.id != "" }`,
	},
}

// generate writes a module whose variables each have one use, some through a local or behind a flag.
func generate(random *rand.Rand) string {
	types := slices.Sorted(maps.Keys(uses))
	text := "variable \"on\" { type = bool }\n"
	for i := range 5 {
		ty, name := types[random.IntN(len(types))], fmt.Sprint("v", i)
		use := strings.ReplaceAll(uses[ty][random.IntN(len(uses[ty]))], "X", "var."+name)
		argument, expr, _ := strings.Cut(use, " = ")
		if random.IntN(2) == 0 {
			text += fmt.Sprintf("locals {\n  %s = %s\n}\n", name, expr)
			expr = "local." + name
		}
		if argument == "count" && random.IntN(2) == 0 {
			expr = "var.on ? (" + expr + ") : 0"
		}
		text += fmt.Sprintf("variable %q { type = %s }\n", name, ty)
		text += fmt.Sprintf("resource \"terraform_data\" %q {\n  %s = %s\n}\n", name, argument, expr)
	}
	return text
}

func TestContractsAgreeWithRealPlans(t *testing.T) {
	if *published != "" {
		verify(t, *published)
		return
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	for i := range *modules {
		text := generate(random)
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, text)
			if verify(t, dir); t.Failed() {
				t.Log(text)
			}
		})
	}
}

func verify(t *testing.T, dir string) {
	t.Helper()
	target, err := workspace.New(unit.Options{}).Target(unit.Root{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	contract, err := analysis.Contract(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	c := caller{module: target.Module, needs: map[string]diag.Need{}}
	for _, r := range contract.Undecided {
		c.needs[r.Input] = diag.KnownValue
	}
	forbidden := 0
	for _, r := range contract.Requirements {
		if r.Needs == diag.NotNull || r.Needs == diag.NotSensitive || r.Needs == diag.NoDependsOn {
			continue
		}
		if c.needs[r.Input] != diag.KnownValue {
			c.needs[r.Input] = r.Needs
		}
		// The samples meet the conditions of a generated module, but need not meet those of a real one.
		if *published != "" && len(r.When) > 0 {
			continue
		}
		forbidden++
		call := caller{module: c.module, violated: &r}.call()
		if failed := plan(t, dir, call); !slices.ContainsFunc(failed, isUnknown) {
			t.Errorf("%s must have a known %s, yet the plan of this gives %v:\n%s", r.Input, r.Needs, failed, call)
		}
	}
	call := c.call()
	if failed := plan(t, dir, call); len(failed) > 0 {
		t.Errorf("the contract allows this call, yet its plan gives %v:\n%s", failed, call)
	}
	t.Logf("planned %d forbidden calls, and one with %d unknowns", forbidden, strings.Count(call, "terraform_data.new.id"))
}

func isUnknown(outcome casefile.Outcome) bool { return strings.HasPrefix(outcome.Code, "unknown-") }

// caller writes calls of a module.
type caller struct {
	module *config.Module
	needs  map[string]diag.Need
	// violated is the one requirement that the call breaks. Without one, it computes all that it may.
	violated *diag.Requirement
}

// restricts reports whether the contract asks something of a path, of a part of it, or the value of a whole around it.
func (c caller) restricts(path string) bool {
	within := func(inner, outer string) bool {
		return inner == outer || strings.HasPrefix(inner, outer+".") || strings.HasPrefix(inner, outer+"[")
	}
	for input, need := range c.needs {
		if within(input, path) || need == diag.KnownValue && within(path, input) {
			return true
		}
	}
	return false
}

// computes reports whether the call passes an unknown for what has these paths.
func (c caller) computes(paths ...string) bool {
	if c.violated != nil {
		return slices.Contains(paths, c.violated.Input)
	}
	return !slices.ContainsFunc(paths, c.restricts)
}

// call leaves an optional variable at its default, unless it is computed or is the one to violate.
func (c caller) call() string {
	text := "resource \"terraform_data\" \"new\" {}\nmodule \"m\" {\n  source = \"./m\"\n"
	for _, name := range slices.Sorted(maps.Keys(c.module.Variables)) {
		variable := c.module.Variables[name]
		if variable.Default == nil || c.computes(name) || c.violated != nil && c.violated.Variable == name {
			text += fmt.Sprintf("  %s = %s\n", name, c.argument([]string{name}, variable.ValueType, "a"))
		}
	}
	return text + "}\n"
}

// argument writes a value of a type. An element has two paths, such as list[0] and list[*].
func (c caller) argument(paths []string, ty cty.Type, sample string) string {
	inner := func(ty cty.Type, sample string, steps ...string) string {
		var longer []string
		for _, path := range paths {
			for _, step := range steps {
				longer = append(longer, path+step)
			}
		}
		return c.argument(longer, ty, sample)
	}
	if ty == cty.DynamicPseudoType && c.violated != nil && strings.HasPrefix(c.violated.Input, paths[0]+"[*]") {
		ty = cty.List(ty)
	}
	only := func(need diag.Need) bool {
		return c.violated == nil && !slices.ContainsFunc(paths, func(path string) bool { return c.restricts(path) && c.needs[path] != need })
	}
	switch {
	case c.computes(paths...):
		return "jsondecode(terraform_data.new.id)" // nothing is known of it, not even its type
	case ty == cty.String && only(diag.KnownNullness):
		return `"${terraform_data.new.id}${""}"`
	case ty == cty.String && only(diag.KnownEmptiness):
		return `"arn:${terraform_data.new.id}"`
	case ty == cty.Bool:
		return "true"
	case ty == cty.Number:
		return "1"
	case ty.IsMapType():
		element := ty.ElementType()
		return fmt.Sprintf("{ a = %s, b = %s }", inner(element, "a", "[*]", `["a"]`), inner(element, "b", "[*]", `["b"]`))
	case ty.IsCollectionType():
		element := ty.ElementType()
		return fmt.Sprintf("[%s, %s]", inner(element, "a", "[*]", "[0]"), inner(element, "b", "[*]", "[1]"))
	case ty.IsObjectType():
		var attributes []string
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			attributes = append(attributes, name+" = "+inner(ty.AttributeType(name), sample, "."+name))
		}
		return "{ " + strings.Join(attributes, ", ") + " }"
	}
	return `"` + sample + `"`
}

func plan(t *testing.T, module, root string) []casefile.Outcome {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, root)
	if err := os.CopyFS(filepath.Join(dir, "m"), os.DirFS(module)); err != nil {
		t.Fatal(err)
	}
	result, err := engines.Plan(t.Context(), casefile.FixEngine, dir)
	if err != nil {
		t.Fatal(err)
	}
	return result.Outcomes()
}

func write(t *testing.T, dir, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
