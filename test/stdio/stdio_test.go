// Package stdio drives the built binary as an editor does.
package stdio

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/lsptest"
)

func TestEditingSession(t *testing.T) {
	const caller, service, role = "main.tf", "modules/service/main.tf", "modules/role/main.tf"
	binary := build(t)
	editor, wait := serve(t, binary, "null-test-on-new-arn")
	editor.Initialize(nil)

	editor.Open(caller)
	squiggle := editor.AwaitCodes(caller, "unknown-count")[0]
	if marked := editor.Covered(caller, squiggle.Range); !strings.Contains(marked, "module.policy[0].arn") {
		t.Errorf("the squiggle is under %q", marked)
	}
	editor.AwaitCodes(role, "unknown-count")
	checked := check(t, binary, editor.Dir)
	if len(checked) != 1 || !strings.HasPrefix(squiggle.Message, checked[0].Message) || checked[0].Range.Start.Line != squiggle.Range.Start.Line+1 {
		t.Errorf("check says %+v, the server %+v", checked, squiggle)
	}

	editor.Open(role)
	if hover := editor.Hover(role, "count      =").Value; !strings.Contains(hover, "apply") || !strings.Contains(hover, "/main.tf#L21)") {
		t.Errorf("hover: %s", hover)
	}

	// An unsaved edit in a module changes the diagnostics of its caller.
	editor.Open(service)
	editor.Replace(service, "var.policy_arn != null", "true")
	editor.AwaitCodes(caller)
	editor.Close(service)
	editor.AwaitCodes(caller, "unknown-count")

	editor.ApplyFix(caller, squiggle.Range, "assert-not-null")
	editor.AwaitCodes(caller)
	editor.AwaitCodes(role)
	editor.Save(caller)
	if checked := check(t, binary, editor.Dir); len(checked) > 0 {
		t.Errorf("after the fix check says %+v", checked)
	}

	editor.Call("shutdown", nil, nil)
	editor.Notify("exit", nil)
	if code := wait(); code != 0 {
		t.Errorf("exit code %d after shutdown, want 0", code)
	}

	editor, wait = serve(t, binary, "null-test-on-new-arn")
	editor.Initialize(nil)
	editor.Notify("exit", nil)
	if code := wait(); code != 1 {
		t.Errorf("exit code %d without shutdown, want 1", code)
	}
}

func build(t *testing.T) string {
	// go test caches a pass until a folder that the test itself has read changes.
	for _, sources := range []string{"cmd", "internal", "docs/rules"} {
		must(t, filepath.WalkDir(filepath.Join("../..", sources), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	binary := filepath.Join(t.TempDir(), "tfknown-ls.exe") // Windows needs the extension, and others ignore it
	if output, err := exec.Command("go", "build", "-o", binary, "tfknown-ls/cmd/tfknown-ls").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// serve starts the server on a copy of a case. wait returns its exit code, with stdin still open.
func serve(t *testing.T, binary, name string) (editor *lsptest.Editor, wait func() int) {
	dir, home := filepath.Join(t.TempDir(), "ws@1 é"), t.TempDir()
	recorded, err := casefile.Read("../../testdata/cases/core/" + name + ".txtar")
	must(t, err)
	must(t, recorded.Files.Extract(dir))

	var stderr bytes.Buffer
	server := exec.CommandContext(t.Context(), binary, "--stdio")
	server.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME="+home, "LocalAppData="+home)
	server.Stderr = &stderr
	stdin, err := server.StdinPipe()
	must(t, err)
	stdout, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	return lsptest.NewEditor(lsptest.NewClient(t, stdout, stdin), dir), func() int {
		if _ = server.Wait(); stderr.Len() > 0 {
			t.Errorf("stderr: %s", &stderr)
		}
		return server.ProcessState.ExitCode()
	}
}

func check(t *testing.T, binary, dir string) []casefile.Diagnostic {
	command := exec.CommandContext(t.Context(), binary, "check", "--format", "json", "--fail-on", "never")
	command.Dir = dir
	output, err := command.Output()
	must(t, err)
	diagnostics, err := casefile.ParseReport(output)
	must(t, err)
	return diagnostics
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
