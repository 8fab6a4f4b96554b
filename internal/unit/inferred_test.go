package unit

import (
	"strings"
	"testing"

	"tfknown-ls/internal/git"
)

const remoteBackend = "terraform {\n backend \"s3\" {}\n}\n"

// plans describes what is analysed for a folder: each environment, with its workspace after an @ where that is another text.
func (f tree) plans(dir string) string {
	var all []string
	for _, root := range f.loader().RootsAt(f.Path(dir)) {
		name := root.Environment
		if workspace := must(f.loader().Load(root)).Target.Workspace; workspace != name && workspace != "" {
			name += "@" + workspace
		}
		if name == "" {
			name = "-"
		}
		all = append(all, name)
	}
	return strings.Join(all, " ")
}

func TestWorkspacesThatTheCodeNames(t *testing.T) {
	const prefixed = "s = trimprefix(W, \"app-\")\n"
	for locals, want := range map[string]string{
		`a = "name-${W}"`:                                                                             "-",
		`a = { dev = 1, prod = 2 }[W]`:                                                                "- dev prod",
		`a = lookup({ prod = 2 }, W, 1)`:                                                              "- prod",
		`a = W != "prod" || contains(["qa", "dev"], lower(W))`:                                        "- dev prod qa",
		`a = can(regex("^(qa|dev)$", W))`:                                                             "- dev qa",
		`a = { app-dev = 1, other = 2 }["app-${W}"]`:                                                  "- dev",
		`a = { app-dev = 1 }[format("%s-%s", "app", W)]`:                                              "- dev",
		`a = { dev = 1 }[trimsuffix(W, "-eu")]`:                                                       "- dev-eu",
		`a = { dev = 1 }[replace(W, "app-", "")]`:                                                     "- app-dev",
		`a = { dev = 1, qa = 2 }[W == "default" ? "dev" : W]`:                                         "- default dev qa",
		`a = substr(W, length("app"), length(W)) == "-prod"`:                                          "- app-prod",
		`a = substr(W, 3, -1) == "-prod"`:                                                             "- *-prod@xxx-prod",
		`a = startswith(W, "prod") || endswith(W, "-qa")`:                                             "- *-qa@x-qa prod",
		`a = { dev = 1 }[split("-", W)[1]]`:                                                           "- *-dev@x-dev",
		`a = { dev = 1 }[reverse(split("-", W))[0]]`:                                                  "- *-dev@x-dev",
		`a = yamldecode(file("${path.module}/cfg/${W}.yml"))`:                                         "- all dev",
		"a = file(\"cfg/${W}.yml\")\nb = file(\"cfg/all.yml\")":                                       "- dev",
		prefixed + `a = { dev = 1 }[local.s]`:                                                         "- app-dev",
		prefixed + `a = substr(W, 3, length(W)) == "-prod"`:                                           "- app-prod",
		prefixed + `a = substr(W, 7, length(W)) == "-prod"`:                                           "-",
		"p = split(\"-\", W)\na = { dev = 1, qa = 2 }[local.p[0]]\nb = element(local.p, 1) == \"eu\"": "- dev-eu qa-eu",
		// One for which a key or a file is missing is not in use, unless the plan gets past that.
		"a = W == \"qa\"\nb = { dev = 1 }[W]":                           "- dev",
		"a = { dev = { n = 1 }, qa = {} }[W].n":                         "- dev",
		"a = W == \"qa\"\nb = file(\"cfg/${W}.yml\")":                   "- all dev",
		"a = W == \"qa\"\nb = try({ dev = 1 }[W], 0)":                   "- dev qa",
		"a = W == \"qa\" ? 0 : { dev = 1 }[W]":                          "- dev qa",
		"a = { dev = 1 }[W]\nb = sensitive({ hush = 1, dev = 1 })[W]\n": "- dev",
	} {
		code := remoteBackend + "locals {\n" + strings.ReplaceAll(locals, "W", "terraform.workspace") + "\n}\n"
		f := newTree(t, "-- cfg/all.yml --\n-- cfg/dev.yml --\n-- main.tf --\n"+code)
		equal(t, locals, f.plans("."), want)
	}
}

func TestWhereEnvironmentsComeFrom(t *testing.T) {
	const (
		stages   = "locals { a = { dev = 1, prod = 2 }[terraform.workspace] }\n"
		remote   = remoteBackend + stages
		variable = remoteBackend + "variable \"stage\" {}\n"
		valid    = remoteBackend + "variable \"stage\" {\n validation {\n condition = %s\n error_message = \"No.\"\n }\n}\n"
		atlantis = "-- atlantis.yaml --\nversion: 3\nprojects:\n"
	)
	validated := func(condition string) string { return strings.Replace(valid, "%s", condition, 1) }
	for name, test := range map[string]struct{ archive, want string }{
		"a called module": {remoteBackend + "module \"m\" {\n source = \"./m\"\n s = terraform.workspace\n}\n" +
			"-- app/m/main.tf --\nvariable \"s\" {}\nlocals { a = var.s == \"prod\" }", "- prod"},
		"a block without instances": {remoteBackend + "resource \"terraform_data\" \"a\" {\n count = terraform.workspace == \"qa\" ? 0 : 1\n" +
			" input = { dev = 1 }[terraform.workspace]\n}", "- dev qa"},
		"no key for the default workspace": {stages, "- dev prod"},
		"the default workspace":            {"locals { a = terraform.workspace == \"prod\" }", "@default prod"},
		"a reusable module":                {stages + "variable \"a\" {}", "-"},
		"var files of the same names":      {remote + "variable \"n\" {}\n-- app/prod.tfvars --\nn = 1", "prod dev"},

		"a validated variable":   {validated(`contains(["a", "b"], var.stage)`), "- stage=a stage=b"},
		"a refused value":        {validated(`var.stage != "b"`) + "locals { a = { a = 1, b = 2 }[var.stage] }", "- stage=a"},
		"a compared variable":    {variable + "locals { a = [1][var.stage == \"prod\" ? 0 : 0] }", "-"},
		"a variable that is set": {validated(`contains(["a", "b"], var.stage)`) + "-- app/terraform.tfvars --\nstage = \"a\"", "-"},
		"a secret":               {remoteBackend + "variable \"s\" { sensitive = true }\nlocals { a = { a = 1 }[var.s] }", "-"},

		"patterns for all roots": {remoteBackend + "locals { a = { app-dev = 1, app-qa = 2 }[terraform.workspace] }\n" +
			"-- .tfknown.hcl --\nworkspaces = [\"{dir}-dev\", \"{dir}-prod\"]", "app-dev"},
		"a root without workspaces": {remoteBackend + "-- .tfknown.hcl --\nworkspaces = \"{dir}-dev\"", "-"},
		"a pattern for one root": {remote + "variable \"n\" {}\n-- app/qa.tfvars --\nn = 1\n" +
			"-- .tfknown.hcl --\nroot \"app\" { workspaces = [\"{dir}-qa\", \"dev\"] }", "qa@app-qa dev"},
		"one workspace": {remote + "-- .tfknown.hcl --\nroot \"app\" { workspace = \"dev\" }", "@dev"},

		"Atlantis's workspaces": {remote + atlantis + "- {dir: app, workspace: prod}\n- {dir: other, workspace: dev}", "prod"},
		"a project without one": {remote + atlantis + "- dir: ./app/", "- dev prod"},
		"a workflow's var files": {variable + "-- app/a.tfvars --\nstage = 1\n-- app/b.tfvars --\nstage = 2\n-- app/c.tfvars --\nstage = 3\n" +
			atlantis + "- {name: first, dir: app, workflow: x}\n- {dir: app, workspace: b, workflow: y}\nworkflows:\n" +
			"  x: {plan: {steps: [init, {plan: {extra_args: [-var-file, a.tfvars]}}]}}\n" +
			"  y: {plan: {steps: [{run: 'terraform plan -var-file=$WORKSPACE.tfvars -out $PLANFILE'}]}}", "c first b"},
	} {
		equal(t, name, newTree(t, "-- app/main.tf --\n"+test.archive).plans("app"), test.want)
	}
}

func TestAWorkspaceForWhichTheBaseLacksAKeyIsNotInUse(t *testing.T) {
	code := func(keys string) string {
		return "-- main.tf --\n" + remoteBackend + "locals {\n a = { " + keys + " }[terraform.workspace]\n b = terraform.workspace == \"qa\"\n}\n"
	}
	f := newChange(t, code("dev = 1, qa = 1"), code("dev = 1, prod = 1"))
	equal(t, "with a base", f.plans("."), "- dev qa")
	f.options.Since = git.None
	equal(t, "without one", f.plans("."), "- dev prod")
}

func TestAFurtherWorkspaceOfAtlantisHasNothingApplied(t *testing.T) {
	const projects = "-- atlantis.yaml --\nprojects:\n- {dir: app, workspace: dev, terraform_version: v1.5.7}\n"
	f := newChange(t, s3Root("app", "app")+projects, projects+"- {dir: app, workspace: prod}\n")
	equal(t, "dev", f.load("app:dev").Setup.State, applied)
	equal(t, "prod", f.load("app:prod").Setup.State, isNew)
	equal(t, "engine", f.load("app:dev").Setup.Engine.String(), "terraform-1.5.7")
	f.Write("atlantis.yaml", "projects: [")
	if skipped := f.load("app").Skipped; len(skipped) != 1 || !strings.Contains(skipped[0].Message, "Atlantis") {
		t.Errorf("want a note on the broken file, got %+v", skipped)
	}
}
