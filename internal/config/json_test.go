package config

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

const typicalJSON = `{
  "//": "generated",
  "terraform": {"backend": {"s3": {"key": "${literal}"}}, "required_providers": {"aws": {"source": "x/aws", "version": "1.0.0"}}},
  "variable": {"v": {"type": "list(string)", "default": ["${literal}"], "validation": [{"condition": "${var.v != null}"}]}},
  "locals": [{"//": "note", "a": "é\n\u00e9\ud83d\ude00${lookup(var.m, \"k\", local.b)}"}, {"b": {"//": 1}}],
  "resource": {"aws_x": {"r": {
    "//": "note",
    "count": "${length(var.v)}",
    "provider": "aws.eu",
    "depends_on": ["module.m"],
    "disk": {"//": "note", "size": 1},
    "disk": {"size": 2},
    "dynamic": {"rule": {"for_each": "${var.v}", "iterator": "r", "content": {"port": "${r.value}"}}},
    "lifecycle": {"ignore_changes": "all", "replace_triggered_by": ["aws_x.q.id"]},
    "provisioner": [{"local-exec": {"when": "destroy"}}, {"file": {}}]
  }}},
  "module": {"m": {"source": "./m", "for_each": {"${var.k}": null}}},
  "moved": [{"from": "aws_x.old", "to": "aws_x.r[0]"}],
  "import": [{"to": "aws_x.r[\"a\"]", "id": "i"}],
  "output": {"o": {"value": "${aws_x.r[*].id}", "description": "${", "sensitive": true}}
}`

func TestJSON(t *testing.T) {
	module := moduleOf("main.tf.json", typicalJSON)
	equal(t, "problems", describe(module.Problems), "")
	equal(t, "names", names(module), `aws_x.r aws_x.r["a"] backend.s3 local.a local.b module.m output.o var.v`)
	key, _ := constantString(module.Backend.Arguments["key"])
	equal(t, "settings", []string{key, module.ProviderAddress("aws")}, []string{"${literal}", "x/aws"})

	variable := module.Variables["v"]
	fallback, _ := constantString(elements(variable.Default)[0])
	equal(t, "variable", []any{variable.Type, fallback, len(variable.Validations[0].Test.Variables())}, []any{cty.List(cty.String), "${literal}", 1})

	var references []string
	for _, traversal := range module.Locals["a"].Expr.Variables() {
		references = append(references, textAt(module, traversal.SourceRange()))
	}
	equal(t, "references after escapes", references, []string{"var.m", "local.b"})
	local, _ := module.Locals["b"].Expr.Value(nil)
	equal(t, "// in a plain object is a key", local.LengthInt(), 1)

	block := module.ByAddress["aws_x.r"]
	equal(t, "header", textAt(module, block.Header), `"r"`)
	equal(t, "count", []any{written(module, block.Count.Expr), block.Count.Expr.Range().Start.Line}, []any{`"${length(var.v)}"`, 8})
	equal(t, "body", contents(block.Body), "disk dynamic{rule}")
	disks, _ := block.Body.Attributes["disk"].Expr.Value(nil)
	equal(t, "repeated block", []int{disks.LengthInt(), disks.Index(cty.Zero).LengthInt()}, []int{2, 1})
	dynamic := block.Body.Blocks[0].Body
	equal(t, "dynamic", []string{contents(dynamic), hcl.ExprAsKeyword(argument(dynamic, "iterator"))}, []string{"for_each iterator content{}", "r"})
	equal(t, "meta-arguments",
		[]any{block.Provider, textAt(module, block.DependsOn.Entries[0].SourceRange()), block.IgnoreAllChanges, written(module, block.ReplaceTriggeredBy[0]), len(block.Provisioning)},
		[]any{"aws", "module.m", true, "aws_x.q.id", 2})
	equal(t, "template as key", len(module.ByAddress["module.m"].ForEach.Expr.Variables()), 1)
	equal(t, "moves", len(module.Moves), 1)
}

func TestJSONValuesAgreeWithHCL(t *testing.T) {
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{"n": cty.NumberIntVal(2), "l": cty.TupleVal([]cty.Value{cty.EmptyObjectVal})}}
	for _, text := range []string{
		`null`, `-1.5e2`, `true`, `""`, `"a\\b\"\n"`, `"$${n} %%{x} $ %"`, `"${n}"`, `" ${n}"`, `"e\u0301${n}"`, `"\ud800${n}"`, `"${l[*]}"`,
		`"%{ for x in [1, 2] }${x}%{ endfor }"`, `{"k${n}": [1, "${n + 1}"], "n": {}, "null": []}`,
	} {
		stock, _ := hcljson.ParseExpression([]byte(text), "")
		want, _ := stock.Value(scope)
		got, diagnostics := moduleOf("a.tf.json", `{"locals": {"a": `+text+`}}`).Locals["a"].Expr.Value(scope)
		if diagnostics.HasErrors() || !got.RawEquals(want) {
			t.Errorf("%s = %#v, %v, want %#v", text, got, diagnostics, want)
		}
	}
}

func TestBrokenJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"locals": {"a": "${", "b": 1}}`:                                                      "local.a! local.b",
		`{"resource": {"t": {"a": {"x": "${", "y": "${"}, "b": {}}}}`:                          "t.a! t.b",
		`{"module": {"a": {"count": 1, "count": 2}}, "variable": {"v": {}}}`:                   "module.a! var.v",
		`{"variable": {"v": 1, "w": {}}}`:                                                      "var.w",
		`{"variable": {"v": {}`:                                                                "var.v",
		`{"variable": {"v": {"default": 1,}, "w": {}}, "locals": {"a": tru, "b": 1 "c": 1 2}}`: "local.a! local.b local.c! var.v! var.w",
		`{"terraform": {"backend": {"s3": {"key": }}}, "module": [{"a": {}}, {"b": {,}}]}`:     "backend.s3 module.a module.b!",
		`{"variable": {"v": {"type": "any"}, "default": 1}, "w": {}}}`:                         "var.v!",
		`"text"`: "",
		``:       "",
	} {
		module := moduleOf("a.tf.json", text)
		equal(t, text, []any{names(module), len(module.Problems)}, []any{want, 1})
	}
	withBOM, _ := source.NewFile("/m/a.tfvars.json", []byte("\uFEFF{}"))
	if _, problems := ParseValues(withBOM); !strings.Contains(describe(problems), "byte order mark") {
		t.Errorf("problems = %q, want the byte order mark named", describe(problems))
	}
}

// A character that is lost anywhere must cost only the block that it was in, and change no other.
func TestBrokenJSONKeepsOtherBlocks(t *testing.T) {
	const text = `{
  "variable": {
    "a": {
      "default": [1]
    },
    "b": {"default": [2]},
    "c": {
      "default": [3]
    }
  },
  "locals": {
    "d": [4]
  }
}`
	from, to := strings.Index(text, `"default": [1]`), strings.Index(text, `"c"`)
	for at := from; at < to; at++ {
		if !strings.ContainsRune(`{}[]":,`, rune(text[at])) {
			continue
		}
		for _, typed := range []string{"", text[at:at+1] + text[at:at+1]} {
			damaged := text[:at] + typed + text[at+1:]
			module := moduleOf("a.tf.json", damaged)
			if !strings.Contains(names(module)+" ", "local.d ") || len(module.Problems) == 0 {
				t.Errorf("declares %q with %d problems:\n%s", names(module), len(module.Problems), damaged)
			}
			for name, want := range map[string]string{"a": "[1]", "b": "[2]", "c": "[3]"} {
				if v := module.Variables[name]; v != nil && !v.Broken && (v.Default == nil || written(module, v.Default) != want) {
					t.Errorf("var.%s is misread:\n%s", name, damaged)
				}
			}
		}
	}
}
