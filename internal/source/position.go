package source

import (
	"bytes"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/rivo/uniseg"
)

// Position is a place as editors count it: both numbers start at zero.
type Position struct {
	Line, Character int
}

// Encoding is the unit of Position.Character.
type Encoding uint8

// The encodings. The zero value is the default of the Language Server Protocol.
const (
	UTF16 Encoding = iota
	UTF8
	UTF32
)

// Position converts a byte offset, cut to fit the file, to an editor's position.
func (f *File) Position(offset int, encoding Encoding) Position {
	f.indexOnce.Do(f.index)
	offset = f.clamp(offset)
	position := Position{Line: lineAt(f.editorLines, offset)}
	before := offset - f.editorLines[position.Line]
	for text := f.lineText(f.editorLines, position.Line); len(text) > 0; {
		size, units := encoding.next(text)
		if size > before {
			break
		}
		position.Character += units
		text, before = text[size:], before-size
	}
	return position
}

// Offset converts an editor's position to a byte offset. A position past the end of its line or
// of the file means that end, and one inside a character means the character's start.
func (f *File) Offset(position Position, encoding Encoding) int {
	f.indexOnce.Do(f.index)
	if position.Line < 0 {
		return 0
	}
	if position.Line >= len(f.editorLines) {
		return len(f.Text)
	}
	offset, remaining := f.editorLines[position.Line], position.Character
	for text := f.lineText(f.editorLines, position.Line); len(text) > 0; {
		size, units := encoding.next(text)
		if units > remaining {
			break
		}
		text, offset, remaining = text[size:], offset+size, remaining-units
	}
	return offset
}

// Pos converts a byte offset, cut to fit the file, to a position as HCL counts it: lines and
// columns start at one, and a column is a grapheme cluster.
func (f *File) Pos(offset int) hcl.Pos {
	f.indexOnce.Do(f.index)
	offset = f.clamp(offset)
	line := lineAt(f.lines, offset)
	columns := offset - f.lines[line]
	if _, isWide := slices.BinarySearch(f.wideLines, line); isWide {
		columns = uniseg.GraphemeClusterCount(string(f.Text[f.lines[line]:offset]))
	}
	return hcl.Pos{Line: line + 1, Column: columns + 1, Byte: offset}
}

// Range is the span between two byte offsets.
func (f *File) Range(start, end int) hcl.Range {
	return hcl.Range{Filename: f.Path, Start: f.Pos(start), End: f.Pos(end)}
}

// LineCount counts lines as hcl.Pos does, with the empty one after a final line ending.
func (f *File) LineCount() int {
	f.indexOnce.Do(f.index)
	return len(f.lines)
}

// LineStart is the offset of a line numbered as in hcl.Pos. Past the last line it is the end of the file.
func (f *File) LineStart(line int) int {
	if line > f.LineCount() {
		return len(f.Text)
	}
	return f.lines[max(line, 1)-1]
}

// Line is the text of a line numbered as in hcl.Pos, without its ending; nil if there is no such line.
func (f *File) Line(line int) []byte {
	if line < 1 || line > f.LineCount() {
		return nil
	}
	return f.lineText(f.lines, line-1)
}

func (f *File) index() {
	f.lines = make([]int, 1, bytes.Count(f.Text, []byte("\n"))+1)
	var afterLoneReturns []int
	for i, c := range f.Text {
		if c == '\n' {
			f.lines = append(f.lines, i+1)
		} else if c == '\r' && (i+1 == len(f.Text) || f.Text[i+1] != '\n') {
			afterLoneReturns = append(afterLoneReturns, i+1)
		} else if line := len(f.lines) - 1; c >= utf8.RuneSelf && (f.wideLines == nil || f.wideLines[len(f.wideLines)-1] != line) {
			f.wideLines = append(f.wideLines, line)
		}
	}
	f.editorLines = f.lines
	if afterLoneReturns != nil {
		f.editorLines = slices.Concat(f.lines, afterLoneReturns)
		slices.Sort(f.editorLines)
	}
}

func (f *File) lineText(starts []int, index int) []byte {
	end := len(f.Text)
	if index+1 < len(starts) {
		end = starts[index+1]
	}
	text := bytes.TrimSuffix(f.Text[starts[index]:end], []byte("\n"))
	return slices.Clip(bytes.TrimSuffix(text, []byte("\r")))
}

func lineAt(starts []int, offset int) int {
	index, isStart := slices.BinarySearch(starts, offset)
	if isStart {
		return index
	}
	return index - 1
}

// next measures the first character of text in bytes and in units. An invalid byte is one character.
func (e Encoding) next(text []byte) (size, units int) {
	character, size := utf8.DecodeRune(text)
	switch e {
	case UTF8:
		return size, size
	case UTF16:
		return size, utf16.RuneLen(character)
	default:
		return size, 1
	}
}
