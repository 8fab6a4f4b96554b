package config

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// shiftBody returns the tree that parsing the same text at another line, or in another file, would give.
func shiftBody(body *hclsyntax.Body, from, to hcl.Pos, filename string) *hclsyntax.Body {
	if from == to && body.SrcRange.Filename == filename {
		return body
	}
	r := relocator{filename: filename, move: func(pos hcl.Pos) hcl.Pos {
		return hcl.Pos{Line: pos.Line + to.Line - from.Line, Column: pos.Column, Byte: pos.Byte + to.Byte - from.Byte}
	}}
	return r.body(body)
}

// relocator copies syntax trees with every position moved.
type relocator struct {
	move func(hcl.Pos) hcl.Pos
	// filename is empty where the file stays the same.
	filename string
	// symbols maps each splat's item to its copy, as the two are linked by identity.
	symbols map[*hclsyntax.AnonSymbolExpr]*hclsyntax.AnonSymbolExpr
}

func (r *relocator) spans(spans ...*hcl.Range) {
	for _, span := range spans {
		// HCL leaves a few ranges unset.
		if r.filename != "" && span.Filename != "" {
			span.Filename = r.filename
		}
		if span.Start.Line > 0 {
			span.Start = r.move(span.Start)
		}
		if span.End.Line > 0 {
			span.End = r.move(span.End)
		}
	}
}

func (r *relocator) body(body *hclsyntax.Body) *hclsyntax.Body {
	moved := *body
	r.spans(&moved.SrcRange, &moved.EndRange)
	if body.Attributes != nil {
		moved.Attributes = make(hclsyntax.Attributes, len(body.Attributes))
	}
	for name, original := range body.Attributes {
		attribute := *original
		attribute.Expr = r.expression(attribute.Expr)
		r.spans(&attribute.SrcRange, &attribute.NameRange, &attribute.EqualsRange)
		moved.Attributes[name] = &attribute
	}
	moved.Blocks = mapSlice(body.Blocks, r.block)
	return &moved
}

func (r *relocator) block(original *hclsyntax.Block) *hclsyntax.Block {
	block := *original
	block.Body = r.body(block.Body)
	block.LabelRanges = mapSlice(block.LabelRanges, func(span hcl.Range) hcl.Range {
		r.spans(&span)
		return span
	})
	r.spans(&block.TypeRange, &block.OpenBraceRange, &block.CloseBraceRange)
	return &block
}

func (r *relocator) expression(expression hclsyntax.Expression) hclsyntax.Expression {
	switch original := expression.(type) {
	case nil:
		return nil
	case *hclsyntax.LiteralValueExpr:
		e := *original
		r.spans(&e.SrcRange)
		return &e
	case *hclsyntax.ScopeTraversalExpr:
		e := *original
		e.Traversal = mapSlice(e.Traversal, r.step)
		r.spans(&e.SrcRange)
		return &e
	case *hclsyntax.RelativeTraversalExpr:
		e := *original
		e.Source, e.Traversal = r.expression(e.Source), mapSlice(e.Traversal, r.step)
		r.spans(&e.SrcRange)
		return &e
	case *hclsyntax.ParenthesesExpr:
		e := *original
		e.Expression = r.expression(e.Expression)
		r.spans(&e.SrcRange)
		return &e
	case *hclsyntax.FunctionCallExpr:
		e := *original
		e.Args = mapSlice(e.Args, r.expression)
		r.spans(&e.NameRange, &e.OpenParenRange, &e.CloseParenRange)
		return &e
	case *hclsyntax.ConditionalExpr:
		e := *original
		e.Condition, e.TrueResult, e.FalseResult = r.expression(e.Condition), r.expression(e.TrueResult), r.expression(e.FalseResult)
		r.spans(&e.SrcRange)
		return &e
	case *hclsyntax.IndexExpr:
		e := *original
		e.Collection, e.Key = r.expression(e.Collection), r.expression(e.Key)
		r.spans(&e.SrcRange, &e.OpenRange, &e.BracketRange)
		return &e
	case *hclsyntax.TupleConsExpr:
		e := *original
		e.Exprs = mapSlice(e.Exprs, r.expression)
		r.spans(&e.SrcRange, &e.OpenRange)
		return &e
	case *hclsyntax.ObjectConsExpr:
		e := *original
		e.Items = mapSlice(e.Items, func(item hclsyntax.ObjectConsItem) hclsyntax.ObjectConsItem {
			return hclsyntax.ObjectConsItem{KeyExpr: r.expression(item.KeyExpr), ValueExpr: r.expression(item.ValueExpr)}
		})
		r.spans(&e.SrcRange, &e.OpenRange)
		return &e
	case *hclsyntax.ObjectConsKeyExpr:
		e := *original
		e.Wrapped = r.expression(e.Wrapped)
		return &e
	case *hclsyntax.ForExpr:
		e := *original
		e.CollExpr, e.KeyExpr = r.expression(e.CollExpr), r.expression(e.KeyExpr)
		e.ValExpr, e.CondExpr = r.expression(e.ValExpr), r.expression(e.CondExpr)
		r.spans(&e.SrcRange, &e.OpenRange, &e.CloseRange)
		return &e
	case *hclsyntax.SplatExpr:
		e := *original
		e.Source, e.Each, e.Item = r.expression(e.Source), r.expression(e.Each), r.symbol(e.Item)
		r.spans(&e.SrcRange, &e.MarkerRange)
		return &e
	case *hclsyntax.AnonSymbolExpr:
		return r.symbol(original)
	case *hclsyntax.BinaryOpExpr:
		e := *original
		e.LHS, e.RHS = r.expression(e.LHS), r.expression(e.RHS)
		r.spans(&e.SrcRange)
		return &e
	case *hclsyntax.UnaryOpExpr:
		e := *original
		e.Val = r.expression(e.Val)
		r.spans(&e.SrcRange, &e.SymbolRange)
		return &e
	case *hclsyntax.TemplateExpr:
		e := *original
		e.Parts = mapSlice(e.Parts, r.expression)
		r.spans(&e.SrcRange)
		return &e
	case *hclsyntax.TemplateJoinExpr:
		return &hclsyntax.TemplateJoinExpr{Tuple: r.expression(original.Tuple)}
	case *hclsyntax.TemplateWrapExpr:
		e := *original
		e.Wrapped = r.expression(e.Wrapped)
		r.spans(&e.SrcRange)
		return &e
	default:
		panic(fmt.Sprintf("cannot relocate a %T", expression))
	}
}

func (r *relocator) symbol(original *hclsyntax.AnonSymbolExpr) *hclsyntax.AnonSymbolExpr {
	if r.symbols == nil {
		r.symbols = map[*hclsyntax.AnonSymbolExpr]*hclsyntax.AnonSymbolExpr{}
	}
	if r.symbols[original] == nil {
		symbol := &hclsyntax.AnonSymbolExpr{SrcRange: original.SrcRange}
		r.spans(&symbol.SrcRange)
		r.symbols[original] = symbol
	}
	return r.symbols[original]
}

func (r *relocator) step(step hcl.Traverser) hcl.Traverser {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		r.spans(&step.SrcRange)
		return step
	case hcl.TraverseAttr:
		r.spans(&step.SrcRange)
		return step
	case hcl.TraverseIndex:
		r.spans(&step.SrcRange)
		return step
	default:
		panic(fmt.Sprintf("cannot relocate a %T", step))
	}
}

func mapSlice[Slice ~[]Element, Element any](elements Slice, change func(Element) Element) Slice {
	if len(elements) == 0 {
		return elements
	}
	changed := make(Slice, len(elements))
	for i, element := range elements {
		changed[i] = change(element)
	}
	return changed
}
