package funcs

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

// unknowns has an example of the type of each unknown value that a probe can name.
var unknowns = map[string]cty.Value{
	"s":   cty.StringVal("x"),
	"n":   cty.Zero,
	"b":   cty.True,
	"l":   cty.ListVal([]cty.Value{cty.StringVal("x")}),
	"m":   cty.MapVal(map[string]cty.Value{"a": cty.StringVal("x")}),
	"o":   cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal("x")}),
	"t":   cty.TupleVal([]cty.Value{cty.StringVal("x"), cty.StringVal("y")}),
	"set": cty.SetVal([]cty.Value{cty.StringVal("x")}),
	"d":   cty.DynamicVal,
}

var placeholder = regexp.MustCompile(`\b_\b`)

// loadProbes expands testdata/probes.txt into expressions.
func loadProbes(t *testing.T) []string {
	t.Helper()
	var pool, probes []string
	for _, line := range readLines(t, "testdata/probes.txt") {
		keyword, rest, _ := strings.Cut(line, " ")
		switch {
		case keyword == "any":
			pool = append(pool, rest)
		case keyword == "vary":
			probes = append(probes, vary(t, rest)...)
		case placeholder.MatchString(line):
			for _, value := range pool {
				probes = append(probes, placeholder.ReplaceAllLiteralString(line, value))
			}
		default:
			probes = append(probes, line)
		}
	}
	slices.Sort(probes)
	return slices.Compact(probes)
}

func vary(t *testing.T, source string) []string {
	t.Helper()
	call := parse(t, source).(*hclsyntax.FunctionCallExpr)
	var written, unknown []string
	for _, arg := range call.Args {
		text := string(arg.Range().SliceBytes([]byte(source)))
		name := "u.n"
		switch {
		case strings.HasPrefix(text, `"`):
			name = "u.s"
		case strings.HasPrefix(text, "["):
			name = "u.l"
		case strings.Contains(text, "{"):
			name = "u.m"
		}
		written, unknown = append(written, text), append(unknown, name)
	}
	probes := []string{source}
	with := func(args []string, i int, arg string) string {
		return call.Name + "(" + strings.Join(slices.Replace(slices.Clone(args), i, i+1, arg), ", ") + ")"
	}
	for i, arg := range written {
		variants := []string{unknown[i], "u.d", "null", "sensitive(" + arg + ")", "sensitive(" + unknown[i] + ")", "sensitive(u.d)"}
		if unknown[i] == "u.s" {
			variants = append(variants, `"p-${u.s}"`)
		}
		for _, variant := range variants {
			probes = append(probes, with(written, i, variant))
		}
		// A plan cannot hold an ephemeral value, so it shows as null.
		probes = append(probes, "ephemeralasnull("+with(written, i, "u.e ? "+arg+" : "+arg)+")")
		if len(written) > 1 {
			probes = append(probes, with(unknown, i, "sensitive("+arg+")"))
		}
	}
	return probes
}

func readLines(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	return slices.DeleteFunc(lines, func(line string) bool { return line[0] == '#' })
}

func parse(t testing.TB, source string) hclsyntax.Expression {
	t.Helper()
	expression, diagnostics := hclsyntax.ParseExpression([]byte(source), "probe", hcl.InitialPos)
	if diagnostics.HasErrors() {
		t.Fatalf("%s: %s", source, diagnostics)
	}
	return expression
}

// scope has the engine's functions and the values that probes name. It strips refinements
// around each call on an engine that has none, as the evaluator does.
func scope(engine dialect.Engine, dir string, files Files) *hcl.EvalContext {
	named := map[string]cty.Value{"e": cty.True.Mark(Ephemeral)}
	for name, example := range unknowns {
		named[name] = cty.UnknownVal(example.Type())
	}
	table := NewTable(engine, dir, files)
	functions := map[string]function.Function{}
	for _, name := range Names(engine) {
		for _, name := range []string{name, corePrefix + name} {
			f, ok := table.Lookup(name)
			if !ok {
				continue
			}
			// HCL must leave the conversions to Call. It knows the type argument of convert by its parameter.
			spec := respecify(f.impl, func(p *function.Parameter) {
				if !p.Type.IsCapsuleType() {
					p.Type = cty.DynamicPseudoType
				}
			})
			functions[name] = around(function.New(spec), func(args []cty.Value) (cty.Value, error) {
				if !refinements.in(engine) {
					args = unrefined(cty.TupleVal(args)).AsValueSlice()
				}
				return f.Call(slices.Clone(args))
			})
		}
	}
	return &hcl.EvalContext{Variables: map[string]cty.Value{"u": cty.ObjectVal(named)}, Functions: functions}
}

func unrefined(v cty.Value) cty.Value {
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if !part.IsKnown() {
			part = cty.UnknownVal(part.Type()).WithSameMarks(part)
		}
		return part, nil
	})
	return v
}

// describe writes all that can be observed of a value: ! is sensitive, ? is unknown, and + is not null.
func describe(v cty.Value) string {
	if v.HasMark(Sensitive) {
		// A plan does not keep the marks inside a sensitive value.
		v, _ = v.UnmarkDeep()
		return "!" + describe(v)
	}
	ty := v.Type()
	switch v = bare(v); {
	case !v.IsKnown():
		return "?" + typeexpr.TypeString(ty) + describeRange(v.Range())
	case v.IsNull():
		return "null:" + typeexpr.TypeString(ty)
	case ty == cty.String:
		return fmt.Sprintf("%q", v.AsString())
	case ty == cty.Number:
		return v.AsBigFloat().Text('g', 15)
	case ty == cty.Bool:
		return fmt.Sprint(v.True())
	}
	var parts []string
	for key, element := range v.Elements() {
		if isSequence(ty) {
			parts = append(parts, describe(element))
		} else {
			parts = append(parts, key.AsString()+"="+describe(element))
		}
	}
	switch inside := strings.Join(parts, ","); {
	case ty.IsObjectType():
		return "{" + inside + "}"
	case ty.IsTupleType():
		return "[" + inside + "]"
	default:
		return typeexpr.TypeString(ty) + "[" + inside + "]"
	}
}

func describeRange(r cty.ValueRange) string {
	var text string
	if r.DefinitelyNotNull() {
		text = "+"
	}
	switch ty := r.TypeConstraint(); {
	case ty == cty.String && r.StringPrefix() != "":
		text += fmt.Sprintf(" from %q", r.StringPrefix())
	case ty == cty.Number:
		if bound, inclusive := r.NumberLowerBound(); !bound.AsBigFloat().IsInf() {
			text += map[bool]string{false: " >", true: " >="}[inclusive] + describe(bound)
		}
		if bound, inclusive := r.NumberUpperBound(); !bound.AsBigFloat().IsInf() {
			text += map[bool]string{false: " <", true: " <="}[inclusive] + describe(bound)
		}
	case ty.IsCollectionType():
		if r.LengthLowerBound() > 0 {
			text += fmt.Sprint(" >=", r.LengthLowerBound())
		}
		if r.LengthUpperBound() < math.MaxInt {
			text += fmt.Sprint(" <=", r.LengthUpperBound())
		}
	}
	return text
}
