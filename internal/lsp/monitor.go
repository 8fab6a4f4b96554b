package lsp

import (
	"context"
	"fmt"
	"log"
	"runtime/debug"
	"strings"
	"sync"
	"time"
)

// monitor has the one lock that guards the state of every part of the server, and the session's goroutines.
// A method of a part expects the lock to be held, unless it says that it takes it.
type monitor struct {
	log *log.Logger
	// lifetime ends at shutdown, and with it all goroutines.
	lifetime   context.Context
	stop       context.CancelFunc
	goroutines sync.WaitGroup

	mu sync.Mutex
	// changed is closed and replaced whenever the lock is taken to change something.
	changed chan struct{}
}

func newMonitor(log *log.Logger) *monitor { return &monitor{log: log, changed: make(chan struct{})} }

// locked runs a function under the lock, and then wakes those who await a change.
func (m *monitor) locked(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.changed)
	m.changed = make(chan struct{})
	change()
}

// await calls a function under the lock, again after each change, until it returns true.
func (m *monitor) await(ctx context.Context, done func() bool) error {
	poll := func() <-chan struct{} {
		m.mu.Lock()
		defer m.mu.Unlock()
		if done() {
			return nil
		}
		return m.changed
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
func (m *monitor) spawn(work func()) {
	if m.lifetime.Err() == nil {
		m.goroutines.Go(func() { m.survive(work) })
	}
}

// after runs a function under the lock once a delay has passed.
func (m *monitor) after(delay time.Duration, change func()) *time.Timer {
	return time.AfterFunc(delay, func() { m.survive(func() { m.locked(change) }) })
}

// ended returns a channel that is closed once every goroutine has returned.
func (m *monitor) ended() <-chan struct{} {
	ended := make(chan struct{})
	go func() {
		m.goroutines.Wait()
		close(ended)
	}()
	return ended
}

// chore wakes a goroutine that does one thing, once for any number of calls of wake.
type chore chan struct{}

func newChore() chore { return make(chore, 1) }

func (c chore) wake() {
	select {
	case c <- struct{}{}:
	default:
	}
}

// attend starts the goroutine of a chore.
func (m *monitor) attend(c chore, work func()) {
	m.spawn(func() {
		for {
			select {
			case <-m.lifetime.Done():
				return
			case <-c:
				m.survive(work)
			}
		}
	})
}

// survive runs a function, and logs a panic in it. Tests fail on anything in the log.
func (m *monitor) survive(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			m.logCrash(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		}
	}()
	work()
}

// logCrash takes a panic's cause followed by its stack, and leaves the cause out, since it may
// quote a secret value.
func (m *monitor) logCrash(report string) {
	m.log.Printf("recovered from a bug:%s", report[max(0, strings.LastIndex(report, "\ngoroutine ")):])
}
