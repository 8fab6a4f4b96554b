package rules

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// The refusals of a value that the engine needs before it plans: a module's source or version, or
// an argument of the backend.
const (
	UnknownStaticValue   diag.Code = "unknown-static-value"
	NullStaticValue      diag.Code = "null-static-value"
	SensitiveStaticValue diag.Code = "sensitive-static-value"
)

const staticAdvice = "Work it out from variables and locals alone, and pass what is computed to a later root."

var _ = register(Rule{
	Titles: map[diag.Code]string{
		UnknownStaticValue:   "A value that is needed before the plan depends on a resource",
		NullStaticValue:      "A value that is needed before the plan is null, or a null breaks it",
		SensitiveStaticValue: "A module's source or version is sensitive",
	},
	Sites: staticValues,
	Demand: &plan.Demand{
		Codes:  map[value.Problem]diag.Code{value.UnknownValue: UnknownStaticValue, value.NullValue: NullStaticValue, value.SensitiveValue: SensitiveStaticValue},
		Judge:  judgeStaticValue,
		Advice: map[value.Problem]string{value.UnknownValue: staticAdvice, value.SensitiveValue: "Keep credentials out of the source, and give them to git or the registry instead."},
	},
})

func staticValues(p *Pass, node *graph.Node) []*plan.Site {
	if !p.Engine.Rules().StaticValues {
		return nil
	}
	var sites []*plan.Site
	for _, at := range config.Derived(node.Module, findStaticValues) {
		if at.Block.Kind == config.Call || node.Parent == nil && p.Engine.Product == dialect.OpenTofu {
			sites = append(sites, siteOf(node, at.Block, at.Argument))
		}
	}
	return sites
}

// staticArguments are the sources, versions and backend arguments of a module that are not plain text.
type staticArguments []config.Position

func findStaticValues(module *config.Module) (found staticArguments) {
	add := func(block *config.Block, argument *hclsyntax.Attribute) {
		if argument != nil && !config.IsLiteral(argument.Expr) {
			found = append(found, config.Position{Block: block, Argument: argument})
		}
	}
	for _, block := range module.Blocks {
		if block.Kind != config.Call || block.Broken {
			continue
		}
		if block.SourceExpr != nil && !config.IsLiteral(block.SourceExpr) {
			add(block, config.ArgumentOf("source", block.SourceExpr))
		}
		if block.Version == "" {
			add(block, block.Syntax.Body.Attributes["version"])
		}
	}
	for _, block := range module.Standalone {
		if block.Kind == config.BackendBlock {
			for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
				add(block, block.Body.Attributes[name])
			}
		}
	}
	return found
}

func judgeStaticValue(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	if outcomes := notStatic(site.Node, site.Argument.Expr); outcomes != nil {
		last := len(outcomes) - 1
		if in.Evaluator().Engine.Product == dialect.Terraform {
			return outcomes[last:] // it reports only the argument (module-source-local)
		}
		if site.Block.Kind == config.BackendBlock && !outcomes[0].Sink.Overlaps(site.Argument.Range()) {
			outcomes[last].Sink = site.Block.Header // backend-resource
		}
		return outcomes
	}
	// The engine needs the value whether or not the call has instances.
	outcome := judgeValue(in.Evaluate(site.Argument.Expr), site.Argument.Expr, func(v *value.Value) *eval.Outcome {
		switch {
		case v.IsNull() && site.Path == "source":
			return eval.Refuse(value.NullValue, v, "")
		case v.Is(value.Sensitive) && site.Block.Kind == config.Call:
			return eval.Refuse(value.SensitiveValue, v, "the engine records it in plain text")
		}
		return &eval.Outcome{}
	})
	outcome.Static = true
	return []*eval.Outcome{outcome}
}
