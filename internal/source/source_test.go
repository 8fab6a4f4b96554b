package source

import (
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func newFile(t *testing.T, text string) *File {
	t.Helper()
	file, err := NewFile("/a.tf", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func edit(start, end int, text string) Edit {
	return Edit{Range: hcl.Range{Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: end}}, Text: text}
}

func TestUTF16IsRefused(t *testing.T) {
	for _, raw := range []string{"\xFF\xFEa\x00=\x00", "\xFE\xFF\x00a\x00="} {
		if _, err := NewFile("/a.tf", []byte(raw)); !errors.Is(err, ErrUTF16) {
			t.Errorf("%q: error = %v", raw, err)
		}
	}
}

func TestBytesSurviveAnEdit(t *testing.T) {
	file := newFile(t, "\uFEFFa = 1\r\n# caf\xe9\r\n")
	if string(file.Line(1)) != "a = 1" || file.DiskOffset(4) != 7 || file.LineEnding() != "\r\n" {
		t.Errorf("line %q, offset %d, ending %q", file.Line(1), file.DiskOffset(4), file.LineEnding())
	}
	edited, err := file.Apply([]Edit{edit(4, 5, "2"), edit(0, 1, "z"), edit(4, 4, "("), edit(4, 4, "-"), edit(5, 5, ")")})
	if want := "\uFEFFz = (-2)\r\n# caf\xe9\r\n"; err != nil || string(edited.Bytes()) != want {
		t.Errorf("got %q, %v, want %q", edited.Bytes(), err, want)
	}
	for _, edits := range [][]Edit{{edit(0, 2, ""), edit(1, 3, "")}, {edit(2, 1, "")}, {edit(0, 99, "")}, {edit(-1, 0, "")}} {
		if _, err := file.Apply(edits); err == nil {
			t.Errorf("%v: no error", edits)
		}
	}
}

func TestPositions(t *testing.T) {
	file := newFile(t, "é😀x\r\na\rb\n")
	for _, test := range []struct {
		offset   int
		encoding Encoding
		position Position
	}{
		{6, UTF8, Position{0, 6}}, {6, UTF16, Position{0, 3}}, {6, UTF32, Position{0, 2}},
		{9, UTF16, Position{1, 0}}, {11, UTF16, Position{2, 0}}, {13, UTF16, Position{3, 0}},
	} {
		if got := file.Position(test.offset, test.encoding); got != test.position {
			t.Errorf("Position(%d, %d) = %v, want %v", test.offset, test.encoding, got, test.position)
		}
		if got := file.Offset(test.position, test.encoding); got != test.offset {
			t.Errorf("Offset(%v, %d) = %d, want %d", test.position, test.encoding, got, test.offset)
		}
	}
	for position, want := range map[Position]int{{0, 2}: 2, {0, 99}: 7, {99, 0}: 13, {-1, 0}: 0, {1, -1}: 9} {
		if got := file.Offset(position, UTF16); got != want {
			t.Errorf("Offset(%v) = %d, want %d", position, got, want)
		}
	}
	if file.LineCount() != 3 || string(file.Line(2)) != "a\rb" || file.Line(4) != nil || file.LineStart(2) != 9 || file.LineStart(9) != 13 {
		t.Errorf("a lone carriage return ends no line for HCL: %d lines, the second %q", file.LineCount(), file.Line(2))
	}
}

func TestRangeAgreesWithHCL(t *testing.T) {
	file := newFile(t, "a = \"👨‍👩‍👧 e\u0301\" # é\r\n\tb = [1]\n")
	tokens, _ := hclsyntax.LexConfig(file.Text, file.Path, hcl.InitialPos)
	for _, token := range tokens {
		if got := file.Range(token.Range.Start.Byte, token.Range.End.Byte); got != token.Range || string(file.Slice(got)) != string(token.Bytes) {
			t.Errorf("%q is at %#v, want %#v", token.Bytes, got, token.Range)
		}
	}
}

func FuzzPositionsRoundTrip(f *testing.F) {
	f.Add("é😀x\r\na\rb\n\r\r\n\xff")
	f.Fuzz(func(t *testing.T, text string) {
		file := &File{Text: []byte(text)}
		for offset, character := range text + " " {
			if character == '\n' && offset > 0 && text[offset-1] == '\r' || offset > 200 {
				continue
			}
			for _, encoding := range []Encoding{UTF8, UTF16, UTF32} {
				if got := file.Offset(file.Position(offset, encoding), encoding); got != offset {
					t.Fatalf("offset %d comes back as %d in encoding %d (valid UTF-8: %t)", offset, got, encoding, utf8.ValidString(text))
				}
			}
		}
	})
}
