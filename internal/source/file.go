// Package source holds the text of files and converts between positions in it.
//
// Everywhere in the program a span is an hcl.Range whose Filename is an absolute, clean path
// and whose byte offsets count into File.Text. Only the edges convert to anything else.
package source

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is the immutable text of one file. It is safe for concurrent use.
type File struct {
	Path string
	// Text is UTF-8 without a byte order mark. Invalid bytes are kept, because the engines accept
	// them in comments and in JSON; elsewhere the parser reports them.
	Text []byte

	hasBOM bool

	indexOnce sync.Once
	// lines and editorLines hold the offset of each line's start. They differ where the text has
	// a lone carriage return, which ends a line for editors and not for HCL.
	lines, editorLines []int
	// wideLines are the indexes in lines of those that are not ASCII, where columns must be counted.
	wideLines []int
}

// ErrUTF16 is the error for a file that Windows PowerShell's redirection, for one, would write.
var ErrUTF16 = errors.New("the file is encoded as UTF-16, which Terraform and OpenTofu refuse: save it as UTF-8")

var byteOrderMark = []byte("\uFEFF")

// NewFile makes a File of the bytes on disk or in an editor. It keeps raw, which must not change afterwards.
func NewFile(path string, raw []byte) (*File, error) {
	text := Decode(raw)
	// Offsets and edits refer to the bytes on disk, so the text must be those very bytes.
	if !bytes.HasSuffix(raw, text) {
		return nil, ErrUTF16
	}
	return &File{Path: path, Text: raw[len(raw)-len(text):], hasBOM: len(text) < len(raw)}, nil
}

// Decode returns the text of a file in UTF-8, without a byte order mark.
func Decode(raw []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // it replaces what it cannot decode
	return text
}

// HasBOM reports whether the file started with a UTF-8 byte order mark.
func (f *File) HasBOM() bool { return f.hasBOM }

// Bytes is what to write to disk: Text, after the byte order mark if the file had one.
func (f *File) Bytes() []byte {
	if f.hasBOM {
		return slices.Concat(byteOrderMark, f.Text)
	}
	return f.Text
}

// DiskOffset converts an offset in Text to one in Bytes.
func (f *File) DiskOffset(offset int) int {
	if f.hasBOM {
		return offset + len(byteOrderMark)
	}
	return offset
}

// Slice is the text of a span, cut to fit the file.
func (f *File) Slice(span hcl.Range) []byte {
	start := f.clamp(span.Start.Byte)
	end := max(start, f.clamp(span.End.Byte))
	return f.Text[start:end:end]
}

// LineEnding is "\r\n" if the first line ends so, and otherwise "\n".
func (f *File) LineEnding() string {
	if end := bytes.IndexByte(f.Text, '\n'); end > 0 && f.Text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func (f *File) clamp(offset int) int { return min(max(offset, 0), len(f.Text)) }
