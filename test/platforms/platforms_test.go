//go:build platforms

// Package platforms tests the command on another system than the one that built it. The tests
// themselves run on that system too: .ci/platforms.sh starts them under Wine and qemu.
package platforms

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/lsptest"
)

var (
	workDir  = flag.String("work-dir", "", "the folder that holds the built command, and takes the tests' files")
	emulator = flag.String("emulator", "", "the program that starts the command, if the system cannot")
)

const recordedCases = "../../testdata/cases/"

func TestFix(t *testing.T) {
	t.Parallel()
	files := nullTest(t)
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "\n", "\r\n")
	}
	dir := write(t, files)
	finds(t, dir, nil, "unknown-count modules/role/main.tf:16")

	run(t, dir, 0, "check", "--fix")
	finds(t, dir, nil)
	for name := range files {
		text, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		if bytes.Count(text, []byte("\n")) != bytes.Count(text, []byte("\r\n")) {
			t.Errorf("%s has mixed line ends: %q", name, text)
		}
	}
}

func TestEditingSession(t *testing.T) {
	t.Parallel()
	const caller, service, role = "main.tf", "modules/service/main.tf", "modules/role/main.tf"
	editor := serve(t, write(t, nullTest(t)))
	editor.Open(caller)
	squiggle := editor.AwaitCodes(caller, "unknown-count")[0]
	editor.AwaitCodes(role, "unknown-count")

	editor.Open(service)
	editor.Replace(service, "var.policy_arn != null", "true")
	editor.AwaitCodes(caller)
	editor.Close(service)
	editor.AwaitCodes(caller, "unknown-count")

	editor.ApplyFix(caller, squiggle.Range, "assert-not-null")
	editor.AwaitCodes(caller)
	editor.AwaitCodes(role)
}

// nullTest returns a root whose count, two modules down, is unknown.
func nullTest(t *testing.T) casefile.Files {
	recorded, err := casefile.Read(recordedCases + "core/null-test-on-new-arn.txtar")
	must(t, err)
	return recorded.Files
}

// newDir stands in for t.TempDir, which fails a test under Wine as it cannot remove the folder.
func newDir(t *testing.T) string {
	if *workDir == "" {
		t.Fatal("-work-dir is not set: run .ci/platforms.sh")
	}
	dir, err := os.MkdirTemp(*workDir, "test")
	must(t, err)
	return dir
}

// write puts files in a new folder, whose name a URI must escape.
func write(t *testing.T, files casefile.Files) string {
	dir := filepath.Join(newDir(t), "Infra@1 é")
	must(t, files.Extract(dir))
	return dir
}

// command prepares the built command, with a home folder of its own.
func command(t *testing.T, dir string, arguments ...string) *exec.Cmd {
	line := append([]string{filepath.Join(*workDir, "tfknown-ls")}, arguments...)
	if *emulator != "" {
		line = slices.Insert(line, 0, *emulator)
	}
	home := newDir(t)
	prepared := exec.CommandContext(t.Context(), line[0], line[1:]...)
	prepared.Dir = dir
	prepared.Env = []string{"HOME=" + home, "UserProfile=" + home, "AppData=" + home, "LocalAppData=" + home}
	return prepared
}

// run returns the stdout of the built command, which must exit with the given code.
func run(t *testing.T, dir string, wantCode int, arguments ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	process := command(t, dir, arguments...)
	process.Stderr = &stderr
	stdout, err := process.Output()
	if process.ProcessState.ExitCode() != wantCode {
		t.Fatalf("%v: %v, want exit code %d\n%s%s", arguments, err, wantCode, stdout, &stderr)
	}
	return stdout
}

// finds runs check, which must report just these errors, each given as CODE FILE:LINE.
func finds(t *testing.T, dir string, arguments []string, want ...string) {
	t.Helper()
	found, err := casefile.ParseReport(run(t, dir, min(len(want), 1), append([]string{"check", "--format", "json"}, arguments...)...))
	must(t, err)
	var got []string
	for _, diagnostic := range found {
		got = append(got, diagnostic.Code+" "+diagnostic.Sink.Place())
	}
	if !slices.Equal(got, want) {
		t.Errorf("check %v finds %q, want %q", arguments, got, want)
	}
}

// serve starts a session on a folder. The server must exit cleanly when the test ends.
func serve(t *testing.T, dir string) *lsptest.Editor {
	var stderr bytes.Buffer
	server := command(t, dir, "--stdio")
	server.Stderr = &stderr
	server.Cancel = nil // the test's context ends before its clean-up
	stdin, err := server.StdinPipe()
	must(t, err)
	stdout, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	editor := lsptest.NewEditor(lsptest.NewClient(t, stdout, stdin), dir)
	t.Cleanup(func() {
		editor.Call("shutdown", nil, nil)
		editor.Notify("exit", nil)
		if err := server.Wait(); err != nil || stderr.Len() > 0 {
			t.Errorf("the server ended with %v: %s", err, &stderr)
		}
	})
	editor.Initialize(nil)
	return editor
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
