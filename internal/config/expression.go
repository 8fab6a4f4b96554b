package config

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/source"
)

// ParseBody parses a whole native-syntax file that is not configuration, within the same limits.
// It returns either the body or the first problem.
func ParseBody(file *source.File) (*hclsyntax.Body, []Problem) {
	if len(file.Text) > MaxFileSize {
		return nil, []Problem{{Range: fileStart(file.Path), Message: overFileSize}}
	}
	var body *hclsyntax.Body
	_, fault := new(scanner).scan(file.Text, 0, inLines)
	if fault == nil {
		body, fault = parseBody(file, hcl.InitialPos, len(file.Text))
	}
	if fault != nil {
		return nil, []Problem{fault.problem(file)}
	}
	return body, nil
}

// ParseExpression parses text that is one expression, such as the value of --var, within the
// limits that apply to files.
func ParseExpression(text []byte, filename string) (hclsyntax.Expression, error) {
	return parseStandalone(text, filename, inBrackets)
}

// LimitError is the error for text that may be valid, but is too large or nested too deeply to parse.
type LimitError string

func (e LimitError) Error() string { return string(e) }

func parseStandalone(text []byte, filename string, kind frameKind) (hclsyntax.Expression, error) {
	if len(text) > MaxFileSize {
		return nil, LimitError(overFileSize)
	}
	var s scanner
	expression, fault := s.parse(text, filename, kind)
	switch {
	case fault == nil:
	case s.overLimit:
		return nil, LimitError(fault.message)
	default:
		return nil, errors.New(fault.message)
	}
	return expression, nil
}

// parse checks and parses a whole template (inTemplate or inFile) or expression (inBrackets).
func (s *scanner) parse(text []byte, filename string, kind frameKind) (hclsyntax.Expression, *fault) {
	if _, fault := s.scan(text, 0, kind); fault != nil {
		return nil, fault
	}
	if kind == inFile {
		return s.parseStretches(filename)
	}
	parse := hclsyntax.ParseExpression
	if kind == inTemplate {
		parse = hclsyntax.ParseTemplate
	}
	expression, diagnostics := parse(text, filename, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, syntaxFault(diagnostics, 0)
	}
	return expression, nil
}

// constant returns the value of an expression that refers to nothing, if it has the wanted type and is not null.
func constant(expression hclsyntax.Expression, want cty.Type) (cty.Value, bool) {
	if expression == nil {
		return cty.NilVal, false
	}
	value, diagnostics := expression.Value(nil)
	if diagnostics.HasErrors() {
		return cty.NilVal, false
	}
	value, err := convert.Convert(value, want)
	return value, err == nil && value.IsKnown() && !value.IsNull()
}

func constantString(expression hclsyntax.Expression) (string, bool) {
	if value, ok := constant(expression, cty.String); ok {
		return value.AsString(), true
	}
	return "", false
}

// contains reports whether an expression has a node of some type anywhere in it.
func contains[Node hclsyntax.Node](expression hclsyntax.Expression) (found bool) {
	_ = hclsyntax.VisitAll(expression, func(node hclsyntax.Node) hcl.Diagnostics {
		_, is := node.(Node)
		found = found || is
		return nil
	})
	return found
}

// argument returns nil when the body does not set the name.
func argument(body *hclsyntax.Body, name string) hclsyntax.Expression {
	if attribute := body.Attributes[name]; attribute != nil {
		return attribute.Expr
	}
	return nil
}

// elements returns the elements of a list written with brackets.
func elements(expression hclsyntax.Expression) []hclsyntax.Expression {
	if tuple, ok := expression.(*hclsyntax.TupleConsExpr); ok {
		return tuple.Exprs
	}
	return nil
}

// reference returns the traversal that an expression is, or nil.
func reference(expression hclsyntax.Expression) hcl.Traversal {
	if expression == nil {
		return nil
	}
	traversal, _ := hcl.AbsTraversalForExpr(expression) // nil for any other expression
	return traversal
}
