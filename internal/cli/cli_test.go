package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tfknown-ls/internal/analysis/rules"
)

func TestHelpAndVersion(t *testing.T) {
	p := newProject(t, "")
	for line, want := range map[string]string{
		"version": "tfknown-ls 1.2.3\n", "--version": "tfknown-ls 1.2.3\n",
		"help": "Usage:", "--help": "Usage:", "-h": "Usage:", "serve --help": "Usage:",
		"check --help": "--var NAME=VALUE", "help check": "--fail-on SEVERITY", "explain -h": "--engine ENGINE",
	} {
		mentions(t, p.expect(exitClean, line).stdout, want)
	}
}

func TestMisuseExitsWithTwoAndSaysWhy(t *testing.T) {
	p := newProject(t, nullTest+"-- empty/README.md --\n-- second/main.tf --\n-- state.json --\n{}")
	for line, want := range map[string]string{
		"chekc":                           `"chekc" is not a command`,
		"serve app":                       "takes no paths",
		"--format json":                   "unknown flag",
		"check --colour":                  "tfknown-ls check --help",
		"check --format xml":              "text, json, sarif, github",
		"check --fail-on off":             "error, warning, info, hint, never",
		"check --engine pulumi":           "is not an engine",
		"check missing":                   "missing does not exist",
		"check --root missing":            "missing does not exist",
		"check --root empty":              "no readable .tf",
		"check --root app/main.tf":        "is not a folder",
		"check --root app modules":        "takes no PATH",
		"check --var hunter2":             "--var takes NAME=VALUE\n",
		"check --var-file missing.tfvars": "does not exist",
		"check --state app":               "not a regular file",
		"check --state state.json":        "choose one with --root",
		"check --environment prod":        `environment named "prod"`,
		"check --diff --format json":      "takes no --format",
		"check --baseline missing.json":   "--write-baseline",
		"check --baseline state.json":     "is not a baseline",
		"explain nonsense":                "neither FILE:LINE nor a code",
		"explain missing.tf:3":            "does not exist",
		"explain app/main.tf:1":           "has no count",
	} {
		got := p.expect(exitFailure, line)
		mentions(t, got.stderr, want)
		equal(t, line+": stdout", got.stdout, "")
	}
}

func TestServeIsTheDefault(t *testing.T) {
	var input strings.Builder
	for _, message := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`,
		`{"jsonrpc":"2.0","id":2,"method":"shutdown"}`,
		`{"jsonrpc":"2.0","method":"exit"}`,
	} {
		fmt.Fprintf(&input, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	for _, line := range []string{"", "serve", "--stdio", "serve --stdio --clientProcessId=7"} {
		var stdout strings.Builder
		process := Process{Stdin: strings.NewReader(input.String()), Stdout: &stdout, Stderr: io.Discard, Dir: t.TempDir(), Version: "1.2.3"}
		equal(t, line, process.Run(t.Context(), strings.Fields(line)), exitClean)
		mentions(t, stdout.String(), `"version":"1.2.3"`)
	}
}

func TestInterruptedCheckReportsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"check", "check --root app"} {
		var output strings.Builder
		process := Process{Stdout: &output, Stderr: &output, Dir: newProject(t, nullTest).dir}
		equal(t, line, process.Run(ctx, strings.Fields(line)), exitFailure)
		equal(t, line, output.String(), "tfknown-ls: interrupted\n")
	}
}

func TestProgressShowsOnlyOnLongRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		after := func(wait time.Duration, overwrite bool) string {
			var stderr strings.Builder
			shown := (&Process{Stderr: &stderr}).showProgress(analysisProgress, time.Second, overwrite)
			shown.total.Add(9)
			shown.done.Add(4)
			time.Sleep(wait)
			shown.stop()
			return stderr.String()
		}
		equal(t, "short", after(time.Second/2, true), "")
		equal(t, "log", after(3*time.Second/2, false), "tfknown-ls: Analysed 4 of 9 folders\n")
		equal(t, "terminal", after(3*time.Second/2, true), "\rAnalysed 4 of 9 folders\r                       \r")
	})
}

func TestExplainCode(t *testing.T) {
	p := newProject(t, "")
	mentions(t, p.expect(exitClean, "explain not-analysed").stdout, "not-analysed", "init")
	list := p.expect(exitClean, "explain").stdout
	for _, code := range rules.Codes() {
		mentions(t, list, string(code))
		lacks(t, list, fmt.Sprintf("%-22s \n", code))
	}
}

func TestExplainLine(t *testing.T) {
	p := newProject(t, nullTest+`
-- fixed/main.tf --
module "alias" {
  source = "../modules/alias"
  target = "constant"
}
`)
	got := p.expect(exitClean, "explain modules/alias/main.tf:7").stdout
	mentions(t, got, "count = var.target != null", "fails the plan", "Root app", "in target (line 5)", "known at plan time", "Root fixed")
	for _, place := range []string{"modules/alias/main.tf:6", "modules/alias/main.tf:7:11", "modules/alias/main.tf line 7"} {
		equal(t, place, p.expect(exitClean, "explain "+place).stdout, got)
	}
	pasted := p.in("app").run("explain", "│ Error: Invalid count argument\n│\n│   on ../modules/alias/main.tf line 7, in resource \"terraform_data\" \"alias\":")
	mentions(t, pasted.stdout, "fails the plan")
	mentions(t, p.expect(exitClean, "explain app/main.tf:5").stdout, "module.alias.terraform_data.alias")
}

func TestExplainInsideAnInstalledModule(t *testing.T) {
	p := newProject(t, strings.NewReplacer("-- modules/", "-- app/.terraform/modules/", "../modules/alias", "acme/alias/null").Replace(nullTest)+`
-- app/.terraform/modules/modules.json --
{"Modules": [{"Key": "alias", "Source": "registry.terraform.io/acme/alias/null", "Dir": ".terraform/modules/alias"}]}
`)
	mentions(t, p.in("app").expect(exitClean, "explain on .terraform/modules/alias/main.tf line 7").stdout, "fails the plan")
	mentions(t, p.expect(exitClean, "explain app/.terraform/modules/alias/main.tf:7").stdout, "fails the plan")
	mentions(t, p.expect(exitClean, "explain --root app .terraform/modules/alias/main.tf:7").stdout, "fails the plan")
	p.finds("", "error unknown-count app/main.tf:5")
}
