package lsp

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/source"
)

// shifted returns an earlier outcome with its findings moved to where their text now is in the
// open documents. Those whose text is gone are left out.
func (o *outcome) shifted(t *texts) *outcome {
	moved := *o
	moved.shown, moved.ranges = nil, map[hcl.Range]protocol.Range{}
	if len(o.shown) == 0 {
		return &moved
	}
	moved.shown = make([]diag.Finding, 0, len(o.shown))
	changes := map[string]textChange{}
	for path, open := range t.documents {
		before := cmp.Or(o.buffers[path], open.covered)
		if before != open.file && o.Read(path) {
			changes[path] = difference(before, open.file)
		}
	}
	for _, finding := range o.shown {
		if changes[finding.Range.Filename].erases(finding.Range) || changes[finding.Sink.Filename].erases(finding.Sink) {
			continue
		}
		finding.Trace = slices.Clone(finding.Trace)
		for span := range spans(&finding) {
			located := o.ranges[*span]
			if change, changed := changes[span.Filename]; changed {
				*span = change.shift(*span)
				located = t.documents[span.Filename].convert(*span, t.encoding)
			}
			moved.ranges[*span] = located
		}
		moved.shown = append(moved.shown, finding)
	}
	return &moved
}

// curedCauses returns the causes of earlier findings that have none now.
func curedCauses(earlier, now []diag.Finding) map[diag.Cause]bool {
	cured := map[diag.Cause]bool{}
	for _, finding := range earlier {
		cured[finding.Cause()] = true
	}
	for _, finding := range now {
		delete(cured, finding.Cause())
	}
	return cured
}

// textChange says that the bytes from start to oldEnd became those from start to newEnd of a file.
type textChange struct {
	file                  *source.File
	start, oldEnd, newEnd int
}

// difference finds the one change that spans all that differs.
func difference(before, after *source.File) textChange {
	old, text := before.Text, after.Text
	change := textChange{file: after, oldEnd: len(old), newEnd: len(text)}
	limit := min(len(old), len(text))
	// Whole blocks are compared much faster than single bytes.
	const block = 256
	for change.start+block <= limit && bytes.Equal(old[change.start:][:block], text[change.start:][:block]) {
		change.start += block
	}
	for change.start < limit && old[change.start] == text[change.start] {
		change.start++
	}
	for min(change.oldEnd, change.newEnd)-block >= change.start &&
		bytes.Equal(old[change.oldEnd-block:change.oldEnd], text[change.newEnd-block:change.newEnd]) {
		change.oldEnd -= block
		change.newEnd -= block
	}
	for min(change.oldEnd, change.newEnd) > change.start && old[change.oldEnd-1] == text[change.newEnd-1] {
		change.oldEnd--
		change.newEnd--
	}
	return change
}

// erases reports whether the change replaced all of a span.
func (c textChange) erases(span hcl.Range) bool {
	return c.start < c.oldEnd && c.start <= span.Start.Byte && span.End.Byte <= c.oldEnd
}

func (c textChange) shift(span hcl.Range) hcl.Range {
	start, end := span.Start.Byte, span.End.Byte
	if start >= c.start {
		start = max(start, c.oldEnd) + c.newEnd - c.oldEnd
	}
	if end > c.start {
		end = max(end, c.oldEnd) + c.newEnd - c.oldEnd
	}
	return c.file.Range(start, max(start, end))
}
