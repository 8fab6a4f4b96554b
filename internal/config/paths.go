package config

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	// absolutePaths are what a path is made from that does not start at the root or at a module.
	absolutePaths = [][]byte{[]byte("abspath("), []byte("dirname("), []byte("path.cwd"), []byte("pathexpand(")}
	// absoluteRead matches a call such as file("/etc/hosts") or fileset("C:/data", "*").
	absoluteRead = regexp.MustCompile(`file\w*\(\s*"(/|\w:)`)
	parentFolder = regexp.MustCompile(`\.\.[/\\"']|[/\\]\.\.`)
)

// ScanPaths reports whether a file of any kind may lead a plan to read outside the folders of its
// modules, as "${path.module}/../data" does. It does not parse, and errs towards yes.
func ScanPaths(text []byte) bool {
	has := func(part []byte) bool { return bytes.Contains(text, part) }
	return slices.ContainsFunc(absolutePaths, has) || has([]byte("file")) && absoluteRead.Match(text) || namesParentFolder(text)
}

// namesParentFolder leaves aside the sources of module calls.
func namesParentFolder(text []byte) bool {
	dots := []byte("..")
	if !bytes.Contains(text, dots) {
		return false
	}
	for _, source := range ScanCalls(text) {
		text = bytes.ReplaceAll(text, []byte(`"`+source+`"`), nil)
	}
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, dots) && parentFolder.Match(line) {
			return true
		}
	}
	return false
}
