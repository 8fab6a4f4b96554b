package report

import (
	"fmt"
	"io"
	"strings"

	"tfknown-ls/internal/analysis/diag"
)

// maxMinorStories is how many notes and hints are told in full. Where there are more, each gets a line.
const maxMinorStories = 5

// WriteText writes the report for a person, telling each cause once. The gravest come last, where
// a terminal leaves them in view.
func (r *Report) WriteText(w io.Writer) error {
	out := newPrinter(w, r.Files, r.Color)
	stories := r.stories()
	cutsMinor := r.cutsMinor(stories)
	var full []story
	isShortened := false
	for _, told := range stories {
		lead := told.lead()
		isCut := !r.Verbose && isNote(lead) && len(told) > 1 || lead.Severity < diag.Warning && cutsMinor
		if isCut || lead.Code == diag.NotAnalysed {
			out.brief(told)
		} else {
			full = append(full, told)
		}
		isShortened = isShortened || isCut || len(told) > 1
	}
	if len(full) < len(stories) {
		out.line("")
	}
	for _, told := range full {
		out.story(told, r.Verbose)
	}
	for _, line := range r.summaryLines() {
		out.line("%s", line)
	}
	if isShortened {
		out.line("To see each finding in full, add --verbose.")
	}
	if len(full) > 0 {
		out.line("For examples and cures, run: tfknown-ls explain %s", string(full[len(full)-1].lead().Code))
	}
	return out.flush()
}

// CutsMinor reports whether WriteText gives each note and hint a line only, and so shows none of their fixes.
func (r *Report) CutsMinor() bool { return r.cutsMinor(r.stories()) }

func (r *Report) cutsMinor(stories []story) bool {
	minor := 0
	for _, told := range stories {
		if told.lead().Severity < diag.Warning && !isNote(told.lead()) {
			minor++
		}
	}
	return !r.Verbose && minor > maxMinorStories
}

func label(finding diag.Finding) styled {
	return styled{severityStyles[finding.Severity], fmt.Sprintf("%s[%s]", finding.Severity, finding.Code)}
}

func messageWithAdvice(finding diag.Finding) string {
	if finding.Advice == "" {
		return finding.Message
	}
	return strings.TrimSuffix(finding.Message, ".") + ". " + finding.Advice
}

// brief tells a story without its excerpts and trace.
func (p *printer) brief(told story) {
	lead := told.lead()
	p.line("%s %s: %s", label(lead), p.files.place(lead.Range), messageWithAdvice(lead))
	if others := p.files.affected(told, false); len(others) > 0 {
		p.line("  %s %s", styled{bold, "Also"}, strings.Join(others, "; "))
	}
}

func (p *printer) story(told story, verbose bool) {
	finding := told.lead()
	color := severityStyles[finding.Severity]
	p.line("%s: %s", label(finding), styled{bold, finding.Message})
	root := ""
	if name := p.files.Name(finding.Root); name != "." && finding.Severity > diag.Hint {
		root = " (when planning " + name + ")"
	}
	p.line("  --> %s:%d%s", p.files.place(finding.Range), finding.Range.Start.Column, root)
	secrets := p.files.secretsOf(finding.Root)
	p.excerptWithout(secrets, finding.Range, color)
	if finding.Sink != finding.Range && !finding.Sink.Overlaps(finding.Range) {
		p.line("  %s %s", styled{bold, "It fails at"}, p.files.place(finding.Sink))
		p.excerptWithout(secrets, finding.Sink, color)
	}
	p.why(finding.Trace)
	if others := p.files.affected(told, verbose); len(others) > 0 {
		p.line("  %s", styled{bold, "The same cause also affects:"})
		for _, other := range others {
			p.line("    - %s", other)
		}
	}
	p.cures(finding)
	if verbose {
		p.patch(finding)
	}
	p.line("")
}

func (p *printer) cures(finding diag.Finding) {
	if finding.Advice != "" {
		p.line("  %s %s", styled{bold, "What to do:"}, finding.Advice)
	}
	for _, fix := range finding.Fixes {
		switch {
		case fix.ID == diag.Suppress:
		case fix.Safe:
			p.line("  %s %s", styled{green, "Safe fix (--fix):"}, fix.Title)
		case fix.Manual:
			p.line("  %s %s", styled{bold, "Fix to make by hand:"}, fix.Title)
		default:
			p.line("  %s %s", styled{bold, "Fix to review (--unsafe-fixes):"}, fix.Title)
		}
	}
	if len(finding.UpstreamFixes) > 0 {
		p.line("  %s %s", styled{bold, "Patch for the module's authors:"}, finding.UpstreamFixes[0].Title)
	}
}

// patch prints the best fix to a downloaded module, with a report for its authors.
func (p *printer) patch(finding diag.Finding) {
	if len(finding.UpstreamFixes) == 0 {
		return
	}
	fix := finding.UpstreamFixes[0]
	for _, text := range []string{fix.Report, fix.Patch} {
		p.line("")
		for line := range strings.Lines(text) {
			// The tabs stay, or the patch would not apply.
			columns := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
			for i, column := range columns {
				columns[i] = Printable(column)
			}
			p.raw(withoutWorkflowCommand(strings.Join(columns, "\t")) + "\n")
		}
	}
}
