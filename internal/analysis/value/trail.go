package value

import (
	"math"

	"github.com/hashicorp/hcl/v2"
)

// StepKind says what happened to a value at a step.
type StepKind string

// Steps at which a value begins.
const (
	// Created is a resource that the plan creates; Changed one that it updates, replaces or destroys.
	Created StepKind = "created"
	Changed StepKind = "changed"
	// Readdressed is a resource that is created only because its address changed.
	Readdressed StepKind = "readdressed"
	// Impure is a call of timestamp, uuid or bcrypt.
	Impure StepKind = "impure"
	// Null is a written null, or a function's; Default a variable's default; Omitted an optional
	// attribute that was left out; Unset a resource argument that was.
	Null    StepKind = "null"
	Default StepKind = "default"
	Omitted StepKind = "omitted"
	Unset   StepKind = "unset"
	// Assumed is a value that a replay gave to an input.
	Assumed StepKind = "assumed"
	// Planned is a block that has no value before the plan.
	Planned StepKind = "planned"
	// Marked is a declaration or call that makes a value sensitive or ephemeral.
	Marked StepKind = "marked"
)

// Steps that carry a value.
const (
	Reference StepKind = "reference"
	Argument  StepKind = "argument"
	Output    StepKind = "output"
	// Assigned is an entry of a variables file.
	Assigned StepKind = "assigned"
	// Attribute is the attribute of a resource that a provider works out from an argument.
	Attribute StepKind = "attribute"
	// Unmeasured is an unset attribute of a provider that has no facts.
	Unmeasured StepKind = "unmeasured"
	// Upstream is a reference that passes on no value, only the wait for a change.
	Upstream StepKind = "upstream"
	// DependsOn is an entry of depends_on, and Deferred the data source whose read waits.
	DependsOn StepKind = "depends-on"
	Deferred  StepKind = "deferred"
)

// Steps at which more becomes unknown.
const (
	NullTest   StepKind = "null-test"
	EmptyTest  StepKind = "empty-test"
	Comparison StepKind = "comparison"
	Logic      StepKind = "logic"
	Operator   StepKind = "operator"
	Template   StepKind = "template"
	Function   StepKind = "function"
	Try        StepKind = "try"
	Condition  StepKind = "condition"
	ForSource  StepKind = "for-source"
	ForKey     StepKind = "for-key"
	ForFilter  StepKind = "for-filter"
	ObjectKey  StepKind = "object-key"
	Index      StepKind = "index"
	Type       StepKind = "type"
)

// Located is anything with a place in the source.
type Located interface{ Range() hcl.Range }

// Span makes a range Located.
type Span hcl.Range

// Range returns the span itself.
func (s Span) Range() hcl.Range { return hcl.Range(s) }

// Step is one event on a value's way.
type Step struct {
	Kind StepKind
	At   Located
	// Name is the variable, output, function or address concerned.
	Name string
	// Module is the key of the module that the step is written in, or that an Argument enters.
	Module string
	// Note is set where the kind and name do not tell enough.
	Note *Note
}

// Note elaborates on a step.
type Note struct {
	// Remark says what happens at the step.
	Remark string
	// Doubt names an assumption, without which the value would not be what it is.
	Doubt string
	// Edit finds the line, changed since the base revision, that brings the step about. It may be nil.
	Edit func() (hcl.Range, bool)
}

// Trail is an immutable sequence of steps. Trails share their parts; nil is the empty one.
type Trail struct {
	step        Step
	first, rest *Trail
	weight      weight
	// fromOutside means that some step is that of a var file or a replay, or has a Note.
	fromOutside bool
	// frozen means that it is part of a Frozen value.
	frozen bool
	// length counts the steps, shared ones each time, up to the most that it can hold.
	length uint16
}

// weight ranks causes, so that of several the most certain is told.
type weight uint8

const (
	doubtful weight = iota
	plain
	lasting
)

// Begin starts a trail.
func Begin(step Step) *Trail { return (*Trail)(nil).Then(step) }

// Then appends a step.
func (t *Trail) Then(step Step) *Trail {
	next := t.followedBy(step)
	return &next
}

func (t *Trail) followedBy(step Step) Trail {
	next := Trail{step: step, first: t, weight: t.rank(), length: 1}
	next.fromOutside = step.Kind == Assigned || step.Kind == Assumed || step.Note != nil
	next.include(t)
	switch {
	case step.Note != nil && step.Note.Doubt != "":
		next.weight = doubtful
	case step.Kind == Impure:
		next.weight = lasting
	}
	return next
}

// Concat appends another trail.
func (t *Trail) Concat(rest *Trail) *Trail {
	switch {
	case rest == nil:
		return t
	case t == nil:
		return rest
	}
	both := &Trail{first: t, rest: rest, weight: t.weight}
	both.include(t)
	both.include(rest)
	return both
}

func (t *Trail) include(part *Trail) {
	if part != nil {
		t.fromOutside = t.fromOutside || part.fromOutside
		t.length += min(part.length, math.MaxUint16-t.length)
	}
}

// Outweighs reports whether t is a more certain cause than other.
func (t *Trail) Outweighs(other *Trail) bool { return t.rank() > other.rank() }

// Doubtful reports whether the trail rests on an assumption.
func (t *Trail) Doubtful() bool { return t.rank() == doubtful }

func (t *Trail) rank() weight {
	if t == nil {
		return plain
	}
	return t.weight
}

// Steps lists the steps from the first to the last. A part that is shared is listed once.
func (t *Trail) Steps() []Step {
	var steps []Step
	seen := map[*Trail]bool{nil: true}
	var walk func(*Trail)
	walk = func(t *Trail) {
		if seen[t] {
			return
		}
		seen[t] = true
		walk(t.first)
		if t.rest != nil {
			walk(t.rest)
		} else {
			steps = append(steps, t.step)
		}
	}
	walk(t)
	return steps
}
