package fix

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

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

// unwrap replaces a call with its only argument. Comments keep the parentheses around them, and so
// does an operation unless the caller encloses it in something else.
func (p *problem) unwrap(call *hclsyntax.FunctionCallExpr, enclosed bool) []source.Edit {
	file, inner := p.files[call.NameRange.Filename], call.Args[0].Range()
	before, after := file.Range(call.Range().Start.Byte, inner.Start.Byte), file.Range(inner.End.Byte, call.Range().End.Byte)
	if len(commentsIn(p.slice(before)+p.slice(after))) == 0 && (enclosed || !isOperation(call.Args[0])) {
		return []source.Edit{replace(before, ""), replace(after, "")}
	}
	return []source.Edit{replace(call.NameRange, ""), replace(after, strings.TrimPrefix(p.slice(after), ","))}
}

// substitute replaces an expression with a conditional or an operation, in parentheses where needed.
func (p *problem) substitute(expr hclsyntax.Expression, text string) source.Edit {
	if p.needsParentheses(expr) {
		text = "(" + text + ")"
	}
	return replace(expr.Range(), text)
}

// needsParentheses reports whether a conditional in the place of an expression would be misread, by
// the parser or by a person.
func (p *problem) needsParentheses(expr hclsyntax.Expression) bool {
	switch parent := p.parent(expr).(type) {
	case *hclsyntax.ObjectConsKeyExpr, *hclsyntax.ForExpr:
		return true
	default:
		return isOperation(parent) || accessed(parent) == expr
	}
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
	return replace(p.endOfLine(after.Range()), "\n\n"+string(hclwrite.Format([]byte(text))))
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

// rewritten is the text of a node with edits, which lie within it and do not overlap.
func (p *problem) rewritten(node hclsyntax.Node, edits []source.Edit) string {
	var text strings.Builder
	all, done := p.files[node.Range().Filename].Text, node.Range().Start.Byte
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), inOrder) {
		text.Write(all[done:edit.Range.Start.Byte])
		text.WriteString(edit.Text)
		done = edit.Range.End.Byte
	}
	return text.String() + string(all[done:node.Range().End.Byte])
}

// inOrder sorts edits by place, an insertion before a replacement that starts there too.
func inOrder(a, b source.Edit) int {
	return cmp.Or(cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte), cmp.Compare(a.Range.End.Byte, b.Range.End.Byte))
}

// commentsIn lists the comments in a piece of code.
func commentsIn(code string) []string {
	var comments []string
	tokens, _ := hclsyntax.LexExpression([]byte(code), "", hcl.InitialPos)
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			comments = append(comments, strings.TrimSpace(string(token.Bytes)))
		}
	}
	return comments
}

// quoted writes a constant as source text.
func quoted(v cty.Value) string { return string(hclwrite.TokensForValue(v).Bytes()) }

// unless returns the end of a title that tells an effect, or nothing for a fix that is safe.
func unless(safe bool, effect string) string {
	if safe {
		return ""
	}
	return ": " + effect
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
