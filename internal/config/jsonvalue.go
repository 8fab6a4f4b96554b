package config

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

// jsonMode is what the strings in a JSON value mean.
type jsonMode uint8

const (
	asTemplate jsonMode = iota
	asLiteral
	asExpression
	// asArgumentOrBlock is asTemplate where an object may be a nested block, and so have comments.
	asArgumentOrBlock
)

// jsonComment is the name of a property that is a comment in a block's body.
const jsonComment = "//"

// jsonConverter turns JSON values into native syntax trees with their ranges in the JSON file.
type jsonConverter struct {
	file     *source.File
	scanner  scanner
	problems []Problem
}

type jsonProperty struct {
	name      string
	nameRange hcl.Range
	value     hcl.Expression
}

func parseJSON(file *source.File) (hcl.Expression, *fault) {
	if file.HasBOM() {
		return nil, &fault{0, 0, "the file starts with a byte order mark, which the engine refuses in JSON: save it as UTF-8 without one"}
	}
	if fault := checkJSON(file.Text); fault != nil {
		return nil, fault
	}
	root, diagnostics := hcljson.ParseExpression(file.Text, file.Path)
	if diagnostics.HasErrors() {
		return nil, syntaxFault(diagnostics, 0)
	}
	return root, nil
}

// checkJSON enforces the limits that HCL's JSON parser does not have.
func checkJSON(text []byte) *fault {
	depth, tokens := 0, 0
	for at := 0; at < len(text); at++ {
		c := text[at]
		if c <= ' ' {
			continue
		}
		if tokens++; tokens > maxFileTokens {
			return &fault{0, 1, overFileTokens}
		}
		switch {
		case c == '"':
			at = stringEnd(text, at) - 1
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return &fault{at, at + 1, overNesting}
			}
		case c == ']' || c == '}':
			depth = max(depth-1, 0)
		case isDigit(c):
			number := numberAt(text, at)
			if isHugeNumber(number) {
				return &fault{at, at + len(number), overNumber}
			}
			at += len(number) - 1
		}
	}
	return nil
}

func (c *jsonConverter) report(span hcl.Range, message string) {
	c.problems = append(c.problems, Problem{Range: span, Message: message})
}

// firstByte tells the kind of a value, which HCL keeps private.
func (c *jsonConverter) firstByte(value hcl.Expression) byte {
	return c.file.Text[value.Range().Start.Byte]
}

// objects returns the object that a value is, or those in the array that it is. Null has none.
func (c *jsonConverter) objects(value hcl.Expression) []hcl.Expression {
	candidates := []hcl.Expression{value}
	if c.firstByte(value) == '[' {
		candidates, _ = hcl.ExprList(value)
	}
	var objects []hcl.Expression
	for _, candidate := range candidates {
		if first := c.firstByte(candidate); first == '{' {
			objects = append(objects, candidate)
		} else if first != 'n' {
			c.report(candidate.Range(), "syntax error: a JSON object is required here")
		}
	}
	return objects
}

func (c *jsonConverter) properties(value hcl.Expression) []jsonProperty {
	var properties []jsonProperty
	for _, object := range c.objects(value) {
		pairs, _ := hcl.ExprMap(object)
		for _, pair := range pairs {
			properties = append(properties, jsonProperty{c.unquote(pair.Key.Range()), pair.Key.Range(), pair.Value})
		}
	}
	return properties
}

// wholeExpression is like expression, but returns nil and reports one problem if any part is wrong.
func (c *jsonConverter) wholeExpression(value hcl.Expression, mode jsonMode) hclsyntax.Expression {
	before := len(c.problems)
	expression := c.expression(value, mode)
	if len(c.problems) > before {
		c.problems = c.problems[:before+1]
		return nil
	}
	return expression
}

// expression converts a value. The result must be dropped if that adds a problem.
func (c *jsonConverter) expression(value hcl.Expression, mode jsonMode) hclsyntax.Expression {
	switch c.firstByte(value) {
	case '"':
		return c.stringExpression(value.Range(), mode)
	case '[':
		tuple := &hclsyntax.TupleConsExpr{SrcRange: value.Range(), OpenRange: value.StartRange()}
		list, _ := hcl.ExprList(value)
		for _, element := range list {
			tuple.Exprs = append(tuple.Exprs, c.expression(element, mode))
		}
		return tuple
	case '{':
		object := &hclsyntax.ObjectConsExpr{SrcRange: value.Range(), OpenRange: value.StartRange()}
		for _, property := range c.properties(value) {
			if mode != asArgumentOrBlock || property.name != jsonComment {
				key := &hclsyntax.ObjectConsKeyExpr{Wrapped: c.stringExpression(property.nameRange, mode)}
				object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: c.expression(property.value, mode)})
			}
		}
		return object
	default:
		literal, _ := value.Value(nil) // a number, boolean or null
		return &hclsyntax.LiteralValueExpr{Val: literal, SrcRange: value.Range()}
	}
}

func (c *jsonConverter) stringExpression(span hcl.Range, mode jsonMode) hclsyntax.Expression {
	text := c.unquote(span)
	kind := inTemplate
	switch {
	case mode == asExpression:
		kind = inBrackets
	case mode == asLiteral || !strings.Contains(text, "${") && !strings.Contains(text, "%{"):
		return quotedLiteral(text, span)
	}
	parsed, fault := c.scanner.parse([]byte(text), c.file.Path, kind)
	if fault != nil {
		c.report(span, fault.message)
		return quotedLiteral(text, span)
	}
	positions := c.positions(text, span)
	r := relocator{move: func(pos hcl.Pos) hcl.Pos { return positions[min(pos.Byte, len(text))] }}
	parsed = r.expression(parsed)
	if kind == inTemplate {
		// As in native syntax, a template's range has the quotes.
		switch template := parsed.(type) {
		case *hclsyntax.TemplateExpr:
			template.SrcRange = span
		case *hclsyntax.TemplateWrapExpr:
			template.SrcRange = span
		}
	}
	return parsed
}

func quotedLiteral(text string, span hcl.Range) hclsyntax.Expression {
	inner := span
	inner.Start.Byte, inner.Start.Column = span.Start.Byte+1, span.Start.Column+1
	inner.End.Byte, inner.End.Column = span.End.Byte-1, span.End.Column-1
	literal := &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text), SrcRange: inner}
	return &hclsyntax.TemplateExpr{Parts: []hclsyntax.Expression{literal}, SrcRange: span}
}

// unquote decodes a string from its source, since its cty value is normalised and would not match the offsets.
func (c *jsonConverter) unquote(span hcl.Range) string {
	var text string
	_ = json.Unmarshal(c.file.Slice(span), &text) // HCL has accepted it with the same call
	return text
}

// positions maps each byte offset in a decoded string, and its end, to the place in the file.
func (c *jsonConverter) positions(text string, span hcl.Range) []hcl.Pos {
	const unicodeEscape = len(`\u0000`)
	positions := make([]hcl.Pos, 0, len(text)+1)
	pos := hcl.Pos{Line: span.Start.Line, Column: span.Start.Column + 1, Byte: span.Start.Byte + 1}
	for _, character := range text {
		for range utf8.RuneLen(character) {
			positions = append(positions, pos)
		}
		raw := c.file.Text[pos.Byte:]
		_, size := utf8.DecodeRune(raw)
		switch {
		case bytes.HasPrefix(raw, []byte(`\u`)) && character > 0xFFFF:
			size = 2 * unicodeEscape
		case bytes.HasPrefix(raw, []byte(`\u`)):
			size = unicodeEscape
		case raw[0] == '\\':
			size = 2
		}
		if pos.Byte += size; raw[0] == '\\' {
			pos.Column += size
		} else {
			pos.Column++
		}
	}
	return append(positions, pos)
}
