package lsp

import (
	"bytes"
	"maps"
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"tfknown-ls/internal/source"
)

// typing tracks the text that the user is still writing. Once that is finished, the diagnostics are
// again those of the check command.
type typing struct {
	monitor *monitor
	// release is called when something stops being half typed.
	release func()
	// pause is how long after the last key the user counts as having stopped.
	pause time.Duration
	// clientFinishesLines means that the client says when the cursor leaves a line, so that no pause has to.
	clientFinishesLines bool

	files map[string]bool
	line  typedLine
	timer *time.Timer
}

// halfTyped is what was being typed when an analysis began.
type halfTyped struct {
	// files were edited lately. A syntax error in one is expected to pass, so it is not reported, and
	// the findings from before it stay.
	files []string
	// line is zero unless one is being typed. On the way to "count = var.on ? 1 : 0" comes
	// "count = var.on", which parses and fails, so new findings wait until the line is finished.
	line typedLine
}

type typedLine struct {
	path   string
	number int
}

func newTyping(m *monitor, release func()) *typing {
	return &typing{monitor: m, release: release, pause: 6 * time.Second, files: map[string]bool{}}
}

func (t *typing) now() halfTyped { return halfTyped{slices.Collect(maps.Keys(t.files)), t.line} }

// edited follows each change of a document.
func (t *typing) edited(before, after *source.File) {
	change, previous := difference(before, after), t.line
	removed, added := before.Text[change.start:change.oldEnd], after.Text[change.start:change.newEnd]
	switch {
	case len(removed)+len(added) == 0: // the user typed over a bracket that the editor had closed
	case isKeystroke(removed, added):
		t.line = typedLine{after.Path, after.Position(change.start, source.UTF8).Line}
	default:
		t.line = typedLine{}
	}
	t.files[after.Path] = true
	t.restartTimer()
	if previous.path != "" && previous.path != after.Path && previous != t.line {
		t.release()
	}
}

// isKeystroke reports whether a change only adds to a line or only takes from it, as keys and
// completions do, or begins a name in place of a selection. Any other edit is a finished one.
func isKeystroke(removed, added []byte) bool {
	if bytes.ContainsAny(removed, "\r\n") || bytes.ContainsAny(added, "\r\n") {
		return false
	}
	first, size := utf8.DecodeRune(added)
	return len(removed) == 0 || len(added) == 0 || size == len(added) && unicode.IsLetter(first)
}

func (t *typing) restartTimer() {
	if t.timer != nil {
		t.timer.Reset(t.pause)
		return
	}
	t.timer = t.monitor.after(t.pause, func() {
		if t.line.path == "" || !t.clientFinishesLines {
			clear(t.files)
			t.line = typedLine{}
			t.release()
		}
	})
}

// finishLine follows the cursor's leaving the line, and a save that the user asked for.
func (t *typing) finishLine() {
	if t.line.path != "" {
		t.line = typedLine{}
		t.restartTimer()
		t.release()
	}
}

// saved lets a file's syntax errors show, unless auto-save came in the middle of a line.
func (t *typing) saved(path string) {
	if t.files[path] && t.line.path != path {
		delete(t.files, path)
		t.release()
	}
}

func (t *typing) closed(path string) {
	delete(t.files, path)
	if t.line.path == path {
		t.line = typedLine{}
	}
}
