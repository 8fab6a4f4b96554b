package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"testing"
)

// typeOfAProvider matches a quoted resource type of a built-in provider, or the start of one.
var typeOfAProvider = regexp.MustCompile(`^"((aws|google|azurerm|azuread|kubernetes|kubectl|helm|github|random|null|tls|local|time|archive|cloudinit)_\w*|terraform_(data|remote_state))"$`)

func TestTheEvaluatorNamesNoTypeOfAProvider(t *testing.T) {
	for _, file := range productFiles(t) {
		if !within(file.name, "internal/analysis/eval", "internal/analysis/prior", "internal/analysis/value") {
			continue
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), "../../"+file.name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(syntax) {
			if literal, ok := node.(*ast.BasicLit); ok && typeOfAProvider.MatchString(literal.Value) {
				t.Errorf("%s names %s, which belongs in package provider", file.name, literal.Value)
			}
		}
	}
}
