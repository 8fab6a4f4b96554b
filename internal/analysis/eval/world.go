// Package eval evaluates a module tree as a plan would, on demand: it starts at a count or
// for_each and works out only what that needs.
package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Sources finds called modules and the files that functions read.
type Sources interface {
	funcs.Files
	Callee(caller *config.Module, call *config.Block, key string) (*config.Module, error)
}

// World is what all evaluations of one root share. It is not safe for concurrent use.
type World struct {
	Root *Node

	ctx       context.Context
	sources   Sources
	providers provider.Catalog
	values    map[string]config.Assignment
	workspace string

	inputs    map[string]*value.Input
	edges     map[vertex][]vertex
	documents map[document]outcomeOfCall
	templates map[[2]string]hclsyntax.Expression
	indexes   []*repetition
	limits    []*value.Gap
	nodes     int
	steps     int
	stopped   bool
}

// NewWorld prepares the evaluation of a root. A later entry of values wins, and an empty
// workspace is one that is out of sight.
func NewWorld(ctx context.Context, root *config.Module, sources Sources, providers provider.Catalog,
	values []config.Assignment, workspace string,
) *World {
	w := &World{
		ctx: ctx, sources: sources, providers: providers, workspace: workspace,
		values: map[string]config.Assignment{}, inputs: map[string]*value.Input{}, edges: map[vertex][]vertex{},
		documents: map[document]outcomeOfCall{}, templates: map[[2]string]hclsyntax.Expression{},
	}
	for _, assignment := range values {
		w.values[assignment.Name] = assignment
	}
	w.Root = &Node{Module: root, world: w}
	return w
}

// Node is a module at one place in the call tree, whatever its number of instances.
type Node struct {
	Parent *Node
	// Call is the block in Parent that calls it.
	Call *config.Block
	// Key joins the names of the calls from the root with dots.
	Key string
	// Module is nil when it cannot be loaded; Gap then says why.
	Module *config.Module
	Gap    *value.Gap

	world       *World
	depth       int
	children    map[*config.Block]*Node
	outputNames []string
	// overflow is set once the module has more instances than are looked at.
	overflow *value.Gap
	// defaults holds the variables' converted defaults, which all instances and scenarios share.
	defaults map[*config.Variable]*value.Value
}

// Child returns the node that a call leads to.
func (n *Node) Child(call *config.Block) *Node {
	if child, ok := n.children[call]; ok {
		return child
	}
	child := &Node{Parent: n, Call: call, Key: call.Name, world: n.world, depth: n.depth + 1}
	if n.Parent != nil {
		child.Key = n.Key + "." + call.Name
	}
	child.Module, child.Gap = child.load()
	if n.children == nil {
		n.children = map[*config.Block]*Node{}
	}
	n.children[call] = child
	return child
}

func (n *Node) load() (*config.Module, *value.Gap) {
	call, w := n.Call, n.world
	w.nodes++
	switch {
	case call.Broken:
		return nil, brokenGap(call.Address, call.Header)
	case n.depth > maxCallDepth:
		return nil, w.limit(call.Header, "calls are nested more than %d deep", maxCallDepth)
	case w.nodes > maxNodes:
		return nil, w.limit(w.Root.firstCallTo(n).Header, "the call tree has more than %d modules", maxNodes)
	}
	module, err := w.sources.Callee(n.Parent.Module, call, n.Key)
	if err != nil {
		detail := fmt.Sprintf("%s was not analysed: %s.", call.Address, strings.TrimSuffix(err.Error(), "."))
		return nil, &value.Gap{Reason: ReasonNotInstalled, Detail: detail, Range: call.Header}
	}
	for outer := n.Parent; outer != nil; outer = outer.Parent {
		if outer.Module.Dir == module.Dir {
			detail := call.Address + " was not analysed: it calls a module that it is itself part of. Break the cycle."
			return nil, &value.Gap{Reason: "module cycle", Detail: detail, Range: call.Header}
		}
	}
	return module, nil
}

// firstCallTo returns the call in n through which a descendant is reached.
func (n *Node) firstCallTo(descendant *Node) *config.Block {
	for descendant.Parent != n {
		descendant = descendant.Parent
	}
	return descendant.Call
}

// Address is the node's module.a.module.b, which is empty for the root.
func (n *Node) Address() string {
	if n.Parent == nil {
		return ""
	}
	return "module." + strings.ReplaceAll(n.Key, ".", ".module.")
}

// Overflow returns a gap if Instances leaves out some of the module's instances.
func (n *Node) Overflow() *value.Gap {
	if n.overflow != nil || n.Parent == nil {
		return n.overflow
	}
	return n.Parent.Overflow()
}

// Walk visits the node and all below it, also those that cannot be loaded.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	if n.Module == nil {
		return
	}
	for _, block := range n.Module.Blocks {
		if block.Kind == config.Call {
			n.Child(block).Walk(visit)
		}
	}
}

// Qualify puts a module's address before that of something in it.
func Qualify(module, local string) string {
	if module == "" {
		return local
	}
	return module + "." + local
}

// Scenario is the set of assumptions that one evaluation runs under.
type Scenario struct {
	Engine dialect.Engine
	// State is nil when nothing exists yet.
	State *config.State
	// OpenVariables makes a root variable's default one possibility among others.
	OpenVariables bool
	// Bindings gives values to inputs that would be opaque.
	Bindings []Binding
}

// Evaluator evaluates one scenario, and remembers every result for as long as it lives.
type Evaluator struct {
	Scenario
	world     *World
	rules     dialect.Rules
	functions *funcs.Table
	root      *Instance

	instances   map[*Node][]*Instance
	pending     map[pendingKey]*value.Value
	narrower    []*Evaluator
	validations map[*Node]*Instance
	prior       *priorState

	// validating makes everything from outside a module unknown, as in the pass before a plan.
	validating bool
	// budget is the number of steps left for the present site, and depth the present nesting.
	budget, depth int
	// risks counts the operations that may fail for some value of an input; try watches it.
	risks int
	// delicate is raised by values and operations on which engines can disagree.
	delicate bool
}

// Evaluate starts an evaluation. No work is done until something is asked of it.
func (w *World) Evaluate(scenario Scenario) *Evaluator {
	e := &Evaluator{
		Scenario: scenario, world: w, rules: scenario.Engine.Rules(),
		functions: funcs.NewTable(scenario.Engine, w.Root.Module.Dir, w.sources),
		instances: map[*Node][]*Instance{}, pending: map[pendingKey]*value.Value{}, budget: maxSiteSteps,
	}
	e.root = &Instance{Evaluator: e, Node: w.Root}
	return e
}

// Narrow returns the evaluation in which one more input has a value. Replays share these.
func (e *Evaluator) Narrow(binding Binding) *Evaluator {
	for _, narrower := range e.narrower {
		if narrower.Bindings[len(e.Bindings)].equal(binding) {
			return narrower
		}
	}
	narrower := e.Suppose(append(slices.Clip(e.Bindings), binding))
	e.narrower = append(e.narrower, narrower)
	return narrower
}

// Suppose starts an evaluation in which inputs have any values, unknown ones too. It takes from
// this one only what no input had a say in.
func (e *Evaluator) Suppose(bindings []Binding) *Evaluator {
	scenario := e.Scenario
	scenario.Bindings = bindings
	other := e.world.Evaluate(scenario)
	other.root.wider = e.root
	return other
}

// Instances lists the instances of a module, among them those that stand for many or may not exist.
func (e *Evaluator) Instances(node *Node) []*Instance {
	if node.Parent == nil {
		return []*Instance{e.root}
	}
	if known, ok := e.instances[node]; ok {
		return known
	}
	var all []*Instance
	for _, parent := range e.Instances(node.Parent) {
		x := parent.expand(node.Call)
		if len(all)+len(x.each) > maxInstances {
			node.overflow = e.world.limit(node.Call.Header, "the module has more than %d instances", maxInstances)
			break
		}
		for i := range x.each {
			all = append(all, x.child(i))
		}
	}
	e.instances[node] = all
	return all
}

// Validation returns the module as the engine sees it before the plan, when its variables and
// resources have no values yet. That pass covers modules with no instances too.
func (e *Evaluator) Validation(node *Node) *Instance {
	if e.validations[node] == nil {
		v := &Evaluator{Scenario: Scenario{Engine: e.Engine}, world: e.world, rules: e.rules, functions: e.functions, validating: true}
		if e.validations == nil {
			e.validations = map[*Node]*Instance{}
		}
		e.validations[node] = &Instance{Evaluator: v, Node: node}
	}
	return e.validations[node]
}

// Find returns the node with a key, if it has been loaded, or nil.
func (w *World) Find(key string) *Node {
	node := w.Root
	for name := range strings.SplitSeq(key, ".") {
		if name != "" && node != nil && node.Module != nil {
			node = node.children[node.Module.ByAddress["module."+name]]
		}
	}
	return node
}
