package eval

// dependence says what the value of a declaration rests on, besides its inputs.
type dependence uint8

const (
	// onVersion means that the value may differ by engine version, so that older versions must be checked too.
	onVersion dependence = 1 << iota
	// onRoot means that it needs more than the text of its module: a file, a path, the workspace, or a called module.
	onRoot
	// onCostly means that it, or a declaration that it refers to, takes over CostlySteps in itself.
	onCostly
	// onShortCircuit means that an && or || of its own may hide an error which older engines raise, as in
	// var.dns != null && var.dns.enabled. It is not passed on to what refers to the declaration.
	onShortCircuit
)

// CostlySteps is the work from which one declaration counts as costly, as a loop over a large file does.
const CostlySteps = 2_000

// separately evaluates another declaration, whose errors a try around the reference to it cannot catch.
func (e *Evaluator) separately(evaluate func()) dependence {
	mayFail, outer := e.mayFail, e.depends
	e.depends = 0
	evaluate()
	own := e.depends
	e.mayFail, e.depends = mayFail, outer
	e.inherit(own)
	return own
}

// inherit notes that the present declaration refers to another.
func (e *Evaluator) inherit(other dependence) { e.depends |= other &^ onShortCircuit }

// Separately evaluates a resource's argument or action apart from the expression that asks for it.
func (e *Evaluator) Separately(evaluate func()) { e.separately(evaluate) }

// DependsOnVersion notes that another engine version may give the present declaration another value.
func (e *Evaluator) DependsOnVersion() { e.depends |= onVersion }

// ShortCircuited reports whether the argument that was just evaluated may fail on an engine whose
// && and || evaluate both operands.
func (s *Scope) ShortCircuited() bool { return s.ev.depends&onShortCircuit != 0 }

// WasCostly reports whether the argument that was just evaluated needs a costly declaration.
func (s *Scope) WasCostly() bool { return s.ev.depends&onCostly != 0 }

// HoldsInEveryRoot runs a part of the Validation phase, and reports whether its result is the same
// whichever root calls the module.
func (in *Instance) HoldsInEveryRoot(validate func()) bool {
	return in.ev.separately(validate)&onRoot == 0 && !in.ev.World.stopped && len(in.ev.World.limits) == 0
}
