package cases_test

import (
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
)

// Each edit changes a finding that no reference leads to from the edited text.
func TestAnEditWithAFarEffect(t *testing.T) {
	t.Parallel()
	const (
		newID  = "resource \"random_id\" \"new\" { byte_length = 4 }\n"
		counts = "resource \"terraform_data\" \"a\" { count = length(random_id.new.hex) }\n"
		call   = "module \"m\" {\n  source = \"./m\"\n  name = \"a\"\n}\n"

		loopStart = "module \"a\" {\n  source = \"example/absent/aws\"\n  count = length(module.b.in)\n}\n"
		loopEnd   = "module \"b\" {\n  source = \"./m\"\n  in = [module.a[0].id]\n}\n"
	)
	for name, test := range map[string]struct {
		files                 casefile.Files
		edited, text, becomes string
	}{
		"an argument goes": {
			casefile.Files{"main.tf": call, "m/main.tf": "variable \"name\" {}\n" + newID + counts},
			"main.tf", "  name = \"a\"\n", "",
		},
		"a syntax error hides that a call does not fit": {
			casefile.Files{"main.tf": call, "m/main.tf": newID + counts, "m/other.tf": "locals { a = 1 }\n"},
			"m/other.tf", "= 1", "=",
		},
		"a syntax error hides that a module has no such index": {
			casefile.Files{
				"main.tf":   "module \"m\" { source = \"./m\" }\nresource \"terraform_data\" \"a\" { count = try(module.m[0].n, 0) }\n",
				"m/main.tf": "output \"n\" { value = 1 }\n", "m/other.tf": "locals { a = 1 }\n",
			},
			"m/other.tf", "= 1", "=",
		},
		"a new variable closes a cycle": {
			casefile.Files{"main.tf": strings.Replace(call, `"a"`, "module.m", 1), "m/main.tf": "locals { a = 1 }\n"},
			"m/main.tf", "locals", "variable \"name\" {}\nlocals",
		},
		"what an override file replaces goes": {
			casefile.Files{
				"main.tf":     newID + "locals {\n  n = 1\n}\nresource \"terraform_data\" \"a\" { count = local.n }\n",
				"override.tf": "locals { n = length(random_id.new.hex) }\n", "broken.tf": "stray",
			},
			"main.tf", "  n = 1\n", "",
		},
		"a call gets another source": {
			casefile.Files{
				"main.tf":   "module \"m\" { source = \"./m\" }\n",
				"m/main.tf": "resource \"terraform_data\" \"a\" { input = abspath(path.module) }\n", "n/main.tf": newID,
			},
			"main.tf", "./m", "./n",
		},
		"a variable becomes required, so others may be set too": {
			casefile.Files{"main.tf": "terraform {\n  backend \"local\" {}\n}\nvariable \"a\" { default = 1 }\nvariable \"n\" {\n  type = number\n  default = 2\n}\n" +
				"resource \"terraform_data\" \"a\" { count = var.n > 0 ? 1 : null }\n"},
			"main.tf", "default = 1", "",
		},
		"an output goes, beside one whose name is not typed yet": {
			casefile.Files{
				"main.tf":   "module \"m\" { source = \"./m\" }\nresource \"terraform_data\" \"a\" { for_each = module.m }\n",
				"m/main.tf": "output \"\" { value = 1 }\noutput \"n\" { value = 1 }\n",
			},
			"m/main.tf", "output \"n\" { value = 1 }\n", "",
		},
		"a default refers to a variable that changes": {
			casefile.Files{
				"main.tf": call,
				"m/main.tf": "variable \"name\" {}\nvariable \"b\" { default = var.name }\n" +
					"resource \"terraform_data\" \"a\" { count = length(var.b) }\nresource \"terraform_data\" \"b\" { count = length(var.name) }\n",
			},
			"main.tf", `"a"`, `"ab"`,
		},
		"blocks of a cycle change places": {
			casefile.Files{
				"main.tf":   loopStart + loopEnd,
				"m/main.tf": "variable \"in\" {}\noutput \"in\" { value = var.in }\n",
			},
			"main.tf", loopStart + loopEnd, loopEnd + loopStart,
		},
		"a variable is no longer passed on": {
			casefile.Files{"main.tf": "variable \"extra\" { type = string }\n" +
				"resource \"terraform_data\" \"a\" { count = length(compact([var.extra])) }\nresource \"terraform_data\" \"b\" { input = var.extra }\n"},
			"main.tf", "input = var.extra", "input = null",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEditor(t, &casefile.Case{Path: name, Files: test.files})
			options := e.snapshot.Options()
			options.Roots = nil
			e.snapshot = e.snapshot.WithOptions(options)
			before := e.reanalyze(nil)
			e.write(test.edited, strings.Replace(e.files[test.edited], test.text, test.becomes, 1))
			cold := e.analyze()
			if differences(cold, before) == "" {
				t.Fatal("the edit changes nothing")
			}
			if diff := differences(cold, e.reanalyze(before)); diff != "" {
				t.Errorf("(-cold +incremental):\n%s", diff)
			}
		})
	}
}
