package rules

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// A call may set only the variables that its module declares, and must set those with no default.
var _ = register(Rule{
	Titles: map[diag.Code]string{diag.MismatchedCall: "A module call sets an argument that its module lacks, or leaves out a required one"},
	Sites:  mismatchedCalls,
	Demand: staticDemand,
})

// newerMetaArguments are arguments of a call that set no variable on some engines.
var newerMetaArguments = []string{"ignore_nested_deprecations", "lifecycle"}

func mismatchedCalls(p *Pass, node *graph.Node) []*plan.Site {
	var sites []*plan.Site
	refuse := func(call *config.Block, path string, at hcl.Range, why string) {
		site := siteAround(node, call, path, at)
		site.Refusal = &eval.Outcome{Problem: value.MismatchedCall, Sink: at, Why: call.Address + " " + why}
		sites = append(sites, site)
	}
	for _, call := range node.Module.Blocks {
		if call.Kind != config.Call || !p.wants(call) || p.OnlyReached {
			continue
		}
		module := node.Child(call).Module
		if module == nil || len(module.Problems) > 0 {
			continue
		}
		for name, argument := range call.Body.Attributes {
			if module.Variables[name] == nil && !slices.Contains(newerMetaArguments, name) {
				refuse(call, name, argument.NameRange, "has no variable "+name)
			}
		}
		for _, name := range unsetVariables(call, module) {
			refuse(call, name, call.Header, "needs a value for its variable "+name)
		}
	}
	slices.SortStableFunc(sites, func(a, b *plan.Site) int { return a.Argument.Range().Start.Byte - b.Argument.Range().Start.Byte })
	return sites
}

// unsetVariables lists the required variables that a call leaves out, sorted.
func unsetVariables(call *config.Block, module *config.Module) []string {
	var names []string
	for name, variable := range module.Variables {
		if variable.Default == nil && call.Body.Attributes[name] == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
