package config

import (
	"bytes"
	"regexp"
	"slices"
)

const maxFunctionName = len("filebase64sha256")

var (
	// absolutePaths are the functions that make a path which does not start at the root or at a module.
	absolutePaths = [][]byte{[]byte("abspath"), []byte("dirname"), []byte("pathexpand")}
	// These two match a call such as file("/etc/hosts") or fileset("C:/data", "*").
	fileFunction  = regexp.MustCompile(`file\w*$`)
	absoluteStart = regexp.MustCompile(`^\("(/|\w:)`)
	parentFolder  = regexp.MustCompile(`\.\.[/\\"']|[/\\]\.\.`)
)

// ScanPaths reports whether a file of any kind may lead a plan to read outside the folders of its
// modules, as "${path.module}/../data" does. It does not parse, and errs towards yes.
func ScanPaths(text []byte) bool {
	return makesAbsolutePath(text) || namesParentFolder(text)
}

// makesAbsolutePath looks at each opening parenthesis, which is quicker than a search for each name.
func makesAbsolutePath(text []byte) bool {
	for at := 0; ; at++ {
		next := bytes.IndexByte(text[at:], '(')
		if next < 0 {
			return bytes.Contains(text, []byte("path.cwd"))
		}
		at += next
		before, after := text[max(0, at-maxFunctionName):at], text[at:min(len(text), at+len(`("C:`))]
		if slices.ContainsFunc(absolutePaths, func(name []byte) bool { return bytes.HasSuffix(before, name) }) ||
			bytes.HasPrefix(after, []byte(`("`)) && absoluteStart.Match(after) && fileFunction.Match(before) {
			return true
		}
	}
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
