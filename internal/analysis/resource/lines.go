package resource

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/source"
)

// newLine returns the first line of some ranges that the base's ranges lack, whatever its spacing.
// If lines were only deleted, it returns the first line.
func newLine(now *eval.World, ranges []hcl.Range, before *eval.World, old []hcl.Range) (hcl.Range, bool) {
	left := map[string]int{}
	oldLines := linesOf(before, old)
	for _, line := range oldLines {
		left[line.text]++
	}
	lines := linesOf(now, ranges)
	for _, line := range lines {
		if left[line.text]--; left[line.text] < 0 {
			return line.file.Range(line.start, line.end), true
		}
	}
	if len(lines) == 0 || len(lines) == len(oldLines) {
		return hcl.Range{}, false
	}
	return lines[0].file.Range(lines[0].start, lines[0].end), true
}

// line is a line of a file that is neither blank nor a comment. Its text has no spaces.
type line struct {
	text       string
	file       *source.File
	start, end int
}

func linesOf(w *eval.World, ranges []hcl.Range) []line {
	var lines []line
	for _, at := range ranges {
		raw, err := w.ReadFile(at.Filename)
		file, _ := source.NewFile(at.Filename, raw)
		if err != nil || file == nil {
			continue
		}
		for n := at.Start.Line; n <= min(at.End.Line, file.LineCount()); n++ {
			whole := file.Line(n)
			trimmed := bytes.TrimSpace(whole)
			if len(trimmed) > 0 && trimmed[0] != '#' && !bytes.HasPrefix(trimmed, []byte("//")) {
				start := file.LineStart(n) + bytes.Index(whole, trimmed)
				lines = append(lines, line{string(bytes.Join(bytes.Fields(trimmed), nil)), file, start, start + len(trimmed)})
			}
		}
	}
	return lines
}
