package syntax

import (
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

func TestCodeFoldsConstantsAndKeepsPrecedence(t *testing.T) {
	a, b, n := Term("a"), Term("b"), Call("length", Term("x"))
	either := Binary(a, hclsyntax.OpLogicalOr, b)
	for want, code := range map[string]Code{
		"(a || b) && b":     Binary(either, hclsyntax.OpLogicalAnd, b),
		"!(a || b)":         Not(either),
		"length(x) == 0":    Not(Positive(n)),
		"b":                 Binary(True, hclsyntax.OpLogicalAnd, b),
		"false":             Positive(Literal(cty.Zero)),
		"!a":                Choose(a, False, True),
		"a ? (a || b) : !b": Choose(a, either, Not(b)),
		"":                  Not(Choose(a, Call("f", Code{}), b)),
	} {
		if code.String() != want {
			t.Errorf("got %q, want %q", code, want)
		}
	}
}

func parsed(t *testing.T, text string) (*Files, *hclsyntax.Block) {
	t.Helper()
	file, err := source.NewFile("main.tf", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	files := &Files{}
	files.Add(file, nil)
	return files, files.Body("main.tf").Blocks[0]
}

func applied(t *testing.T, files *Files, edits []source.Edit) string {
	t.Helper()
	file, err := files.File("main.tf").Apply(edits)
	if err != nil {
		t.Fatal(err)
	}
	return string(file.Text)
}

func TestDraftsTellSeveralPassesAsOne(t *testing.T) {
	original, block := parsed(t, "b {\n  a = 1\n}\n")
	drafts := Drafts{}
	drafts.Add(original, original.AddArgument(block, nil, "longer = 2"))
	second, block := parsed(t, applied(t, original, drafts.Edits()))
	drafts.Add(second, Surround(block.Body.Attributes["longer"].Expr, "f(", ")"))
	if got, want := applied(t, original, drafts.Edits()), "b {\n  a      = 1\n  longer = f(2)\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACommentNeverLandsInTextOrInAnotherComment(t *testing.T) {
	for text, want := range map[string]string{
		"b {\n  a = x\n}\n":                     "b {\n  a = x # why\n}\n",
		"b {\n  a = x # own\n}\n":               "b {\n  # why\n  a = x # own\n}\n",
		"b {\n  a = x # why\n}\n":               "b {\n  a = x # why\n}\n",
		"b {\n  a = <<T\n${x} and\nT\n}\n":      "b {\n  # why\n  a = <<T\n${x} and\nT\n}\n",
		"b {\n  a = [x, <<T\ntext\nT\n  ]\n}\n": "b {\n  # why\n  a = [x, <<T\ntext\nT\n  ]\n}\n",
	} {
		files, block := parsed(t, text)
		if got := applied(t, files, files.AddComment(files.UsesIn(block.Range(), "x")[0], "why")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
