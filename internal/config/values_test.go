package config

import (
	"strings"
	"testing"
)

func TestParseValues(t *testing.T) {
	for _, test := range []struct {
		name, text, want string
		problems         int
	}{
		{"a.tfvars", "b = 1\r\na = {\r\nx = 1\r\n}", "b=1 a={\r\nx = 1\r\n}", 0},
		{"a.tfvars", "a = 1\nb = [\nc = 3\n", "a=1 b? c=3", 1},
		{"a.tfvars", "a = 1\nb\nc = \"\nd = 4\n", "a=1 b? c? d=4", 2},
		{"a.tfvars", "a = { x = 1 }\n  y = 2\n}\nb = 2\n", "a? b=2", 1},
		{"a.tfvars", "a = 1\na = 2\n", "a?", 1},
		{"a.tfvars", "tags {\n  x = 1\n}\nb = 2\n", "tags? b=2", 1},
		{"a.tfvars.json", `{"//": "note", "a": ["${"], "b": null}`, `a=["${"] b=null`, 0},
		{"a.tfvars.json", `{"a": `, "", 1},
	} {
		file := textFile(test.name, test.text)
		assignments, problems := ParseValues(file)
		var got []string
		for _, assignment := range assignments {
			if assignment.Expr == nil {
				got = append(got, assignment.Name+"?")
			} else {
				got = append(got, assignment.Name+"="+string(file.Slice(assignment.Expr.Range())))
			}
		}
		equal(t, test.text, []any{strings.Join(got, " "), len(problems)}, []any{test.want, test.problems})
	}
}

func TestParseManifest(t *testing.T) {
	manifest, err := ParseManifest([]byte(`{"Modules":[{"Key":"","Dir":"."},{"Key":"a.b","Source":"x/y/z","Version":"1.0.0","Dir":".terraform\\modules\\a.b"}]}`))
	equal(t, "error", err, nil)
	equal(t, "manifest", manifest, Manifest{"": {Dir: "."}, "a.b": {Source: "x/y/z", Version: "1.0.0", Dir: ".terraform/modules/a.b"}})
	_, err = ParseManifest([]byte(`{"Modules":[`))
	equal(t, "truncated is an error", err != nil, true)
}

func TestParseLock(t *testing.T) {
	const entry = "provider \"registry.terraform.io/HashiCorp/aws\" {\n  version = \"4.31.0\"\n  hashes = [\"h1:x\"]\n}\n"
	lock, problems := ParseLock(textFile(".terraform.lock.hcl", "# comment\n"+entry))
	locked := lock.Providers["registry.terraform.io/hashicorp/aws"]
	equal(t, "lock", []any{locked.Version, locked.Range.Start.Line, len(problems)}, []any{"4.31.0", 3, 0})
	for _, text := range []string{entry + entry, entry + "<<<<<<< HEAD\n", `provider "a" {}`} {
		lock, problems := ParseLock(textFile(".terraform.lock.hcl", text))
		equal(t, text, []any{lock == nil, len(problems)}, []any{true, 1})
	}
}
