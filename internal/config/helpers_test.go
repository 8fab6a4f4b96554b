package config

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/tools/txtar"

	"tfknown-ls/internal/source"
)

func textFile(name, text string) *source.File {
	return &source.File{Path: "/m/" + name, Text: []byte(text)}
}

func moduleOf(name, text string) *Module {
	return NewModule("/m", []*File{ParseFile(textFile(name, text))})
}

// load builds a module from a txtar archive.
func load(archive string) *Module {
	var files []*File
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files = append(files, ParseFile(textFile(file.Name, string(file.Data))))
	}
	return NewModule("/m", files)
}

func typical(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/typical.tf")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

// written is the source text of anything with a range.
func written(module *Module, node interface{ Range() hcl.Range }) string {
	return textAt(module, node.Range())
}

func textAt(module *Module, span hcl.Range) string {
	i := slices.IndexFunc(module.Files, func(file *source.File) bool { return file.Path == span.Filename })
	return string(module.Files[i].Slice(span))
}

// names lists what a module declares, with ! after what is broken.
func names(module *Module) string {
	var all []string
	add := func(name string, broken bool) {
		if broken {
			name += "!"
		}
		all = append(all, name)
	}
	for _, variable := range module.Variables {
		add("var."+variable.Name, variable.Broken)
	}
	for _, local := range module.Locals {
		add("local."+local.Name, local.Broken)
	}
	for _, output := range module.Outputs {
		add("output."+output.Name, output.Broken)
	}
	for _, block := range module.Blocks {
		add(block.Address, block.Broken)
	}
	if module.Backend != nil {
		add("backend."+module.Backend.Type, false)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

// contents lists a body's attributes, then its blocks.
func contents(body *hclsyntax.Body) string {
	all := slices.Sorted(maps.Keys(body.Attributes))
	for _, block := range body.Blocks {
		all = append(all, block.Type+"{"+strings.Join(block.Labels, ",")+"}")
	}
	return strings.Join(all, " ")
}

func describe(problems []Problem) string {
	var lines []string
	for _, problem := range problems {
		lines = append(lines, fmt.Sprintf("%d: %s", problem.Range.Start.Line, problem.Message))
	}
	return strings.Join(lines, "\n")
}

// checkInvariants fails if a problem lies outside its file, or a tree has a trace of HCL's recovery.
func checkInvariants(t testing.TB, module *Module) {
	t.Helper()
	size := len(module.Files[0].Text)
	checkRange := func(span hcl.Range) {
		if span.Start.Line < 1 || span.Start.Byte > span.End.Byte || span.End.Byte > size {
			t.Fatalf("bad range %#v in %q", span, module.Files[0].Text)
		}
	}
	for _, problem := range module.Problems {
		checkRange(problem.Range)
	}
	var trees []hclsyntax.Node
	for _, block := range module.Blocks {
		checkRange(block.Header)
		trees = append(trees, block.Syntax, block.Body)
	}
	for _, variable := range module.Variables {
		trees = append(trees, variable.Syntax)
	}
	for _, output := range module.Outputs {
		if !output.Broken {
			trees = append(trees, output.Expr)
		}
	}
	for _, local := range module.Locals {
		if !local.Broken {
			trees = append(trees, local.Expr)
		}
	}
	for _, tree := range trees {
		_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
			literal, isLiteral := node.(*hclsyntax.LiteralValueExpr)
			if _, isError := node.(*hclsyntax.ExprSyntaxError); isError || isLiteral && !literal.Val.IsKnown() {
				t.Fatalf("placeholder at %v in %q", node.Range(), module.Files[0].Text)
			}
			return nil
		})
	}
}
