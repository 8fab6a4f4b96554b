package config

import (
	"bytes"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// skipTrivia returns the offset of the next byte that is neither white space nor in a comment.
func skipTrivia(text []byte, at int) int {
	for at < len(text) {
		if c := text[at]; c == ' ' || c == '\t' || c == '\n' || bytes.HasPrefix(text[at:], []byte("\r\n")) {
			at++
		} else if end := skipComment(text, at); end > at {
			at = end
		} else {
			break
		}
	}
	return at
}

// skipComment returns the end of the comment at an offset, or that offset if there is none.
func skipComment(text []byte, at int) int {
	rest := text[at:]
	if bytes.HasPrefix(rest, []byte("#")) || bytes.HasPrefix(rest, []byte("//")) {
		return lineEnd(text, at)
	}
	if bytes.HasPrefix(rest, []byte("/*")) {
		if length := bytes.Index(rest[2:], []byte("*/")); length >= 0 {
			return at + length + 4
		}
	}
	return at
}

// lineEnd is the offset of the next newline, or the end of the text.
func lineEnd(text []byte, at int) int {
	if length := bytes.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(text)
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

// wordAt returns the identifier at an offset, taking every non-ASCII character for a letter.
func wordAt(text []byte, at int) []byte {
	end := at
	for end < len(text) {
		c := text[end]
		isLetter := 'a' <= c && c <= 'z' || c == '_' || 'A' <= c && c <= 'Z' || c >= 0x80
		if !isLetter && (end == at || c != '-' && !isDigit(c)) {
			break
		}
		end++
	}
	return text[at:end]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// heredocAt returns the marker of the heredoc that opens at an offset, if any, and the start of its text.
func heredocAt(text []byte, at int) (marker []byte, end int) {
	rest, found := bytes.CutPrefix(text[at:], []byte("<<"))
	if !found {
		return nil, 0
	}
	rest = bytes.TrimPrefix(rest, []byte("-"))
	marker = wordAt(rest, 0)
	rest, found = bytes.CutPrefix(bytes.TrimPrefix(rest[len(marker):], []byte("\r")), []byte("\n"))
	if !found || !hclsyntax.ValidIdentifier(string(marker)) {
		return nil, 0
	}
	return marker, len(text) - len(rest)
}

// matchMarker reports whether a line closes a heredoc with the marker, or opens another with it.
func matchMarker(line, marker []byte) (closes, reopens bool) {
	before, found := bytes.CutSuffix(bytes.TrimSpace(line), marker)
	return found && len(before) == 0, found && bytes.HasSuffix(bytes.TrimSuffix(before, []byte("-")), []byte("<<"))
}

// numberAt returns the number whose first digit is at an offset.
func numberAt(text []byte, start int) []byte {
	end := start
	for at := start; at < len(text); at++ {
		c := text[at]
		isSign := (c == '+' || c == '-') && text[at-1]|0x20 == 'e'
		if isDigit(c) {
			end = at + 1
		} else if c != '.' && !isSign && (c|0x20 != 'e' || at > end && text[at-1] != '.') {
			break
		}
	}
	return text[start:end]
}

// isHugeNumber reports whether reading or printing the number would take noticeable time.
func isHugeNumber(number []byte) bool {
	if len(number) > maxDigits {
		return true
	}
	e := bytes.IndexAny(number, "eE")
	if e < 0 {
		return false
	}
	exponent, _ := strconv.Atoi(string(number[e+1:])) // saturates when out of range
	return exponent > maxDigits || exponent < -maxDigits
}
