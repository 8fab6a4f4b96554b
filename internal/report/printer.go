package report

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/rivo/uniseg"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/settings"
)

const (
	maxExcerptLines = 5
	// maxExcerptWidth is in bytes. It matters for generated files, which may be one long line.
	maxExcerptWidth = 200
)

// style is the parameter of an ANSI colour sequence.
type style string

const (
	bold  style = "1"
	faint style = "2"
	green style = "1;32"
)

var severityStyles = map[diag.Severity]style{
	diag.Error: "1;31", diag.Warning: "1;33", diag.Info: "1;34", diag.Hint: "1;36",
}

// styled is text to print in a style.
type styled struct {
	style style
	text  string
}

// printer writes lines in which nothing but the format is trusted.
type printer struct {
	out   *bufio.Writer
	files *Files
	color bool
}

func newPrinter(w io.Writer, files *Files, color bool) *printer {
	return &printer{bufio.NewWriter(w), files, color}
}

// line prints a line, making each string and styled argument Printable.
func (p *printer) line(format string, arguments ...any) {
	for i, argument := range arguments {
		switch argument := argument.(type) {
		case string:
			arguments[i] = Printable(argument)
		case styled:
			if arguments[i] = Printable(argument.text); p.color {
				arguments[i] = fmt.Sprintf("\x1b[%sm%s\x1b[0m", argument.style, arguments[i])
			}
		}
	}
	p.raw(withoutWorkflowCommand(fmt.Sprintf(format, arguments...)) + "\n")
}

func (p *printer) raw(text string) {
	_, _ = p.out.WriteString(text) // the writer keeps its first error for flush
}

func (p *printer) flush() error { return p.out.Flush() }

// isQuotable reports whether lines of a file may be shown. Var files, Terragrunt files, data files and
// state give variables their values, so any line of theirs may hold a secret.
func isQuotable(path string) bool {
	name := filepath.Base(path)
	return config.IsConfigFile(name) || name == ".terraform.lock.hcl" || name == settings.FileName
}

// excerpt prints the source of a count, for_each or enabled, and underlines it.
func (p *printer) excerpt(where hcl.Range, underline style) { p.excerptWithout(nil, where, underline) }

// excerptWithout prints the source of a range and underlines it, but for the lines that hold a secret.
func (p *printer) excerptWithout(secrets []hcl.Range, where hcl.Range, underline style) {
	if where.Empty() || !isQuotable(where.Filename) {
		return
	}
	file := p.files.text(where.Filename)
	last := min(where.End.Line, where.Start.Line+maxExcerptLines-1)
	for number := where.Start.Line; number <= last; number++ {
		if slices.ContainsFunc(secrets, func(secret hcl.Range) bool {
			return secret.Filename == where.Filename && secret.Start.Line <= number && number <= secret.End.Line
		}) {
			p.line("%s", styled{faint, fmt.Sprintf("%6d | (not shown: it holds a sensitive value)", number)})
			continue
		}
		text, offset := file.Line(number), file.LineStart(number)
		indent := len(text) - len(bytes.TrimLeft(text, " \t"))
		start := min(max(where.Start.Byte-offset, indent), len(text))
		end := min(max(where.End.Byte-offset, start), len(text))
		before, marked, after := clip(string(text[:start]), string(text[start:end]), string(text[end:]))
		p.line("%s %s", styled{faint, fmt.Sprintf("%6d |", number)}, before+marked+after)
		if where.Start.Line == where.End.Line {
			carets := strings.Repeat("^", max(1, uniseg.StringWidth(Printable(marked))))
			margin := strings.Repeat(" ", uniseg.StringWidth(Printable(before)))
			p.line("%s %s%s", styled{faint, "       |"}, margin, styled{underline, carets})
		}
	}
	if last < where.End.Line {
		p.line("%s", styled{faint, "       | ..."})
	}
}

// clip shortens a long line around its marked part.
func clip(before, marked, after string) (string, string, string) {
	if len(before)+len(marked)+len(after) <= maxExcerptWidth {
		return before, marked, after
	}
	const context = maxExcerptWidth / 5
	if cut := len(before) - context; cut > 0 {
		before = "..." + before[runeStart(before, cut):]
	}
	if limit := maxExcerptWidth - context; len(marked) > limit {
		return before, marked[:runeStart(marked, limit)], "..."
	}
	if len(after) > context {
		after = after[:runeStart(after, context)] + "..."
	}
	return before, marked, after
}

func runeStart(text string, offset int) int {
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// why prints a trace as a numbered list.
func (p *printer) why(trace []diag.Step) {
	if len(trace) > 0 {
		p.line("  %s", styled{bold, "Why:"})
	}
	for i, step := range trace {
		// Long paths would bury the sentences, so each file is named once, above its steps.
		if i == 0 || step.Range.Filename != trace[i-1].Range.Filename {
			p.line("    %s", styled{faint, p.files.place(step.Range)})
		}
		p.line("    %3d. %s %s", i+1, step.Message, styled{faint, fmt.Sprintf("(line %d)", step.Range.Start.Line)})
	}
	if facts := diag.FactsOf(trace); facts != "" {
		p.line("    %s", styled{faint, facts})
	}
}
