package eval

import (
	"fmt"
	"math"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
)

// Work is counted in steps, not seconds, so that a result does not depend on the machine.
const (
	// maxSiteSteps bounds one evaluation of a declaration or an argument, without what it refers to.
	// maxRepeatedSteps bounds them over all instances of its module.
	maxSiteSteps     = 600_000
	maxRepeatedSteps = 3_000_000
	// unmetered is the budget outside any declaration, where only results are looked at.
	unmetered    = math.MaxInt / 2
	maxDepth     = 20_000
	maxInstances = 20_000
	maxValueSize = 250_000
	// maxAllInstances bounds the module instances of all evaluations of a root, for their memory.
	maxAllInstances = 1_000_000

	// stepsPerInstance weighs the memory of an instance against that of an expression's value.
	stepsPerInstance = 3
	// cancelInterval is the number of steps between looks at the context.
	cancelInterval = 1 << 10
)

// Limits lists the limits that were reached.
func (w *World) Limits() []*value.Gap { return w.limits }

// Steps is the work done so far. It leaves out the Validation phase, which another root may have done first.
func (w *World) Steps() int { return w.steps }

// limit records that a limit was reached, once for each file and limit.
func (w *World) limit(at hcl.Range, clause string) *value.Gap {
	gap := value.LimitGap(clause, at)
	if i := slices.IndexFunc(w.limits, func(g *value.Gap) bool { return g.Why == gap.Why && g.Range.Filename == at.Filename }); i >= 0 {
		return w.limits[i]
	}
	w.limits = append(w.limits, gap)
	return gap
}

// meter counts the steps of one declaration, over all instances of its module.
type meter struct {
	node        *graph.Node
	declaration any
}

// metered evaluates a declaration apart, on steps of its own. So its value is the same whichever
// site asks for it first, and a costly one takes nothing from the others.
func (in *Instance) metered(declaration any, evaluate func()) dependence {
	key, outer := meter{in.Node, declaration}, in.ev.budget
	granted := maxSiteSteps
	if in.ev.steps > maxRepeatedSteps-maxSiteSteps {
		granted = min(granted, maxRepeatedSteps-in.ev.spent[key])
	}
	in.ev.budget = granted
	depends := in.ev.separately(evaluate)
	if granted-in.ev.budget > CostlySteps {
		depends |= onCostly
		in.ev.inherit(onCostly)
	}
	if taken := granted - in.ev.budget; taken > maxRepeatedSteps/maxInstances {
		in.ev.spent[key] += taken // less cannot add up to the limit
	}
	in.ev.budget = outer
	return depends
}

// Spend accounts for work, and returns a gap once there is no more to spend.
func (e *Evaluator) Spend(steps int, at value.Located) *value.Gap {
	w := e.World
	if e.steps/cancelInterval != (e.steps+steps)/cancelInterval || e.steps == 0 {
		w.stopped = w.ctx.Err() != nil
	}
	e.steps += steps
	if e.Phase != Validation {
		w.steps += steps
	}
	e.budget -= steps
	switch {
	case w.stopped:
		return cancelled
	case w.instances > maxAllInstances:
		return w.limit(at.Range(), fmt.Sprintf("the call tree has more than %d module instances", maxAllInstances))
	case e.budget < 0:
		return w.limit(at.Range(), fmt.Sprintf("one expression takes more than %d steps, or %d in all its instances", maxSiteSteps, maxRepeatedSteps))
	case e.depth > maxDepth:
		return w.limit(at.Range(), fmt.Sprintf("references are nested more than %d deep", maxDepth))
	}
	return nil
}

var cancelled = &value.Gap{Reason: value.Cancelled, Why: "The analysis was cancelled."}

// bounded replaces a value that has grown too large to work with.
func (e *Evaluator) bounded(v *value.Value, at value.Located) *value.Value {
	if v.Size() > maxValueSize {
		return e.tooLarge(at)
	}
	return v
}

func (e *Evaluator) tooLarge(at value.Located) *value.Value {
	return value.NewUnsure(e.World.limit(at.Range(), fmt.Sprintf("a value is larger than about %d elements", maxValueSize)))
}
