package recipes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
)

// GuardNull reads a null as the default that the code has for it, or else as nothing: no elements,
// zero or false.
var GuardNull = &Recipe{
	ID:      "guard-null",
	Codes:   nullValues(),
	Advice:  "Replace the null with a default, or filter it out, before it is used.",
	Propose: guardNull,
	Rounds:  4,
}

func guardNull(p *problem.Problem) []Candidate {
	others := otherSinks(p)
	if len(others) == 0 {
		return append(guardSink(p), guardArgument(p)...)
	}
	// A guard of the count alone would leave the plan failing on the same null.
	all := guardSink(p)
	for _, sink := range others {
		other := *p
		other.Sink = sink
		guards := guardSink(&other)
		if len(all) == 0 || len(guards) == 0 {
			return guardArgument(p)
		}
		all = propose(slices.Concat(all[0].Edits, guards[0].Edits), all[0].Action,
			slices.Concat(all[0].Effects, guards[0].Effects)...)
	}
	return append(guardArgument(p), all...)
}

// otherSinks lists the other places where the variables that the null comes through make the plan fail.
// It leaves out counts and the like, which have findings of their own.
func otherSinks(p *problem.Problem) []hcl.Range {
	var sinks []hcl.Range
	for _, reference := range p.ExpressionsAt(value.Reference) {
		root := syntax.RootOf(reference)
		if root == nil {
			continue
		}
		names := syntax.NamesOf(root)
		if len(names) < 2 || names[0] != "var" && names[0] != "local" {
			continue
		}
		uses, _ := p.Uses(p.ModuleOf(reference), names[:2]...)
		for _, use := range uses {
			argument, ok := p.StatementAround(use.Range()).(*hclsyntax.Attribute)
			if !ok || p.TopBlock(use).Type == "variable" ||
				p.Parent(argument) == p.TopBlock(use) && (argument.Name == "count" || argument.Name == "for_each") {
				continue
			}
			for _, sink := range p.NullFaults(argument.Expr) {
				if sink != p.Sink && sink.Overlaps(use.Range()) && !slices.Contains(sinks, sink) {
					sinks = append(sinks, sink)
				}
			}
		}
	}
	return sinks
}

// guardArgument lets the caller pass the module's default in place of a null.
func guardArgument(p *problem.Problem) []Candidate {
	for _, hop := range slices.Backward(p.Hops) {
		module := p.ModuleIn(hop.Dir)
		if hop.Kind != value.Argument || module == nil {
			continue
		}
		variable, argument := module.Variables[hop.Name], p.ArgumentFor(module, hop.Name)
		if variable == nil || argument == nil {
			continue
		}
		fallback := emptyOf(variable.Type)
		if variable.Default != nil {
			if v, ok := syntax.Constant(variable.Default); ok && !v.IsNull() && !variable.Sensitive {
				if syntax.IsNull(argument.Expr) {
					return propose(syntax.One(p.Remove(argument.Range())), "Leave out "+variable.Name,
						"the module then uses its default in place of null")
				}
				fallback = syntax.Quoted(v)
			}
		}
		effect := "the module no longer sees a null there"
		switch passed := p.Text(argument.Expr); {
		case fallback == "":
		case syntax.IsNull(argument.Expr):
			return propose(syntax.One(syntax.Replace(argument.Expr.Range(), fallback)),
				"Pass "+syntax.Brief(fallback)+" as "+variable.Name, effect)
		case !syntax.IsOperation(argument.Expr) && !p.IsNeverNull(argument.Expr) && !strings.Contains(passed, "\n"):
			return propose(syntax.One(syntax.InsertBefore(argument.Expr.Range(), passed+" == null ? "+fallback+" : ")),
				"Pass "+syntax.Brief(fallback)+" as "+variable.Name+" when "+syntax.Brief(passed)+" is null", effect)
		}
	}
	return nil
}

// emptyOf writes a collection of some type that has no elements, or "".
func emptyOf(ty cty.Type) string {
	switch {
	case ty.IsMapType():
		return "{}"
	case ty.IsListType() || ty.IsSetType():
		return "[]"
	}
	return ""
}
