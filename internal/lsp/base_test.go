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
	s := connect(t, files{"main.tf": remoteText}, adjust...)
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
	mustContain(t, s.expect("main.tf", "not-analysed", "unknown-count")[0].Message, "no-such-branch")
	s.configure(object{})

	actions := s.CodeActions("main.tf", s.expect("main.tf", "unknown-count")[0].Range)
	i := slices.IndexFunc(actions, func(action lsptest.CodeAction) bool { return action.Data.ID == "add-moved-block" })
	if i < 0 {
		t.Fatalf("actions: %+v", actions)
	}
	s.Apply(actions[i].Edit)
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

	gittest.Must(t, s.Dir, "branch before", "checkout -b change")
	gittest.Commit(t, s.Dir)
	s.AwaitCodes("main.tf")

	// As a fetch would, this gives the remote a default branch that lacks the change.
	gittest.Must(t, s.Dir, "remote add origin .", "update-ref refs/remotes/origin/main before")
	mustContain(t, s.AwaitCodes("main.tf", "unknown-count")[0].Message, "new since origin/main")

	gittest.Must(t, s.Dir, "checkout before")
	s.AwaitCodes("main.tf")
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
	if _, err := os.Stat(s.Path("ran")); err == nil {
		t.Error("a program that the repository names was run")
	}
}
