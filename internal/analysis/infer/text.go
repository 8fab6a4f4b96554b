package infer

import (
	"bytes"
	"regexp"
)

// These look at the text of a file, and spare most roots a parse. They err towards yes.

// MentionsWorkspace reports whether a configuration file may use terraform.workspace.
func MentionsWorkspace(text []byte) bool { return bytes.Contains(text, []byte(Workspace)) }

// MayNameValues reports whether a configuration file may name values for a variable.
func MayNameValues(text []byte) bool {
	if bytes.Contains(text, []byte("validation")) && validation.Match(text) {
		return true
	}
	// In map[var.x], lookup(map, local.x) and file("${var.x}.yml") a reference follows on the same line.
	for _, start := range []string{"[", "lookup(", "file(", "fileexists("} {
		for rest := text; ; {
			before, after, found := bytes.Cut(rest, []byte(start))
			if !found {
				break
			}
			rest = after
			line := after[:min(len(after), maxLookahead)]
			line, _, _ = bytes.Cut(line, []byte("\n"))
			isList := start == "[" && len(before) > 0 && bytes.ContainsAny(before[len(before)-1:], " \t\n=(,[")
			if !isList && (bytes.Contains(line, []byte("var.")) || bytes.Contains(line, []byte("local."))) {
				return true
			}
		}
	}
	return false
}

// maxLookahead keeps the search linear in a file that is one long line, as JSON may be.
const maxLookahead = 300

var validation = regexp.MustCompile(`\bvalidation"?\s*[:{]`)
