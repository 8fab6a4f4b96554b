package config

import (
	"bytes"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// HCL joins the lines of a template one at a time, which for 10,000 lines of YAML copies gigabytes. So
// a long file is parsed in stretches.

// ParseTemplate parses the text of a template file within the limits that apply to other files.
func ParseTemplate(text []byte, filename string) (hclsyntax.Expression, error) {
	return parseStandalone(text, filename, inFile)
}

// stretchParts is the number of lines and interpolations from which a stretch may end.
const stretchParts = 64

// cutIfLong ends a stretch at the start of a line, outside any %{ if } or %{ for }. The line must begin with
// plain text: a ${~ strips the line before it, and HCL passes over a byte order mark at the start.
func (s *scanner) cutIfLong() {
	top, next := s.top(), s.peek()
	isPlain := next != 0 && next != '$' && next != '%' && next < utf8.RuneSelf
	if top.kind == inFile && s.depth == 0 && top.parts >= stretchParts && isPlain {
		s.chargeTemplate()
		s.cuts, top.parts, top.start, top.end = append(s.cuts, s.at), 0, s.at, s.at
	}
}

// parseStretches parses the template file that was just scanned.
func (s *scanner) parseStretches(filename string) (hclsyntax.Expression, *fault) {
	var whole hclsyntax.Expression
	start := hcl.InitialPos
	for _, end := range append(s.cuts, len(s.text)) {
		text := s.text[start.Byte:end]
		stretch, diagnostics := hclsyntax.ParseTemplate(text, filename, start)
		if diagnostics.HasErrors() {
			return nil, syntaxFault(diagnostics, 0)
		}
		if whole == nil {
			whole = stretch
		} else { // both have plain text, so neither is a lone ${ }
			joined, more := whole.(*hclsyntax.TemplateExpr), stretch.(*hclsyntax.TemplateExpr)
			joined.Parts, joined.SrcRange.End = append(joined.Parts, more.Parts...), more.SrcRange.End
		}
		start = hcl.Pos{Line: start.Line + bytes.Count(text, []byte("\n")), Column: 1, Byte: end}
	}
	return whole, nil
}
