// Package lsp is the language server.
//
// One goroutine takes the client's messages in order and handles each under one lock (monitor.go).
// Whatever takes time, such as indexing, analysis or a request that waits for either, runs on a
// goroutine of its own against an immutable snapshot.
//
// An edit goes this way: editing puts it in texts, runner analyses the roots of rootSet that read it,
// in the order of schedule, and publisher sends the diagnostics that changed.
package lsp

import (
	"context"
	"io"
	"log"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// farewell bounds each wait for work and output when the session ends.
const farewell = 2 * time.Second

// Serve speaks the Language Server Protocol until the client exits or ctx ends. It returns the
// exit code: 0 if the client asked for a shutdown, else 1. Only a bug is written to stderr.
func Serve(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer, version string) int {
	return newServer(stdin, stdout, stderr, version).serve(ctx)
}

// server connects the parts, and hands each message to one of them.
type server struct {
	monitor  *monitor
	client   *client
	version  string
	handlers map[string]handler
	phase    phase
	// requests has those that are under way.
	requests map[jsonrpc2.ID]context.CancelFunc

	texts     *texts
	typing    *typing
	roots     *rootSet
	runner    *runner
	publisher *publisher
	editing   *editing
	choices   *choices
	settings  *liveSettings
	watcher   *watcher
	progress  *progress
}

func newServer(stdin io.Reader, stdout, stderr io.Writer, version string) *server {
	m := newMonitor(log.New(stderr, "tfknown-ls: ", 0))
	s := &server{
		monitor: m, client: newClient(m, newConnection(stdin, stdout)), version: version,
		requests: map[jsonrpc2.ID]context.CancelFunc{}, texts: newTexts(),
	}
	s.typing = newTyping(m, func() { s.runner.releaseHeld() })
	s.roots = newRootSet(m, s.texts, s.outcomeChanged)
	s.publisher = newPublisher(m, s.client, s.texts, s.roots)
	s.runner = &runner{
		monitor: m, client: s.client, texts: s.texts, typing: s.typing, roots: s.roots, publisher: s.publisher,
		wakeIndexer: newChore(),
	}
	s.editing = newEditing(s.texts, s.typing, s.roots, s.runner, s.publisher)
	s.choices = &choices{client: s.client, texts: s.texts, runner: s.runner, byFolder: map[string]choice{}}
	s.settings = &liveSettings{monitor: m, client: s.client, texts: s.texts, runner: s.runner, wakeFetcher: newChore()}
	s.watcher = newWatcher(m, s.texts, s.roots, s.runner, func() {
		s.editing.followDisk()
		s.choices.refit()
	})
	s.progress = &progress{monitor: m, client: s.client, tasks: map[protocol.ProgressToken]context.CancelFunc{}}
	s.handlers = s.methods()
	return s
}

// methods lists all that the server handles.
func (s *server) methods() map[string]handler {
	answers := &answers{monitor: s.monitor, client: s.client, texts: s.texts, roots: s.roots, settings: s.settings}
	commands := &commands{monitor: s.monitor, client: s.client, roots: s.roots, progress: s.progress, watcher: s.watcher}
	return map[string]handler{
		protocol.MethodInitialize:    request(s.initialize),
		protocol.MethodInitialized:   notification(s.initialized),
		protocol.MethodShutdown:      request(s.shutdown),
		protocol.MethodCancelRequest: notification(s.cancelRequest),

		protocol.MethodTextDocumentDidOpen:   notification(s.editing.didOpen),
		protocol.MethodTextDocumentDidChange: notification(s.editing.didChange),
		protocol.MethodTextDocumentWillSave:  notification(s.editing.willSave),
		protocol.MethodTextDocumentDidSave:   notification(s.editing.didSave),
		protocol.MethodTextDocumentDidClose:  notification(s.editing.didClose),
		"tfknown/lineFinished":               notification(func(*noParams) { s.typing.finishLine() }),

		protocol.MethodWorkspaceDidChangeConfiguration:    notification(s.settings.didChangeConfiguration),
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: notification(s.didChangeWorkspaceFolders),
		protocol.MethodWorkspaceDidChangeWatchedFiles:     notification(s.watcher.didChangeWatchedFiles),

		protocol.MethodTextDocumentDiagnostic: request(s.publisher.pull),
		protocol.MethodTextDocumentHover:      request(answers.hover),
		protocol.MethodTextDocumentDefinition: request(answers.definition),
		protocol.MethodTextDocumentInlayHint:  request(answers.inlayHint),
		protocol.MethodTextDocumentCodeAction: request(answers.codeAction),
		"tfknown/status":                      request(answers.status),
		"tfknown/overview":                    request(answers.overview),
		"tfknown/planDetails":                 request(answers.planDetails),
		"tfknown/explain":                     request(answers.explain),
		"tfknown/explainLog":                  request(answers.explainLog),

		protocol.MethodWorkspaceExecuteCommand:      request(commands.execute),
		protocol.MethodWindowWorkDoneProgressCancel: notification(s.progress.cancelTask),

		"tfknown/setEnvironment":     request(s.choices.setEnvironment),
		"tfknown/setState":           request(s.choices.setState),
		"tfknown/setProviderSchemas": request(s.choices.setProviderSchemas),
	}
}

// outcomeChanged tells the parts, and the client, that a root has a new outcome or none.
func (s *server) outcomeChanged(analysed *root, previous *outcome) {
	s.publisher.replace(analysed, previous)
	s.settings.checkSince(analysed.outcome)
	if s.settings.InlayHints && !sameLabels(previous, analysed.outcome) {
		s.client.refreshHints.wake()
	}
	s.client.statusChanged()
}

func (s *server) serve(ctx context.Context) int {
	s.monitor.lifetime, s.monitor.stop = context.WithCancel(ctx)
	s.receive(ctx)

	code := 1
	s.monitor.locked(func() {
		if s.phase == shutDown {
			code = 0
		}
		s.monitor.stop()
	})
	waitBriefly(s.monitor.ended())
	waitBriefly(s.client.close())
	return code
}

func (s *server) receive(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case message, open := <-s.client.incoming:
			if !open || message.Method() == protocol.MethodExit {
				return
			}
			s.dispatch(message)
		}
	}
}

func waitBriefly(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(farewell):
	}
}
