// Package lsp is the language server.
//
// One goroutine takes the client's messages in order and handles each under the server's lock.
// Whatever takes time, such as indexing, analysis or a request that waits for either, runs on a
// goroutine of its own against an immutable snapshot.
package lsp

import (
	"context"
	"fmt"
	"io"
	"log"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// farewell bounds each wait for work and output when the session ends.
const farewell = 2 * time.Second

// Serve speaks the Language Server Protocol until the client exits or ctx ends. It returns the
// exit code: 0 if the client asked for a shutdown, else 1. Only a bug is written to stderr.
func Serve(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer, version string) int {
	return newServer(stdin, stdout, stderr, version).serve(ctx)
}

type server struct {
	conn     *connection
	log      *log.Logger
	version  string
	handlers map[string]handler
	delays   delays
	pages    rulePages
	// tokens counts those that were made for progress reports.
	tokens atomic.Int64

	// lifetime ends at shutdown, and with it all goroutines.
	lifetime   context.Context
	stop       context.CancelFunc
	goroutines sync.WaitGroup
	chores     chores

	// can and encoding do not change after initialize.
	can      clientAbilities
	encoding source.Encoding

	mu sync.Mutex // guards the rest, and all that it points to
	// changed is closed and replaced when what a goroutine awaits may have come about.
	changed    chan struct{}
	phase      phase
	requests   map[jsonrpc2.ID]context.CancelFunc
	tasks      map[protocol.ProgressToken]context.CancelFunc
	isFetching bool

	startup   initializationOptions
	settings  editorSettings
	choices   map[string]choice // by root folder
	snapshot  *workspace.Snapshot
	documents map[string]*document

	// reported has the changes on disk that the client told of, and the snapshot has yet to follow.
	reported []protocol.FileEvent

	rootSet
	schedule
	board
	typing
	fixes fixCache
}

// delays are fields so that tests can change them. None holds back the analysis of an edit.
type delays struct {
	// pause is how long after the last keystroke a syntax error stops being half-typed text.
	pause time.Duration
	// line is how long after the last keystroke a line counts as finished.
	line time.Duration
	// poll is the least time between looks at the disk.
	poll time.Duration
}

// chores wake the goroutines that each do one thing, once for any number of signals.
type chores struct {
	index, poll, fetchSettings, refreshDiagnostics, refreshHints chan struct{}
}

func newServer(stdin io.Reader, stdout, stderr io.Writer, version string) *server {
	chore := func() chan struct{} { return make(chan struct{}, 1) }
	return &server{
		conn:      newConnection(stdin, stdout),
		log:       log.New(stderr, "tfknown-ls: ", 0),
		version:   version,
		handlers:  handlers(),
		delays:    delays{pause: 5 * time.Second, line: 1500 * time.Millisecond, poll: time.Second},
		chores:    chores{chore(), chore(), chore(), chore(), chore()},
		changed:   make(chan struct{}),
		requests:  map[jsonrpc2.ID]context.CancelFunc{},
		tasks:     map[protocol.ProgressToken]context.CancelFunc{},
		choices:   map[string]choice{},
		documents: map[string]*document{},
		rootSet:   rootSet{roots: map[unit.Root]*root{}, revision: 1},
		schedule:  schedule{running: map[*root]*job{}},
		board:     board{tellers: map[string]map[*root]bool{}, told: map[string]telling{}, untold: map[string]bool{}, due: map[string]int{}},
		typing:    typing{typedIn: map[string]bool{}},
	}
}

func (s *server) serve(ctx context.Context) int {
	s.lifetime, s.stop = context.WithCancel(ctx)
	s.receive(ctx)

	code := 1
	s.locked(func() {
		if s.phase == shutDown {
			code = 0
		}
		s.stop()
	})
	ended := make(chan struct{})
	go func() {
		s.goroutines.Wait()
		close(ended)
	}()
	waitBriefly(ended)
	waitBriefly(s.conn.close())
	return code
}

func (s *server) receive(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case message, open := <-s.conn.incoming:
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

// locked runs a function under the lock, and then wakes those who await a change.
func (s *server) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
	change()
}

// await calls a function under the lock, again after each change, until it returns true.
func (s *server) await(ctx context.Context, done func() bool) error {
	poll := func() <-chan struct{} {
		s.mu.Lock()
		defer s.mu.Unlock()
		if done() {
			return nil
		}
		return s.changed
	}
	for changed := poll(); changed != nil; changed = poll() {
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// spawn starts a goroutine, unless the session has ended. The caller holds the lock.
func (s *server) spawn(work func()) {
	if s.lifetime.Err() == nil {
		s.goroutines.Go(func() { s.survive(work) })
	}
}

// onSignal starts the goroutine of a chore.
func (s *server) onSignal(wake <-chan struct{}, work func()) {
	s.spawn(func() {
		for {
			select {
			case <-s.lifetime.Done():
				return
			case <-wake:
				s.survive(work)
			}
		}
	})
}

// survive runs a function, and logs a panic in it. Tests fail on anything in the log.
func (s *server) survive(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			s.logCrash(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		}
	}()
	work()
}

// logCrash takes a panic's cause followed by its stack, and leaves the cause out, since it may
// quote a secret value.
func (s *server) logCrash(report string) {
	s.log.Printf("recovered from a bug:%s", report[max(0, strings.LastIndex(report, "\ngoroutine ")):])
}
