// Package rules has the checks, one in each file. A rule names its codes, the sites that it asks
// for and its demand on them; judging, replay and wording are shared.
package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/config"
)

// Rule is one kind of check. It has a Demand and Sites, or else Codes and either Input or Check.
type Rule struct {
	// Demand is what the engine asks at each of the rule's sites.
	Demand *plan.Demand
	// Sites lists those of one module. The caller fills in their Demand.
	Sites func(p *plan.Plan, node *eval.Node) []*plan.Site

	// Input looks at one variable of a reusable module, given the sites that it has a say in.
	Input func(*search.Prober, *config.Variable) []diag.Finding
	// Check looks at the root as a whole, once its sites have been judged. It runs after every edit.
	Check func(*Pass)
	Codes []diag.Code
}

// all is in the order of the rules' file names.
var all []*Rule

func register(rule Rule) *Rule {
	all = append(all, &rule)
	return &rule
}

// All lists the rules.
func All() []*Rule { return all }

// Pass is what a Check is given.
type Pass struct {
	*plan.Plan
	// Modules lists each module of the call tree once.
	Modules []*config.Module
	// Verdicts has those that were not kept from an earlier analysis.
	Verdicts []*plan.Verdict
	Report   func(diag.Finding)
}
