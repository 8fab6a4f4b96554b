package lsp

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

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
	return max(0, offsetIn(d.shown, position, encoding)-d.bomLength())
}

// position converts an offset in d.file.
func (d *document) position(offset int, encoding source.Encoding) protocol.Position {
	at := d.shown.Position(offset+d.bomLength(), encoding)
	return protocol.Position{Line: uint32(at.Line), Character: uint32(at.Character)}
}

func (d *document) convert(span hcl.Range, encoding source.Encoding) protocol.Range {
	return protocol.Range{Start: d.position(span.Start.Byte, encoding), End: d.position(max(span.Start.Byte, span.End.Byte), encoding)}
}

func (d *document) bomLength() int { return len(d.shown.Text) - len(d.file.Text) }

func offsetIn(file *source.File, position protocol.Position, encoding source.Encoding) int {
	return file.Offset(source.Position{Line: int(position.Line), Character: int(position.Character)}, encoding)
}

// changed returns the document after one change.
func (d *document) changed(change protocol.TextDocumentContentChangeEvent, version int32, encoding source.Encoding) *document {
	text := d.shown.Text
	switch change := change.(type) {
	case *protocol.TextDocumentContentChangeWholeDocument:
		text = []byte(change.Text)
	case *protocol.TextDocumentContentChangePartial:
		start, end := offsetIn(d.shown, change.Range.Start, encoding), offsetIn(d.shown, change.Range.End, encoding)
		text = slices.Concat(text[:min(start, end)], []byte(change.Text), text[max(start, end):])
	}
	next := newDocument(d.file.Path, version, text)
	next.covered = d.covered
	return next
}
