package fix

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

func replace(at hcl.Range, text string) source.Edit { return source.Edit{Range: at, Text: text} }

func insertBefore(at hcl.Range, text string) source.Edit {
	at.End = at.Start
	return replace(at, text)
}

func insertAfter(at hcl.Range, text string) source.Edit {
	at.Start = at.End
	return replace(at, text)
}

// surround leaves the text of a node, comments and all, where it is.
func surround(node hclsyntax.Node, before, after string) []source.Edit {
	return []source.Edit{insertBefore(node.Range(), before), insertAfter(node.Range(), after)}
}

// unwrap replaces a call with its only argument.
func (p *problem) unwrap(call *hclsyntax.FunctionCallExpr) []source.Edit {
	inside := strings.TrimSpace(p.slice(hcl.Range{Filename: call.NameRange.Filename, Start: call.OpenParenRange.End, End: call.CloseParenRange.Start}))
	if inside != p.text(call.Args[0]) || isOperation(call.Args[0]) {
		// Comments, a trailing comma or an operator need the parentheses.
		edits := []source.Edit{replace(call.NameRange, "")}
		if rest := p.files[call.NameRange.Filename].Range(call.Args[0].Range().End.Byte, call.CloseParenRange.Start.Byte); strings.HasPrefix(p.slice(rest), ",") {
			rest.End.Byte = rest.Start.Byte + 1
			edits = append(edits, replace(rest, ""))
		}
		return edits
	}
	return []source.Edit{replace(call.Range(), inside)}
}

// substitute replaces an expression with a conditional or an operation, in parentheses where needed.
func (p *problem) substitute(expr hclsyntax.Expression, text string) source.Edit {
	parent := p.parent(expr)
	_, isKey := parent.(*hclsyntax.ObjectConsKeyExpr)
	_, isLoop := parent.(*hclsyntax.ForExpr)
	if isKey || isLoop || isOperation(parent) || accessed(parent) == expr {
		text = "(" + text + ")"
	}
	return replace(expr.Range(), text)
}

func isOperation(node hclsyntax.Node) bool {
	switch node.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		return true
	}
	return false
}

// operand is the text of an expression, fit to stand beside any operator.
func (p *problem) operand(expr hclsyntax.Expression) string {
	if isOperation(expr) {
		return "(" + p.text(expr) + ")"
	}
	return p.text(expr)
}

// endOfLine is the place before the end of the line on which a range ends, so after any comment there.
func (p *problem) endOfLine(at hcl.Range) hcl.Range {
	file := p.files[at.Filename]
	end := at.End.Byte
	line, _, _ := bytes.Cut(file.Text[end:], []byte("\n"))
	if bytes.Count(line, []byte("/*")) == bytes.Count(line, []byte("*/")) {
		end += len(bytes.TrimSuffix(line, []byte("\r")))
	}
	return file.Range(end, end)
}

// addBlock puts a new top-level block after another.
func (p *problem) addBlock(after *hclsyntax.Block, text string) source.Edit {
	return replace(p.endOfLine(after.Range()), "\n\n"+text)
}

// addArgument puts a line into a block: after a given argument, or if that is nil after the last.
func (p *problem) addArgument(block *hclsyntax.Block, after *hclsyntax.Attribute, line string) []source.Edit {
	if after == nil {
		for _, argument := range block.Body.Attributes {
			if after == nil || argument.Range().Start.Byte > after.Range().Start.Byte {
				after = argument
			}
		}
	}
	file, open, closing := p.files[block.TypeRange.Filename], block.OpenBraceRange, block.CloseBraceRange
	switch {
	case open.Start.Line == closing.Start.Line && after == nil:
		return []source.Edit{insertBefore(closing, "\n  "+line+"\n")}
	case after == nil:
		return []source.Edit{replace(p.endOfLine(open), "\n  "+line)}
	case open.Start.Line == after.Range().Start.Line:
		inside := file.Range(open.End.Byte, closing.Start.Byte)
		return []source.Edit{replace(inside, "\n  "+strings.TrimSpace(p.slice(inside))+"\n  "+line+"\n")}
	}
	return []source.Edit{replace(p.endOfLine(after.Range()), "\n"+p.indentOf(after.Range())+line)}
}

// rewritten is the text of a node with edits, which are in order and lie within it.
func (p *problem) rewritten(node hclsyntax.Node, edits []source.Edit) string {
	var text strings.Builder
	all, done := p.files[node.Range().Filename].Text, node.Range().Start.Byte
	for _, edit := range edits {
		text.Write(all[done:edit.Range.Start.Byte])
		text.WriteString(edit.Text)
		done = edit.Range.End.Byte
	}
	return text.String() + string(all[done:node.Range().End.Byte])
}

// freshName returns a name, with a number after it if it is taken.
func freshName(name string, taken func(string) bool) string {
	fresh := name
	for i := 2; taken(fresh); i++ {
		fresh = name + "_" + strconv.Itoa(i)
	}
	return fresh
}

// loopName returns a name for a loop variable that hides nothing that an expression refers to.
func (p *problem) loopName(name string, within hclsyntax.Node) string {
	return freshName(name, func(name string) bool { return len(p.usesIn(within.Range(), name)) > 0 })
}

// propose returns a list of one candidate. What a title says after a colon is what the fix changes.
func propose(safe bool, edits []source.Edit, format string, arguments ...any) []candidate {
	return []candidate{{title: fmt.Sprintf(format, arguments...), safe: safe, edits: slices.Clip(edits)}}
}

func one(edit source.Edit) []source.Edit { return []source.Edit{edit} }
