package cli

import (
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"tfknown-ls/internal/report"
)

// runnerCommand matches what a CI runner would obey in a line of a diff, whatever the line starts
// with. A runner also ends a line at a lone carriage return.
var runnerCommand = regexp.MustCompile(`##\w*\[|\r[\s\pZ\x0b\x85]*::`)

func (p *Process) printDiff(made *changes, files *report.Files) error {
	var out strings.Builder
	onTerminal, escaped := isTerminal(p.Stdout), false
	for _, target := range slices.Sorted(maps.Keys(made.files)) {
		diff, err := unifiedDiff(made.name(target, files), made.files[target])
		if err != nil {
			return err
		}
		for line := range strings.Lines(diff) {
			// A diff that is piped stays exact where it can, so that it applies.
			if onTerminal || runnerCommand.MatchString(line) {
				line, escaped = report.Printable(strings.TrimRight(line, "\r\n"))+"\n", !onTerminal
			}
			out.WriteString(line)
		}
	}
	_, err := io.WriteString(p.Stdout, out.String())
	p.noteFixes("would fix", made, files)
	if escaped {
		p.note("text that a CI runner would take for a command is escaped in the diff, so it will not apply as a patch: use --fix")
	}
	return err
}

func unifiedDiff(name string, change *fileChange) (string, error) {
	from, to := "a/"+name, "b/"+name
	if strings.ContainsAny(name, "\r\n") {
		from, to = strconv.Quote(from), strconv.Quote(to)
	}
	if change.isNew {
		from = "/dev/null"
	}
	before := string(change.before)
	diff, err := udiff.ToUnifiedDiff(from, to, before, udiff.Lines(before, string(change.after)), udiff.DefaultContextLines)
	for _, hunk := range diff.Hunks {
		var lines []udiff.Line
		for _, line := range hunk.Lines {
			// GitHub Actions obeys :: after the space that marks context, but not after - or +.
			if line.Kind == udiff.Equal && strings.HasPrefix(strings.TrimSpace(line.Content), "::") {
				lines = append(lines, udiff.Line{Kind: udiff.Delete, Content: line.Content})
				line.Kind = udiff.Insert
			}
			lines = append(lines, line)
		}
		hunk.Lines = lines
	}
	return diff.String(), err
}
