package syntax

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

// Slice returns the text of a range.
func (f *Files) Slice(at hcl.Range) string { return string(f.File(at.Filename).Slice(at)) }

// Text returns a node as it is written.
func (f *Files) Text(node hclsyntax.Node) string { return f.Slice(node.Range()) }

// Brief is the text of a node, for a title.
func (f *Files) Brief(node hclsyntax.Node) string { return Brief(f.Text(node)) }

// Brief puts code on one line and cuts it short, for a title.
func Brief(code string) string {
	const limit = 60
	// In a title, a colon and a space start what it says about effects.
	text := []rune(strings.ReplaceAll(strings.Join(strings.Fields(code), " "), ": ", ":"))
	if len(text) > limit {
		return string(text[:limit]) + "…"
	}
	return string(text)
}

// beforeOnLine is the text between the start of a range's line and the range.
func (f *Files) beforeOnLine(at hcl.Range) string {
	before := f.File(at.Filename).Text[:at.Start.Byte]
	return string(before[bytes.LastIndexByte(before, '\n')+1:])
}

// StartsLine reports whether only spaces come before a range on its line.
func (f *Files) StartsLine(at hcl.Range) bool { return strings.TrimSpace(f.beforeOnLine(at)) == "" }

// IndentOf returns the indentation of the line on which a range starts.
func (f *Files) IndentOf(at hcl.Range) string {
	before := f.beforeOnLine(at)
	return before[:len(before)-len(strings.TrimLeft(before, " \t"))]
}

// Operand is the text of an expression, fit to stand beside any operator.
func (f *Files) Operand(expr hclsyntax.Expression) string {
	if IsOperation(expr) {
		return "(" + f.Text(expr) + ")"
	}
	return f.Text(expr)
}

// endOfLine is the place before the end of the line on which a range ends, so after any comment there.
func (f *Files) endOfLine(at hcl.Range) hcl.Range {
	file := f.File(at.Filename)
	end := at.End.Byte
	line, _, _ := bytes.Cut(file.Text[end:], []byte("\n"))
	if bytes.Count(line, []byte("/*")) == bytes.Count(line, []byte("*/")) {
		end += len(bytes.TrimSuffix(line, []byte("\r")))
	}
	return file.Range(end, end)
}

// Rewritten is the text of a node with edits, which lie within it and do not overlap.
func (f *Files) Rewritten(node hclsyntax.Node, edits []source.Edit) string {
	var text strings.Builder
	all, done := f.File(node.Range().Filename).Text, node.Range().Start.Byte
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), inOrder) {
		text.Write(all[done:edit.Range.Start.Byte])
		text.WriteString(edit.Text)
		done = edit.Range.End.Byte
	}
	return text.String() + string(all[done:node.Range().End.Byte])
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

// Quoted writes a constant as source text.
func Quoted(v cty.Value) string { return string(hclwrite.TokensForValue(v).Bytes()) }

// FreshName returns a name, with a number after it if it is taken.
func FreshName(name string, taken func(string) bool) string {
	fresh := name
	for i := 2; taken(fresh); i++ {
		fresh = name + "_" + strconv.Itoa(i)
	}
	return fresh
}

// LoopName returns a name for a loop variable that hides nothing that an expression refers to.
func (f *Files) LoopName(name string, within hclsyntax.Node) string {
	return FreshName(name, func(name string) bool { return len(f.UsesIn(within.Range(), name)) > 0 })
}
