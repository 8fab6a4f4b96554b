package lock

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// folders serves modules from memory. Registry modules are installed in .terraform/KEY.
type folders struct {
	plan.Sources
	files map[string][]*config.File
}

func (f folders) Callee(caller *config.Module, call *config.Block, key string) (*config.Module, error) {
	dir := "/.terraform/" + key
	if config.IsLocalSource(call.Source) {
		dir = path.Join(caller.Dir, call.Source)
	}
	if f.files[dir] == nil {
		return nil, errors.New("not installed")
	}
	return config.NewModule(dir, f.files[dir]), nil
}

func (folders) MayAppear(string) bool { return false }

func (folders) Editable(path string) bool { return !strings.Contains(path, "/.terraform/") }

func inputOf(archive string) Input {
	input := Input{}
	sources := folders{files: map[string][]*config.File{}}
	for _, member := range txtar.Parse([]byte(archive)).Files {
		file := &source.File{Path: "/" + member.Name, Text: member.Data}
		if member.Name == ".terraform.lock.hcl" {
			input.Lock, _ = config.ParseLock(file)
		} else {
			sources.files[path.Dir(file.Path)] = append(sources.files[path.Dir(file.Path)], config.ParseFile(file))
		}
	}
	input.Target = &plan.Target{Module: config.NewModule("/", sources.files["/"]), Engine: dialect.Newest(dialect.Terraform), Sources: sources}
	return input
}

// requiring is a file whose third line requires aws.
func requiring(name, constraint string) string {
	return fmt.Sprintf("-- %s --\nterraform {\n  required_providers {\n    aws = { source = \"hashicorp/aws\", version = %q }\n  }\n}\n", name, constraint)
}

func locking(version string) string {
	return fmt.Sprintf("-- .terraform.lock.hcl --\nprovider \"registry.terraform.io/hashicorp/aws\" { version = %q }\n", version)
}

func summary(findings []diag.Finding) string {
	var lines []string
	for _, finding := range findings {
		line := fmt.Sprintf("%s %s %s:%d", finding.Severity, finding.Code, finding.Range.Filename[1:], finding.Range.Start.Line)
		for _, fix := range finding.Fixes {
			for _, edit := range fix.Edits {
				line += " " + edit.Text
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestMismatchAndItsFix(t *testing.T) {
	for _, test := range []struct{ constraint, locked, fixed string }{
		{"~> 4.29", "4.31.0", ""},
		{">= 4, != 4.30.0, < 5", "4.31.0", ""},
		{"5.0.0-beta1", "5.0.0-beta1", ""},
		{"not a constraint", "4.31.0", ""},
		{"99999999999999999999.0", "4.31.0", ""},
		{"~> 4", "4.31.0", ""},
		{"~> 4", "5.0.0", "~> 5.0"},
		{"4.29.0", "4.31.0", "4.31.0"},
		{"4.31", "4.31.1", "4.31.1"},
		{"~> 5.0", "4.31.0", "~> 4.31"},
		{"~> 4.29.0", "4.31.0", "~> 4.31.0"},
		{">= 5.0, < 7.0", "4.31.0", ">= 4.31.0, < 7.0"},
		{">= 3.0,<4", "4.31.0", ">= 3.0, <= 4.31.0"},
		{">= 4, != 4.31.0", "4.31.0", ">= 4"},
		{"!= 4.31.0", "4.31.0", "4.31.0"},
		{">= 4.0", "5.0.0-beta1", "5.0.0-beta1"},
	} {
		want := ""
		if test.fixed != "" {
			want = fmt.Sprintf("error lock-mismatch main.tf:3 %q", test.fixed)
		}
		if got := summary(Check(inputOf(requiring("main.tf", test.constraint) + locking(test.locked)))); got != want {
			t.Errorf("%q with %s locked: got %q, want %q", test.constraint, test.locked, got, want)
		}
		if got := summary(Check(inputOf(requiring("main.tf", cmp.Or(test.fixed, test.locked)) + locking(test.locked)))); got != "" {
			t.Errorf("%q after its fix: %s", test.constraint, got)
		}
	}
}

func TestCheck(t *testing.T) {
	call := func(name, source string) string { return fmt.Sprintf("module %q { source = %q }\n", name, source) }
	locked, floating := locking("4.31.0"), requiring("main.tf", ">= 4.0")
	tofuLocked := strings.Replace(locked, "terraform.io", "opentofu.org", 1)
	tofu := func(input *Input) { input.Target.Engine = dialect.Newest(dialect.OpenTofu) }
	ignored := func(input *Input) { input.LockIgnored = true }
	for name, test := range map[string]struct {
		archive string
		change  func(*Input)
		want    string
	}{
		"child called twice, in a cycle": {
			archive: floating + call("a", "./a") + call("b", "./a") + call("absent", "x/y/z") + requiring("a/v.tf", ">= 5") + call("up", "../") + locked,
			want:    "error lock-mismatch a/v.tf:3",
		},
		"three constraints, one lock file": {
			archive: requiring("main.tf", ">= 5") + call("a", "./a") + call("b", "./b") + requiring("a/v.tf", ">= 5") + requiring("b/v.tf", "~> 5.1") + locked,
			want:    "error lock-mismatch main.tf:3",
		},
		"two providers, one lock file": {
			archive: requiring("main.tf", ">= 5") + "provider \"tls\" { version = \"4.0.0\" }\n" +
				locked + "provider \"registry.terraform.io/hashicorp/tls\" { version = \"3.0.0\" }\n",
			want: `error lock-mismatch main.tf:3 ">= 4.31.0" "3.0.0"`,
		},
		"library with a lock file": {archive: requiring("main.tf", ">= 5") + "variable \"v\" {}\n" + locked, want: "error lock-mismatch main.tf:3"},
		"downloaded module": {
			archive: floating + call("a", "./a") + "-- a/m.tf --\n" + call("b", "x/y/z") + "-- .terraform/a.b/m.tf --\n" + call("c", "./c") +
				requiring(".terraform/a.b/c/v.tf", ">= 5") + locked,
			want: "error lock-mismatch a/m.tf:1",
		},
		"prerelease named by another module": {
			archive: requiring("main.tf", "5.0.0-rc1") + call("a", "./a") + requiring("a/v.tf", ">= 4") + locking("5.0.0-rc1"),
		},
		"version in a provider block": {archive: "-- main.tf --\nprovider \"aws\" { version = \"3.0.0\" }\n" + locked, want: `error lock-mismatch main.tf:1 "4.31.0"`},
		"OpenTofu's registry":         {requiring("main.tf", "5.0.0") + tofuLocked, tofu, `error lock-mismatch main.tf:3 "4.31.0"`},
		"other engine's lock, met":    {archive: floating + tofuLocked},
		"other engine's lock, unmet":  {requiring("main.tf", "5.0.0") + locked, tofu, `warning lock-mismatch main.tf:3 "4.31.0"`},
		"written host": {
			strings.Replace(floating, "hashicorp/", "registry.terraform.io/HashiCorp/", 1) + tofuLocked, tofu, "warning lock-missing-provider main.tf:3",
		},
		"implied provider": {
			archive: floating + "resource \"terraform_data\" \"a\" {}\nresource \"random_id\" \"a\" {}\ndata \"random_x\" \"a\" {}\n" + locked,
			want:    "warning lock-missing-provider main.tf:7",
		},
		"provider of a check":          {archive: floating + "check \"a\" {\n  data \"http\" \"a\" {}\n}\n" + locked, want: "warning lock-missing-provider main.tf:7"},
		"half-typed requirements":      {archive: "-- main.tf --\nterraform {\n  required_providers {\n    github = {\n}\nresource \"github_x\" \"a\" {}\n" + locked},
		"half-typed other block":       {floating + "resource \"typo_x\" \"a\" {\n" + locked, ignored, "info lock-not-shared main.tf:3"},
		"no lock file":                 {archive: floating},
		"ignored and not yet written":  {floating, ignored, "info lock-not-shared main.tf:3"},
		"ignored and pinned in a call": {floating + call("a", "./a") + requiring("a/v.tf", "= 4.31.0") + locked, ignored, ""},
		"ignored in an example":        {floating + locked, func(input *Input) { input.LockIgnored, input.IsExampleOfModule = true, true }, ""},
		"ignored in a reusable module": {floating + locked, func(input *Input) { input.LockIgnored, input.Target.Reusable = true, true }, ""},
	} {
		input := inputOf(test.archive)
		if test.change != nil {
			test.change(&input)
		}
		if got := summary(Check(input)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestMismatchExplains(t *testing.T) {
	for rootConstraint, advice := range map[string]string{"< 6": "Run init -upgrade", "< 5": "No version meets all"} {
		archive := requiring("main.tf", rootConstraint) + "module \"a\" { source = \"./a\" }\n" + requiring("a/v.tf", "> 5.0.0") + locking("4.31.0")
		finding := Check(inputOf(archive))[0]
		want := `Plan fails: the lock file selects hashicorp/aws 4.31.0, which is not allowed. ` +
			`The constraint "> 5.0.0" in module.a excludes it, so init and plan both fail. ` +
			`The error is "Inconsistent dependency lock file".`
		if finding.Message != want {
			t.Errorf("message = %q, want %q", finding.Message, want)
		}
		if !strings.HasPrefix(finding.Advice, advice) {
			t.Errorf("with %q in the root, advice = %q", rootConstraint, finding.Advice)
		}
		var files []string
		for _, step := range finding.Trace {
			files = append(files, step.Range.Filename)
		}
		if got := strings.Join(files, " "); got != "/.terraform.lock.hcl /main.tf /a/v.tf" {
			t.Errorf("trace = %s", got)
		}
	}
}

func FuzzConstraints(f *testing.F) {
	f.Add("~> 4.1, != 4.2.0", "5.0.0-rc1+build")
	f.Add("~> 1", "2.0.0")
	f.Fuzz(func(t *testing.T, text, locked string) {
		for _, finding := range Check(inputOf(requiring("main.tf", text) + locking(locked))) {
			for _, fix := range finding.Fixes {
				if got := summary(Check(inputOf(requiring("main.tf", strings.Trim(fix.Edits[0].Text, `"`)) + locking(locked)))); got != "" {
					t.Fatalf("after the fix: %s", got)
				}
			}
		}
	})
}
