//go:build engines

package cases_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
)

// rewriter is a resource whose apply changes settings.txt, and adds notes/new.txt.
const rewriter = `
resource "local_file" "settings" {
  filename = "${path.module}/settings.txt"
  content  = "new"
}

resource "local_file" "note" {
  filename = "${path.module}/notes/new.txt"
  content  = "new"
}
`

func argument(expression string) string {
	return `resource "null_resource" "use" { triggers = { value = ` + expression + ` } }`
}

func afterRewrite(expression string) string {
	return rewriter + `
resource "null_resource" "use" {
  triggers   = { value = ` + expression + ` }
  depends_on = [local_file.settings, local_file.note]
}`
}

// unstableScenarios are planned in one folder and home, and applied in another, as a pipeline may do.
var unstableScenarios = []struct {
	name     string
	severity string // of the finding; empty where the apply works and there must be none
	main     string
	engines  []string // those on which it holds, if not all
}{
	{name: "path.cwd", severity: "info", main: argument(`path.cwd`)},
	{name: "abspath", severity: "info", main: argument(`abspath(path.module)`)},
	{name: "pathexpand", severity: "info", main: argument(`pathexpand("~/key")`)},
	{name: "path.cwd through a local", severity: "info", main: "locals { here = upper(path.cwd) }\n" + argument(`local.here`)},
	{
		name: "path.cwd as the known prefix of an unknown", severity: "info", engines: []string{"terraform-1.15.5", "opentofu-1.11.5"},
		main: `resource "random_pet" "new" {}
resource "terraform_data" "use" { input = "${path.cwd}/${random_pet.new.id}" }`,
	},
	{name: "file", severity: "warning", main: afterRewrite(`file(local_file.settings.filename)`)},
	{name: "filemd5", severity: "warning", main: afterRewrite(`filemd5("${path.module}/settings.txt")`)},
	{name: "filebase64sha256", severity: "warning", main: afterRewrite(`filebase64sha256("settings.txt")`)},
	{name: "templatefile", severity: "warning", main: afterRewrite(`templatefile("${path.module}/settings.txt", {})`)},
	{name: "fileexists", severity: "warning", main: afterRewrite(`fileexists("${path.module}/notes/new.txt")`)},
	{name: "try of a file that the apply creates", severity: "warning", main: afterRewrite(`try(file("notes/new.txt"), "none")`)},
	{name: "an archive that is made during apply", severity: "warning", main: `resource "random_pet" "new" {}
data "archive_file" "code" {
  type                    = "zip"
  output_path             = "settings.txt"
  source_content          = random_pet.new.id
  source_content_filename = "name"
}
` + argument(`filemd5(data.archive_file.code.output_path)`)},
	{name: "fileset", severity: "warning", main: afterRewrite(`join(",", fileset(path.module, "notes/*.txt"))`)},

	{name: "path.module and path.root", main: argument(`"${path.module}:${path.root}"`)},
	{name: "path.cwd only locates a file", main: argument(`file("${path.cwd}/settings.txt")`)},
	{name: "path.cwd in an output", main: argument(`"a"`) + "\noutput \"here\" { value = path.cwd }"},
	{name: "path.cwd in a provisioner", main: `resource "null_resource" "use" {
  provisioner "local-exec" { command = "test -d '${path.cwd}'" }
}`},
	{name: "path.cwd in a data source", main: `data "local_file" "settings" { filename = "${path.cwd}/settings.txt" }
` + argument(`data.local_file.settings.content`)},
	{name: "path.cwd in an unknown whose prefix the provider drops", main: `resource "random_pet" "new" {}
` + argument(`"${path.cwd}/${random_pet.new.id}"`)},
	{name: "functions that are unknown or fixed in the plan", main: argument(`"${timestamp()} ${uuid()}"`) + `
resource "terraform_data" "stamp" { input = plantimestamp() }`},
	{name: "another file than the rewritten one", main: afterRewrite(`filemd5("${path.module}/notes/old.txt")`)},
	{name: "try of a file that stays missing", main: afterRewrite(`try(file("notes/none.txt"), "none")`)},
	{name: "the writer's own hash", main: afterRewrite(`local_file.settings.content_md5`)},
	{name: "a data source reads the rewritten file", main: afterRewrite(`data.local_file.settings.content`) + `
data "local_file" "settings" { filename = local_file.settings.filename }`},
}

func TestUnstableValuesAreThoseThatBreakTheApply(t *testing.T) {
	t.Parallel()
	for _, scenario := range unstableScenarios {
		names := scenario.engines
		if names == nil {
			names = []string{"terraform-1.5.7", "terraform-1.15.5", "opentofu-1.11.5"}
		}
		for _, engine := range names {
			t.Run(scenario.name+"/"+engine, func(t *testing.T) {
				t.Parallel()
				files := casefile.Files{"main.tf": scenario.main + "\n", "settings.txt": "old", "notes/old.txt": "old"}
				t.Run("apply", func(t *testing.T) {
					failures := applyElsewhere(t, engine, files)
					if scenario.severity == "" && len(failures) > 0 {
						t.Errorf("the apply fails: %+v", failures)
					}
					if scenario.severity != "" && !slices.ContainsFunc(failures, inconsistent) {
						t.Errorf("the apply finds nothing inconsistent: %+v", failures)
					}
				})
				t.Run("check", func(t *testing.T) {
					var severities []string
					for _, d := range check(t, engine, extract(t, files)) {
						if d.Code == "unstable-plan-value" {
							severities = append(severities, d.Severity)
						}
					}
					if got := strings.Join(severities, ", "); got != scenario.severity {
						t.Errorf("reported as %q, want %q", got, scenario.severity)
					}
				})
			})
		}
	}
}

// inconsistent recognises both wordings: from 1.13 Terraform blames a file function, not the provider.
func inconsistent(d oracle.Diagnostic) bool {
	return d.Summary == "Provider produced inconsistent final plan" || strings.Contains(d.Detail, "returned an inconsistent result")
}

// applyElsewhere saves a plan, moves the folder, and applies the plan there with another home.
func applyElsewhere(t *testing.T, engine string, files casefile.Files) []oracle.Diagnostic {
	t.Helper()
	planned, applied := extract(t, files), filepath.Join(t.TempDir(), "moved")
	result, err := engines.Plan(t.Context(), engine, planned, "-out=saved")
	if err != nil || len(result.Errors) > 0 {
		t.Fatalf("the plan fails: %+v, %v", result.Errors, err)
	}
	if err := os.Rename(planned, applied); err != nil {
		t.Fatal(err)
	}
	result, err = engines.Run(t.Context(), oracle.Command{
		Engine: engine, Dir: applied, Args: oracle.ApplyArgs("saved"), Env: []string{"HOME=" + t.TempDir()},
	})
	if err != nil {
		t.Fatal(err)
	}
	return result.Errors
}
