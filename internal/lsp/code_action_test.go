package lsp

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/testing/gittest"
	"tfknown-ls/internal/testing/lsptest"
)

func TestEveryOfferedFixRemovesTheDiagnostic(t *testing.T) {
	for _, name := range []string{"main.tf", "child/main.tf"} {
		for _, id := range []string{"assert-not-null", "add-flag-variable", "suppress"} {
			t.Run(id+" from "+name, func(t *testing.T) {
				s := start(t, callerAndChild(), nil)
				s.Open(name)
				actions := s.CodeActions(name, s.expect(name, "unknown-count")[0].Range)
				i := slices.IndexFunc(actions, func(action lsptest.CodeAction) bool { return action.Data.ID == id })
				if i < 0 {
					t.Fatalf("actions: %+v", actions)
				}
				action := actions[i]
				if action.Kind != "quickfix" || len(action.Diagnostics) != 1 || action.IsPreferred != (id == "assert-not-null") {
					t.Errorf("action: %+v", action)
				}
				if other := map[string]string{"main.tf": "child/main.tf", "child/main.tf": "main.tf"}[name]; id == "add-flag-variable" {
					mustContain(t, action.Title, " "+other)
				}
				s.Apply(action.Edit)
				s.expect("main.tf")
				s.expect("child/main.tf")
			})
		}
	}
}

func TestATitleNamesAnotherFileOnce(t *testing.T) {
	s := start(t, fileSet{"live/main.tf": callerText, "live/child/main.tf": childText}, nil)
	s.Open("live/main.tf")
	actions := s.CodeActions("live/main.tf", s.expect("live/main.tf", "unknown-count")[0].Range)
	i := slices.IndexFunc(actions, func(action lsptest.CodeAction) bool { return action.Data.ID == "add-flag-variable" })
	if i < 0 || strings.Count(actions[i].Title, "child/main.tf") != 1 {
		t.Errorf("actions: %+v", actions)
	}
}

func TestFixesAreOfferedBesideAFailureInAClosedFile(t *testing.T) {
	s := start(t, fileSet{"main.tf": "resource \"terraform_data\" \"p\" {\n  for_each = [\"a\"]\n}\n", "closed.tf": failingText}, nil)
	s.Open("main.tf")
	if actions := s.CodeActions("main.tf", s.expect("main.tf", "invalid-for-each")[0].Range); len(actions) < 2 {
		t.Errorf("actions: %+v", actions)
	}
}

func TestAFixThatDestroysIsNeverPreselected(t *testing.T) {
	const remote = "terraform {\n  backend \"s3\" {}\n}\n"
	s := connect(t, fileSet{"main.tf": remote + callerText, "child/main.tf": childText}, withoutPolling)
	gittest.Commit(t, s.Dir)
	s.Initialize(nil)
	s.Open("main.tf")
	s.SetText("main.tf", remote+strings.NewReplacer(`"name"`, `"label"`, ".name.", ".label.").Replace(callerText))
	actions := s.CodeActions("main.tf", s.expect("main.tf", "unknown-count")[0].Range)
	if len(actions) < 3 || actions[0].Data.ID != "add-moved-block" || actions[1].Data.ID != diag.Suppress ||
		slices.ContainsFunc(actions[1:], func(action lsptest.CodeAction) bool { return action.IsPreferred }) {
		t.Errorf("actions: %+v", actions)
	}
}

func TestFetchIsOfferedThroughoutTheCall(t *testing.T) {
	s := start(t, fileSet{"main.tf": strings.Replace(callerText, "./child", "example/child/null", 1)}, nil)
	s.Open("main.tf")
	for text, want := range map[string]bool{"module": true, "source =": true, callerArgument: true, "resource": false} {
		actions := s.CodeActions("main.tf", s.Find("main.tf", text))
		if got := len(actions) > 0 && actions[0].Command.Command == fetchCommand; got != want {
			t.Errorf("on %q: %+v", text, actions)
		}
	}
}

func TestAClientWithoutLiteralsGetsCommands(t *testing.T) {
	type command struct {
		Title, Command string
		Arguments      []any
		Edit           any
	}
	offered := func(s *session) (commands []command) {
		s.Open("main.tf")
		params := s.Document("main.tf")
		params["range"], params["context"] = s.Find("main.tf", callerArgument), object{"diagnostics": []int{}}
		s.Call("textDocument/codeAction", params, &commands)
		return commands
	}
	if got := offered(start(t, callerAndChild(), object{"capabilities": object{}})); len(got) > 0 {
		t.Errorf("a client that can apply nothing is offered %+v", got)
	}

	s := start(t, callerAndChild(), object{"capabilities": object{"workspace": object{"applyEdit": true}}})
	first := offered(s)[0]
	if first.Title == "" || first.Edit != nil {
		t.Fatalf("not a command: %+v", first)
	}
	run := object{"command": first.Command, "arguments": first.Arguments}
	s.Answer("workspace/applyEdit", object{"applied": false})
	s.expectError("workspace/executeCommand", run, requestFailed)
	s.Answer("workspace/applyEdit", object{"applied": true})
	s.Call("workspace/executeCommand", run, nil)
	var asked struct{ Edit lsptest.WorkspaceEdit }
	s.Decode(s.Await("the edit", func(m lsptest.Message) bool { return m.Method == "workspace/applyEdit" }).Params, &asked)
	s.Apply(asked.Edit)
	s.expect("main.tf")
}

func TestNoFixesAwayFromAMarkOrInAHalfTypedFile(t *testing.T) {
	s := start(t, callerAndChild(), nil)
	s.Open("main.tf")
	if got := s.CodeActions("main.tf", s.Find("main.tf", "source")); len(got) > 0 {
		t.Errorf("away from the mark: %+v", got)
	}
	s.Replace("main.tf", "  source", "  other = (\n  source")
	if got := s.CodeActions("main.tf", s.Find("main.tf", callerArgument)); len(got) > 0 {
		t.Errorf("in a half-typed file: %+v", got)
	}
}

func TestWorkspaceEditFitsTheClient(t *testing.T) {
	for name, test := range map[string]struct {
		capability        object
		creates, possible bool
	}{
		"document changes":        {object{"documentChanges": true}, false, true},
		"plain changes":           {object{}, false, true},
		"a new file":              {object{"documentChanges": true, "resourceOperations": []string{"create"}}, true, true},
		"a new file, unsupported": {object{"documentChanges": true}, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, fileSet{"open.tf": "# é one\n", "closed.tf": "\ufeff# 😀 one two\r\n"}, object{"capabilities.workspace.workspaceEdit": test.capability})
			s.Open("open.tf")
			s.Replace("open.tf", "é", "éé")
			s.settle()
			replace := func(name string, start, end int, text string) source.Edit {
				return source.Edit{Range: hcl.Range{Filename: s.Path(name), Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: end}}, Text: text}
			}
			fix := diag.Fix{Edits: []source.Edit{replace("closed.tf", 7, 10, "1"), replace("open.tf", 7, 10, "1"), replace("closed.tf", 11, 14, "2")}}
			want := fileSet{"open.tf": "# éé 1\n", "closed.tf": "# 😀 1 2\r\n"}
			if test.creates {
				fix.Edits, want["moved.tf"] = append(fix.Edits, replace("moved.tf", 0, 0, "# new\n")), "# new\n"
			}

			var current *view
			s.server.monitor.locked(func() { current = s.server.texts.view() })
			built, possible := s.server.client.workspaceEdit(current, fix)
			if possible != test.possible {
				t.Fatalf("possible = %v", possible)
			} else if !possible {
				return
			}
			var edit lsptest.WorkspaceEdit
			s.Decode(encode(built), &edit)
			if (edit.DocumentChanges != nil) != (test.capability["documentChanges"] == true) {
				t.Errorf("edit: %+v", edit)
			}
			s.Apply(edit)
			for name, text := range want {
				if s.Text(name) != text {
					t.Errorf("%s is %q, want %q", name, s.Text(name), text)
				}
			}
		})
	}
}
