package workspace

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/funcs"
)

// TestSafeFixesKeepWhatPlannedBefore makes random roots, and evaluates each with and without every safe
// fix, under many inputs. Stock HCL is the judge, so the analyser does not vouch for itself.
func TestSafeFixesKeepWhatPlannedBefore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	tried := map[string]int{}
	for range 400 {
		text := expand(random, sampleRoot, 0)
		engine := []string{newest, "terraform-1.11.2"}[random.IntN(2)]
		o := newTree(t, "-- app/main.tf --\n"+text).offers("app", engine)
		for _, finding := range o.findings() {
			for _, offered := range o.snapshot.WithFixes(t.Context(), o.root, finding).Fixes {
				if !offered.Safe {
					continue
				}
				tried[offered.ID]++
				fixed := o
				fixed.snapshot = must(o.snapshot.WithEdits(offered.Edits))
				before, after := newStockPlan(text, engine), newStockPlan(fixed.text("app/main.tf"), engine)
				for range 60 {
					inputs := map[string]cty.Value{}
					for _, name := range slices.Sorted(maps.Keys(sampleInputs)) {
						inputs[name] = sampleInputs[name][random.IntN(len(sampleInputs[name]))]
					}
					was, now := before.result(inputs), after.result(inputs)
					// An unknown can hide an error until apply, and no fix that makes it known can keep that so.
					applied := maps.Clone(inputs)
					applied["pet"] = sampleInputs["pet"][1]
					if was != "" && was != now && before.result(applied) != "" {
						t.Errorf("%s on %s:\n%s\nwith %#v\nplanned %s\nand now %q", offered.Title, engine, o.diff(offered), inputs,
							was, now)
						break
					}
				}
			}
		}
	}
	for _, id := range []string{"assert-not-null", "convert-type", "guard-null", "short-circuit", "try-to-lookup",
		"use-known-value"} {
		if tried[id] < 3 {
			t.Errorf("too few safe %s fixes were tried: %v", id, tried)
		}
	}
}

const sampleRoot = `terraform {
  required_version = ">= 1.0"
}
variable "on" {
  type    = bool
  default = <FLAG>
}
variable "sure" {
  default  = false
  type     = bool
  nullable = false
}
variable "acl" {
  type    = object({ on = bool })
  default = <ACL>
}
variable "names" {
  type    = list(string)
  default = <NAMES>
}
variable "name" {
  type    = string
  default = null
}
resource "random_pet" "a" {}
resource "random_pet" "some" {
  count = var.sure ? 0 : 1
}
locals {
  text = <TEXT>
  test = <TEST>
  list = <LIST>
}
resource "terraform_data" "site" {
  <SITE>
}
`

var sampleGrammar = map[string][]string{
	"FLAG":  {"true", "false", "null"},
	"ACL":   {"null", "{ on = false }", "{ on = true }"},
	"NAMES": {"null", `["a"]`, `["a", null]`},
	"TEXT": {
		"random_pet.a.id", "var.name", "(<TERM> ? random_pet.a.id : null)", `(var.sure ? "" : random_pet.a.id)`,
		"one(random_pet.some[*].id)", "try(random_pet.some[0].id, null)", `join("", random_pet.some[*].id)`,
		"random_pet.a.prefix",
	},
	"TERM": {"var.on", "!var.on", "var.sure", "var.acl != null", "var.acl.on", `var.name == "a"`},
	"TEST": {
		"<TERM>", "<TEXT> != null", `<TEXT> != ""`, "<TEXT> == null", "<TEST> && <TEST>", "<TEST> || <TEST>", "<TEST> && <TERM>",
		`(var.acl != null ? random_pet.a.id != "" : false)`, "can(random_pet.some[0])", "length(<LIST>) > 0",
	},
	"LIST": {
		"var.names", "[<TEXT>, <TEXT>]", `compact([<TEXT>, "b", <TEXT>])`, "compact(concat(var.names, [<TEXT>]))",
		`sort([<TEXT>, "b"])`,
		"distinct(<LIST>)", "tolist(var.names)", "(<TERM> ? <LIST> : null)", "try(var.names, [])",
	},
	"SITE": {
		"count = <TEST> ? 1 : 0", "count = local.test && <TERM> ? 1 : 0", "count = local.text != null ? 1 : 0",
		"count = length(<LIST>)",
		"count = length(local.list)", "count = <TEST>", "count = <TERM> ? 1 : null", "count = length(try(local.list, []))",
		`count = <TERM> && <TEXT> != "" ? 1 : 0`, `count = <TEXT> != "" && <TERM> ? 1 : 0`, `count = <TERM> || <TERM> ? 0 : 1`,
		`count = (var.acl != null ? <TEXT> != "" : false) && <TERM> ? 1 : 0`, `count = var.sure && <TEXT> != "" ? 1 : 0`,
		`count = random_pet.a.id != "" && <TERM> ? 1 : 0`, "count = var.acl != null && <TERM> ? 1 : 0",
		"for_each = toset(<LIST>)", "for_each = <LIST>", `for_each = <TERM> ? { a = 1, b = "x" } : null`,
	},
}

var sampleSymbol = regexp.MustCompile(`<[A-Z]+>`)

func expand(random *rand.Rand, text string, depth int) string {
	return sampleSymbol.ReplaceAllStringFunc(text, func(symbol string) string {
		choices := sampleGrammar[strings.Trim(symbol, "<>")]
		if depth > 3 {
			choices = choices[:1]
		}
		return expand(random, choices[random.IntN(len(choices))], depth+1)
	})
}

// sampleInputs has values for the variables, and for pet: the attributes of a random_pet, new or applied.
var sampleInputs = map[string][]cty.Value{
	"on":   {cty.True, cty.False, cty.NullVal(cty.Bool)},
	"sure": {cty.True, cty.False},
	"name": {cty.StringVal("a"), cty.StringVal(""), cty.NullVal(cty.String)},
	"acl": {
		cty.ObjectVal(map[string]cty.Value{"on": cty.True}), cty.ObjectVal(map[string]cty.Value{"on": cty.False}),
		cty.ObjectVal(map[string]cty.Value{"on": cty.NullVal(cty.Bool)}),
		cty.NullVal(cty.Object(map[string]cty.Type{"on": cty.Bool})),
	},
	"names": {
		cty.ListValEmpty(cty.String), cty.NullVal(cty.List(cty.String)),
		cty.ListVal([]cty.Value{cty.StringVal("b"), cty.StringVal(""), cty.StringVal("b")}),
	},
	"pet": {
		cty.ObjectVal(map[string]cty.Value{"id": cty.UnknownVal(cty.String), "prefix": cty.NullVal(cty.String)}),
		cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal("b"), "prefix": cty.NullVal(cty.String)}),
	},
}

// stockPlan evaluates a sampleRoot with nothing but HCL and the engine's functions.
type stockPlan struct {
	locals    hclsyntax.Attributes
	site      hclsyntax.Attributes
	functions map[string]function.Function
}

func newStockPlan(text, engineName string) stockPlan {
	engine := must(dialect.Parse(engineName))
	file, _ := hclsyntax.ParseConfig([]byte(text), "main.tf", hcl.InitialPos)
	body := file.Body.(*hclsyntax.Body)
	last := len(body.Blocks) - 1
	plan := stockPlan{body.Blocks[last-1].Body.Attributes, body.Blocks[last].Body.Attributes,
		map[string]function.Function{"try": tryfunc.TryFunc, "can": tryfunc.CanFunc}}
	table := funcs.NewTable(engine, "", nil)
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			if f, found := table.Lookup(e.Name); found {
				plan.functions[e.Name] = function.New(&function.Spec{
					VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowUnknown: true, AllowDynamicType: true, AllowNull: true, AllowMarked: true},
					Type:     function.StaticReturnType(cty.DynamicPseudoType),
					Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f.Call(slices.Clone(args)) },
				})
			}
		case *hclsyntax.BinaryOpExpr:
			if !engine.Rules().ShortCircuit {
				e.Op = &hclsyntax.Operation{Impl: e.Op.Impl, Type: e.Op.Type}
			}
		}
		return nil
	})
	return plan
}

// result describes the instances and what else can be read, or is empty if the plan fails.
func (p stockPlan) result(inputs map[string]cty.Value) string {
	some := cty.EmptyTupleVal
	if inputs["sure"].False() {
		some = cty.TupleVal([]cty.Value{inputs["pet"]})
	}
	scope := &hcl.EvalContext{Functions: p.functions, Variables: map[string]cty.Value{
		"var": cty.ObjectVal(inputs), "random_pet": cty.ObjectVal(map[string]cty.Value{"a": inputs["pet"], "some": some}),
	}}
	locals := map[string]cty.Value{}
	for name, local := range p.locals {
		v, diagnostics := local.Expr.Value(scope)
		if diagnostics.HasErrors() {
			return ""
		}
		locals[name] = v
	}
	scope.Variables["local"] = cty.ObjectVal(locals)
	instances := p.instances(scope)
	// Once everything exists, a fix must leave each local as it was too.
	if instances != "" && inputs["pet"].IsWhollyKnown() {
		return fmt.Sprintf("%s with %s", instances, must(stdlib.JSONEncode(scope.Variables["local"])).AsString())
	}
	return instances
}

func (p stockPlan) instances(scope *hcl.EvalContext) string {
	if count := p.site["count"]; count != nil {
		v, diagnostics := count.Expr.Value(scope)
		if v, err := convert.Convert(v, cty.Number); err == nil && !diagnostics.HasErrors() && v.IsKnown() && !v.IsNull() {
			return v.GoString()
		}
		return ""
	}
	v, diagnostics := p.site["for_each"].Expr.Value(scope)
	ty := v.Type()
	switch {
	case diagnostics.HasErrors() || !v.IsWhollyKnown() || v.IsNull() ||
		!ty.IsSetType() && !ty.IsMapType() && !ty.IsObjectType():
		return ""
	case v.LengthInt() == 0:
		return "none"
	case ty.IsSetType() && slices.ContainsFunc(v.AsValueSlice(), cty.Value.IsNull):
		return ""
	}
	return v.GoString()
}
