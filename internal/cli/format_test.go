package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"
)

func TestText(t *testing.T) {
	p := newProject(t, nullTest)
	got := p.expect(exitFindings, "check")
	mentions(t, got.stdout,
		"error[unknown-count]: ", "--> app/main.tf:5:", "5 |   target = random_pet.name.id\n", "^^^^^^^^^^^^^^^^^^\n",
		"It fails at modules/alias/main.tf:7", "7 |   count = var.target != null ? 1 : 0\n",
		"Why:", "What to do:", "1 error", "explain unknown-count")
	lacks(t, got.stdout, "\x1b", p.dir)
	equal(t, "stderr", got.stderr, "")
	mentions(t, p.expect(exitFindings, "check --color always").stdout, "\x1b[1;31merror[unknown-count]\x1b[0m")
}

func TestOneCauseIsToldOnce(t *testing.T) {
	p := newProject(t, nullTest+"-- modules/alias/more.tf --\nresource \"terraform_data\" \"more\" { count = var.target == null ? 0 : 2 }")
	p.finds("", failure, failure)
	text := p.expect(exitFindings, "check").stdout
	equal(t, "text", strings.Count(text, "error["), 1)
	mentions(t, text, "module.alias.terraform_data.more at modules/alias/more.tf:1")
	equal(t, "github", strings.Count(p.expect(exitFindings, "check --format github").stdout, "::error"), 1)
}

func TestJSON(t *testing.T) {
	p := newProject(t, nullTest)
	p.write("app/main.tf", "\ufeff# é\r\n"+p.read("app/main.tf"))
	decoded := p.report("")
	equal(t, "version", decoded.FormatVersion, 1)
	if len(decoded.Diagnostics) != 1 {
		t.Fatalf("diagnostics: %+v", decoded.Diagnostics)
	}
	d := decoded.Diagnostics[0]
	onDisk := func(where place) string { return p.read(where.Filename)[where.Start.Byte:where.End.Byte] }
	equal(t, "fields", []string{d.Root, d.Address, onDisk(d.Sink)}, []string{"app", "module.alias.terraform_data.alias", "var.target != null ? 1 : 0"})
	equal(t, "bytes count the byte order mark", strings.TrimPrefix(onDisk(d.Range), "target = "), "random_pet.name.id")
	equal(t, "explained", len(d.Trace) > 1 && d.Advice != "" && d.Fixes != nil, true)
	mentions(t, newProject(t, "-- main.tf --").expect(exitClean, "check --format json").stdout, `"diagnostics":[]`)
}

func TestGitHub(t *testing.T) {
	p := newProject(t, nullTest)
	p.environ = []string{"GITHUB_WORKSPACE=" + p.dir}
	first, _, _ := strings.Cut(p.in("app").expect(exitFindings, "check --format github").stdout, "\n")
	if !regexp.MustCompile(`^::error file=app/main.tf,line=5,endLine=5,col=\d+,endColumn=\d+,title=unknown-count::.+%0A1\. `).MatchString(first) {
		t.Errorf("got %s", first)
	}
}

func TestGitHubPathsStartAtTheTopOfTheRepository(t *testing.T) {
	p := newProject(t, strings.ReplaceAll(nullTest, "\n-- ", "\n-- checkout/")+"-- checkout/.git/HEAD --\n-- elsewhere/.git/HEAD --")
	p.check(os.Symlink("checkout/app", p.path("link")))
	p.write("checkout/app/direct.tf", `resource "terraform_data" "a" { count = -1 }`)
	for _, environ := range [][]string{nil, {"GITHUB_WORKSPACE=" + p.dir}} {
		p.environ = environ
		for dir, path := range map[string]string{".": "checkout", "checkout": "app", "checkout/app": ".", "elsewhere": "../checkout", "link": "."} {
			mentions(t, p.in(dir).expect(exitFindings, "check --format github "+path).stdout, "::error file=app/direct.tf,")
		}
	}
}

// sarifSchema is the OASIS schema, which the go-sarif module holds in an unexported constant.
func sarifSchema(t *testing.T) *gojsonschema.Schema {
	t.Helper()
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		t.Fatal(err)
	}
	code, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	text := string(code)
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(text[strings.Index(text, "`")+1 : strings.LastIndex(text, "`")]))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSARIF(t *testing.T) {
	schema := sarifSchema(t)
	p := newProject(t, nullTest+strings.ReplaceAll(lockMismatch, "\n-- ", "\n-- z #é/")+"-- zz/main.tf --\nmodule \"m\" { source = \"a/b/c\" }\n-- empty/x --")
	for _, path := range []string{"empty", "."} {
		verdict, err := schema.Validate(gojsonschema.NewStringLoader(p.expect(exitClean, "check --fail-on never --format sarif "+path).stdout))
		p.check(err)
		if !verdict.Valid() {
			t.Errorf("%s: %v", path, verdict.Errors())
		}
	}
	log, err := sarif.FromString(p.expect(exitFindings, "check --format sarif").stdout)
	p.check(err)
	results := log.Runs[0].Results
	if len(results) != 3 {
		t.Fatalf("%d results", len(results))
	}
	equal(t, "rule", *log.Runs[0].Tool.Driver.Rules[results[0].RuleIndex].ID, "unknown-count")
	for _, rule := range log.Runs[0].Tool.Driver.Rules {
		if text := *rule.FullDescription.Text; !strings.HasSuffix(text, ".") || strings.Contains(text, "\n") || len(text) > 1024 {
			t.Errorf("%s has the full description %q", *rule.ID, text)
		}
	}
	equal(t, "steps", len(results[0].CodeFlows[0].ThreadFlows[0].Locations), len(p.report("app").Diagnostics[0].Trace))
	equal(t, "uri", *results[1].Fixes[0].ArtifactChanges[0].ArtifactLocation.URI, "z%20%23%C3%A9/main.tf")
	equal(t, "levels", []string{results[0].Level, results[2].Level}, []string{"error", "note"})
}

func TestUsersTextStaysText(t *testing.T) {
	folder := "a,b%\x1b[31m\n::error::x"
	if runtime.GOOS == "windows" {
		folder = "a,b%"
	}
	p := newProject(t, "")
	p.write(folder+"/main.tf", "resource \"terraform_data\" \"a\" {\n  count = -1 # \x1b]0;title\a \u202e ##[error]x\n}\n"+
		"module \"a\" { source = \"./[click](x){0}\\n::error::y\" }\n")
	for _, format := range []string{"text", "github"} {
		got := p.expect(exitFindings, "check --format "+format).stdout
		lacks(t, got, "\x1b", "\a", "\u202e", "##[", "\n::error::")
	}
	mentions(t, p.expect(exitFindings, "check --format github").stdout, "file=a%2Cb%25")
	log := p.expect(exitFindings, "check --format sarif").stdout
	equal(t, "valid", json.Valid([]byte(log)), true)
	mentions(t, log, `\\[click\\](x){{0}}`)
	equal(t, "JSON is exact", p.report("").Diagnostics[0].Root, folder)
}

func TestNoOutputCommandsTheRunner(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("names cannot hold colons")
	}
	p := newProject(t, strings.ReplaceAll(nullTest, "-- app/", "-- ::stop-commands::##[x]/"))
	p.write(" ::stop-commands::y/main.tf", "::stop-commands::z {")
	equal(t, "JSON is exact", p.report("::stop-commands::##[x]").Diagnostics[0].Root, "::stop-commands::##[x]")
	command := regexp.MustCompile(`(?m)^\s*::stop|##\[`)
	for _, line := range []string{
		"check", "check --color always", "check --format github", "check --format json", "check --format sarif",
		"explain modules/alias/main.tf:7", "check ::stop-commands::missing", "check --unsafe-fixes",
	} {
		got := p.run(strings.Fields(line)...)
		output := got.stdout + got.stderr
		mentions(t, output, "stop-commands")
		if command.MatchString(output) {
			t.Errorf("%s prints a command:\n%s", line, output)
		}
	}
}

func TestExcerptsNeverShowVariablesFiles(t *testing.T) {
	p := newProject(t, `
-- main.tf --
variable "keys" { sensitive = true }
resource "terraform_data" "a" { for_each = var.keys }
-- terraform.tfvars --
keys = { hunter2 = 1 }
`)
	got := p.expect(exitFindings, "check")
	mentions(t, got.stdout, "sensitive-for-each")
	lacks(t, got.stdout, "hunter2")
}
