package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestLimits(t *testing.T) {
	const many = 200_000
	repeat := strings.Repeat
	for name, test := range map[string]struct{ expression, problem string }{
		"parentheses":          {repeat("(", many) + "1" + repeat(")", many), overNesting},
		"unclosed brackets":    {repeat("[", many), overNesting},
		"objects":              {repeat("{a=", many) + "1" + repeat("}", many), overNesting},
		"templates":            {repeat(`"${`, many) + "1" + repeat(`}"`, many), overNesting},
		"directives":           {`"` + repeat("%{if a}", many) + repeat("%{endif}", many) + `"`, overNesting},
		"unary operators":      {repeat("!", many) + "a", overChain},
		"binary operators":     {repeat("1+", many) + "1", overChain},
		"comparisons":          {repeat("a==", many) + "a", overChain},
		"conditionals":         {repeat("a?b:", many) + "c", overChain},
		"traversal":            {"a" + repeat(".b", many), overChain},
		"splats":               {"a" + repeat("[*]", many), overChain},
		"operators over lines": {"{for a in b : a => " + repeat("1+\n", many) + "1}", overChain},
		"chains within chains": {repeat(repeat("-", 1000)+"(", 100) + "1" + repeat(")", 100), overChain},
		"hidden by a bad byte": {"a\xe9\" + " + repeat("(", many) + `"`, invalidUTF8},
		"exponent":             {"1e1000000", overNumber},
		"negative exponent":    {"1.0E-99999999999999999999", overNumber},
		"digits":               {repeat("9", many), overNumber},
		"elements":             {"[" + repeat("1,", 2*many) + "]", overTokens},
		"heredoc":              {"<<E\n" + repeat("line\n", many) + "E", overTemplate},
	} {
		module := moduleOf("main.tf", "output \"over\" {\n  value = "+test.expression+"\n}\nvariable \"after\" {}\n")
		if names(module) != "output.over! var.after" || len(module.Problems) != 1 || module.Problems[0].Message != test.problem {
			t.Errorf("%s: declares %q with problems %q", name, names(module), describe(module.Problems))
		}
		_, problems := ParseValues(textFile("a.tfvars", "a = "+test.expression+"\n"))
		equal(t, name+" in a variables file", len(problems) == 1 && problems[0].Message == test.problem, true)
		_, err := ParseExpression([]byte(test.expression+"\n"), "")
		equal(t, name+" alone", fmt.Sprint(err), test.problem)
		_, err = ParseTemplate([]byte("${"+test.expression+"\n}"), "")
		equal(t, name+" in a template", err != nil && (test.problem == invalidUTF8 || strings.Contains(err.Error(), "limit")), true)
	}
	for value, want := range map[string]string{
		repeat("[", many):                    overNesting,
		repeat(`{"a":`, many):                overNesting,
		`"${` + repeat("(", many) + `"`:      overNesting,
		"1e1000000":                          overNumber,
		"[" + repeat("1,", 3*many) + "1]":    overFileTokens,
		`"` + repeat("a", MaxFileSize) + `"`: overFileSize,
	} {
		equal(t, "JSON "+value[:8], describe(moduleOf("a.tf.json", `{"locals": {"a": `+value+`}}`).Problems), "1: "+want)
	}
}

func TestLargeButOrdinaryIsWithinLimits(t *testing.T) {
	repeat := strings.Repeat
	for name, expression := range map[string]string{
		"nesting":            repeat("[", 100) + repeat("]", 100),
		"chain":              repeat("var.a + ", 1000) + "1",
		"list":               "[" + repeat("-a.b,", 2*maxChain) + "]",
		"map":                "{\n" + repeat("a = b.c\n", 2*maxChain) + "}",
		"directives in turn": `"` + repeat("%{if a}x%{endif}", 2*maxNesting) + `"`,
		"brackets in text":   `"` + repeat("(", 2*maxNesting) + `1e1000000" # ` + repeat("[", 2*maxNesting),
		"name like a number": "a1e1000000",
		"heredoc":            "<<E\n" + repeat("a line of text {\n", 2000) + "E",
	} {
		equal(t, name, describe(moduleOf("main.tf", "locals {\n  a = "+expression+"\n}\n").Problems), "")
	}
}

func TestLimitsOnAWholeFile(t *testing.T) {
	brokenBlocks := func(count int) []Problem {
		return moduleOf("main.tf", strings.Repeat("provider \"a\" {\n  a = <<E\n"+strings.Repeat(" ", 1000)+"\n", count)).Problems
	}
	equal(t, "errors up to the limit", strings.Count(describe(brokenBlocks(maxErrors)), "never closed"), maxErrors)
	over := brokenBlocks(10 * maxErrors)
	equal(t, "errors over the limit", []any{len(over), over[len(over)-1].Message}, []any{maxErrors + 1, overErrors})

	splitter := splitter{file: textFile("main.tf", strings.Repeat("a = [1, 2]\n", maxFileTokens/5)), startsPiece: attributeStart.Match}
	splitter.parse = func(hcl.Pos, int) (*hclsyntax.Body, *fault) { return nil, nil }
	pieces := splitter.split()
	equal(t, "tokens", pieces[len(pieces)-1].fault.message, overFileTokens)
}
