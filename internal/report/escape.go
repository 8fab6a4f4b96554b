package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// logCommand matches what CI runners obey anywhere in a line, such as ##[error] and ##vso[task.
var logCommand = regexp.MustCompile(`##(\w*)\[`)

// Printable spells out the characters with which users' text could command a terminal or a CI
// runner, start a line of its own, or reverse what follows it.
func Printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\t':
			out.WriteString("    ")
		case r == utf8.RuneError && size == 1, r < utf8.RuneSelf && unicode.IsControl(r):
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return withoutWorkflowCommand(logCommand.ReplaceAllString(out.String(), `##$1\[`))
}

// withoutWorkflowCommand breaks up the :: with which an indented line commands GitHub Actions.
func withoutWorkflowCommand(line string) string {
	if strings.HasPrefix(strings.TrimLeftFunc(line, unicode.IsSpace), "::") {
		return strings.Replace(line, "::", `:\:`, 1)
	}
	return line
}

// withoutLogCommands spells the strings of a JSON text so that a CI runner finds no command in
// them. Their values stay the same.
func withoutLogCommands(encoded []byte) []byte {
	return logCommand.ReplaceAll(encoded, []byte(`#\u0023$1[`))
}
