package probe

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfknown-ls/internal/testing/casefile"
)

// declaration is something in the root module that probes share. None of them can fail.
type declaration struct {
	address string
	body    string
	value   string // a variable's entry in a variable file, which is withheld if the name starts with unseen
}

var prelude = []declaration{
	{"random_id.new", `byte_length = 4`, ""},
	{"random_integer.new", `min = 1;max = 3`, ""},
	{"random_shuffle.new", `input = ["a", "b"]`, ""},
	{"random_password.new", `length = 8`, ""},
	{"random_pet.pair", `count = 2`, ""},
	{"random_pet.none", `count = 0`, ""},
	{"random_pet.keyed", `for_each = toset(["a", "b"]);prefix = each.key`, ""},
	{"terraform_data.flag", `input = true`, ""},
	{"terraform_data.set", `input = toset(["a", "b"])`, ""},
	{"terraform_data.map", `input = tomap({ a = "x" })`, ""},
	{"terraform_data.object", `input = { id = "a", n = 1 }`, ""},
	{"terraform_data.objects", `input = tolist([{ id = "a", n = 1 }])`, ""},

	{"var.name", `type = string;default = "overridden"`, `"web"`},
	{"var.absent", `type = string;default = null`, ""},
	{"var.fallback", `type = string;default = "b";nullable = false`, "null"},
	{"var.secret", `type = string;default = "s";sensitive = true`, ""},
	{"var.size", `type = number;default = 2`, ""},
	{"var.on", `type = bool;default = false`, "true"},
	{"var.off", `type = bool;default = false`, ""},
	{"var.zones", `type = list(string);default = ["a", "b"]`, ""},
	{"var.members", `type = set(string)`, `["b", "a", "b"]`},
	{"var.tags", `type = map(string);default = { a = "x", b = "y" }`, ""},
	{"var.secrets", `type = map(string);default = { a = "x" };sensitive = true`, ""},
	{"var.settings", `type = object({ id = optional(string), n = optional(number, 1) });default = {}`, ""},

	{"var.untyped_name", ``, `"a"`},
	{"var.untyped_zones", `default = []`, `["a", "b"]`},
	{"var.untyped_tags", `type = any`, `{ a = "x" }`},

	{"var.unseen_untyped_name", ``, `"a"`},
	{"var.unseen_untyped_on", ``, `true`},
	{"var.unseen_untyped_size", `type = any`, `1`},
	{"var.unseen_untyped_zones", ``, `["a", "c"]`},
	{"var.unseen_untyped_tags", ``, `{ a = "x" }`},
	{"var.unseen_untyped_object", ``, `{ id = "a", n = 1 }`},
	{"var.unseen_untyped_objects", ``, `[{ id = "a", n = 1 }, { id = "b", n = 0 }]`},
	{"var.unseen_name", `type = string`, `"a"`},
	{"var.unseen_blank", `type = string`, `""`},
	{"var.unseen_size", `type = number`, "1"},
	{"var.unseen_zero", `type = number`, "0"},
	{"var.unseen_on", `type = bool`, "true"},
	{"var.unseen_off", `type = bool`, "false"},
	{"var.unseen_zones", `type = list(string)`, `["a", "c"]`},
	{"var.unseen_empty", `type = list(string)`, "[]"},
	{"var.unseen_members", `type = set(string)`, `["a", "b"]`},
	{"var.unseen_tags", `type = map(string)`, `{ a = "x" }`},
	{"var.unseen_object", `type = object({ id = string, n = number })`, `{ id = "a", n = 1 }`},
	{"var.unseen_objects", `type = list(object({ id = string, n = number }))`, `[{ id = "a", n = 1 }, { id = "b", n = 0 }]`},
}

var addressPattern = regexp.MustCompile(`\b(?:var|random_[a-z]+|terraform_data)\.\w+`)

func usesPrelude(expression string) bool { return len(preludeOf(expression)) > 0 }

func preludeOf(text string) []declaration {
	addresses := addressPattern.FindAllString(text, -1)
	var used []declaration
	for _, d := range prelude {
		if slices.Contains(addresses, d.address) {
			used = append(used, d)
		}
	}
	return used
}

// addPrelude declares what the root module's file refers to, and adds the files that functions read.
func addPrelude(files casefile.Files) {
	if slices.ContainsFunc(files.Names(), func(name string) bool { return strings.Contains(files[name], "fixtures/") }) {
		maps.Copy(files, fixtures)
	}
	for _, d := range preludeOf(files[rootFile]) {
		category, name, _ := strings.Cut(d.address, ".")
		header := fmt.Sprintf("resource %q", category)
		if category == "var" {
			header = "variable"
		}
		block := fmt.Appendf(nil, "%s %q {\n%s\n}\n", header, name, strings.ReplaceAll(d.body, ";", "\n"))
		files["shared.tf"] += string(hclwrite.Format(block))
		if d.value == "" {
			continue
		}
		values := "terraform.tfvars"
		if strings.HasPrefix(name, "unseen") {
			values = casefile.Withheld
		}
		files[values] += name + " = " + d.value + "\n"
	}
}
