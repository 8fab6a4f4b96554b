package config

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func TestALongTemplateMeansWhatItDoesToHCL(t *testing.T) {
	fragments := []string{
		"text\n", "text\n", "  indented: \n", "\n", "\n", "\r\n", " ", "é", "\uFEFF", "$", "%", "$${", "%%{", "\"", "\\",
		"${a}", "${~ a}", "${a ~}", "${\na\n}", "${\"${a}\"}", "${<<E\nx\ny\nE\n}",
		"%{ if on }\nyes\n%{ else }\nno\n%{ endif }", "%{~ for x in [1, 2] ~}\n${x}\n%{~ endfor ~}",
	}
	names := &hcl.EvalContext{Variables: map[string]cty.Value{"a": cty.StringVal("A"), "on": cty.True}}
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		var built strings.Builder
		for range random.IntN(400) {
			built.WriteString(fragments[random.IntN(len(fragments))])
		}
		text := []byte(built.String())
		got, err := ParseTemplate(text, "a.tpl")
		want, diagnostics := hclsyntax.ParseTemplate(text, "a.tpl", hcl.InitialPos)
		if diagnostics.HasErrors() != (err != nil) {
			t.Fatalf("%q: HCL says %v, we say %v", text, diagnostics, err)
		}
		if err != nil {
			continue
		}
		valid++
		gotText, _ := got.Value(names)
		wantText, _ := want.Value(names)
		if !gotText.RawEquals(wantText) || !reflect.DeepEqual(got.Variables(), want.Variables()) {
			t.Fatalf("%q gives %#v, and for HCL %#v", text, gotText, wantText)
		}
	}
	if valid < 100 {
		t.Errorf("only %d templates are valid", valid)
	}
}

func TestATemplateFileMayBeLongerThanAHeredoc(t *testing.T) {
	text := strings.Repeat("  key: a line of some forty characters\n", 50_000)
	template, err := ParseTemplate([]byte(text), "a.tpl")
	if err != nil {
		t.Fatal(err)
	}
	if rendered, _ := template.Value(nil); rendered.AsString() != text {
		t.Error("the text has changed")
	}
}
