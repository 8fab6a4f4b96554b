package lsp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"tfknown-ls/docs/rules"
	"tfknown-ls/internal/testing/lsptest"
	"tfknown-ls/internal/unit"
)

func pullingClient() object {
	return object{
		"capabilities.textDocument.diagnostic":              object{},
		"capabilities.workspace.diagnostics.refreshSupport": true,
	}
}

func TestDiagnosticAtArgumentAndSink(t *testing.T) {
	s := start(t, callerAndChild(), nil)
	for name, want := range (fileSet{"main.tf": callerArgument, "child/main.tf": childCount}) {
		got := s.expect(name, "unknown-count")[0]
		mustContain(t, s.Covered(name, got.Range), want)
		if got.Severity != 1 || got.Source != "tfknown" {
			t.Errorf("%s: %+v", name, got)
		}
		var through []string
		for _, related := range got.RelatedInformation {
			file := s.Name(related.Location.URI)
			if through = append(through, file); strings.Contains(related.Message, " (in ") == (file == name) {
				t.Errorf("a step in %s of a diagnostic in %s says %q", file, name, related.Message)
			}
		}
		if !slices.Equal(slices.Compact(through), []string{"main.tf", "child/main.tf"}) {
			t.Errorf("the trace goes through %v", through)
		}
		page, err := os.ReadFile(uri.MustParse(got.CodeDescription.Href).FsPath())
		if want, _ := rules.Page("unknown-count"); err != nil || string(page) != want {
			t.Errorf("%s is not the rule's page: %v", got.CodeDescription.Href, err)
		}
	}
}

func TestNothingIsMarkedInDownloadedModules(t *testing.T) {
	const installed = ".terraform/modules/child/main.tf"
	s := start(t, fileSet{"main.tf": strings.Replace(callerText, "./child", "example/child/null", 1)}, nil)
	s.expect("main.tf", "not-analysed")

	s.WriteFile(installed, childText)
	s.WriteFile(".terraform/modules/modules.json",
		`{"Modules":[{"Key":"child","Source":"registry.terraform.io/example/child/null","Version":"1.0.0","Dir":".terraform/modules/child"}]}`)
	s.AwaitCodes("main.tf", "unknown-count")
	s.Open(installed)
	s.expect(installed)
	mustContain(t, s.Hover(installed, "count").Value, "module.child")
}

func TestOneCauseIsToldOnce(t *testing.T) {
	second := "\nresource \"terraform_data\" \"second\" {\n  count = var.name == null ? 0 : 1\n}\n"
	s := start(t, fileSet{"main.tf": callerText, "child/main.tf": childText + second}, nil)
	mustContain(t, s.expect("main.tf", "unknown-count")[0].Message, "terraform_data.optional", "terraform_data.second")
	s.expect("child/main.tf", "unknown-count", "unknown-count")
}

func TestOneCauseDoesNotFillTheProblemsPanel(t *testing.T) {
	child := childText
	for i := range 8 {
		child += fmt.Sprintf("resource \"terraform_data\" \"r%d\" {\n  count = var.name == null ? 0 : 1\n}\n", i)
	}
	s := start(t, fileSet{"main.tf": callerText, "child/main.tf": child}, nil)
	s.settle()
	bySeverity := map[int]int{}
	for _, diagnostics := range s.Shown() {
		for _, diagnostic := range diagnostics {
			bySeverity[diagnostic.Severity]++
		}
	}
	if bySeverity[1] != 2 || bySeverity[4] != 8 || len(bySeverity) != 2 {
		t.Errorf("diagnostics by severity: %v, want errors at the argument and the first count, and 8 hints", bySeverity)
	}
}

func TestEditUpdatesAndClearsOtherFiles(t *testing.T) {
	s := start(t, callerAndChild(), nil)
	s.Open("child/main.tf")
	s.Replace("child/main.tf", childCount, "1")
	s.expect("main.tf")
	s.expect("child/main.tf")
	s.Close("child/main.tf") // without saving
	s.expect("main.tf", "unknown-count")
}

func TestEditAnalysesOnlyTheRootsThatReachTheFile(t *testing.T) {
	s := start(t, fileSet{
		"main.tf":                childText,
		"examples/calls/main.tf": strings.Replace(callerText, "./child", "../..", 1),
		"examples/alone/main.tf": failingText,
	}, nil, withoutPolling)
	s.Open("main.tf")
	before := s.outcomes()
	s.Replace("main.tf", childCount, "1")
	after := s.outcomes()
	if len(after) != 3 || after["examples/calls"] == before["examples/calls"] || after["examples/alone"] != before["examples/alone"] {
		t.Errorf("before %v, after %v", before, after)
	}
}

func TestEditJudgesOnlyTheSitesThatReadIt(t *testing.T) {
	s := start(t, fileSet{"main.tf": callerText + "locals { unused = 1 }\n" + failingText, "child/main.tf": childText}, nil, withoutPolling)
	s.settle()
	s.Open("main.tf")
	s.settle()
	for _, edit := range []struct {
		old, text string
		judged    int
	}{{"unused = 1", "unused = [\n]", 0}, {"max = 3", "max = 4", 1}} {
		s.Replace("main.tf", edit.old, edit.text)
		if got := s.outcomes()["."].Judged; got != edit.judged {
			t.Errorf("%q judged %d sites, want %d", edit.text, got, edit.judged)
		}
		if got := s.expect("main.tf", "unknown-count", "unknown-count")[1]; s.Covered("main.tf", got.Range) != failingCount {
			t.Errorf("after %q the mark is at %v", edit.text, got.Range)
		}
	}
}

func TestNearestRootComesFirst(t *testing.T) {
	call := func(source string) string { return strings.Replace(callerText, "./child", source, 1) }
	s := connect(t, fileSet{
		"a/unrelated/main.tf": passingText,
		"b/far/away/main.tf":  call("../../../z/child"),
		"z/main.tf":           call("./child"),
		"z/child/main.tf":     childText,
	})
	resume := s.stall()
	defer resume()
	s.Initialize(nil)
	s.Open("z/child/main.tf")
	var order []string
	_ = s.server.monitor.await(t.Context(), func() bool {
		order = nil
		for _, queued := range s.server.roots.schedule.queue {
			order = append(order, s.Name(string(hostPlatform.uri(queued.Dir))))
		}
		return s.server.roots.index != nil && len(s.server.texts.documents) > 0
	})
	if want := []string{"z", "b/far/away", "a/unrelated"}; !slices.Equal(order, want) {
		t.Errorf("order %v, want %v", order, want)
	}
}

func TestEditedFileDoesNotWaitForEveryRoot(t *testing.T) {
	call := func(source, name string) string {
		return strings.NewReplacer("./child", source, callerArgument, name).Replace(callerText)
	}
	const name = "near/child/main.tf"
	s := start(t, fileSet{"near/main.tf": call("./child", `"known"`), "far/main.tf": call("../near/child", callerArgument), name: failingText + childText}, nil)
	s.Open(name)
	s.expect(name, "unknown-count", "unknown-count")

	s.server.monitor.locked(func() { s.server.roots.all[unit.Root{Dir: s.Path("far")}].stale = true }) // and is never queued
	s.Replace(name, "max = 3", "max = 3\n")
	s.Until("the far root's own mark to move", func() bool {
		shown := s.Shown()[name]
		return len(shown) == 2 && shown[1].Range == s.Find(name, childCount)
	})
	s.Replace(name, "size.result", "size.min")
	s.AwaitCodes(name, "unknown-count")
}

func TestManyCallersAreGatheredAFewTimes(t *testing.T) {
	const callers = 200
	tree := fileSet{"child/main.tf": strings.Replace(childText, childCount, "1", 1)}
	for i := range callers {
		tree[fmt.Sprintf("r%d/main.tf", i)] = strings.Replace(callerText, "./child", "../child", 1)
	}
	s := start(t, tree, nil, withoutPolling)
	s.Open("child/main.tf")
	s.settle()
	s.Forget()
	s.SetText("child/main.tf", childText)
	s.settle()
	shown := 0
	for _, publication := range s.Publications() {
		if s.Name(publication.URI) == "child/main.tf" {
			shown++
		}
	}
	if shown > callers/5 || len(s.Shown()) != callers+1 {
		t.Errorf("the module's diagnostics were sent %d times, and %d files are marked", shown, len(s.Shown()))
	}
}

func TestOpenedFileComesBeforeTheIndex(t *testing.T) {
	// Nothing wakes the indexer of this server.
	s := start(t, fileSet{"a/main.tf": failingText, "b/main.tf": failingText, "child/main.tf": childText}, nil, func(s *server) {
		initialize := s.handlers["initialize"]
		s.handlers["initialize"] = handler{isRequest: true, run: func(params []byte) (any, error) {
			defer func() { s.runner.wakeIndexer = nil }()
			return initialize.run(params)
		}}
	})
	s.Open("child/main.tf")
	s.Open("b/main.tf")
	s.AwaitCodes("b/main.tf", "unknown-count")
	if got := s.Publications(); len(got) != 1 {
		t.Errorf("published %+v", got)
	}
}

func TestUnchangedDiagnosticsAreNotSentAgain(t *testing.T) {
	s := start(t, fileSet{"main.tf": failingText, "clean.tf": "locals {}\n"}, nil)
	s.settle()
	published := func(edit func()) (versions []int) {
		s.Forget()
		edit()
		s.settle()
		for _, publication := range s.Publications() {
			versions = append(versions, *publication.Version)
		}
		return versions
	}
	for _, step := range []struct {
		name string
		edit func()
		want []int
	}{
		{"opening a marked file", func() { s.Open("main.tf") }, []int{1}},
		{"opening a clean file", func() { s.Open("clean.tf") }, []int{1}},
		{"an edit that changes nothing", func() { s.Replace("main.tf", "max = 3", "max = 4") }, nil},
		{"an edit of a clean file", func() { s.Replace("clean.tf", "{}", "{ }") }, nil},
		{"saving", func() { s.Save("main.tf") }, nil},
		{"an edit that moves the mark", func() { s.Splice("main.tf", 0, 0, "\n") }, []int{3}},
	} {
		if got := published(step.edit); !slices.Equal(got, step.want) {
			t.Errorf("%s published versions %v, want %v", step.name, got, step.want)
		}
	}

	// Deleting marked text makes the editor drop the mark, though an undo leaves the result the same.
	resume := s.stall()
	got := published(func() {
		at := s.Index("main.tf", failingCount)
		s.Replace("main.tf", failingCount, "")
		s.Splice("main.tf", at, at, failingCount)
		s.expectError("test/barrier", nil, methodNotFound)
		resume()
	})
	if !slices.Equal(got, []int{5}) {
		t.Errorf("deleting and undoing published versions %v, want [5]", got)
	}
}

func TestPullDiagnostics(t *testing.T) {
	s := connect(t, callerAndChild())
	if s.Initialize(pullingClient())["diagnosticProvider"] == nil {
		t.Fatal("no diagnosticProvider")
	}
	s.expect("main.tf", "unknown-count")
	s.Open("main.tf")
	s.expect("main.tf") // an open file is pulled, and must not show twice
	first := s.Pull("main.tf")
	if first.Kind != "full" || !slices.Equal(lsptest.Codes(first.Items), []string{"unknown-count"}) {
		t.Fatalf("first pull: %+v", first)
	}

	again := s.Document("main.tf")
	again["previousResultId"] = first.ResultID
	var report lsptest.Report
	if s.Call("textDocument/diagnostic", again, &report); report.Kind != "unchanged" {
		t.Errorf("second pull: %+v", report)
	}

	// The file is replaced in one step. Written in place it is empty for a moment, and the first refresh may be for that.
	staged := filepath.Join(t.TempDir(), "main.tf")
	err := os.WriteFile(staged, []byte(strings.Replace(childText, childCount, "1", 1)), 0o600)
	if err := errors.Join(err, os.Rename(staged, s.Path("child/main.tf"))); err != nil {
		t.Fatal(err)
	}
	s.Until("a refresh", func() bool { return s.Count("workspace/diagnostic/refresh") > 0 })
	if s.Call("textDocument/diagnostic", again, &report); report.Kind != "full" || report.Items == nil || len(report.Items) > 0 {
		t.Errorf("third pull: %+v", report)
	}

	s.WriteFile("child/main.tf", childText)
	s.AwaitCodes("child/main.tf", "unknown-count")
	s.Close("main.tf")
	s.expect("main.tf", "unknown-count")
}

func TestPullDoesNotWaitForEveryRoot(t *testing.T) {
	call := "module \"m\" {\n  source = \"../child\"\n}\n"
	s := start(t, fileSet{"a/main.tf": call, "b/main.tf": call, "child/main.tf": passingText}, pullingClient())
	s.Open("child/main.tf")
	s.settle()
	s.Pull("child/main.tf")
	s.server.monitor.locked(func() { s.server.roots.all[unit.Root{Dir: s.Path("b")}].stale = true }) // and is never queued
	s.SetText("child/main.tf", failingText)
	if got := s.Pull("child/main.tf").Items; len(got) != 1 {
		t.Errorf("pulled %+v", got)
	}
}

func TestClientThatOnlyPullsIsPushedNothing(t *testing.T) {
	s := start(t, callerAndChild(), object{"capabilities": object{"textDocument": object{"diagnostic": object{}}}})
	s.Open("main.tf")
	if got := s.Pull("main.tf").Items; len(got) != 1 || len(s.Publications()) > 0 {
		t.Errorf("pulled %+v, pushed %+v", got, s.Publications())
	}
}

func TestPositionEncodings(t *testing.T) {
	const name = "ws@1 é/ma in.tf"
	oneLine := "resource \"terraform_data\" \"first\" { /* 👨‍👩‍👧 é */ count = random_integer.size.result }\n" + passingText
	for _, encoding := range []string{"utf-8", "utf-16"} {
		for form, text := range (fileSet{"plain": oneLine, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(oneLine, "\n", "\r\n")}) {
			t.Run(encoding+" "+form, func(t *testing.T) {
				s := connect(t, fileSet{name: text})
				if got := s.Initialize(object{"capabilities.general.positionEncodings": []string{"utf-32", encoding}}); got["positionEncoding"] != encoding {
					t.Fatalf("chose %v", got["positionEncoding"])
				}
				check := func() {
					t.Helper()
					if got := s.Covered(name, s.expect(name, "unknown-count")[0].Range); got != failingCount {
						t.Errorf("marked %q", got)
					}
				}
				check()
				s.OpenText(name, text) // an editor that keeps the mark, as a few do
				s.Replace(name, "é", "😀😀")
				check()
				s.Replace(name, failingCount, "1")
				s.expect(name)
			})
		}
	}
}

func TestFilesWithoutAFolder(t *testing.T) {
	s := start(t, callerAndChild(), object{"rootUri": nil})
	s.Open("child/main.tf")
	s.settle()
	alone := lsptest.Codes(s.Shown()["child/main.tf"])

	s.Open("main.tf")
	s.expect("main.tf", "unknown-count")
	s.expect("child/main.tf", "unknown-count")
	s.Close("main.tf")
	s.expect("main.tf")
	s.expect("child/main.tf", alone...)
	if len(s.outcomes()) != 1 {
		t.Errorf("roots: %v", s.outcomes())
	}

	s.OpenText("new/unsaved.tf", failingText)
	s.expect("new/unsaved.tf", "unknown-count")
}

func TestOpenFoldersThatCallEachOther(t *testing.T) {
	call := "module \"other\" {\n  source = \"../%s\"\n}\n"
	s := start(t, fileSet{"a/main.tf": fmt.Sprintf(call, "b"), "b/main.tf": fmt.Sprintf(call, "a")}, object{"rootUri": nil})
	s.Open("a/main.tf")
	s.Open("b/main.tf")
	if got := s.outcomes(); len(got) != 1 {
		t.Errorf("roots: %v", got)
	}
}

func TestWorkspaceFolders(t *testing.T) {
	s := connect(t, fileSet{"a/main.tf": failingText, "b/main.tf": failingText, "c/main.tf": failingText})
	folder := func(name string) object { return object{"uri": s.URI(name), "name": name} }
	s.Initialize(object{"workspaceFolders": []object{folder("a"), folder("b")}})
	s.expect("a/main.tf", "unknown-count")
	s.expect("b/main.tf", "unknown-count")
	s.expect("c/main.tf")

	s.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": []object{folder("c")}, "removed": []object{folder("a")}}})
	s.expect("a/main.tf")
	s.expect("b/main.tf", "unknown-count")
	s.expect("c/main.tf", "unknown-count")
}
