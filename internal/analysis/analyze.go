// Package analysis maps a root module to findings. It does no I/O.
package analysis

import (
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Result is all that an analysis found. It keeps no syntax tree alive.
type Result struct {
	Findings []diag.Finding
	Sites    []diag.Site
	// Steps is the work that it took.
	Steps int
}

// Analyze predicts the plan of a target. It fails only when ctx ends.
func Analyze(ctx context.Context, target *Target) (*Result, error) {
	a := newAnalyzer(ctx, target)
	a.world.Root.Walk(a.visit)
	a.reportFailures()
	a.reportUnstableValues()
	if target.Reusable {
		a.reportContracts()
	}
	for _, gap := range a.world.Limits() {
		a.skip(nil, gap.Range, gap.Detail)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	a.result.Steps = a.world.Steps()
	result := a.result // a copy, which does not point into the analyzer
	return &result, nil
}

// analyzer holds one analysis of one target.
type analyzer struct {
	*Target
	world *eval.World
	// plan is the next plan, as far as it is in sight.
	plan *eval.Evaluator
	// variants holds the evaluations that differ from plan in one respect, made when first needed.
	variants map[variant]*eval.Evaluator

	failures  []*failure
	allowance allowance
	// extraUntil is the step at which the present search for hints or unstable values ends.
	extraUntil int
	// decides lists the sites that each root variable has a say in.
	decides map[*value.Input][]eval.Place
	// unread has the sites that a file out of sight has a say in.
	unread map[eval.Place]bool
	seen   map[*config.Module]bool
	// validates has the blocks that pass validation, which does not depend on the caller.
	validates map[*config.Block]bool
	result    Result
}

type variant struct {
	engine              dialect.Engine
	stateless, defaults bool
}

func newAnalyzer(ctx context.Context, target *Target) *analyzer {
	a := &analyzer{
		Target:   target,
		world:    eval.NewWorld(ctx, target.Module, target.Sources, target.Providers, target.Values, target.Workspace),
		variants: map[variant]*eval.Evaluator{}, decides: map[*value.Input][]eval.Place{}, seen: map[*config.Module]bool{},
		validates: map[*config.Block]bool{}, unread: map[eval.Place]bool{},
	}
	a.plan = a.evaluator(variant{engine: target.Engine})
	return a
}

func (a *analyzer) evaluator(v variant) *eval.Evaluator {
	if a.variants[v] == nil {
		scenario := eval.Scenario{Engine: v.engine, OpenVariables: (a.Reusable || a.HiddenInputs) && !v.defaults}
		if !v.stateless {
			scenario.State = a.State
		}
		a.variants[v] = a.world.Evaluate(scenario)
	}
	return a.variants[v]
}

func (a *analyzer) visit(node *eval.Node) {
	if node.Module == nil {
		if !node.Gap.Limit && node.Gap.Reason != eval.ReasonBroken {
			a.skip(node.Parent, node.Gap.Range, node.Gap.Detail)
		}
		return
	}
	if !a.seen[node.Module] {
		a.seen[node.Module] = true
		for _, problem := range node.Module.Problems {
			a.skip(node, problem.Range, problem.Message)
		}
	}
	for _, block := range node.Module.Blocks {
		if !block.Broken && a.plan.Argument(block) != nil {
			a.examine(eval.Place{Node: node, Block: block})
		}
	}
}

// examine judges one site: in the next plan, and if that passes, in the plans that differ from it.
func (a *analyzer) examine(site eval.Place) {
	assessed := a.assess(a.plan, site)
	a.unread[site] = needsUnreadFile(assessed.inputs)
	for _, input := range assessed.inputs.WithArguments().Only(value.Variable) {
		if root := input.Root(); !slices.Contains(a.decides[root], site) {
			a.decides[root] = append(a.decides[root], site)
		}
	}
	failures := a.inValidation(site, assessed)
	if len(failures) == 0 {
		failures = assessed.failures
	}
	if len(failures) == 0 {
		failures = a.inNewEnvironment(site, assessed)
	}
	if len(failures) == 0 {
		failures = a.withDefaults(site, assessed)
	}
	a.result.Sites = append(a.result.Sites, a.describeSite(site, assessed, failures))
	if len(failures) == 0 && assessed.delicate {
		failures = a.onOlderEngines(site)
	}
	a.failures = append(a.failures, failures...)
}

// skip reports something that was not analysed, at a place that the user can edit. The node is the
// module that the range is in, if known.
func (a *analyzer) skip(node *eval.Node, at hcl.Range, message string) {
	if !a.Sources.Editable(at.Filename) {
		if node == nil {
			node = a.nodeOf(at.Filename)
		}
		at = a.editable(at, node)
	}
	finding := diag.Finding{Code: diag.NotAnalysed, Severity: diag.Info, Message: message, Root: a.Module.Dir, Sink: at, Range: at}
	if node != nil {
		finding.Address, finding.Calls = node.Address(), callsTo(node)
	}
	a.result.Findings = append(a.result.Findings, finding)
}

func (a *analyzer) nodeOf(path string) *eval.Node {
	found := a.world.Root
	a.world.Root.Walk(func(node *eval.Node) {
		if found == a.world.Root && fileOf(node.Module, path) != nil {
			found = node
		}
	})
	return found
}

// editable returns a range in a module, or else the nearest call to it that is the user's own.
func (a *analyzer) editable(at hcl.Range, node *eval.Node) hcl.Range {
	for ; !a.Sources.Editable(at.Filename) && node.Parent != nil; node = node.Parent {
		at = node.Call.Header
	}
	return at
}

func callsTo(node *eval.Node) []hcl.Range {
	var calls []hcl.Range
	for ; node.Parent != nil; node = node.Parent {
		calls = append(calls, node.Call.Header)
	}
	slices.Reverse(calls)
	return calls
}
