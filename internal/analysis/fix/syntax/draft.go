package syntax

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfknown-ls/internal/source"
)

// Drafts holds the files that a fix changes, by path.
type Drafts map[string]*draft

// draft is a file after the steps of a fix so far.
type draft struct {
	original *source.File
	text     []byte
}

// Accepts reports whether there are edits, and none loses a comment or touches a file that does not parse.
func (f *Files) Accepts(edits []source.Edit) bool {
	return len(edits) > 0 && !slices.ContainsFunc(edits, func(edit source.Edit) bool {
		isLost := func(comment string) bool { return !strings.Contains(edit.Text, comment) }
		return f.Body(edit.Range.Filename) == nil || slices.ContainsFunc(commentsIn(f.Slice(edit.Range)), isLost)
	})
}

// Add makes edits to files, which must be those that the drafts now hold. It reports false if they overlap.
func (all Drafts) Add(f *Files, edits []source.Edit) bool {
	byPath := map[string][]source.Edit{}
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), inOrder) {
		path := edit.Range.Filename
		edit.Text = strings.ReplaceAll(strings.ReplaceAll(edit.Text, "\r\n", "\n"), "\n", f.File(path).LineEnding())
		byPath[path] = append(byPath[path], edit)
	}
	for path, edits := range byPath {
		edited, err := f.File(path).Apply(edits)
		if err != nil {
			return false
		}
		if all[path] == nil {
			all[path] = &draft{original: f.File(path)}
		}
		all[path].text = f.realigned(edited, edits)
	}
	return true
}

// realigned formats the top-level blocks that sorted edits have touched, if they were formatted before.
// Other blocks keep the layout that their author chose.
func (f *Files) realigned(edited *source.File, edits []source.Edit) []byte {
	var text []byte
	// growth is what the edits before next have added to the length, and done is how much has been copied.
	next, growth, done := 0, 0, 0
	skipWhile := func(isPassed func(start, end int) bool) {
		for ; next < len(edits) && isPassed(edits[next].Range.Start.Byte, edits[next].Range.End.Byte); next++ {
			growth += len(edits[next].Text) - len(f.Slice(edits[next].Range))
		}
	}
	for _, block := range f.Body(edited.Path).Blocks {
		at := block.Range()
		skipWhile(func(_, end int) bool { return end <= at.Start.Byte })
		start, first := at.Start.Byte+growth, next
		skipWhile(func(start, _ int) bool { return start < at.End.Byte })
		if was := []byte(f.Slice(at)); next > first && bytes.Equal(hclwrite.Format(was), was) {
			text = append(text, edited.Text[done:start]...)
			done = at.End.Byte + growth
			text = append(text, hclwrite.Format(edited.Text[start:done])...)
		}
	}
	return append(text, edited.Text[done:]...)
}

// Edits returns all the changes as edits of the original files, in order.
func (all Drafts) Edits() []source.Edit {
	var edits []source.Edit
	for _, path := range slices.Sorted(maps.Keys(all)) {
		d := all[path]
		before := string(d.original.Text)
		for _, lines := range udiff.Lines(before, string(d.text)) {
			head, tail := sharedEnds(before[lines.Start:lines.End], lines.New)
			edits = append(edits, Replace(d.original.Range(lines.Start+head, lines.End-tail), lines.New[head:len(lines.New)-tail]))
		}
	}
	return edits
}

var unsplittable = regexp.MustCompile(`\w\w|\r\n`)

// sharedEnds returns how many bytes two texts share at the start, and after those at the end. It splits
// no word, character or CRLF.
func sharedEnds(a, b string) (head, tail int) {
	splits := func(text string, at int) bool {
		return at > 0 && at < len(text) && unsplittable.MatchString(text[at-1:at+1]) ||
			at < len(text) && !utf8.RuneStart(text[at])
	}
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for splits(a, head) || splits(b, head) {
		head--
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && (splits(a, len(a)-tail) || splits(b, len(b)-tail)) {
		tail--
	}
	return head, tail
}
