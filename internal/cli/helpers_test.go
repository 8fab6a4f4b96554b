package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/tools/txtar"
)

// nullTest fails on a first apply: the module tests an id that does not exist yet against null.
const nullTest = `
-- app/main.tf --
resource "random_pet" "name" {}

module "alias" {
  source = "../modules/alias"
  target = random_pet.name.id
}
-- modules/alias/main.tf --
variable "target" {
  type    = string
  default = null
}

resource "terraform_data" "alias" {
  count = var.target != null ? 1 : 0
}
`

// lockMismatch pins a provider to another version than the lock file's.
const lockMismatch = `
-- main.tf --
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "4.29.0" }
  }
}
-- .terraform.lock.hcl --
provider "registry.terraform.io/hashicorp/aws" {
  version = "4.31.0"
}
`

// project is a temporary folder in which commands run.
type project struct {
	t       *testing.T
	dir     string
	environ []string
	stdin   string
}

type result struct {
	code           int
	stdout, stderr string
}

type place struct {
	Filename   string
	Start, End struct{ Line, Column, Byte int }
}

type jsonReport struct {
	FormatVersion int `json:"format_version"`
	Summary       struct {
		Roots, Suppressed, Baselined int
		Sites                        map[string]any
	}
	Diagnostics []struct {
		Code, Severity, Message, Advice, Root, Address string
		Sink, Range                                    place
		Trace                                          []struct{ Range place }
		Fixes                                          []struct{ ID, Title string }
	}
}

func newProject(t *testing.T, archive string) *project {
	t.Helper()
	p := &project{t: t, dir: t.TempDir()}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		p.write(file.Name, string(file.Data))
	}
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

// in returns the project with another working directory.
func (p *project) in(name string) *project { return &project{p.t, p.path(name), p.environ, p.stdin} }

func (p *project) write(name, text string) {
	p.t.Helper()
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.check(os.WriteFile(p.path(name), []byte(text), 0o644))
}

func (p *project) read(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(p.path(name))
	p.check(err)
	return string(text)
}

func (p *project) replace(name, old, with string) {
	p.t.Helper()
	text := p.read(name)
	mentions(p.t, text, old)
	p.write(name, strings.ReplaceAll(text, old, with))
}

func (p *project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) run(arguments ...string) result {
	var stdout, stderr strings.Builder
	process := Process{Stdin: strings.NewReader(p.stdin), Stdout: &stdout, Stderr: &stderr, Dir: p.dir, Environ: p.environ, Version: "1.2.3"}
	code := process.Run(p.t.Context(), arguments)
	return result{code, stdout.String(), stderr.String()}
}

// expect runs a command line that has no quoting, and checks its exit code.
func (p *project) expect(code int, line string) result {
	p.t.Helper()
	got := p.run(strings.Fields(line)...)
	if got.code != code {
		p.t.Fatalf("%s: exit code %d, want %d\n%s%s", line, got.code, code, got.stdout, got.stderr)
	}
	return got
}

func (p *project) report(flags string) jsonReport {
	p.t.Helper()
	var decoded jsonReport
	p.check(json.Unmarshal([]byte(p.expect(exitClean, "check --format json --fail-on never "+flags).stdout), &decoded))
	return decoded
}

// finds checks the findings of a check, each written as "severity code file:line".
func (p *project) finds(flags string, want ...string) {
	p.t.Helper()
	var got []string
	for _, d := range p.report(flags).Diagnostics {
		got = append(got, fmt.Sprintf("%s %s %s:%d", d.Severity, d.Code, d.Range.Filename, d.Range.Start.Line))
	}
	equal(p.t, "check "+flags, got, want)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in:\n%s", part, text)
		}
	}
}
