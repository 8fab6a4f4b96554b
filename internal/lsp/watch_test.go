package lsp

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const (
	created = iota + 1
	changed
	deleted
)

func watchingClient() object {
	return object{"capabilities.workspace.didChangeWatchedFiles.dynamicRegistration": true}
}

func (s *session) report(change int, name string) {
	s.Notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": s.URI(name), "type": change}}})
}

const (
	switchedText = `variable "on" {
  default = true
}

resource "random_integer" "size" {
  min = 1
  max = 3
}

resource "terraform_data" "sized" {
  count = var.on && file("flag.txt") == "on" ? random_integer.size.result : 0
}

provider "random" {}
`

	sizeState = `{"version":4,"terraform_version":"1.15.5","serial":1,"lineage":"x","resources":[
{"mode":"managed","type":"random_integer","name":"size","provider":"provider[\"registry.terraform.io/hashicorp/random\"]",
"instances":[{"attributes":{"id":"2","min":1,"max":3,"result":2,"keepers":null,"seed":null}}]}]}`
)

func TestChangesOnDisk(t *testing.T) {
	for mode, watches := range map[string]bool{"watched": true, "polled": false} {
		t.Run(mode, func(t *testing.T) {
			tree := fileSet{"a/main.tf": switchedText, "a/flag.txt": "on"}
			var s *session
			if watches {
				s = start(t, tree, watchingClient(), withoutPolling)
				s.Until("a watcher", func() bool { return s.Count("client/registerCapability") > 0 })
			} else {
				s = start(t, tree, nil)
			}
			then := func(change int, name, marked string, codes ...string) {
				t.Helper()
				if watches {
					s.report(change, name)
					s.expect(marked, codes...)
				} else {
					s.AwaitCodes(marked, codes...)
				}
			}
			s.expect("a/main.tf", "unknown-count")
			for name, text := range (fileSet{
				"a/terraform.tfvars":  "on = false\n",
				"a/terraform.tfstate": sizeState,
				"a/z_override.tf":     "variable \"on\" {\n  default = false\n}\n",
				".tfknown.hcl":        "exclude = [\"a\"]\n",
			}) {
				s.WriteFile(name, text)
				if name == "a/terraform.tfstate" {
					s.report(created, name)
					s.Until("a warning", func() bool { shown := s.Shown()["a/main.tf"]; return len(shown) == 1 && shown[0].Severity == 2 })
				} else {
					then(created, name, "a/main.tf")
				}
				s.Remove(name)
				then(deleted, name, "a/main.tf", "unknown-count")
				s.Until("an error", func() bool { shown := s.Shown()["a/main.tf"]; return len(shown) == 1 && shown[0].Severity == 1 })
			}

			s.WriteFile("a/flag.txt", "off")
			then(changed, "a/flag.txt", "a/main.tf")
			s.WriteFile("a/flag.txt", "on")
			then(changed, "a/flag.txt", "a/main.tf", "unknown-count")

			if err := os.Rename(s.Path("a"), s.Path("b")); err != nil {
				t.Fatal(err)
			}
			then(deleted, "a", "a/main.tf")
			then(created, "b", "b/main.tf", "unknown-count")
		})
	}
}

func TestFoldersThatComeWithAFile(t *testing.T) {
	const deep = "child/deeper/main.tf"
	s := start(t, fileSet{"main.tf": callerText}, watchingClient(), withoutPolling)
	expectReason := func(reason string) {
		t.Helper()
		mustContain(t, s.expect("main.tf", "not-analysed")[0].Message, reason)
	}
	expectReason("does not exist")
	s.OpenText(deep, "")
	expectReason("no configuration files")
	s.Close(deep)
	expectReason("does not exist")
	s.WriteFile(deep, "")
	s.report(created, deep)
	expectReason("no configuration files")
}

func TestRenamingAnOpenFileDeclaresNothingTwice(t *testing.T) {
	s := start(t, fileSet{"old.tf": failingText}, nil)
	rename := func(from, to string) {
		if err := os.Rename(s.Path(from), s.Path(to)); err != nil {
			t.Fatal(err)
		}
		s.AwaitCodes(to, "unknown-count")
		s.AwaitCodes(from)
	}
	s.Open("old.tf")
	s.expect("old.tf", "unknown-count")
	rename("old.tf", "new.tf")
	s.Splice("old.tf", 0, 0, "\n")
	s.expect("new.tf", "unknown-count")
	rename("new.tf", "old.tf")
	if got := s.expect("old.tf", "unknown-count")[0].Range; got != s.Find("old.tf", failingCount) {
		t.Errorf("the mark is at %v, and not in the buffer", got)
	}
}

func TestPathsBehindOpenFiles(t *testing.T) {
	s := start(t, fileSet{"a/main.tf": switchedText, "a/flag.txt": "on", "b/main.tf": passingText}, nil)
	s.Open("a/main.tf")
	s.settle()
	if paths := s.server.watcher.pathsBehindOpenFiles(); !slices.Contains(paths, s.Path("a/flag.txt")) || slices.Contains(paths, s.Path("b/main.tf")) {
		t.Errorf("paths: %q", paths)
	}
}

func TestUnrelatedChangesCauseNoWork(t *testing.T) {
	s := start(t, fileSet{"main.tf": failingText, "build.log": "", ".git/index": ""}, watchingClient(), withoutPolling)
	before := s.outcomes()["."]
	s.report(changed, "build.log")
	s.report(created, ".git/index.lock")
	s.report(created, "node_modules/a/b.js")
	if s.outcomes()["."] != before {
		t.Error("the root was analysed again")
	}
}

func TestLongListOfChanges(t *testing.T) {
	s := start(t, fileSet{"main.tf": failingText}, watchingClient(), withoutPolling)
	s.expect("main.tf", "unknown-count")
	s.WriteFile("main.tf", passingText)
	changes := []object{{"uri": s.URI("main.tf"), "type": changed}}
	for i := range manyChanges {
		changes = append(changes, object{"uri": s.URI("node_modules/" + strings.Repeat("x", i+1)), "type": created})
	}
	s.Notify("workspace/didChangeWatchedFiles", object{"changes": changes})
	s.AwaitCodes("main.tf")
}
