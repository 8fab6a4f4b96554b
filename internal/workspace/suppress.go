package workspace

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// IgnoreDirective opens a comment that suppresses findings: `# tfknown:ignore CODE reason`.
const IgnoreDirective = "tfknown:ignore"

var ignoreComment = regexp.MustCompile(`(?:#|//|/\*)\s*` + IgnoreDirective + `\s+([a-z-]+(?:\s*,\s*[a-z-]+)*)`)

// suppressor tells which findings a comment covers. It lexes a file only if it has such a comment.
type suppressor struct {
	file  func(path string) *source.File
	files map[string]*suppressions
}

type suppressions struct {
	tokens  hclsyntax.Tokens
	ignores []ignore
}

// ignore covers the lines from first to last.
type ignore struct {
	codes       []string
	first, last int
}

func (s *suppressor) suppresses(finding diag.Finding) bool {
	covered := func(where hcl.Range) bool {
		return where.Filename != "" && s.in(where.Filename).covers(finding.Code, where)
	}
	if slices.ContainsFunc(append([]hcl.Range{finding.Range, finding.Sink, finding.Site}, finding.Calls...), covered) {
		return true
	}
	for _, call := range finding.Calls {
		file := s.in(call.Filename)
		if len(file.ignores) == 0 {
			continue
		}
		last := file.lastLineOf(call.Start.Line)
		for _, step := range finding.Trace {
			line := step.Range.Start.Line
			if step.Range.Filename == call.Filename && call.Start.Line <= line && line <= last && covered(step.Range) {
				return true
			}
		}
	}
	return false
}

func (s *suppressor) in(path string) *suppressions {
	if s.files[path] == nil {
		s.files[path] = findSuppressions(s.file(path))
	}
	return s.files[path]
}

func findSuppressions(file *source.File) *suppressions {
	found := &suppressions{}
	if file == nil || config.IsJSON(file.Path) || len(file.Text) > config.MaxFileSize ||
		!bytes.Contains(file.Text, []byte(IgnoreDirective)) {
		return found
	}
	found.tokens, _ = hclsyntax.LexConfig(file.Text, file.Path, hcl.InitialPos)
	lastCodeLine := 0
	for i, token := range found.tokens {
		if isCode(token) {
			lastCodeLine = token.Range.End.Line
		}
		if token.Type != hclsyntax.TokenComment {
			continue
		}
		for _, match := range ignoreComment.FindAllSubmatch(token.Bytes, -1) {
			line := token.Range.Start.Line
			if line != lastCodeLine {
				line = lineBelow(found.tokens[i:])
			}
			codes := strings.Fields(strings.ReplaceAll(string(match[1]), ",", " "))
			found.ignores = append(found.ignores, ignore{codes, line, found.lastLineOf(line)})
		}
	}
	return found
}

func isCode(token hclsyntax.Token) bool {
	return token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline
}

// lineBelow is the first line of code after a comment.
func lineBelow(tokens hclsyntax.Tokens) int {
	if i := slices.IndexFunc(tokens, isCode); i >= 0 {
		return tokens[i].Range.Start.Line
	}
	return 0
}

// lastLineOf is where the block or argument that opens on a line ends.
func (s *suppressions) lastLineOf(line int) int {
	start, _ := slices.BinarySearchFunc(s.tokens, line, func(token hclsyntax.Token, line int) int {
		return token.Range.Start.Line - line
	})
	depth, last := 0, line
	for _, token := range s.tokens[start:] {
		if depth == 0 && token.Range.Start.Line > last {
			break
		}
		switch last = token.Range.Start.Line; token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOHeredoc:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCHeredoc:
			depth = max(0, depth-1)
		}
	}
	return last
}

func (s *suppressions) covers(code diag.Code, where hcl.Range) bool {
	return slices.ContainsFunc(s.ignores, func(ignore ignore) bool {
		return ignore.first <= where.End.Line && where.Start.Line <= ignore.last && slices.Contains(ignore.codes, string(code))
	})
}
