package fix

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfknown-ls/internal/source"
)

// drafts holds the files that a fix changes, by path.
type drafts map[string]*draft

// draft is a file under several passes of edits, which it can tell as one pass over the original.
type draft struct {
	original *source.File
	text     []byte
	// origins has for each byte of text its offset in the original, or inserted.
	origins []int
}

const inserted = -1

// splice is an edit by offsets.
type splice struct {
	start, end int
	text       string
}

// add makes edits to the files of a problem, which must be those that the drafts now hold. It
// reports false if the edits overlap, lose a comment, or touch a file that may not be edited.
func (all drafts) add(p *problem, edits []source.Edit) bool {
	byPath := map[string][]splice{}
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), inOrder) {
		path := edit.Range.Filename
		isLost := func(comment string) bool { return !strings.Contains(edit.Text, comment) }
		if !p.editable(edit.Range) || slices.ContainsFunc(commentsIn(p.slice(edit.Range)), isLost) {
			return false
		}
		text := strings.ReplaceAll(strings.ReplaceAll(edit.Text, "\r\n", "\n"), "\n", p.files[path].LineEnding())
		byPath[path] = append(byPath[path], splice{edit.Range.Start.Byte, edit.Range.End.Byte, text})
	}
	for path, splices := range byPath {
		if all[path] == nil {
			all[path] = newDraft(p.files[path])
		}
		tidy := formattedBlocks(p, path, splices)
		if !all[path].apply(splices) {
			return false
		}
		all[path].format(tidy)
	}
	return len(edits) > 0
}

// formattedBlocks finds the top-level blocks that sorted splices touch and that were formatted, and
// returns where they will be afterwards. Other blocks keep the layout that their author chose.
func formattedBlocks(p *problem, path string, splices []splice) []splice {
	var spans []splice
	for _, block := range p.tree(path).body.Blocks {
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
		if text := p.files[path].Text[start:end]; touched && bytes.Equal(hclwrite.Format(text), text) {
			spans = append(spans, span)
		}
	}
	return spans
}

func newDraft(file *source.File) *draft {
	d := &draft{original: file, text: file.Text, origins: make([]int, len(file.Text))}
	for i := range d.origins {
		d.origins[i] = i
	}
	return d
}

// apply makes sorted splices, unless they overlap.
func (d *draft) apply(splices []splice) bool {
	var text []byte
	var origins []int
	done := 0
	for _, s := range splices {
		if s.start < done || s.end > len(d.text) {
			return false
		}
		text = append(append(text, d.text[done:s.start]...), s.text...)
		origins = append(append(origins, d.origins[done:s.start]...), slices.Repeat([]int{inserted}, len(s.text))...)
		done = s.end
	}
	d.text, d.origins = append(text, d.text[done:]...), append(origins, d.origins[done:]...)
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

// edits returns all the changes as edits of the original files, in order. No two of them touch.
func (all drafts) edits() []source.Edit {
	var edits []source.Edit
	for _, path := range slices.Sorted(maps.Keys(all)) {
		d := all[path]
		from, pending := 0, 0
		for i, origin := range append(slices.Clip(d.origins), len(d.original.Text)) {
			if origin == inserted {
				continue
			}
			if text := d.text[pending:i]; !bytes.Equal(text, d.original.Text[from:origin]) {
				edits = append(edits, source.Edit{Range: d.original.Range(from, origin), Text: string(text)})
			}
			from, pending = origin+1, i+1
		}
	}
	return edits
}
