// Package rules is the table of what the engine demands. Each rule is a row: its codes, the sites that
// it asks for and its demand on them. Judging, replay and wording are shared.
package rules

import (
	"maps"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/config"
)

// Rule is one kind of check. It has a Demand and Sites, or else an Input or a Check.
type Rule struct {
	// Titles has each code that the rule reports, with one line about it.
	Titles map[diag.Code]string

	// Demand is what the engine asks at each of the rule's sites.
	Demand *plan.Demand
	// Sites lists those of one module. They get the rule's Demand unless they name another.
	Sites func(p *Pass, node *graph.Node) []*plan.Site

	// Input looks at one variable of a reusable module, given the sites that it helps to decide.
	Input func(*search.Prober, *config.Variable) []diag.Finding
	// Check looks at the root as a whole, once its sites have been judged. It runs again after an edit that reaches any block.
	Check func(*Pass)
	// Always runs it after any edit.
	Always bool
}

// all is in the order of the rules' file names.
var all []*Rule

var titles = map[diag.Code]string{}

// register has a result so that a rule's file can call it in a declaration.
func register(rule Rule) struct{} { //nolint:unparam // see above
	all = append(all, &rule)
	maps.Copy(titles, rule.Titles)
	return struct{}{}
}

// All lists the rules.
func All() []*Rule { return all }

// Codes lists every code, sorted.
func Codes() []diag.Code { return slices.Sorted(maps.Keys(titles)) }

// Title is one line about a code.
func Title(code diag.Code) string { return titles[code] }

// Repeats reports whether a code is about an argument that decides the instances of a block.
func Repeats(code diag.Code) bool {
	return slices.ContainsFunc(all, func(rule *Rule) bool {
		_, own := rule.Titles[code]
		return own && rule.Demand != nil && rule.Demand.Repeats
	})
}

// Pass is what a rule is given.
type Pass struct {
	*plan.Plan
	// Earlier is nil unless an earlier analysis can be built on.
	Earlier Earlier
	// Only, if set, is the address of the one block whose sites are wanted. A rule may list others too.
	Only   string
	Report func(diag.Finding)
}

func (p *Pass) wants(block *config.Block) bool { return p.Only == "" || p.Only == block.Address }

// needs is false after an edit for an argument that passed before, and that the edit does not reach.
func (p *Pass) needs(place graph.Place, path string) bool {
	return p.Earlier == nil || p.Earlier.Reaches(place) || p.Earlier.SitesIn(place.Node)[place.Block.Address][path]
}

// mayNeed is false where needs is for everything in a module.
func (p *Pass) mayNeed(node *graph.Node) bool {
	return p.Earlier == nil || p.Earlier.Touches(node) || len(p.Earlier.SitesIn(node)) > 0
}

// Earlier is what an earlier analysis asked for, and what has changed since.
type Earlier interface {
	// Touches reports whether anything in a module may have changed, and Reaches whether a block may have.
	Touches(node *graph.Node) bool
	Reaches(place graph.Place) bool
	// Found returns the findings of a Check, where their text now is. It fails if some of that text
	// is gone, or if files or the order of blocks have changed.
	Found(code diag.Code) ([]diag.Finding, bool)
	// Edited lists the declarations whose own text changed.
	Edited() []graph.Vertex
	// SitesIn has the arguments of a module that failed, or were suspected to.
	SitesIn(node *graph.Node) Paths
}

// Paths is a set of argument paths for each block's address.
type Paths map[string]map[string]bool

// NewPass returns a pass over a plan, with no Report yet.
func NewPass(p *plan.Plan) *Pass { return &Pass{Plan: p} }
