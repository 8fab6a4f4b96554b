package lsp

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"tfknown-ls/internal/testing/gittest"
	"tfknown-ls/internal/testing/lsptest"
)

type (
	object  = lsptest.Object
	fileSet = map[string]string
)

// The fixture: a root passes a new resource's id to a module that tests it against null.
const (
	callerText = `resource "random_pet" "name" {}

module "child" {
  source = "./child"
  name   = random_pet.name.id
}
`
	callerArgument = `random_pet.name.id`

	childText = `variable "name" {
  type    = string
  default = null
}

resource "terraform_data" "optional" {
  count = var.name != null ? 1 : 0
}
`
	childCount = `var.name != null ? 1 : 0`

	// failingText is a root of one file with one failure, passingText its mended twin.
	failingText = `resource "random_integer" "size" {
  min = 1
  max = 3
}

resource "terraform_data" "sized" {
  count = random_integer.size.result
}
`
	failingCount = `random_integer.size.result`
)

var passingText = strings.Replace(failingText, failingCount, "2", 1)

func callerAndChild() fileSet { return fileSet{"main.tf": callerText, "child/main.tf": childText} }

func TestMain(m *testing.M) {
	gittest.LeavePipeline()
	cache, err := os.MkdirTemp("", "tfknown-cache")
	if err != nil {
		panic(err)
	}
	// The rules' pages go to the user's cache folder, which each system finds in its own way.
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		_ = os.Setenv(name, cache)
	}
	m.Run()
	_ = os.RemoveAll(cache)
}

// session is a server in this process, and an editor that talks to it.
type session struct {
	*lsptest.Editor
	t      testing.TB
	server *server
	stdin  io.Closer
	stderr *lockedBuffer
	// exitCode waits for the server to end.
	exitCode func() int
}

// connect starts a server on a folder with the files. Unless the test changes the delays, no pause
// ends typing, and the disk is polled often. Anything on stderr, such as a panic, fails the test.
func connect(t testing.TB, tree fileSet, adjust ...func(*server)) *session {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	s := &session{t: t, stdin: clientOut, stderr: &lockedBuffer{}}
	s.Editor = lsptest.NewEditor(lsptest.NewClient(t, clientIn, clientOut), t.TempDir())
	for name, text := range tree {
		s.WriteFile(name, text)
	}
	s.server = newServer(serverIn, serverOut, s.stderr, "1.2.3")
	s.server.typing.pause, s.server.watcher.interval, s.server.client.statusRest = time.Hour, 5*time.Millisecond, 0
	for _, change := range adjust {
		change(s.server)
	}
	s.exitCode = sync.OnceValue(func() int {
		defer func() { _, _ = serverOut.Close(), serverIn.Close() }()
		return s.server.serve(context.Background())
	})
	go s.exitCode()
	t.Cleanup(func() {
		_ = clientOut.Close()
		s.exitCode()
		if logged := s.stderr.take(); logged != "" {
			t.Errorf("stderr: %s", logged)
		}
	})
	return s
}

// start also initializes the server, with changes to the parameters as for Editor.Initialize.
func start(t testing.TB, tree fileSet, changes object, adjust ...func(*server)) *session {
	s := connect(t, tree, adjust...)
	s.Initialize(changes)
	return s
}

func withoutPolling(s *server) { s.watcher.interval = time.Hour }

// settle returns once the server has published all that follows from the messages so far.
func (s *session) settle() { s.Pull("never-opened.tf") }

// expect checks the codes that a file shows once the server has settled.
func (s *session) expect(name string, codes ...string) []lsptest.Diagnostic {
	s.t.Helper()
	s.settle()
	shown := s.Shown()[name]
	if got, want := strings.Join(lsptest.Codes(shown), " "), strings.Join(codes, " "); got != want {
		s.t.Fatalf("%s shows [%s], want [%s]: %+v", name, got, want, shown)
	}
	return shown
}

// outcomes identifies the last analysis of each root, by its name.
func (s *session) outcomes() map[string]*outcome {
	s.settle()
	found := map[string]*outcome{}
	s.server.monitor.locked(func() {
		for id, known := range s.server.roots.all {
			found[s.Name(string(hostPlatform.uri(id.Dir)))] = known.outcome
		}
	})
	return found
}

func mustContain(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(text []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(text)
}

func (b *lockedBuffer) take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.buffer.Reset()
	return b.buffer.String()
}
