package syntax

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfknown-ls/internal/source"
)

// Replace puts text in the place of a range.
func Replace(at hcl.Range, text string) source.Edit { return source.Edit{Range: at, Text: text} }

// InsertBefore puts text at the start of a range.
func InsertBefore(at hcl.Range, text string) source.Edit {
	at.End = at.Start
	return Replace(at, text)
}

// InsertAfter puts text at the end of a range.
func InsertAfter(at hcl.Range, text string) source.Edit {
	at.Start = at.End
	return Replace(at, text)
}

// Surround leaves the text of a node, comments and all, where it is.
func Surround(node hclsyntax.Node, before, after string) []source.Edit {
	return []source.Edit{InsertBefore(node.Range(), before), InsertAfter(node.Range(), after)}
}

// Unwrap replaces a call with its only argument. Comments keep the parentheses around them, and so
// does an operation unless the caller encloses it in something else.
func (f *Files) Unwrap(call *hclsyntax.FunctionCallExpr, enclosed bool) []source.Edit {
	file, inner := f.File(call.NameRange.Filename), call.Args[0].Range()
	before, after := file.Range(call.Range().Start.Byte, inner.Start.Byte), file.Range(inner.End.Byte, call.Range().End.Byte)
	if len(commentsIn(f.Slice(before)+f.Slice(after))) == 0 && (enclosed || !IsOperation(call.Args[0])) {
		return []source.Edit{Replace(before, ""), Replace(after, "")}
	}
	return []source.Edit{Replace(call.NameRange, ""), Replace(after, strings.TrimPrefix(f.Slice(after), ","))}
}

// Substitute replaces an expression with a conditional or an operation, in parentheses where needed.
func (f *Files) Substitute(expr hclsyntax.Expression, text string) source.Edit {
	if f.NeedsParentheses(expr) {
		text = "(" + text + ")"
	}
	return Replace(expr.Range(), text)
}

// NeedsParentheses reports whether a conditional in the place of an expression would be misread, by
// the parser or by a person.
func (f *Files) NeedsParentheses(expr hclsyntax.Expression) bool {
	switch parent := f.Parent(expr).(type) {
	case *hclsyntax.ObjectConsKeyExpr, *hclsyntax.ForExpr:
		return true
	default:
		return IsOperation(parent) || Accessed(parent) == expr
	}
}

// AddBlock puts a new top-level block after another.
func (f *Files) AddBlock(after *hclsyntax.Block, text string) source.Edit {
	return Replace(f.endOfLine(after.Range()), "\n\n"+string(hclwrite.Format([]byte(text))))
}

// AddArgument puts a line into a block: after a given argument, or if that is nil after the last.
func (f *Files) AddArgument(block *hclsyntax.Block, after *hclsyntax.Attribute, line string) []source.Edit {
	if after == nil {
		for _, argument := range block.Body.Attributes {
			if after == nil || argument.Range().Start.Byte > after.Range().Start.Byte {
				after = argument
			}
		}
	}
	file, open, closing := f.File(block.TypeRange.Filename), block.OpenBraceRange, block.CloseBraceRange
	switch {
	case open.Start.Line == closing.Start.Line && after == nil:
		return []source.Edit{InsertBefore(closing, "\n  "+line+"\n")}
	case after == nil:
		return []source.Edit{Replace(f.endOfLine(open), "\n  "+line)}
	case open.Start.Line == after.Range().Start.Line:
		inside := file.Range(open.End.Byte, closing.Start.Byte)
		return []source.Edit{Replace(inside, "\n  "+strings.TrimSpace(f.Slice(inside))+"\n  "+line+"\n")}
	}
	return []source.Edit{Replace(f.endOfLine(after.Range()), "\n"+f.IndentOf(after.Range())+line)}
}

// SetArgument replaces the expression of an argument, or else adds it as AddArgument does.
func (f *Files) SetArgument(block *hclsyntax.Block, after *hclsyntax.Attribute, name, text string) []source.Edit {
	if written := block.Body.Attributes[name]; written != nil {
		return One(Replace(written.Expr.Range(), text))
	}
	return f.AddArgument(block, after, name+" = "+text)
}

// inOrder sorts edits by place, an insertion before a replacement that starts there too.
func inOrder(a, b source.Edit) int {
	return cmp.Or(cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte), cmp.Compare(a.Range.End.Byte, b.Range.End.Byte))
}

// One is a list of one edit.
func One(edit source.Edit) []source.Edit { return []source.Edit{edit} }

// RemoveElement removes an element with its comma, and the whole argument with its last element.
func (f *Files) RemoveElement(list *hclsyntax.TupleConsExpr, element hclsyntax.Expression) []source.Edit {
	file, at := f.File(element.Range().Filename), element.Range()
	if len(list.Exprs) == 1 && len(commentsIn(f.Text(list))) == 0 {
		return One(f.Remove(f.Parent(list).Range()))
	}
	rest := strings.TrimLeft(string(file.Text[at.End.Byte:list.Range().End.Byte]), " \t")
	switch i := slices.Index(list.Exprs, element); {
	case strings.HasPrefix(rest, ","):
		at = file.Range(at.Start.Byte, list.Range().End.Byte-len(rest)+1)
	case i > 0 && list.Exprs[i-1].Range().End.Line == at.Start.Line:
		at = file.Range(list.Exprs[i-1].Range().End.Byte, at.End.Byte)
	}
	return One(f.Remove(at))
}

// Remove deletes a range with the spaces after it. If that is all that its lines hold they go too,
// and so does a blank line that would be left over.
func (f *Files) Remove(at hcl.Range) source.Edit {
	file := f.File(at.Filename)
	rest := f.Slice(file.Range(at.End.Byte, file.LineStart(at.End.Line+1)))
	if !f.StartsLine(at) || strings.TrimSpace(rest) != "" {
		return Replace(file.Range(at.Start.Byte, at.End.Byte+len(rest)-len(strings.TrimLeft(rest, " \t"))), "")
	}
	first, next := at.Start.Line, at.End.Line+1
	line := func(number int) string { return strings.TrimSpace(string(file.Line(number))) }
	if line(first-1) == "" && (line(next) == "" || line(next) == "}") {
		first--
	} else if strings.HasSuffix(line(first-1), "{") && line(next) == "" {
		next++
	}
	return Replace(file.Range(file.LineStart(first), file.LineStart(next)), "")
}

// Braces replaces the square brackets around a node.
func (f *Files) Braces(node hclsyntax.Node) []source.Edit {
	text, open, closing := f.Text(node), node.Range(), node.Range()
	open.End.Byte, closing.Start.Byte = open.Start.Byte+1, closing.End.Byte-1
	if inside := text[1 : len(text)-1]; inside != "" && inside == strings.TrimSpace(inside) {
		return []source.Edit{Replace(open, "{ "), Replace(closing, " }")}
	}
	return []source.Edit{Replace(open, "{"), Replace(closing, "}")}
}

// AppendArgument puts a line at the end of a block, set off by a blank line.
func (f *Files) AppendArgument(block *hclsyntax.Block, line string) []source.Edit {
	closing := block.CloseBraceRange
	if !f.StartsLine(closing) || len(block.Body.Attributes)+len(block.Body.Blocks) == 0 {
		return f.AddArgument(block, nil, line)
	}
	file := f.File(closing.Filename)
	start := file.LineStart(closing.Start.Line)
	return One(Replace(file.Range(start, start), "\n"+f.IndentOf(closing)+"  "+line+"\n"))
}

// AddElement puts an element at the start of a list.
func (f *Files) AddElement(list *hclsyntax.TupleConsExpr, text string) source.Edit {
	if len(list.Exprs) == 0 {
		return InsertAfter(list.OpenRange, text)
	}
	first := list.Exprs[0].Range()
	if f.StartsLine(first) {
		return InsertBefore(first, text+",\n"+f.IndentOf(first))
	}
	return InsertBefore(first, text+", ")
}

// AddComment explains an expression: at the end of its line, or if that is taken, above the argument
// that it is in. It adds nothing where that argument has the comment already.
func (f *Files) AddComment(expr hclsyntax.Expression, comment string) []source.Edit {
	statement := f.StatementAround(expr.Range()).Range()
	file, end := f.File(statement.Filename), f.endOfLine(expr.Range())
	if bytes.Contains(file.Text[file.LineStart(statement.Start.Line-1):f.endOfLine(statement).End.Byte], []byte(comment)) {
		return nil
	}
	isFree := !strings.ContainsAny(f.Slice(hcl.RangeBetween(InsertAfter(expr.Range(), "").Range, end)), "#/<")
	for node := f.Parent(expr); node != nil; node = f.Parent(node) {
		if _, isText := node.(*hclsyntax.TemplateExpr); isText && node.Range().End.Line > end.End.Line {
			isFree = false
		}
	}
	switch {
	case isFree:
		return One(Replace(end, " # "+comment))
	case f.StartsLine(statement):
		return One(InsertBefore(statement, "# "+comment+"\n"+f.IndentOf(statement)))
	}
	return nil
}

// KeepElements removes all but some elements of a list.
func (f *Files) KeepElements(list *hclsyntax.TupleConsExpr, kept []hclsyntax.Expression) []source.Edit {
	var edits []source.Edit
	var texts []string
	for _, element := range list.Exprs {
		if slices.Contains(kept, element) {
			texts = append(texts, f.Text(element))
		} else if f.StartsLine(element.Range()) && len(list.Exprs) > 1 {
			edits = append(edits, f.RemoveElement(list, element)...)
		}
	}
	if len(edits)+len(kept) == len(list.Exprs) {
		return edits
	}
	return One(Replace(list.Range(), "["+strings.Join(texts, ", ")+"]"))
}
