package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/workspace"
)

// SuppressFix is the id of the fix that only silences a finding, which is never applied unasked.
const SuppressFix = "suppress"

// maxSameCause bounds the list of other blocks that one cause breaks.
const maxSameCause = 10

// WriteText writes the report for a person, telling each cause once.
func (r *Report) WriteText(w io.Writer) error {
	out := newPrinter(w, r.Files, r.Color)
	groups := workspace.GroupByCause(r.Findings)
	// The gravest come last, where a terminal leaves them in view.
	slices.SortStableFunc(groups, func(a, b []diag.Finding) int { return int(a[0].Severity) - int(b[0].Severity) })
	isNote := func(finding diag.Finding) bool { return finding.Code == diag.NotAnalysed }
	notes := 0
	for _, group := range groups {
		if finding := group[0]; isNote(finding) {
			out.line("%s %s: %s", label(finding), r.Files.place(finding.Range), joinSentences(finding.Message, finding.Advice))
			notes++
		}
	}
	if notes > 0 {
		out.line("")
	}
	var gravest diag.Code
	for _, group := range groups {
		if !isNote(group[0]) {
			out.finding(group)
			gravest = group[0].Code
		}
	}
	for _, line := range r.summaryLines() {
		out.line("%s", line)
	}
	if gravest != "" {
		out.line("For examples and cures, run: tfknown-ls explain %s", string(gravest))
	}
	return out.flush()
}

func label(finding diag.Finding) styled {
	return styled{severityStyles[finding.Severity], fmt.Sprintf("%s[%s]", finding.Severity, finding.Code)}
}

func joinSentences(first, second string) string {
	if second == "" {
		return first
	}
	return strings.TrimSuffix(first, ".") + ". " + second
}

func (p *printer) finding(group []diag.Finding) {
	finding := group[0]
	color := severityStyles[finding.Severity]
	p.line("%s: %s", label(finding), styled{bold, finding.Message})
	root := ""
	if name := p.files.Name(finding.Root); name != "." && finding.Severity > diag.Hint {
		root = " (when planning " + name + ")"
	}
	p.line("  --> %s:%d%s", p.files.place(finding.Range), finding.Range.Start.Column, root)
	p.excerpt(finding.Range, color)
	if finding.Sink.Filename != finding.Range.Filename || !finding.Sink.Overlaps(finding.Range) && finding.Sink != finding.Range {
		p.line("  %s %s", styled{bold, "It fails at"}, p.files.place(finding.Sink))
		p.excerpt(finding.Sink, color)
	}
	p.steps("Why:", finding.Trace)
	if others := p.files.sameCause(group); len(others) > 0 {
		p.line("  %s", styled{bold, "The same cause also affects:"})
		for _, other := range others {
			p.line("    - %s", other)
		}
	}
	p.cures(finding)
	p.line("")
}

func (p *printer) cures(finding diag.Finding) {
	if finding.Advice != "" {
		p.line("  %s %s", styled{bold, "What to do:"}, finding.Advice)
	}
	for _, fix := range finding.Fixes {
		switch {
		case fix.ID == SuppressFix:
		case fix.Safe:
			p.line("  %s %s", styled{green, "Safe fix (--fix):"}, fix.Title)
		default:
			p.line("  %s %s", styled{bold, "Fix to review (--unsafe-fixes):"}, fix.Title)
		}
	}
}

// sameCause describes the findings of a group after the first.
func (f *Files) sameCause(group []diag.Finding) []string {
	var lines []string
	for _, other := range group[1:] {
		if len(lines) == maxSameCause {
			return append(lines, fmt.Sprintf("and %d more; --format json lists all", len(group)-1-maxSameCause))
		}
		line := f.place(other.Sink)
		if other.Address != "" {
			line = other.Address + " at " + line
		}
		if other.Root != group[0].Root {
			line += ", when planning " + f.Name(other.Root)
		} else if other.Sink == group[0].Sink && other.Address == group[0].Address {
			line = other.Message // the same block, in another environment or under another condition
		}
		if other.Severity != group[0].Severity {
			line += " (" + other.Severity.String() + ")"
		}
		lines = append(lines, line)
	}
	return lines
}
