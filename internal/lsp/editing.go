package lsp

import (
	"bytes"
	"os"
	"path/filepath"

	"go.lsp.dev/protocol"
)

// editing follows the opening, changing, saving and closing of documents.
type editing struct {
	texts     *texts
	typing    *typing
	roots     *rootSet
	runner    *runner
	publisher *publisher

	// wasOnDisk holds the open files that have been on disk. A new, unsaved file has not.
	wasOnDisk map[string]bool
	// deleted has the open documents whose files have left the disk. They count as closed: after
	// `mv a.tf b.tf` in a shell, the tab of a.tf would declare everything in b.tf a second time.
	deleted map[string]*document
}

func newEditing(texts *texts, typing *typing, roots *rootSet, runner *runner, publisher *publisher) *editing {
	return &editing{texts, typing, roots, runner, publisher, map[string]bool{}, map[string]*document{}}
}

// didOpen takes any file, whatever its language: a file function may read it.
func (e *editing) didOpen(params *protocol.DidOpenTextDocumentParams) {
	path, ok := hostPlatform.path(params.TextDocument.URI)
	if !ok {
		return
	}
	path = e.texts.noteSpelling(path)
	opened := newDocument(path, params.TextDocument.Version, []byte(params.TextDocument.Text))
	if covered, err := e.texts.snapshot.File(path); err == nil && !bytes.Equal(covered.Text, opened.file.Text) {
		opened.covered = covered
	}
	e.wasOnDisk[path] = isOnDisk(path)
	e.open(opened)
}

func (e *editing) open(opened *document) {
	path := opened.file.Path
	delete(e.deleted, path)
	e.texts.set(opened)
	e.publisher.openedOrClosed(path)
	e.roots.reconcile()
	e.runner.bufferOpened(path)
}

func (e *editing) didChange(params *protocol.DidChangeTextDocumentParams) {
	path := e.texts.path(params.TextDocument.URI)
	before := e.texts.documents[path]
	if before == nil {
		before = e.deleted[path]
	}
	if before == nil {
		return
	}
	previous, after := before, before
	for _, change := range params.ContentChanges {
		previous, after = after, after.changed(change, params.TextDocument.Version, e.texts.encoding)
	}
	if e.deleted[path] != nil {
		e.deleted[path] = after
		return
	}
	e.texts.set(after)
	e.typing.edited(previous.file, after.file)
	e.publisher.restoreOverwritten(before, after)
	e.runner.bufferChanged(path)
}

// willSave tells a save that the user asked for from auto-save, which comes in the middle of a line.
func (e *editing) willSave(params *protocol.WillSaveTextDocumentParams) {
	if params.Reason == protocol.TextDocumentSaveReasonManual {
		e.typing.finishLine()
	}
}

func (e *editing) didSave(params *protocol.DidSaveTextDocumentParams) {
	e.followDisk()
	if saved := e.texts.document(params.TextDocument.URI); saved != nil {
		e.typing.saved(saved.file.Path)
	}
}

func (e *editing) didClose(params *protocol.DidCloseTextDocumentParams) {
	path := e.texts.path(params.TextDocument.URI)
	delete(e.texts.openedAs, path)
	delete(e.wasOnDisk, path)
	delete(e.deleted, path)
	if e.texts.documents[path] != nil {
		e.close(path)
	}
}

func (e *editing) close(path string) {
	e.texts.remove(path)
	e.typing.closed(path)
	e.publisher.openedOrClosed(path)
	e.roots.reconcile()
	e.runner.diskChanged([]string{path, outermostUnsaved(path)})
}

// followDisk sets aside the documents whose files have gone, and takes back those whose files have returned.
func (e *editing) followDisk() {
	for path, was := range e.wasOnDisk {
		is, open := isOnDisk(path), e.texts.documents[path]
		e.wasOnDisk[path] = was || is
		switch {
		case is && open == nil:
			e.open(e.deleted[path])
		case was && !is && open != nil:
			e.deleted[path] = open
			e.close(path)
			e.publisher.client.refreshDiagnostics.wake() // the client still has what it pulled
		}
	}
}

func isOnDisk(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// outermostUnsaved returns the highest folder that exists only because a buffer is in it, or else
// the buffer's own path.
func outermostUnsaved(path string) string {
	for dir := filepath.Dir(path); dir != path && !isOnDisk(dir); dir = filepath.Dir(dir) {
		path = dir
	}
	return path
}
