package lsp

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/gittest"
	"tfknown-ls/internal/testing/lsptest"
)

// startInRepository commits a root with a remote state, so that its count is applied.
func startInRepository(t *testing.T, prepare func(*session), changes object, adjust ...func(*server)) *session {
	s := connect(t, fileSet{"main.tf": remoteText}, adjust...)
	gittest.Commit(t, s.Dir)
	if prepare != nil {
		prepare(s)
	}
	s.Initialize(changes)
	return s
}

func renamed(text string) string {
	return strings.NewReplacer(`"size"`, `"width"`, ".size.", ".width.").Replace(text)
}

func TestAnUnsavedChangeIsJudgedAgainstTheBase(t *testing.T) {
	s := startInRepository(t, nil, nil, withoutPolling)
	s.Open("main.tf")
	s.expect("main.tf")
	mustContain(t, s.rootStatus().State, "taken as applied")

	s.SetText("main.tf", renamed(remoteText))
	s.expectSeverity(1)
	mustContain(t, s.Hover("main.tf", "count").Value, "new since ")

	s.configure(object{"since": "none"})
	s.expectSeverity(2)
	s.configure(object{"since": "no-such-branch"})
	s.expectSeverity(2)
	s.SetText("main.tf", renamed(remoteText)+"\n")
	s.settle()
	warning := s.Await("a warning", func(m lsptest.Message) bool { return m.Method == "window/showMessage" })
	if mustContain(t, string(warning.Params), "tfknown.since", "no-such-branch"); s.Count("window/showMessage") != 1 {
		t.Errorf("%d messages, want one", s.Count("window/showMessage"))
	}
	s.configure(object{})

	s.ApplyFix("main.tf", s.expect("main.tf", "unknown-count")[0].Range, "add-moved-block")
	s.expect("main.tf")
}

func TestAnEditInARepositoryJudgesNoOtherSite(t *testing.T) {
	s := startInRepository(t, nil, nil, withoutPolling)
	s.settle()
	s.Open("main.tf")
	s.settle()
	s.SetText("main.tf", remoteText+"locals {\n  unused = 1\n}\n")
	if got := s.outcomes()["."].Judged; got != 0 {
		t.Errorf("%d sites were judged", got)
	}
}

func TestTheBaseFollowsCommitsAndBranches(t *testing.T) {
	s := startInRepository(t, nil, nil)
	s.WriteFile("main.tf", renamed(remoteText))
	s.AwaitCodes("main.tf", "unknown-count")

	gittest.Must(t, s.Dir, "branch before")
	gittest.Commit(t, s.Dir) // on the default branch
	s.AwaitCodes("main.tf")

	// As a fetch would, this gives the remote a default branch that lacks the change.
	gittest.Must(t, s.Dir, "checkout -b change", "remote add origin .", "update-ref refs/remotes/origin/main before")
	mustContain(t, s.AwaitCodes("main.tf", "unknown-count")[0].Message, "new since origin/main")

	gittest.Must(t, s.Dir, "checkout before")
	s.AwaitCodes("main.tf")
}

func TestASquashMergedBranchIsApplied(t *testing.T) {
	s := startInRepository(t, func(s *session) {
		gittest.Must(t, s.Dir, "branch -M main", "checkout -b change")
		s.WriteFile("main.tf", renamed(remoteText))
		gittest.Commit(t, s.Dir)
		gittest.Must(t, s.Dir, "checkout main")
		s.WriteFile("README.md", "Someone else's change.\n")
		gittest.Commit(t, s.Dir)
		gittest.Must(t, s.Dir, "checkout -b squashed", "merge --squash change")
		gittest.Commit(t, s.Dir)
		gittest.Must(t, s.Dir, "checkout change")
	}, nil)
	s.Open("main.tf")
	s.expect("main.tf", "unknown-count")
	mustContain(t, s.rootStatus().Base, "main", "merge base")
	mustContain(t, s.explain("count").Markdown, "merge base")

	gittest.Must(t, s.Dir, "branch -f main squashed")
	s.AwaitCodes("main.tf")
}

func TestTheOverviewShowsWhichRootsAChangeReaches(t *testing.T) {
	call := "module \"m\" {\n  source = \"../m\"\n}\n"
	s := connect(t, fileSet{"a/main.tf": call, "b/main.tf": call, "c/main.tf": passingText, "m/main.tf": passingText}, withoutPolling)
	gittest.Commit(t, s.Dir)
	s.Initialize(nil)
	expectChanged := func(want ...string) {
		t.Helper()
		var got []string
		for _, plan := range s.overview().Plans {
			if plan.IsChanged {
				got = append(got, plan.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("changed %q, want %q", got, want)
		}
	}
	s.Open("m/main.tf")
	expectChanged()
	s.SetText("m/main.tf", passingText+"\n")
	expectChanged("a", "b")
	s.Save("m/main.tf")
	expectChanged("a", "b")
	s.WriteFile("c/main.tf", failingText)
	s.report(changed, "c/main.tf")
	expectChanged("a", "b", "c")
}

func TestAnEditOfGitignoreChangesWhatCountsAsApplied(t *testing.T) {
	const text = `terraform {
  backend "s3" {}
}
variable "keys" { default = [] }
resource "terraform_data" "s" { for_each = toset(var.keys) }
resource "terraform_data" "u" { for_each = toset([for s in terraform_data.s : s.id]) }
`
	for name, watches := range map[string]bool{"watched": true, "polled": false} {
		t.Run(name, func(t *testing.T) {
			s := connect(t, fileSet{"main.tf": text, ".gitignore": "terraform.tfvars\n"})
			if watches {
				withoutPolling(s.server)
			}
			gittest.Commit(t, s.Dir)
			s.WriteFile("terraform.tfvars", "keys = [\"a\"]\n")
			s.Initialize(nil)
			s.Open("main.tf")
			s.expect("main.tf")
			if s.WriteFile(".gitignore", ""); watches {
				s.report(changed, ".gitignore")
			}
			s.AwaitCodes("main.tf", "unknown-for-each")
		})
	}
}

func TestTheRepositoryChoosesNoProgram(t *testing.T) {
	s := startInRepository(t, func(s *session) {
		program := s.Path(".git/program")
		s.WriteFile(".git/program", fmt.Sprintf("#!/bin/sh\ntouch '%s'\ncat\n", s.Path("ran")))
		if err := os.Chmod(program, 0o755); err != nil {
			t.Fatal(err)
		}
		s.WriteFile(".gitattributes", "*.tf filter=own diff=own\n")
		for _, key := range []string{"core.fsmonitor", "core.pager", "core.sshCommand", "diff.external", "diff.own.textconv", "filter.own.clean", "filter.own.smudge"} {
			gittest.Must(t, s.Dir, "config "+key+" "+program)
		}
	}, object{"initializationOptions": object{"untrusted": true}})
	s.OpenText("new.tf", renamed(strings.ReplaceAll(failingText, "sized", "other")))
	s.Until("a finding", func() bool { return len(s.Shown()["new.tf"]) > 0 })
	mustContain(t, s.rootStatus().State, "taken as applied")
	s.WriteFile("main.tf", remoteText+"\n")
	s.overview()
	if _, err := os.Stat(s.Path("ran")); err == nil {
		t.Error("a program that the repository names was run")
	}
}
