package funcs

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

// overTheLimit would each take seconds or hundreds of megabytes.
var overTheLimit = []string{
	`setproduct(range(1000), range(1000), range(1000))`,
	`setproduct(range(1000), [repeat("a", 1e6)])`,
	`setproduct(toset(range(200)), range(200))`,
	`format("%999999999s", "a")`,
	`format("%.99999999999999999999f", 1)`,
	`format(repeat("%[1]s", 1e3), repeat("a", 1e6))`,
	`format("%d", "1e99999999")`,
	`formatlist("%99999s", range(1000))`,
	`formatlist("%s%s", range(1000), repeat("a", 1e6))`,
	`indent(1e9, "a")`,
	`indent(1e5, repeat("\n", 1e5))`,
	`join(repeat("a", 1e6), range(1000))`,
	`split("", repeat("a", 1e6))`,
	`replace(repeat("a", 1e5), "a", repeat("b", 1e5))`,
	`replace(repeat("a", 1e5), "/.+/", repeat("$0", 1e5))`,
	`regexall("", repeat("a", 1e6))`,
	`regexall("a*b|a", repeat("a", 1e5))`,
	`regex(repeat("(a|b){1000}", 50), repeat("a", 1e6))`,
	`trim(repeat("ж", 1e6), "${repeat("я", 1e6)}ж")`,
	`base64gunzip(bomb)`,
	`jsondecode(repeat("[", 1e6))`,
	`jsondecode("[${repeat("0,", 1e6)}0]")`,
	`jsondecode("1e99999999")`,
	`jsondecode("${repeat("[", 90)}\"${repeat("a", 4e6)}\"${repeat("]", 90)}")`,
	`yamldecode(repeat("[", 1e5))`,
	`yamldecode(repeat("- ", 5000))`,
	`yamldecode(aliases)`,
	`yamldecode("${aliases}]")`,
	`yamldecode("1e99999999")`,
	`format("%[2]s%[1]d", "1e99999999", "a")`,
	`csvdecode(repeat("a\n", 1e6))`,
	`provider::terraform::decode_tfvars("a = ${repeat("(", 1e4)}")`,
	`provider::terraform::decode_tfvars("a = ${repeat("!", 1e4)}true")`,
	`provider::terraform::decode_tfvars("a = ${repeat("[for x in [1, 2] : ", 40)}1${repeat("]", 40)}")`,
	`tonumber("1e99999999")`,
	`tostring(1e99999999)`,
	`jsonencode([1e99999999])`,
	`ceil("1e99999999")`,
	`sum(["1e99999999", 1])`,
	`parseint(repeat("9", 1e6), 10)`,
	`tolist([for i, _ in items(2e4) : [i, "a"][i % 2]])`,
	`tolist([[for item in items(2e4) : item], []])`,
	`coalesce([for item in items(2e4) : item], [])`,
	`toset([for item in items(2e4) : u.s])`,
	`toset([for i, _ in items(2e4) : 1e15 + i])`,
	`matchkeys(items(1e4), items(1e4), items(1e4))`,
	`concat(items(6e4), items(6e4))`,
}

// withinTheLimit are large, but of a size that a configuration may have. Each is true.
var withinTheLimit = []string{
	`length(setproduct(range(100), range(100))) == 1e4`,
	`length(setproduct(toset(range(50)), range(50))) == 2500`,
	`length(toset([for item in items(2e4) : item])) == 2e4`,
	`length(toset([for item in items(5000) : "a"])) == 1`,
	`length(tomap({for item in items(2e4) : item => item})) == 2e4`,
	`length(tolist([for i, _ in items(2000) : [i, "a"][i % 2]])) == 2000`,
	`length(distinct(concat(items(1e4), items(1e4)))) == 1e4`,
	`length(regexall("\\w+", repeat("word ", 2e4))) == 2e4`,
	`replace(repeat("a ", 2e4), "/\\s+/", "") == repeat("a", 2e4)`,
	`length(jsondecode(jsonencode(items(1e4)))) == 1e4`,
	`length(yamldecode(yamlencode(items(1e4)))) == 1e4`,
	`format("%s-%d", "1e99999999", 1) == "1e99999999-1"`,
	`yamldecode("id: '1e99999999'").id == "1e99999999"`,
	`pow(10, 400) > 0`,
}

func TestCostlyCallsAreRefused(t *testing.T) {
	context := largeScope()
	for _, source := range overTheLimit {
		t.Run(source, func(t *testing.T) {
			if _, diagnostics := parse(t, source).Value(context); !errors.Is(refusal(diagnostics), ErrTooLarge) {
				t.Errorf("got %.200v, want ErrTooLarge", diagnostics)
			}
		})
	}
}

func TestLargeCallsAreAnswered(t *testing.T) {
	context := largeScope()
	for _, source := range withinTheLimit {
		t.Run(source, func(t *testing.T) {
			if v, diagnostics := parse(t, source).Value(context); !v.RawEquals(cty.True) {
				t.Errorf("got %#v, %.200v", v, diagnostics)
			}
		})
	}
}

// largeScope adds ways to write large arguments to the scope of the probes.
func largeScope() *hcl.EvalContext {
	context := scope(dialect.Newest(dialect.OpenTofu), "/", nil)
	whole := func(v cty.Value) int {
		n, _ := v.AsBigFloat().Int64()
		return int(n)
	}
	times := param("times", cty.Number)
	context.Functions["repeat"] = fixed(cty.String, append(stringParams("text"), times), func(args []cty.Value) (cty.Value, error) {
		return cty.StringVal(strings.Repeat(args[0].AsString(), whole(args[1]))), nil
	})
	context.Functions["items"] = fixed(cty.List(cty.String), []function.Parameter{times}, func(args []cty.Value) (cty.Value, error) {
		items := make([]cty.Value, whole(args[0]))
		for i := range items {
			items[i] = cty.StringVal(fmt.Sprint("item", i))
		}
		return cty.ListVal(items), nil
	})
	aliases := []byte("a0: &a0 [x]\n")
	for i := range 30 {
		aliases = fmt.Appendf(aliases, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	bomb, _ := gzipBase64(strings.Repeat("a", maxBytes+1))
	context.Variables["aliases"], context.Variables["bomb"] = cty.StringVal(string(aliases)), cty.StringVal(bomb)
	return context
}
