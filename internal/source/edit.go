package source

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// Edit replaces a span with new text. An edit to a missing file creates it.
type Edit struct {
	Range hcl.Range
	Text  string
}

// Apply returns the file with the edits made. Only their byte offsets count, and all refer to the
// text before any edit. Insertions at one place keep their order; overlapping edits are an error.
func (f *File) Apply(edits []Edit) (*File, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte), cmp.Compare(a.Range.End.Byte, b.Range.End.Byte))
	})
	size := len(f.Text)
	for _, edit := range edits {
		size += len(edit.Text)
	}
	text, copied := make([]byte, 0, size), 0
	for _, edit := range edits {
		start, end := edit.Range.Start.Byte, edit.Range.End.Byte
		if start < 0 || end < start || end > len(f.Text) {
			return nil, fmt.Errorf("%s: the edit of bytes %d to %d does not fit the file", f.Path, start, end)
		}
		if start < copied {
			return nil, fmt.Errorf("%s: edits overlap on line %d", f.Path, f.Pos(start).Line)
		}
		text = append(append(text, f.Text[copied:start]...), edit.Text...)
		copied = end
	}
	return &File{Path: f.Path, Text: append(text, f.Text[copied:]...), hasBOM: f.hasBOM}, nil
}
