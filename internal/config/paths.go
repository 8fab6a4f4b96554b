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
	// sourceLine matches a line that only names a module's source.
	sourceLine = regexp.MustCompile(`^\s*source\s*=\s*"[^"$]*"\s*$`)
)

// ScanPaths reports whether a file of any kind may lead a plan to read outside the folders of its
// modules, as "${path.module}/../data" does. It does not parse, and errs towards yes.
func ScanPaths(text []byte) bool {
	has := func(part []byte) bool { return bytes.Contains(text, part) }
	return slices.ContainsFunc(absolutePaths, has) || has([]byte("file")) && absoluteRead.Match(text) || namesParentFolder(text)
}

func namesParentFolder(text []byte) bool {
	dots := []byte("..")
	if !bytes.Contains(text, dots) {
		return false
	}
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, dots) && parentFolder.Match(line) && !sourceLine.Match(line) {
			return true
		}
	}
	return false
}
