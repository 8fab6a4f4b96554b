package config

import (
	"bytes"
	"slices"
	"strings"
)

// IsLocalSource reports whether a module source is a path relative to the calling module.
func IsLocalSource(source string) bool {
	rest := strings.TrimPrefix(source, ".")
	return rest != source && strings.IndexAny(strings.TrimPrefix(rest, "."), `/\`) == 0
}

// ScanCalls finds, without parsing, the local module sources in a configuration file of either
// syntax, sorted and with forward slashes. It may find too many: any source argument counts,
// unless its line is commented out.
func ScanCalls(text []byte) []string {
	const keyword = "source"
	var sources []string
	for at := 0; ; {
		next := bytes.Index(text[at:], []byte(keyword))
		if next < 0 {
			break
		}
		start := at + next
		at = start + len(keyword)
		if start > 0 && len(wordAt(text[:start], start-1)) > 0 {
			continue
		}
		if source := assignedString(text[at:]); IsLocalSource(source) && !isCommentedOut(text, start) {
			sources = append(sources, source)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

var pathEscapes = strings.NewReplacer(`\\`, "/", `\/`, "/")

// assignedString returns the string that follows an argument's or property's name.
func assignedString(text []byte) string {
	at := skipTrivia(text, len(text)-len(bytes.TrimPrefix(text, []byte(`"`))))
	if at == len(text) || text[at] != '=' && text[at] != ':' {
		return ""
	}
	at = skipTrivia(text, at+1)
	for at < len(text) && text[at] == '(' {
		at = skipTrivia(text, at+1)
	}
	if !bytes.HasPrefix(text[at:], []byte(`".`)) {
		return ""
	}
	content, _, isClosed := bytes.Cut(text[at+1:], []byte(`"`))
	if !isClosed || bytes.IndexByte(content, '\n') >= 0 {
		return ""
	}
	return pathEscapes.Replace(string(content))
}

func isCommentedOut(text []byte, at int) bool {
	before := bytes.TrimRight(text[:at], " \t")
	return bytes.HasSuffix(before, []byte("#")) || bytes.HasSuffix(before, []byte("//"))
}
