package config

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// scanner follows the modes of HCL's lexer over raw bytes, without making tokens. It finds where
// an item ends and enforces the limits, so that HCL only sees text that is balanced and bounded.
// HCL's parser recurses without bound, and Go cannot recover from a stack overflow.
type scanner struct {
	// overLimit means that the fault is a limit of ours, and the text may well be valid.
	overLimit bool
	text      []byte
	at        int
	frames    []frame
	// depth counts the open frames and template directives, chain the operators that the current
	// place lies under.
	depth, chain int
	tokens       int
	// templateWork adds up over all scans, so that it bounds a whole file.
	templateWork int64
	fault        *fault
	// cuts has the offsets at which a template file can be cut into templates of their own.
	cuts []int
}

// fault is why some text cannot be parsed.
type fault struct {
	start, end int
	message    string
}

type frameKind uint8

const (
	inItem          frameKind = iota // one attribute or block, which a newline ends
	inLines                          // a body or object, where a newline ends an expression
	inBrackets                       // any other brackets
	inInterpolation                  // ${ } or %{ }
	inQuotes
	inHeredoc
	inTemplate // a whole JSON string
	inFile     // a whole template file
)

// frame is something open.
type frame struct {
	kind   frameKind
	closer byte
	// start and end enclose the opener.
	start, end int
	// depth and chain are the scanner's values outside the frame.
	depth, chain int
	// parts counts the tokens of a template.
	parts  int
	marker []byte
	// hasBlock means that a line of the heredoc looks like the start of a top-level block.
	hasBlock bool
}

// item scans the attribute or block at start, and returns the offset after its last line.
func (s *scanner) item(text []byte, start int) (int, *fault) { return s.scan(text, start, inItem) }

// scan scans from start as if inside a frame of the given kind.
func (s *scanner) scan(text []byte, start int, kind frameKind) (int, *fault) {
	*s = scanner{text: text, at: start, frames: append(s.frames[:0], frame{kind: kind, start: start, end: start}), templateWork: s.templateWork}
	for s.at < len(text) && s.fault == nil {
		if s.top().kind >= inQuotes {
			s.template()
		} else if s.code() {
			return s.at, s.fault
		}
	}
	if len(s.frames) > 1 {
		s.failUnclosed()
	} else if kind >= inTemplate {
		s.chargeTemplate()
	}
	return s.at, s.fault
}

// code scans one token outside a template, and reports whether it ended the item.
func (s *scanner) code() bool {
	start := s.at
	c := s.text[start]
	s.at++
	switch c {
	case ' ', '\t', '\r':
		for s.at < len(s.text) && s.text[s.at] == ' ' {
			s.at++
		}
		return false
	case '\n':
		if top := s.top(); top.kind == inItem {
			return true
		} else if top.kind == inLines {
			s.chain = top.chain
		}
	case ',':
		s.chain = s.top().chain
	case '#', '/':
		if end := skipComment(s.text, start); end > start {
			s.at = end
		} else if s.peek() == '*' {
			s.fail(start, start+2, "syntax error: this /* is never closed")
		} else {
			s.link(start)
		}
	case '"':
		s.open(inQuotes, '"', start)
	case '(':
		s.open(inBrackets, ')', start)
	case '[':
		s.link(start)
		s.open(inBrackets, ']', start)
	case '{':
		if string(wordAt(s.text, skipTrivia(s.text, s.at))) == "for" {
			s.open(inBrackets, '}', start)
		} else {
			s.open(inLines, '}', start)
		}
	case ')', ']', '}':
		s.closeBracket(c, start)
	case '<':
		if marker, end := heredocAt(s.text, start); marker != nil {
			s.at = end
			s.open(inHeredoc, 0, start)
			s.top().marker = marker
		} else {
			s.link(start)
		}
	case '+', '-', '*', '%', '!', '?', '.', '>', '&', '|':
		s.link(start)
	case '=':
		if s.peek() == '=' {
			s.at++
			s.link(start)
		}
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		s.at = start + len(numberAt(s.text, start))
		if isHugeNumber(s.text[start:s.at]) {
			s.refuse(start, s.at, overNumber)
		}
	default:
		s.at = max(s.at, start+len(wordAt(s.text, start)))
		// HCL's lexer lets an invalid byte in a name swallow the next ones, brackets and quotes included.
		if !utf8.Valid(s.text[start:s.at]) {
			s.fail(start, s.at, invalidUTF8)
		}
	}
	s.countToken()
	return false
}

// template scans literal text up to and including the next byte that matters.
func (s *scanner) template() {
	top := s.top()
	if top.kind == inHeredoc && s.text[s.at-1] == '\n' {
		end := lineEnd(s.text, s.at)
		closes, reopens := matchMarker(s.text[s.at:end], top.marker)
		if closes && end < len(s.text) {
			s.at = end
			s.close()
			return
		}
		// HCL would end a half-typed heredoc at the marker of a later block's, and lose all between.
		if top.hasBlock = top.hasBlock || len(wordAt(s.text, s.at)) > 0 && blockStart.Match(s.text[s.at:end]); top.hasBlock && reopens {
			s.failUnclosed()
			return
		}
	}
	for s.at < len(s.text) {
		start := s.at
		c := s.text[start]
		s.at++
		switch {
		case c == '$' || c == '%':
			top.parts += 2
			s.countToken()
			s.sequence(c, start)
			return
		case c == '\n' && top.kind == inQuotes:
			s.failUnclosed()
			return
		case c == '\n':
			top.parts++
			s.countToken()
			s.cutIfLong()
			return
		case c == '"' && top.kind == inQuotes:
			s.close()
			return
		case c == '\\' && top.kind == inQuotes && s.at < len(s.text) && s.peek() != '\n':
			s.at++
		}
	}
}

// sequence scans what follows a $ or % in a template.
func (s *scanner) sequence(introducer byte, start int) {
	if bytes.HasPrefix(s.text[s.at:], []byte{introducer, '{'}) {
		s.at += 2
		return
	}
	if s.peek() != '{' {
		return
	}
	s.at++
	if s.peek() == '~' {
		s.at++
	}
	if introducer == '%' {
		switch string(wordAt(s.text, skipTrivia(s.text, s.at))) {
		case "if", "for":
			s.depth++
		case "endif", "endfor":
			s.depth = max(s.depth-1, s.top().depth)
		}
	}
	s.open(inInterpolation, '}', start)
}

func (s *scanner) top() *frame { return &s.frames[len(s.frames)-1] }

func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

func (s *scanner) open(kind frameKind, closer byte, start int) {
	s.frames = append(s.frames, frame{kind: kind, closer: closer, start: start, end: s.at, depth: s.depth, chain: s.chain})
	if s.depth++; s.depth > maxNesting {
		s.refuse(start, s.at, overNesting)
	}
}

func (s *scanner) closeBracket(closer byte, start int) {
	switch {
	case len(s.frames) == 1:
		s.fail(start, s.at, fmt.Sprintf("syntax error: this %c closes nothing", closer))
	case s.top().closer != closer:
		s.failUnclosed()
	default:
		s.close()
	}
}

func (s *scanner) close() {
	s.chargeTemplate()
	s.depth, s.chain = s.top().depth, s.top().chain
	s.frames = s.frames[:len(s.frames)-1]
}

// chargeTemplate accounts for HCL joining a template's parts one at a time, which copies the text
// so far and the remaining tokens for each.
func (s *scanner) chargeTemplate() {
	const bytesPerToken = 16
	top := s.top()
	parts := int64(top.parts)
	work := parts * (int64(s.at-top.start) + bytesPerToken*parts) / 2
	if s.templateWork+work > maxTemplateWork && work > freeTemplateWork {
		s.refuse(top.start, top.end, overTemplate)
	} else if work > freeTemplateWork {
		s.templateWork += work
	}
}

// link counts an operator or traversal step, each of which may deepen the tree by one.
func (s *scanner) link(start int) {
	if s.chain++; s.chain > maxChain {
		s.refuse(start, s.at, overChain)
	}
}

func (s *scanner) countToken() {
	if s.tokens++; s.tokens > maxTokens {
		s.refuse(s.frames[0].start, s.frames[0].start+1, overTokens)
	}
}

func (s *scanner) failUnclosed() {
	top := s.top()
	opener := s.text[top.start:top.end]
	if top.kind == inHeredoc {
		opener = opener[:len("<<")] // the marker may be a secret that lacks its quotes
	}
	s.fail(top.start, top.start+len(opener), fmt.Sprintf("syntax error: this %s is never closed", opener))
}

func (s *scanner) fail(start, end int, message string) {
	if s.fault == nil {
		s.fault = &fault{start, end, message}
	}
}

// refuse is fail for text that is over a limit.
func (s *scanner) refuse(start, end int, message string) {
	s.overLimit = s.overLimit || s.fault == nil
	s.fail(start, end, message)
}
