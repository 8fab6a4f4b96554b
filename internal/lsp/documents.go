package lsp

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/source"
)

// document is one immutable version of an open file.
type document struct {
	version int32
	// file is what is analysed. shown is what the editor holds: the same, unless the editor
	// counts a byte order mark as text.
	file, shown *source.File
	// covered is the file that was on disk when the document was opened, or else its first text.
	covered *source.File
}

func newDocument(path string, version int32, text []byte) *document {
	shown := &source.File{Path: path, Text: text}
	file, err := source.NewFile(path, text)
	if err != nil {
		file = shown // the parser will object to it
	} else if !file.HasBOM() {
		shown = file
	}
	return &document{version: version, file: file, shown: shown, covered: file}
}

// offset converts a position to an offset in d.file.
func (d *document) offset(position protocol.Position, encoding source.Encoding) int {
	return max(0, offsetIn(d.shown, position, encoding)-d.markLength())
}

// position converts an offset in d.file.
func (d *document) position(offset int, encoding source.Encoding) protocol.Position {
	at := d.shown.Position(offset+d.markLength(), encoding)
	return protocol.Position{Line: uint32(at.Line), Character: uint32(at.Character)}
}

func (d *document) convert(span hcl.Range, encoding source.Encoding) protocol.Range {
	return protocol.Range{Start: d.position(span.Start.Byte, encoding), End: d.position(max(span.Start.Byte, span.End.Byte), encoding)}
}

func (d *document) markLength() int { return len(d.shown.Text) - len(d.file.Text) }

func offsetIn(file *source.File, position protocol.Position, encoding source.Encoding) int {
	return file.Offset(source.Position{Line: int(position.Line), Character: int(position.Character)}, encoding)
}

// document returns nil for one that is not open.
func (s *server) document(address uri.URI) *document {
	path, _ := hostPlatform.path(address)
	return s.documents[path]
}

// didOpen takes any file, whatever its language: a file function may read it.
func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	path, ok := hostPlatform.path(params.TextDocument.URI)
	if !ok {
		return
	}
	opened := newDocument(path, params.TextDocument.Version, []byte(params.TextDocument.Text))
	if covered, err := s.snapshot.File(path); err == nil && !bytes.Equal(covered.Text, opened.file.Text) {
		opened.covered = covered
	}
	s.setDocument(opened)
	s.retell(path)
	s.reconcile()
	s.bufferOpened(path)
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	before := s.document(params.TextDocument.URI)
	if before == nil {
		return
	}
	path, previous, after := before.file.Path, before, before
	for _, change := range params.ContentChanges {
		previous = after
		after = newDocument(path, params.TextDocument.Version, s.applyChange(after.shown, change))
		after.covered = before.covered
	}
	s.setDocument(after)
	s.edited(path, continuesLine(previous.file, after.file))
	s.restoreOverwritten(before, after)
	s.bufferChanged(path)
}

func (s *server) applyChange(file *source.File, change protocol.TextDocumentContentChangeEvent) []byte {
	switch change := change.(type) {
	case *protocol.TextDocumentContentChangeWholeDocument:
		return []byte(change.Text)
	case *protocol.TextDocumentContentChangePartial:
		start, end := offsetIn(file, change.Range.Start, s.encoding), offsetIn(file, change.Range.End, s.encoding)
		return slices.Concat(file.Text[:min(start, end)], []byte(change.Text), file.Text[max(start, end):])
	}
	return file.Text
}

func (s *server) setDocument(next *document) {
	s.documents[next.file.Path] = next
	s.snapshot = s.snapshot.WithBuffer(next.file)
	s.focus = next.file.Path
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) {
	if saved := s.document(params.TextDocument.URI); saved != nil {
		s.stoppedTyping(saved.file.Path)
		s.releaseHeld()
	}
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	closed := s.document(params.TextDocument.URI)
	if closed == nil {
		return
	}
	path := closed.file.Path
	delete(s.documents, path)
	s.stoppedTyping(path)
	s.snapshot = s.snapshot.WithoutBuffer(path)
	s.retell(path)
	s.reconcile()
	s.diskChanged([]string{path, outermostUnsaved(path)})
}

// outermostUnsaved returns the highest folder that exists only because a buffer is in it, or else
// the buffer's own path.
func outermostUnsaved(path string) string {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
	}
	return path
}
