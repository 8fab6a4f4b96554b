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
	for line := range bytes.Lines(text) {
		hasReference := bytes.Contains(line, []byte("var.")) || bytes.Contains(line, []byte("local."))
		if hasReference && bytes.ContainsAny(line, "[(") && picking.Match(line) {
			return true
		}
	}
	return false
}

var (
	validation = regexp.MustCompile(`\bvalidation"?\s*[:{]`)
	// picking matches a line such as map[var.x], lookup(map, local.x) or file("${var.x}.yml").
	picking = regexp.MustCompile(`([\w\])}]\[|lookup\(|file(exists)?\([^,]*?).*\b(var|local)\.`)
)
