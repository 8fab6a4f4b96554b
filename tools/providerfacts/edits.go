package main

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// maxRefusals limits the search for the arguments that a provider will not plan together.
const maxRefusals = 40

// outcomes is a set of what edits of an argument did.
type outcomes uint8

const (
	passedOver outcomes = 1 << iota
	updated
	replaced
)

var changes = map[outcomes]provider.Change{
	updated: provider.Updates, replaced: provider.Replaces, updated | passedOver: provider.MayUpdate,
}

// editor measures what edits do to an object that exists.
type editor struct {
	schema *provider.Schema
	valid  samples
	plan   func(change) (plan, bool)
	// base has the fewest arguments that plan.
	base object

	seen     map[*provider.Attribute]outcomes
	refusals int
	// suspects has the attributes that some update made unknown, and updatable the leaves that it takes.
	suspects  map[string]bool
	updatable []path
}

// measureEdits records in schema which arguments replace an object, and what an update makes unknown.
func measureEdits(schema *provider.Schema, valid samples, base arguments, all []path, planChange func(change) (plan, bool)) {
	e := &editor{schema: schema, valid: valid, plan: planChange, seen: map[*provider.Attribute]outcomes{}, suspects: map[string]bool{}}
	var ok bool
	if e.base, ok = e.create(base.object(schema)); !ok || !e.base.configuration.IsWhollyKnown() {
		return
	}
	halving(all, e.edit)
	// One argument inside a set may be all that replaces, so such a set is tried without the optional ones.
	halving(slices.DeleteFunc(slices.Clone(all), func(leaf path) bool {
		unit, inner := e.unitOf(leaf), leaf.parent().attribute(schema)
		return unit != leaf.parent() || e.seen[inner] != replaced ||
			!slices.Contains(smallestBlocks(inner.Nested)[0], string(leaf[len(unit)+1:]))
	}), e.edit)
	for attribute, seen := range e.seen {
		attribute.Change = changes[seen]
	}
	e.findLosses()
}

func (e *editor) create(configuration cty.Value) (object, bool) {
	answer, ok := e.plan(creation(configuration))
	if !ok {
		return object{}, false
	}
	return object{configuration, applied(answer.planned, "")}, true
}

// with sets leaves to their i-th sample.
func (e *editor) with(configuration cty.Value, set []path, i int) cty.Value {
	return e.valid.overlay(e.schema, configuration, set, e.valid.pick(i))
}

// move plans an edit. Like an engine, it passes over a replacing attribute that has not changed.
func (e *editor) move(from object, to cty.Value) (plan, bool) {
	answer, ok := e.plan(from.editedTo(e.schema, to))
	answer.replaces = slices.DeleteFunc(answer.replaces, func(p path) bool { return !p.differs(from.state, answer.planned) })
	return answer, ok
}

// unitOf returns the outermost set around a leaf, or else the leaf: a provider does not say what in a set replaces.
func (e *editor) unitOf(leaf path) path {
	unit := leaf
	for outer := leaf.parent(); outer != ""; outer = outer.parent() {
		if outer.attribute(e.schema).Type.IsSetType() {
			unit = outer
		}
	}
	return unit
}

// edit changes a group of leaves at once: there and back, to unknown, and from and to unset.
// The provider names each one that replaces.
func (e *editor) edit(group []path) bool {
	if e.refusals > maxRefusals {
		return true
	}
	var sides [2]object
	var answers [2]plan
	ok := true
	for i := 0; ok && i < 2; i++ {
		sides[i], ok = e.create(e.with(e.base.configuration, group, i))
	}
	for i := 0; ok && i < 2; i++ {
		answers[i], ok = e.move(sides[i], sides[1-i].configuration)
	}
	if !ok {
		e.refusals++
		return false
	}
	for i, answer := range answers {
		e.note(group, sides[i], answer)
	}
	unknown := e.valid.overlay(e.schema, sides[0].configuration, group, func(a *provider.Attribute) cty.Value { return cty.UnknownVal(a.Type) })
	if answer, ok := e.move(sides[0], unknown); ok {
		// The old SDK passes over some unknown values, which says nothing of known ones.
		e.note(slices.DeleteFunc(slices.Clone(group), func(leaf path) bool { return leaf.in(answer.planned).IsKnown() }), sides[0], answer)
	}
	e.addAndRemove(group, sides[0])
	e.update(slices.DeleteFunc(slices.Clone(group), func(leaf path) bool {
		return e.seen[e.unitOf(leaf).attribute(e.schema)]&replaced != 0
	}), sides, answers)
	return true
}

func (e *editor) note(group []path, from object, answer plan) {
	for _, leaf := range group {
		unit := e.unitOf(leaf)
		e.seen[unit.attribute(e.schema)] |= outcomeOf(unit, from, answer)
	}
}

func outcomeOf(p path, from object, answer plan) outcomes {
	switch {
	case slices.ContainsFunc(answer.replaces, func(named path) bool { return p.within(named) || named.within(p) }):
		return replaced
	case p.differs(from.state, answer.planned):
		return updated
	}
	return passedOver
}

// addAndRemove sets the arguments and blocks that the base lacks, and takes them away again.
func (e *editor) addAndRemove(group []path, full object) {
	var added []path
	for _, leaf := range group {
		unit := e.unitOf(leaf)
		for p := unit; p != "" && !p.isIn(e.base.configuration); p = p.parent() {
			// What the block around a leaf does when it comes or goes is not the leaf's doing.
			isAlone := p.attribute(e.schema).Nested != nil || p.parent() == "" || p.parent().isIn(e.base.configuration)
			if isAlone && p.differs(e.base.state, full.state) && !slices.Contains(added, p) {
				added = append(added, p)
			}
		}
	}
	if len(added) == 0 {
		return
	}
	for i, ends := range [][2]object{{e.base, full}, {full, e.base}} {
		answer, ok := e.move(ends[0], ends[1].configuration)
		for _, p := range added {
			attribute := p.attribute(e.schema)
			if isKept := i == 1 && (attribute.Computed || attribute.Unset > provider.Defaulted); !ok || isKept {
				continue
			}
			outcome := outcomeOf(p, ends[0], answer)
			if outcome == replaced && attribute.Nested != nil && !slices.Contains(answer.replaces, p) {
				outcome |= updated // it depends on what the block holds
			}
			e.seen[attribute] |= outcome
		}
	}
}

// update changes only leaves that were not named as replacing. One that replaces all the same,
// through another attribute, is found by halving. Answers are the plans for a larger group, if any.
func (e *editor) update(group []path, sides [2]object, answers [2]plan) {
	if len(group) == 0 {
		return
	}
	var seen outcomes
	for i, side := range sides {
		ok := true
		if answers[i].planned.IsNull() || len(answers[i].replaces) > 0 {
			answers[i], ok = e.move(side, e.with(side.configuration, group, 1-i))
		}
		switch {
		case !ok:
			e.refusals++
			seen |= replaced | updated
		case len(answers[i].replaces) > 0:
			seen |= replaced
		default:
			seen |= updated
			e.suspect(side, answers[i])
		}
	}
	switch {
	case seen == updated:
		e.updatable = append(e.updatable, group...)
		// An argument that is set cannot be seen to turn unknown, so the computed ones are left out once.
		plain := slices.DeleteFunc(slices.Clone(group), func(leaf path) bool { return e.schema.Attributes[leaf.top()].Computed })
		if len(plain) < len(group) && len(plain) > 0 {
			if from, answer, ok := e.updateOnly(e.base.configuration, plain); ok {
				e.suspect(from, answer)
			}
		}
	case len(group) == 1 && e.unitOf(group[0]) == group[0] && e.isSettled(sides[0]):
		e.seen[group[0].attribute(e.schema)] = seen
	case len(group) == 1 || e.refusals > maxRefusals:
		for _, leaf := range group {
			e.seen[e.unitOf(leaf).attribute(e.schema)] |= seen | updated
		}
	default:
		e.refusals++
		e.update(group[:len(group)/2], sides, [2]plan{})
		e.update(group[len(group)/2:], sides, [2]plan{})
	}
}

// isSettled reports whether an object stays when nothing is edited, which a made-up one may not.
func (e *editor) isSettled(o object) bool {
	answer, ok := e.move(o, o.configuration)
	return ok && len(answer.replaces) == 0
}
