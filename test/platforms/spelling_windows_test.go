//go:build platforms

package platforms

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
)

const (
	module  = "modules/app/main.tf"
	failure = "unknown-count " + module + ":2"
)

// misspelt is a root that names its module in another case than the disk does.
func misspelt() casefile.Files {
	return casefile.Files{
		"live/main.tf": `provider "random" {}
resource "random_integer" "size" {
  min = 1
  max = 3
}
module "app" {
  source = "../Modules/App"
  size   = random_integer.size.result
}
`,
		module: `variable "size" { type = number }
resource "terraform_data" "node" { count = var.size }
`,
	}
}

func TestTwoSpellingsAreOneModule(t *testing.T) {
	t.Parallel()
	files := misspelt()
	files["test/main.tf"] = strings.Replace(files["live/main.tf"], "../Modules/App", "../modules/app", 1)
	files[module] = `variable "size" { type = number }
resource "terraform_data" "node" { count = null }
`
	var report struct{ Diagnostics []casefile.Diagnostic }
	output := run(t, write(t, files), 1, "check", "--format", "json")
	must(t, json.Unmarshal(output, &report))
	roots := map[string]bool{}
	for _, found := range report.Diagnostics {
		roots[found.Root] = true
		if found.Sink.Filename != module {
			t.Errorf("root %s fails in %s, want %s", found.Root, found.Sink.Filename, module)
		}
	}
	if len(roots) != 2 || !roots["live"] || !roots["test"] {
		t.Errorf("want a failure in live and in test:\n%s", output)
	}
}

func TestCheckTakesAPathInAnyCase(t *testing.T) {
	t.Parallel()
	dir := write(t, misspelt())
	for _, arguments := range [][]string{
		{`.\MODULES\app\main.tf`},
		{`modules/APP/Main.TF`},
		{`LIVE\`},
		{"--root", "Live"},
		{strings.ToUpper(filepath.Join(dir, module))},
		{strings.ToLower(filepath.Join(dir, module))},
		{strings.TrimPrefix(filepath.Join(dir, module), filepath.VolumeName(dir))},
	} {
		t.Run(arguments[0], func(t *testing.T) { finds(t, dir, arguments, failure) })
	}
	finds(t, strings.ToLower(dir), []string{filepath.Join(dir, module)}, failure)
}

func TestSettingsNameARootInAnyCase(t *testing.T) {
	t.Parallel()
	finds(t, write(t, casefile.Files{
		".tfknown.hcl":    `root "Live" { var_files = ["Inputs.TXT"] }`,
		"live/inputs.txt": "size = null",
		"live/main.tf":    strings.Replace(misspelt()[module], "type = number", "default = 1", 1),
	}), nil, "null-count live/main.tf:2")
}

func TestAUnitIncludesAFileInAnyCase(t *testing.T) {
	t.Parallel()
	finds(t, write(t, casefile.Files{
		"live/root.hcl": "inputs = { size = null }",
		"live/app/terragrunt.hcl": `include "root" { path = "../Root.hcl" }
terraform { source = "../../Modules//App" }
`,
		module: misspelt()[module],
	}), []string{`live\root.hcl`}, "null-count "+module+":2")
}

func TestAnErrorGoesAfterItsCure(t *testing.T) {
	t.Parallel()
	for name, spelling := range map[string]struct {
		folder func(string) string
		file   string
	}{
		"as on disk":             {filepath.Clean, module},
		"folder in another case": {strings.ToLower, module},
		"file in another case":   {filepath.Clean, "Modules/App/main.tf"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			editor := serve(t, spelling.folder(write(t, misspelt())))
			editor.Open("live/main.tf")
			editor.AwaitCodes("live/main.tf", "unknown-count")

			editor.Open(spelling.file)
			editor.AwaitCodes(spelling.file, "unknown-count")
			editor.Replace(spelling.file, "count = var.size", "count = 2")
			editor.AwaitCodes("live/main.tf")
			editor.AwaitCodes(spelling.file)

			editor.Close(spelling.file)
			editor.AwaitCodes("live/main.tf", "unknown-count")
			editor.AwaitCodes(module, "unknown-count")
			editor.WriteFile(spelling.file, `variable "size" { type = number }`)
			editor.AwaitCodes("live/main.tf")
			editor.AwaitCodes(module)
		})
	}
}
