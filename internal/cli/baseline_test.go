package cli

import (
	"os"
	"strings"
	"testing"
)

func TestBaseline(t *testing.T) {
	p := newProject(t, nullTest)
	mentions(t, p.expect(exitClean, "check --write-baseline base.json").stderr, "wrote 1 finding")
	mentions(t, p.read("base.json"), `"format_version": 1`, `"root": "app"`)

	p.replace("app/main.tf", "  target = ", "\r\n\n  target    =  ")
	p.write("modules/alias/moved.tf", "\n\n"+p.read("modules/alias/main.tf"))
	p.write("modules/alias/main.tf", "")
	mentions(t, p.expect(exitClean, "check --baseline base.json").stdout, "1 in the baseline")
	p.in("app").finds("--baseline ../base.json")

	p.write("app/new.tf", "module \"second\" {\n  source = \"../modules/alias\"\n  target = random_pet.name.id\n}\n")
	p.finds("--baseline base.json", "error unknown-count app/new.tf:3")

	p.replace("base.json", `"severity": "error"`, `"severity": "warning"`)
	equal(t, "a graver finding is new", len(p.report("--baseline base.json").Diagnostics), 2)

	p.write("base.json", `{"format_version": 2, "findings": {}}`)
	mentions(t, p.expect(exitFailure, "check --baseline base.json").stderr, "upgrade tfknown-ls")
}

const formatted = `
-- main.tf --
resource "random_pet" "a" {}

resource "terraform_data" "set" {
  for_each = toset([random_pet.a.id, "#a"])
}

resource "terraform_data" "map" {
  for_each = { (random_pet.a.id) = 1, b = 2 }
}

module "m" {
  source   = "./m"
  for_each = toset(["m"])
  id       = random_pet.a.id
}
-- m/main.tf --
variable "id" { type = string }

resource "terraform_data" "a" {
  count = var.id != null ? 1 : 0
}
`

func TestBaselineSurvivesHarmlessEdits(t *testing.T) {
	for _, edit := range []struct {
		name, file, old, with string
		code                  int
	}{
		{"an element a line", "main.tf", `[random_pet.a.id, "#a"]`, "[\n    random_pet.a.id,\n    \"#a\",\n  ]", exitClean},
		{"an attribute a line", "main.tf", `= 1, b = 2 }`, "= 1\n    b = 2\n  }", exitClean},
		{"comments", "main.tf", `id, "#a"`, "id, # why\n /* so */ \"#a\" // too\n", exitClean},
		{"wrapped in parentheses", "m/main.tf", `var.id != null ? 1 : 0`, "(\n    var.id != null\n    ? 1\n    : 0\n  )", exitClean},
		{"a new first module key", "main.tf", `["m"]`, `["a]", "m"]`, exitClean},
		{"another string", "main.tf", `"#a"`, `"#b"`, exitFindings},
		{"another number", "m/main.tf", `? 1`, `? 2`, exitFindings},
		{"another block", "main.tf", `"set"`, `"other"`, exitFindings},
	} {
		t.Run(edit.name, func(t *testing.T) {
			p := newProject(t, formatted)
			mentions(t, p.expect(exitClean, "check --write-baseline base.json").stderr, "wrote 3 findings")
			p.replace(edit.file, edit.old, edit.with)
			p.expect(edit.code, "check --baseline base.json")
		})
	}
}

// The baseline in the archive was written by the first release. Never write it again.
func TestBaselineOfTheFirstRelease(t *testing.T) {
	archive, err := os.ReadFile("testdata/baseline-v1.txtar")
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t, string(archive))
	equal(t, "accepted", p.report("--baseline base.json").Summary.Baselined > 0, true)
	p.finds("--baseline base.json")

	p.replace("app/main.tf", `["m"]`, `["a", "m"]`)
	p.replace("app/main.tf", `id, "a"]`, "id, # why\n    \"a\",\n  ]")
	p.finds("--baseline base.json")

	p.write(".tfknown.hcl", p.read(".tfknown.hcl")+"root \"app\" {\n  environment \"new\" {}\n}\n")
	p.finds("--baseline base.json")

	// That release took the source of a Terragrunt unit for a root.
	p.write("live/terragrunt.hcl", "terraform {\n  source = \"..//app\"\n}\n")
	equal(t, "the unit's findings", len(p.report("live").Diagnostics), 3)
	p.finds("--baseline base.json live")
}

func TestBaselineAcrossEnvironments(t *testing.T) {
	p := newProject(t, nullTest+"-- app/variables.tf --\nvariable \"n\" { default = 1 }\n-- app/dev.tfvars --\nn = 2\n-- app/prod.tfvars --\nn = 3")
	p.expect(exitClean, "check --write-baseline all.json")
	p.finds("--baseline all.json")
	p.finds("--baseline all.json --root app")
	p.expect(exitClean, "check --write-baseline dev.json --environment dev")
	mentions(t, p.expect(exitFindings, "check --baseline dev.json").stdout, "environment prod.")
}

func TestWriteBaselineReplacesOnlyABaseline(t *testing.T) {
	p := newProject(t, nullTest+`
-- README.md --
{"format_version": 1}
-- package.json --
{"findings": []}
-- newer.json --
{"format_version": 2, "findings": []}
-- empty.tf --`)
	p.check(os.Symlink("app/main.tf", p.path("link.json")))
	for _, name := range []string{"app/main.tf", "README.md", "package.json", "newer.json", "empty.tf", "link.json"} {
		before := p.read(name)
		mentions(t, p.expect(exitFailure, "check --unsafe-fixes --write-baseline "+name).stderr, name)
		equal(t, name, p.read(name), before)
	}
	mentions(t, p.expect(exitFailure, "check --write-baseline app").stderr, "is not a baseline")

	p.write("base.json", "")
	p.expect(exitClean, "check --write-baseline base.json")
	whole := p.read("base.json")
	p.write("base.json", strings.Replace(whole, "    {", "<<<<<<< HEAD\n    {", 1))
	mentions(t, p.expect(exitFailure, "check --baseline base.json").stderr, "write it again")
	p.expect(exitClean, "check --write-baseline base.json")
	equal(t, "written again", p.read("base.json"), whole)
}

// The released program placed this finding on the whole argument, and not on the element to blame.
func TestAStoredBaselineHoldsForAFindingInsideAList(t *testing.T) {
	archive, err := os.ReadFile("testdata/baseline-v1-list.txtar")
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t, string(archive))
	p.finds("", "error unknown-for-each main.tf:6")
	p.finds("--baseline b.json")
}
