package eval

import (
	"fmt"
	"slices"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Scenario is the set of assumptions that one evaluation runs under.
type Scenario struct {
	Engine dialect.Engine
	Phase  Phase
	// Unseen, if set, picks the root variables that something we cannot see may set. They are opaque.
	Unseen func(*config.Variable) bool
	// Bindings gives values to inputs that would be opaque.
	Bindings []Binding
	// Compared makes opaque values record how they were worked out, so that they can be compared
	// with those of a base revision.
	Compared bool
	// Resources is called once for each evaluation. Without it a module can refer to no resource.
	Resources func(*Evaluator) Resources
}

// Phase is the moment that an evaluation stands for.
type Phase uint8

// The phases.
const (
	// Plan is the plan itself.
	Plan Phase = iota
	// Validation is the pass that starts every plan. It looks at each block once, whatever its count,
	// and every variable and resource is unknown.
	Validation
	// Applied is a base revision after its apply: even timestamp() has a value, though an opaque one.
	Applied
	// Sample asks only what a value is if it has one: var.map["a"] is an element, and never an error.
	Sample
)

// Resources says what the plan holds for resources, data sources and ephemeral resources.
type Resources interface {
	// Object returns the value of one instance of such a block.
	Object(block *Expansion, i int) *value.Value
}

// Evaluator evaluates one scenario, and remembers every result for as long as it lives.
type Evaluator struct {
	Scenario
	World *World
	Rules dialect.Rules
	Root  *Instance

	functions *funcs.Table
	resources Resources
	instances map[*graph.Node][]*Instance
	// narrower has the replays that started from this evaluation since the step keptSince.
	narrower  []*Evaluator
	keptSince int
	// validation is the Validation of this evaluation, and validated has that one's modules.
	validation *Evaluator
	validated  map[*graph.Node]*Instance
	// tested has the inputs and hints of a root variable's validation blocks.
	tested map[*config.Variable]value.Inputs

	// budget is the number of steps left for the present declaration, and depth the present nesting.
	budget, depth int
	// steps is all the work so far, and spent has that of the costly declarations.
	steps int
	spent map[meter]int
	// mayFail counts the operations that fail for some value of an opaque input, such as
	// var.map["a"]. If it rises within an argument of try, the next argument is possible too.
	mayFail int
	// depends is that of the present declaration, so far.
	depends dependence
}

// Evaluate starts an evaluation. No work is done until something is asked of it.
func (w *World) Evaluate(scenario Scenario) *Evaluator {
	return w.evaluate(scenario, funcs.NewTable(scenario.Engine, w.dir, w.sources))
}

func (w *World) evaluate(scenario Scenario, functions *funcs.Table) *Evaluator {
	e := &Evaluator{
		Scenario: scenario, World: w, Rules: scenario.Engine.Rules(), functions: functions,
		instances: map[*graph.Node][]*Instance{}, budget: unmetered, spent: map[meter]int{},
	}
	e.Root = &Instance{ev: e, Node: w.Root}
	if scenario.Resources != nil {
		e.resources = scenario.Resources(e)
	}
	return e
}

// Objects returns what Scenario.Resources made for this evaluation.
func (e *Evaluator) Objects() Resources { return e.resources }

// Wider returns the evaluation that this one was supposed from, or nil.
func (e *Evaluator) Wider() *Evaluator {
	if e.Root.wider == nil {
		return nil
	}
	return e.Root.wider.ev
}

// maxKeptSteps is the work after which earlier replays are dropped, for their memory.
const maxKeptSteps = 30_000

// Narrow returns the evaluation in which one more input has a value. Replays share these.
func (e *Evaluator) Narrow(binding Binding) *Evaluator {
	if len(e.Bindings) == 0 && e.World.steps > e.keptSince+maxKeptSteps {
		e.narrower, e.keptSince = nil, e.World.steps
	}
	for _, narrower := range e.narrower {
		if narrower.Bindings[len(e.Bindings)].equal(binding) {
			return narrower
		}
	}
	narrower := e.Suppose(slices.Concat(e.Bindings, []Binding{binding}))
	e.narrower = append(e.narrower, narrower)
	return narrower
}

// Suppose starts an evaluation in which inputs have the given values, which may be unknown. It reuses only the
// values of this one that depend on no input.
func (e *Evaluator) Suppose(bindings []Binding) *Evaluator {
	scenario := e.Scenario
	scenario.Bindings = bindings
	other := e.World.evaluate(scenario, e.functions)
	other.Root.wider = e.Root
	return other
}

// Instances lists the instances of a module, among them those that stand for many or may not exist.
func (e *Evaluator) Instances(node *graph.Node) []*Instance {
	if node.Parent == nil {
		return []*Instance{e.Root}
	}
	if known, ok := e.instances[node]; ok {
		return known
	}
	parents := e.Instances(node.Parent)
	if len(parents) == 0 {
		return nil
	}
	var all []*Instance
	for _, parent := range parents {
		x := parent.Expand(node.Call)
		if len(all)+len(x.each) > maxInstances {
			e.World.overflows[node] = e.World.limit(node.Call.Header, fmt.Sprintf("the module has more than %d instances", maxInstances))
			break
		}
		for i := range x.each {
			all = append(all, x.Child(i))
		}
	}
	e.instances[node] = all
	return all
}

// Validation returns a module as the engine sees it in that Phase.
func (e *Evaluator) Validation(node *graph.Node) *Instance {
	if e.Phase != Validation {
		if e.validation == nil {
			e.validation = e.World.evaluate(Scenario{Engine: e.Engine, Phase: Validation}, e.functions)
			e.validation.validated = map[*graph.Node]*Instance{}
		}
		e = e.validation
	}
	if e.validated[node] == nil {
		e.validated[node] = &Instance{ev: e, Node: node}
	}
	return e.validated[node]
}
