package eval

import (
	"fmt"
	"slices"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Scenario is the set of assumptions that one evaluation runs under.
type Scenario struct {
	Engine dialect.Engine
	// State or Base says what exists. With neither, nothing does.
	State *config.State
	Base  *Base
	// OpenVariables makes a root variable's default one possibility among others.
	OpenVariables bool
	// Defaults supposes that nothing out of sight sets a variable.
	Defaults bool
	// Layers, if set, allows for other variables files.
	Layers *Layers
	// Bindings gives values to inputs that would be opaque.
	Bindings []Binding
	// Identify, if set, makes the evaluation a sketch of the time after apply: it gives the value of
	// the id or ARN at an address, and all else that providers compute is opaque.
	Identify func(address string) string
}

// Layers is what other variables files may set, if they are passed along with those in sight.
type Layers struct {
	Variables map[string]bool
	// Any means that one of them cannot be read.
	Any bool
	// Expected means that the file in sight is plainly only a part of the values.
	Expected bool
}

func (l *Layers) maySet(variable string) bool { return l != nil && (l.Any || l.Variables[variable]) }

// Evaluator evaluates one scenario, and remembers every result for as long as it lives.
type Evaluator struct {
	Scenario
	world     *World
	rules     dialect.Rules
	functions *funcs.Table
	root      *Instance

	instances   map[*graph.Node][]*Instance
	pending     map[pendingKey]*value.Value
	narrower    []*Evaluator
	validations map[*graph.Node]*Instance
	// tested has the inputs and hints of a root variable's validation blocks.
	tested map[*config.Variable]value.Inputs

	// These say what exists, once existing has been asked.
	prior     prior.Prior
	groups    *prior.Groups
	inventory *prior.Inventory
	base      *Evaluator

	// applied makes this the evaluation of a base, in which every object exists and nothing is pending.
	applied bool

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
	return w.evaluate(scenario, funcs.NewTable(scenario.Engine, w.Root.Module.Dir, w.sources))
}

func (w *World) evaluate(scenario Scenario, functions *funcs.Table) *Evaluator {
	e := &Evaluator{
		Scenario: scenario, world: w, rules: scenario.Engine.Rules(), functions: functions,
		instances: map[*graph.Node][]*Instance{}, pending: map[pendingKey]*value.Value{}, budget: maxSiteSteps,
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
	other := e.world.evaluate(scenario, e.functions)
	other.root.wider = e.root
	return other
}

// Instances lists the instances of a module, among them those that stand for many or may not exist.
func (e *Evaluator) Instances(node *graph.Node) []*Instance {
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
			e.world.overflows[node] = e.world.limit(node.Call.Header, fmt.Sprintf("the module has more than %d instances", maxInstances))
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
func (e *Evaluator) Validation(node *graph.Node) *Instance {
	if e.validations[node] == nil {
		v := &Evaluator{Scenario: Scenario{Engine: e.Engine}, world: e.world, rules: e.rules, functions: e.functions, validating: true}
		if e.validations == nil {
			e.validations = map[*graph.Node]*Instance{}
		}
		e.validations[node] = &Instance{Evaluator: v, Node: node}
	}
	return e.validations[node]
}

// World returns what the evaluation shares with the others of its root.
func (e *Evaluator) World() *World { return e.world }
