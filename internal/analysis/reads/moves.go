package reads

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// move is a file whose text changed. After is nil if it is gone.
type move struct{ before, after *fileOutline }

func (c *Changes) noteMoves(before, after *outline) {
	for path, file := range before.byFile {
		if now := after.byFile[path]; now == nil || now.hash != file.hash {
			c.moves[path] = move{file, now}
		}
	}
}

// Relocate returns where the text of a range of the earlier analysis is now. It fails if the
// declaration around the range was edited.
func (c *Changes) Relocate(span hcl.Range) (hcl.Range, bool) {
	m, moved := c.moves[span.Filename]
	if !moved {
		return span, true
	}
	i, _ := slices.BinarySearchFunc(m.before.parts, span.Start.Byte+1, func(p part, offset int) int { return p.start - offset })
	if i == 0 || span.End.Byte > m.before.parts[i-1].end {
		return span, false
	}
	was := m.before.parts[i-1]
	earlier, later := m.before.partsOf(was.name), m.after.partsOf(was.name)
	if len(earlier) != len(later) {
		return span, false
	}
	now := later[slices.Index(earlier, was)]
	for _, pos := range []*hcl.Pos{&span.Start, &span.End} {
		pos.Line += now.line - was.line
		pos.Byte += now.start - was.start
	}
	return span, now.hash == was.hash
}
