package syntax

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfknown-ls/internal/source"
)

// Drafts holds the files that a fix changes, by path.
type Drafts map[string]*draft

// draft is a file under several passes of edits, which it can tell as one pass over the original.
type draft struct {
	original *source.File
	text     []byte
	// runs make up text.
	runs []run
}

// run is a stretch of a draft, with its offset in the original, or inserted.
type run struct{ origin, length int }

const inserted = -1

// splice is an edit by offsets.
type splice struct {
	start, end int
	text       string
}

// Add makes edits to files, which must be those that the drafts now hold. It reports false if there
// are no edits, or if they overlap, lose a comment, or touch a file that does not parse.
func (all Drafts) Add(f *Files, edits []source.Edit) bool {
	byPath := map[string][]splice{}
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), inOrder) {
		path := edit.Range.Filename
		isLost := func(comment string) bool { return !strings.Contains(edit.Text, comment) }
		if f.Body(path) == nil || slices.ContainsFunc(commentsIn(f.Slice(edit.Range)), isLost) {
			return false
		}
		text := strings.ReplaceAll(strings.ReplaceAll(edit.Text, "\r\n", "\n"), "\n", f.File(path).LineEnding())
		byPath[path] = append(byPath[path], splice{edit.Range.Start.Byte, edit.Range.End.Byte, text})
	}
	for path, splices := range byPath {
		if all[path] == nil {
			all[path] = newDraft(f.File(path))
		}
		tidy := formattedBlocks(f, path, splices)
		if !all[path].apply(splices) {
			return false
		}
		all[path].format(tidy)
	}
	return len(edits) > 0
}

// formattedBlocks finds the top-level blocks that sorted splices touch and that were formatted, and
// returns where they will be afterwards. Other blocks keep the layout that their author chose.
func formattedBlocks(f *Files, path string, splices []splice) []splice {
	var spans []splice
	for _, block := range f.Body(path).Blocks {
		start, end := block.Range().Start.Byte, block.Range().End.Byte
		span, touched := splice{start: start, end: end}, false
		for _, s := range splices {
			growth := len(s.text) - (s.end - s.start)
			if s.end <= start {
				span.start += growth
			}
			if s.start < end {
				span.end += growth
				touched = touched || s.end > start
			}
		}
		if text := f.File(path).Text[start:end]; touched && bytes.Equal(hclwrite.Format(text), text) {
			spans = append(spans, span)
		}
	}
	return spans
}

func newDraft(file *source.File) *draft {
	return &draft{original: file, text: file.Text, runs: []run{{0, len(file.Text)}}}
}

// apply makes sorted splices, unless they overlap.
func (d *draft) apply(splices []splice) bool {
	var text []byte
	var runs []run
	done := 0
	keep := func(end int) {
		text = append(text, d.text[done:end]...)
		at := 0
		for _, r := range d.runs {
			if from, to := max(at, done), min(at+r.length, end); from < to && r.origin == inserted {
				runs = append(runs, run{inserted, to - from})
			} else if from < to {
				runs = append(runs, run{r.origin + from - at, to - from})
			}
			at += r.length
		}
	}
	for _, s := range splices {
		if s.start < done || s.end > len(d.text) {
			return false
		}
		keep(s.start)
		text, runs, done = append(text, s.text...), append(runs, run{inserted, len(s.text)}), s.end
	}
	keep(len(d.text))
	d.text, d.runs = text, runs
	return true
}

// format realigns spans of the text. Formatting changes only spaces, so the two texts are walked
// in step.
func (d *draft) format(spans []splice) {
	var splices []splice
	for _, span := range spans {
		have := d.text[span.start:span.end]
		want := hclwrite.Format(have)
		for i, j := 0, 0; i < len(have) && j < len(want); {
			switch {
			case have[i] == want[j]:
				i, j = i+1, j+1
			case have[i] == ' ' || have[i] == '\t':
				splices = append(splices, splice{span.start + i, span.start + i + 1, ""})
				i++
			case want[j] == ' ':
				splices = append(splices, splice{span.start + i, span.start + i, " "})
				j++
			default:
				return
			}
		}
	}
	d.apply(splices)
}

// Edits returns all the changes as edits of the original files, in order. No two of them touch.
func (all Drafts) Edits() []source.Edit {
	var edits []source.Edit
	for _, path := range slices.Sorted(maps.Keys(all)) {
		d := all[path]
		from, pending, at := 0, 0, 0
		for _, r := range append(slices.Clip(d.runs), run{origin: len(d.original.Text)}) {
			if r.origin != inserted {
				if text := d.text[pending:at]; !bytes.Equal(text, d.original.Text[from:r.origin]) {
					edits = append(edits, source.Edit{Range: d.original.Range(from, r.origin), Text: string(text)})
				}
				from, pending = r.origin+r.length, at+r.length
			}
			at += r.length
		}
	}
	return edits
}
