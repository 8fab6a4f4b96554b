package config

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

// piece is one top-level block or attribute of a native-syntax file, or a stretch that does not parse.
// Each is parsed alone, because HCL's own recovery loses or misplaces what follows an error, and so
// that an edit costs only the piece that it touches.
type piece struct {
	start hcl.Pos
	end   int
	// Exactly one of body and fault is set.
	body  *hclsyntax.Body
	fault *fault
	// isRest means that the piece is all that remains of a file that is over a limit.
	isRest bool
}

// splitter cuts a file into pieces.
type splitter struct {
	file *source.File
	// startsPiece tells the lines at which reading can resume after an error.
	startsPiece func(line []byte) bool
	// parse reads the balanced text of one piece.
	parse func(start hcl.Pos, end int) (*hclsyntax.Body, *fault)

	scanner scanner
	// wasted counts the bytes that were read past the end of broken pieces.
	wasted int
	// tokens and errors add up over the file.
	tokens, errors int
}

// maxWasted keeps a file with very many errors from being read again for each of them.
const maxWasted = 2 << 20

func (s *splitter) split() []piece {
	text := s.file.Text
	var pieces []piece
	start := hcl.InitialPos
	for at := skipTrivia(text, 0); at < len(text); at = skipTrivia(text, at) {
		start = s.advance(start, at)
		if s.tokens > maxFileTokens || s.errors == maxErrors {
			rest := piece{start: start, end: len(text), fault: &fault{at, at, overFileTokens}, isRest: true}
			if s.errors == maxErrors {
				rest.fault.message = overErrors
			}
			return append(pieces, rest)
		}
		next := s.read(start)
		if next.fault != nil && len(pieces) > 0 && s.isTail(next) {
			// The piece before was closed too early, and must not pass for complete.
			first := len(pieces) - 1
			for first > 0 && !s.startsPiece(s.lineAt(pieces[first].start.Byte)) {
				first--
			}
			next.start, pieces = pieces[first].start, pieces[:first]
		}
		pieces = append(pieces, next)
		at = next.end
	}
	return pieces
}

func (s *splitter) read(start hcl.Pos) piece {
	text := s.file.Text
	if s.wasted > maxWasted {
		text = text[:s.resume(start.Byte)]
	}
	end, fault := s.scanner.item(text, start.Byte)
	if fault == nil {
		s.tokens += s.scanner.tokens
		var body *hclsyntax.Body
		if body, fault = s.parse(start, end); fault == nil {
			return piece{start: start, end: end, body: body}
		}
	}
	s.errors++
	resume := s.resume(start.Byte)
	if end > resume {
		s.wasted += end - resume
	}
	if fault.start >= resume {
		// The error is only a consequence of running on into the next piece.
		if _, own := s.scanner.item(text[:resume], start.Byte); own != nil {
			fault = own
		}
	}
	return piece{start: start, end: resume, fault: fault}
}

func (s *splitter) resume(start int) int { return nextLine(s.file.Text, start, s.startsPiece) }

func (s *splitter) lineAt(offset int) []byte {
	return s.file.Text[lineStart(s.file.Text, offset):lineEnd(s.file.Text, offset)]
}

// isTail reports whether a broken piece looks like the remainder of the one before it.
func (s *splitter) isTail(broken piece) bool {
	text := s.file.Text[broken.start.Byte:broken.end]
	if text[0] == '}' || text[0] == ']' {
		return true
	}
	isClosed := bytes.Contains(text, []byte("\n}")) || bytes.Contains(text, []byte("\n]"))
	return broken.start.Column > 1 && isClosed && !s.startsPiece(text[:lineEnd(text, 0)])
}

// advance finds the position of an offset from an earlier one, sparing most files a line index.
func (s *splitter) advance(from hcl.Pos, offset int) hcl.Pos {
	if offset > 0 && s.file.Text[offset-1] != '\n' {
		return s.file.Pos(offset)
	}
	return hcl.Pos{Line: from.Line + bytes.Count(s.file.Text[from.Byte:offset], []byte("\n")), Column: 1, Byte: offset}
}

// nextLine returns the start of the first wanted line after the one at start, or the end of the text.
// It serves in broken text, so it goes by lines, passing over what is plainly a comment or a heredoc.
func nextLine(text []byte, start int, wanted func(line []byte) bool) int {
	// A search that found no end would find none again.
	commentsEnd, heredocMisses := true, 0
	const maxHeredocMisses = 8
	for at := start; at < len(text); {
		end := lineEnd(text, at)
		line := text[at:end]
		if at > start && wanted(line) {
			return at
		}
		if trimmed := bytes.TrimLeft(line, " \t"); commentsEnd && bytes.HasPrefix(trimmed, []byte("/*")) {
			opener := end - len(trimmed)
			closed := skipComment(text, opener)
			commentsEnd, end = closed > opener, lineEnd(text, closed)
		} else if opener := bytes.LastIndex(line, []byte("<<")); opener >= 0 && heredocMisses < maxHeredocMisses {
			if closed := heredocEnd(text, at+opener); closed > 0 {
				end = closed
			} else {
				heredocMisses++
			}
		}
		at = end + 1
	}
	return len(text)
}

// heredocEnd returns the end of the line that closes the heredoc opening at an offset, or zero.
// A marker that belongs to a later heredoc does not count.
func heredocEnd(text []byte, opener int) int {
	marker, at := heredocAt(text, opener)
	for marker != nil && at < len(text) {
		end := lineEnd(text, at)
		closes, reopens := matchMarker(text[at:end], marker)
		if closes {
			return end
		}
		if reopens {
			break
		}
		at = end + 1
	}
	return 0
}

// parseBody parses text that the scanner has passed.
func parseBody(file *source.File, start hcl.Pos, end int) (*hclsyntax.Body, *fault) {
	parsed, diagnostics := hclsyntax.ParseConfig(file.Text[start.Byte:end], file.Path, start)
	if diagnostics.HasErrors() {
		return nil, syntaxFault(diagnostics, start.Byte)
	}
	return parsed.Body.(*hclsyntax.Body), nil
}

const invalidUTF8 = "the text is not valid UTF-8, which Terraform and OpenTofu refuse: save the file as UTF-8"

// syntaxFault describes the first error. It leaves out the detail, which may quote a secret value.
func syntaxFault(diagnostics hcl.Diagnostics, fallback int) *fault {
	first := diagnostics[slices.IndexFunc(diagnostics, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError })]
	message := "syntax error: " + strings.ToLower(first.Summary[:1]) + first.Summary[1:]
	if first.Summary == "Invalid character encoding" {
		message = invalidUTF8
	}
	if first.Subject == nil || first.Subject.Start.Byte < fallback {
		return &fault{fallback, fallback, message}
	}
	return &fault{first.Subject.Start.Byte, max(first.Subject.Start.Byte, first.Subject.End.Byte), message}
}

func (f *fault) problem(file *source.File) Problem {
	return Problem{Range: file.Range(f.start, f.end), Message: f.message}
}

var (
	blockStart     = regexp.MustCompile(`^(?:(?:resource|data|ephemeral|action|module|variable|output|provider|check)[ \t]+["\pL_]|(?:locals|terraform|moved|import|removed)[ \t]*\{)`)
	attributeStart = regexp.MustCompile(`^[\pL_][\pL\pN_-]*[ \t]*(?:=|\r?$)`)
)
