package eval

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/value"
)

// Work is counted in steps, not seconds, so that a result does not depend on the machine.
const (
	maxSiteSteps = 600_000
	maxRootSteps = 3_000_000
	maxDepth     = 20_000
	maxCallDepth = 256
	maxNodes     = 20_000
	maxInstances = 20_000
	maxValueSize = 250_000

	// stepsPerInstance weighs the memory of an instance against that of an expression's value.
	stepsPerInstance = 3
	// cancelInterval is the number of steps between looks at the context.
	cancelInterval = 1 << 10
)

// Reasons that other packages tell apart.
const (
	ReasonNotInstalled = "module not available"
	ReasonBroken       = "syntax error"
	ReasonBlocked      = "hidden by another failure"
)

// Limits lists the limits that were reached.
func (w *World) Limits() []*value.Gap { return w.limits }

// Steps is the work done so far.
func (w *World) Steps() int { return w.steps }

// limit records that a limit was reached, once for each file and limit.
func (w *World) limit(at hcl.Range, format string, args ...any) *value.Gap {
	detail := "Not analysed: " + fmt.Sprintf(format, args...) + ", which is the analyser's limit."
	i := slices.IndexFunc(w.limits, func(g *value.Gap) bool { return g.Detail == detail && g.Range.Filename == at.Filename })
	if i < 0 {
		i = len(w.limits)
		w.limits = append(w.limits, &value.Gap{Reason: "over a limit", Detail: detail, Range: at, Limit: true})
	}
	return w.limits[i]
}

// spend accounts for work, and returns a gap once there is no more to spend.
func (e *Evaluator) spend(steps int, at value.Located) *value.Gap {
	w := e.world
	if w.steps/cancelInterval != (w.steps+steps)/cancelInterval && w.ctx.Err() != nil {
		w.stopped = true
	}
	w.steps += steps
	e.budget -= steps
	switch {
	case w.stopped:
		return cancelled
	case w.steps > maxRootSteps:
		return w.limit(at.Range(), "evaluating this root takes more than %d steps", maxRootSteps)
	case e.budget < 0:
		return w.limit(at.Range(), "evaluating one count or for_each takes more than %d steps", maxSiteSteps)
	case e.depth > maxDepth:
		return w.limit(at.Range(), "references are nested more than %d deep", maxDepth)
	}
	return nil
}

var cancelled = &value.Gap{Reason: "cancelled", Detail: "The analysis was cancelled."}

// bounded replaces a value that has grown too large to work with.
func (e *Evaluator) bounded(v *value.Value, at value.Located) *value.Value {
	if v.Size() > maxValueSize {
		return e.tooLarge(at)
	}
	return v
}

func (e *Evaluator) tooLarge(at value.Located) *value.Value {
	return value.NewUnsure(e.world.limit(at.Range(), "a value is larger than about %d elements", maxValueSize))
}

func brokenGap(name string, at hcl.Range) *value.Gap {
	return &value.Gap{Reason: ReasonBroken, Detail: "It depends on " + name + ", which has a syntax error.", Range: at}
}

func unsure(at value.Located, reason, detail string) *value.Value {
	return value.NewUnsure(&value.Gap{Reason: reason, Detail: detail, Range: at.Range()})
}

func failure(at value.Located, text string) *value.Value {
	return value.NewFailed(&value.Fault{Range: at.Range(), Text: text}, nil)
}

// nullFailure is the error that a null causes in the expression that it reaches.
func nullFailure(null *value.Value, at value.Located, text string) *value.Value {
	return value.NewFailed(&value.Fault{Range: at.Range(), Null: true, Text: text}, null.Trail).WithInputs(null.Inputs)
}
