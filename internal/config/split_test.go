package config

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"
)

func TestOneErrorCostsOneBlock(t *testing.T) {
	const after = "\n}\n\n/*\nmodule \"commented\" {}\n*/\nresource \"t\" \"after\" {\n  x = <<EOT\nmodule \"quoted\" {}\nEOT\n}\n"
	for _, broken := range []string{
		`x = "`, `x = "${`, `x = (`, `x = [`, `x = {`, "x = <<EOT", "x = <<OTHER", "nested {", `x = var.`, `x =`, `x`, `x = a ?`,
		`x = f(a,`, `x = ]`, "}\n  count = 0", "}\n  nested {}", "x = 1\n  x = 2", `x = "%{ if a }"`, "x = \"caf\xe9\"", "x = 1\ry = 2",
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			text := "resource \"t\" \"before\" {}\nresource \"t\" \"broken\" {\n  " + broken + after
			module := moduleOf("main.tf", strings.ReplaceAll(text, "\n", ending))
			checkInvariants(t, module)
			if names(module) != "t.after t.before t.broken!" || len(module.Problems) != 1 {
				t.Errorf("with %q: declares %q with problems %q", broken, names(module), describe(module.Problems))
			} else if line := module.Problems[0].Range.Start.Line; line < 2 || line > 5 {
				t.Errorf("with %q: the problem is outside the block: %s", broken, describe(module.Problems))
			}
		}
	}
}

func TestRecovery(t *testing.T) {
	for text, want := range map[string]string{
		"locals {\n  a = 1\n  b = [\n  c = {\n    d = 1\n  }\n}\n":                 "local.a local.b! local.c",
		"locals {\n  a = { x = 1 }\n    y = 2\n  }\n  b = 1\n}\n":                  "local.a! local.b",
		"locals {\n  a = <<-E\n  b = 1\n  E\n  c = \n}\n":                          "local.a local.c!",
		"locals {\n  a = 1\n\nvariable \"v\" {}\n":                                 "local.a var.v",
		"locals {\n  a = [\n}\nreso \"t\" \"n\" {\n  b = 1\n}\n":                   "local.a!",
		"locals {\na = {\nb = 1\n}\n":                                              "",
		"terraform {\n  backend \"s3\" {\n    key = \"\n  }\n}\n":                  "backend.s3",
		"terraform {\n  required_version = \n  cloud {}\n}\n":                      "backend.cloud",
		"variable \"v\" {\n  type = list(\n}\noutput \"o\" {\n  value = \n}\n":     "output.o! var.v!",
		"variable \"v\" {}\nresource \"t\" \"unfini\nvariable \"w\" {}\n":          "var.v var.w",
		"variable \"v\" {}\nstray = 1\nvariable \"w\" {}\n":                        "var.v var.w",
		"variable \"v\" {}\n  reso\nvariable \"w\" {}\n":                           "var.v var.w",
		"variable \"v\" {}\n/* never closed\nvariable \"w\" {}\n":                  "var.v var.w",
		"<<<<<<< HEAD\nvariable \"v\" {}\n=======\nvariable \"w\" {}\n>>>>>>> b\n": "var.v var.w",
	} {
		module := moduleOf("main.tf", text)
		checkInvariants(t, module)
		equal(t, text, []any{names(module), len(module.Problems) > 0}, []any{want, true})
	}
}

func TestInvalidUTF8(t *testing.T) {
	equal(t, "in comments", describe(moduleOf("a.tf", "# caf\xe9\nlocals {\n  a = 1 # caf\xe9\n}\n").Problems), "")
	equal(t, "in JSON", describe(moduleOf("a.tf.json", "{\"locals\": {\"a\": \"caf\xe9${1}\"}}").Problems), "")
	if got := describe(moduleOf("a.tf", "locals {\n  a = \"caf\xe9\"\n}\n").Problems); !strings.HasPrefix(got, "2: the text is not valid UTF-8") {
		t.Errorf("in a string: %q", got)
	}
}

// TestTyping types each block into the rest of the file, with and without its closing brace in place.
func TestTyping(t *testing.T) {
	text := typical(t)
	whole := ParseFile(textFile("main.tf", text))
	declared := strings.Fields(names(NewModule("/m", []*File{whole})))
	for _, piece := range whole.pieces {
		before, block, after := text[:piece.start.Byte], text[piece.start.Byte:piece.end], text[piece.end:]
		// Until its heredoc is closed, a header in one cannot be told from a real one.
		block = strings.Replace(block, "\nresource \"in_heredoc\"", "\n resource \"in_heredoc\"", 1)
		others := strings.Fields(names(moduleOf("main.tf", before+after)))
		for _, closer := range []string{"\n", "\n}\n"} {
			file := whole
			for i := range block {
				file = Reparse(file, textFile("main.tf", before+block[:i]+closer+after), nil)
				module := NewModule("/m", []*File{file})
				checkInvariants(t, module)
				got := strings.Fields(names(module))
				for _, name := range others {
					// A closing brace with nothing before it belongs to the block above.
					if !slices.Contains(got, name) && (i > 0 || closer == "\n") {
						t.Fatalf("after typing %q, %s is lost: %v", block[:i], name, got)
					}
				}
				for _, name := range got {
					if !strings.HasSuffix(name, "!") && !slices.Contains(declared, name) {
						t.Fatalf("after typing %q, %s is invented", block[:i], name)
					}
				}
			}
		}
	}
}

func TestReparseEqualsParseFile(t *testing.T) {
	original := typical(t)
	fragments := []string{"", "\n", " ", "\r\n", "é", "x", "\"", "{", "}", "[", "(", "${", "<<EOT\n", "EOT\n", "/*", "*/", "#", "locals { z = 1 }\n"}
	rapid.Check(t, func(t *rapid.T) {
		text := original
		file := ParseFile(textFile("main.tf", text))
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			start := rapid.IntRange(0, len(text)).Draw(t, "start")
			end := min(len(text), start+rapid.IntRange(0, 40).Draw(t, "length"))
			text = text[:start] + rapid.SampledFrom(fragments).Draw(t, "text") + text[end:]
			file = Reparse(file, textFile("main.tf", text), nil)
			if fresh := ParseFile(file.Source); !reflect.DeepEqual(file, fresh) {
				t.Fatalf("Reparse differs from ParseFile on:\n%s", text)
			}
		}
	})
}

func TestReparseReuses(t *testing.T) {
	text := typical(t)
	first := ParseFile(textFile("main.tf", text))
	appended := Reparse(first, textFile("main.tf", text+"locals {}\n"), nil)
	equal(t, "shares an unmoved tree", appended.blocks[0].Syntax == first.blocks[0].Syntax, true)

	shifted := Reparse(first, textFile("main.tf", "\n"+text), nil)
	equal(t, "leaves the earlier file alone", reflect.DeepEqual(first, ParseFile(first.Source)), true)
	splat := argument(shifted.blocks[2].Body, "subnet_ids").(*hclsyntax.SplatExpr)
	equal(t, "keeps a splat linked to its item", splat.Each.(*hclsyntax.RelativeTraversalExpr).Source == splat.Item, true)
	equal(t, "other path", Reparse(first, textFile("other.tf", text), nil).blocks[0].Header.Filename, "/m/other.tf")
}

// FuzzParseFile holds the piecewise parser to HCL's own, and Reparse to ParseFile.
func FuzzParseFile(f *testing.F) {
	f.Add(typical(f))
	f.Add("locals {\n  a = \"$$${x}%%{\\\"${\"}\"}\" /* \n */ }\n")
	f.Add("locals {\n  a = [<<-A\n  ${<<B\nA\nB\n}A\n  A\n  , 1e+3, a.0.1]\n}\n")
	f.Add("/**/ variable a { type = map(\"x\") }\r\nmodule m { source = \"./a\" }")
	f.Fuzz(checkAgainstHCL)
}

// TestLexicalCorners joins the fragments on which the scanner could disagree with HCL's lexer.
func TestLexicalCorners(t *testing.T) {
	fragments := []string{
		`"`, `"`, `\`, "$", "%", "${", "%{", "{", "}", "~}", "[", "]", "(", ")", "\n", "\n", "\r", " ", "#", "//", "/*", "*/",
		"<<", "<<E\n", "<<-E\r\n", "E", "\nE\n", "a", "é", "\xe9", "1", "e", ".", "-", ",", "=", "*", "for", "if a", "endif",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var middle strings.Builder
		for range 1 + random.IntN(6) {
			middle.WriteString(fragments[random.IntN(len(fragments))])
		}
		frames := []string{"@", "locals {\n  a = @\n}\n", "locals { a = \"@\" }", "locals {\n  a = <<E\n@\nE\n}\n", "locals {}@\nlocals {}"}
		checkAgainstHCL(t, strings.Replace(frames[random.IntN(len(frames))], "@", middle.String(), 1))
	}
}

func checkAgainstHCL(t *testing.T, text string) {
	file := ParseFile(textFile("main.tf", text))
	module := NewModule("/m", []*File{file})
	checkInvariants(t, module)
	NewModule("/m", []*File{file, ParseFile(textFile("override.tf", text))})
	ScanCalls(file.Source.Text)
	ParseValues(file.Source)
	ParseLock(file.Source)
	if moved := textFile("main.tf", "\n"+text); !reflect.DeepEqual(Reparse(file, moved, nil), ParseFile(moved)) {
		t.Fatalf("%q: Reparse differs from ParseFile", text)
	}
	// Limits, swallowed blocks and invalid bytes in names are refused on purpose.
	if problems := describe(module.Problems); len(text) > 4000 || strings.Contains(problems, "limit") || strings.Contains(problems, invalidUTF8) ||
		strings.Contains(problems, "this <<") && strings.Count(text, "<<") > 1 || strings.Contains(text, "\uFEFF") {
		return
	}
	var blocks hclsyntax.Blocks
	isWhole := true
	for _, piece := range file.pieces {
		if isWhole = isWhole && piece.fault == nil; isWhole {
			blocks = append(blocks, piece.body.Blocks...)
		}
	}
	stock, diagnostics := hclsyntax.ParseConfig(file.Source.Text, file.Source.Path, hcl.InitialPos)
	body := stock.Body.(*hclsyntax.Body)
	if isValid := !diagnostics.HasErrors() && len(body.Attributes) == 0; isValid != isWhole {
		t.Fatalf("%q: HCL says %v, we say %q", text, diagnostics, describe(module.Problems))
	}
	if isWhole && len(blocks)+len(body.Blocks) > 0 && !reflect.DeepEqual(blocks, body.Blocks) {
		t.Fatalf("%q: the trees differ from HCL's", text)
	}
}

func FuzzParseJSON(f *testing.F) {
	f.Add(typicalJSON)
	f.Add(`[{"locals": {"a": "\ud83d${\"\\\\\"}"}}, null]`)
	f.Fuzz(func(t *testing.T, text string) {
		checkInvariants(t, moduleOf("main.tf.json", text))
		ParseValues(textFile("a.tfvars.json", text))
	})
}

// thousandLines is a file of distinct blocks.
func thousandLines(b *testing.B) string {
	b.Helper()
	var text strings.Builder
	for i := 0; strings.Count(text.String(), "\n") < 1000; i++ {
		text.WriteString(strings.ReplaceAll(typical(b), " {\n", " {"+strings.Repeat(" ", i)+"\n"))
	}
	return text.String()
}

func BenchmarkParse(b *testing.B) {
	text := thousandLines(b)
	file := textFile("main.tf", text)
	parsed, editedAtTop := ParseFile(file), textFile("main.tf", strings.Replace(text, "1.5", "1.50", 1))
	for name, work := range map[string]func(){
		"HCL":       func() { _, _ = hclsyntax.ParseConfig(file.Text, file.Path, hcl.InitialPos) },
		"ParseFile": func() { ParseFile(file) },
		"Reparse":   func() { Reparse(parsed, editedAtTop, nil) },
		"ScanCalls": func() { ScanCalls(file.Text) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
		})
	}
}
