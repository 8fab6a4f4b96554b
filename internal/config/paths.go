package config

import (
	"bytes"
	"regexp"
)

var (
	// fileCall matches the rest of a call of file, fileset, filebase64, templatefile and their like.
	fileCall = regexp.MustCompile(`^file\w*\s*\(`)
	// sourceLine matches a line that only names a module's source.
	sourceLine = regexp.MustCompile(`^\s*"?source"?\s*[=:]\s*"[^"$]*",?\s*$`)
)

// ScanPaths reports whether a configuration file or var file may lead a plan to read files outside the
// folders of its modules. It may if it calls a function that reads files, or builds a path such as
// "${path.module}/../data" that a downloaded module could read. It does not parse, and errs towards yes.
func ScanPaths(text []byte) bool {
	return bytes.Contains(text, []byte("dirname(")) || callsFileFunction(text) || namesParentFolder(text)
}

func callsFileFunction(text []byte) bool {
	for {
		i := bytes.Index(text, []byte("file"))
		if i < 0 {
			return false
		}
		if fileCall.Match(text[i:min(len(text), i+64)]) {
			return true
		}
		text = text[i+1:]
	}
}

func namesParentFolder(text []byte) bool {
	if !bytes.Contains(text, []byte("..")) {
		return false
	}
	for line := range bytes.Lines(text) {
		hasParent := bytes.Contains(line, []byte("../")) || bytes.Contains(line, []byte(`/..`)) || bytes.Contains(line, []byte(`".."`))
		if hasParent && !sourceLine.Match(line) {
			return true
		}
	}
	return false
}
