package plan

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Site is one place where the engine demands something of a value: a block, an argument path and a demand.
type Site struct {
	graph.Place
	// Path leads from the block to Argument, such as count or ingress.for_each.
	Path     string
	Argument *hclsyntax.Attribute
	Demand   *Demand
	// Around has the dynamic blocks that Argument is in, and Role says what it is for.
	Around []*hclsyntax.Block
	Role   config.Role
	// Refusal is set for a site that fails whatever any value is, such as a cycle.
	Refusal *eval.Outcome
}

// SiteAt returns the site at a position in a module.
func SiteAt(node *graph.Node, at config.Position) *Site {
	return &Site{Place: PlaceAt(node, at), Path: at.Path, Argument: at.Argument, Around: at.Around, Role: at.Role}
}

// PlaceAt returns the block of a position, narrowed to one input if it is a call.
func PlaceAt(node *graph.Node, at config.Position) graph.Place {
	place := graph.Place{Node: node, Block: at.Block}
	if at.Block.Kind == config.Call && at.Block.Body.Attributes[at.Path] == at.Argument {
		place.Input = at.Path
	}
	return place
}

// Each judges the site in each scope that one instance of its module gives it. It returns the first
// certain refusal at each sink, those that are only suspected, and one outcome for all the rest.
// With no scope it has none.
func (s *Site) Each(in *eval.Instance, judge func(*eval.Scope) []*eval.Outcome) []*eval.Outcome {
	if !eval.CanReplay(in.Existence()) {
		return nil
	}
	passed, reached := eval.Outcome{}, false
	var refused []*eval.Outcome
	deciding := in.At(eval.Context{Block: s.Block, Dynamics: s.Around}, s.Argument.Expr, func(scope *eval.Scope) {
		if !eval.CanReplay(scope.Existence) || s.isBehindFailedPrecondition(in, scope) {
			return
		}
		reached = true
		for _, outcome := range judge(scope) {
			passed.Inputs, passed.VersionDependent = passed.Inputs.Union(outcome.Inputs), passed.VersionDependent || outcome.VersionDependent
			passed.NotReached = passed.NotReached || outcome.NotReached
			if outcome.Problem != "" && !slices.ContainsFunc(refused, outcome.Repeats) {
				outcome.Existence, outcome.Key, outcome.Costly = scope.Existence, scope.Key(), scope.WasCostly()
				refused = append(refused, outcome)
			}
		}
		passed.VersionDependent = passed.VersionDependent || scope.ShortCircuited()
	})
	passed.Inputs = deciding.Union(passed.Inputs)
	if !reached && passed.Inputs == nil {
		return nil
	}
	return append(refused, &eval.Outcome{Inputs: passed.Inputs, VersionDependent: passed.VersionDependent, NotReached: passed.NotReached})
}

// isBehindFailedPrecondition reports whether the plan certainly stops before it gets to the site.
func (s *Site) isBehindFailedPrecondition(in *eval.Instance, scope *eval.Scope) bool {
	if s.Role == config.Test || s.Role == config.ErrorMessage || in.Evaluator().Phase == eval.Validation {
		return false
	}
	return slices.ContainsFunc(s.Block.Conditions, func(condition config.Condition) bool {
		if !condition.Before {
			return false
		}
		v := scope.Value(condition.Test)
		return v.Kind == value.Failed || v.IsNull() || v.IsKnown(cty.Bool) && !v.IsTrue()
	})
}

// SiteID tells a site from the others of its module, and survives edits elsewhere.
type SiteID struct {
	Block, Path string
	Demand      *Demand
}

// ID returns the site's identity.
func (s *Site) ID() SiteID { return SiteID{s.Block.Address, s.Path, s.Demand} }

// Address names the site's block, without instance keys.
func (s *Site) Address() string { return addrs.Qualify(s.Node.Address(), s.Block.Address) }

// Demand is what the engine asks of an argument.
type Demand struct {
	// Codes has a code for each refusal of the argument's value. See Code for the other problems.
	Codes map[value.Problem]diag.Code
	// Heading is the engine's name for those refusals, if it has just one.
	Heading string
	// Judge says what the engine makes of a site in one instance of its module.
	Judge func(in *eval.Instance, site *Site) []*eval.Outcome
	// Keys means that the argument's keys must be known, and not its values.
	Keys bool
	// Wants names the values that are accepted, for advice: "a map, or a set of strings".
	Wants string
	// Advice replaces the general advice for a problem.
	Advice map[value.Problem]string

	// Repeats means that the argument decides a block's instances. Only such sites are listed when
	// they pass, and probed for hints.
	Repeats bool
	// OfText means that the rule finds its sites in the text of their module, and validation judges them by
	// their own expressions. What passes there in one root need not be validated in the next.
	OfText bool
	// RecheckOnAnyResource judges the site again whenever any resource of the root changes.
	RecheckOnAnyResource bool
	// RecheckAlways judges it again after any edit. Its rule lists only the sites that may fail.
	RecheckAlways bool
}

// Verdict is all that was found out about a site.
type Verdict struct {
	Site *Site
	// Next is what the next plan makes of it.
	Next *Assessment
	// Failures come from the next plan or, if that passes, from one that differs from it.
	Failures []*Failure
	// HadProblem means that some plan refused it or was suspected to.
	HadProblem bool
}

// Code returns the code of a problem at the demand's sites.
func (d *Demand) Code(problem value.Problem) diag.Code {
	return cmp.Or(d.Codes[problem], diag.CodeOf(problem))
}
