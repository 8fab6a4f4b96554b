package eval

import (
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// action is what the plan does with a resource instance; a later one leaves less known.
type action uint8

const (
	keep action = iota
	imported
	undecided
	update
	// alter is an update or a replacement: schemas do not say which arguments force one.
	alter
	replace
	create
)

type fate struct {
	action action
	// cause is nil if nothing is pending. It is Unsure if undecided, and otherwise Unknown.
	cause *value.Value
	prior *priorObject
	// readWith has the variables in a data source's arguments.
	readWith value.Inputs
}

func (o *object) decideFate() *fate {
	if o.fate == nil {
		o.fate = &fate{action: undecided, cause: value.NewUnsure(cycleGap(o.block.Header))}
		o.apart(func() { o.fate = o.findFate() })
	}
	return o.fate
}

func (o *object) findFate() *fate {
	state := o.priorState()
	prior := state.find(o.path())
	switch {
	case prior == nil && o.isImported():
		return o.importedFate()
	case prior == nil:
		step := o.step(value.Created, Declaration{o.block}, o.address())
		if note := state.formerAddress(o); note != nil {
			step.Kind, step.Module = value.Readdressed, note.module
			step.Note = &value.Note{Text: note.text, Moves: sync.OnceValue(func() []value.Move { return state.movesWith(o, note) })}
		}
		return &fate{action: create, cause: value.NewUnknown(cty.DynamicVal, value.Begin(step))}
	case prior.Tainted:
		return o.changed(replace, prior, nil, "it is tainted", "")
	}

	result := &fate{prior: prior}
	consider := func(f *fate) {
		if f != nil && (f.action > result.action || f.action == result.action && certain(f.cause) && !certain(result.cause)) {
			result = f
		}
	}
	names := ArgumentNames(o.block.Body)
	if o.schema != nil {
		names = o.schema.Names
	}
	for _, name := range names {
		if !o.ignores(name) {
			consider(o.compare(name, prior))
		}
	}
	for _, trigger := range o.block.ReplaceTriggeredBy {
		consider(o.triggered(trigger, prior))
	}
	return result
}

func (o *object) changed(act action, prior *priorObject, trail *value.Trail, because, doubt string) *fate {
	verb := map[action]string{update: " is updated", alter: " is updated or replaced", replace: " is replaced"}[act]
	step := o.noted(value.Changed, value.Span(o.block.Header), o.address(), o.address()+verb+" by this plan, because "+because)
	step.Note.Doubt = doubt
	return &fate{action: act, prior: prior, cause: value.NewUnknown(cty.DynamicVal, trail.Then(step))}
}

// triggered returns the fate that an entry of replace_triggered_by calls for, or nil.
func (o *object) triggered(trigger hclsyntax.Expression, prior *priorObject) *fate {
	path, ok := o.staticPath(trigger)
	if !ok || len(path) < 2 || o.Node.Module.ByAddress[path[0].name+"."+path[1].name] == nil {
		return nil
	}
	x := o.expand(o.Node.Module.ByAddress[path[0].name+"."+path[1].name])
	if x.block.Kind != config.Managed || x.existence != nil {
		return nil
	}
	for i, each := range x.each {
		if path[1].index != "" && path[1].index != each.index() {
			continue
		}
		other := x.object(i)
		f := other.decideFate()
		if f.action == create || f.action < update && !certain(f.cause) || f.prior == nil && len(path) > 2 {
			continue
		}
		trail := f.cause.Trail
		if len(path) > 2 {
			v, stored := other.attribute(path[2].name), f.prior.part(path[2].name)
			for _, key := range keysAfter(trigger, path[2].name) {
				v, stored = o.index(v, value.Of(key), trigger), partOf(stored, key)
			}
			view, _ := v.View().UnmarkDeep()
			like := provider.Roughly
			if other.schema != nil && other.schema.InEngine {
				like = provider.Identical
			}
			switch unknown := value.Examine(v).Unknown; {
			case unknown != nil:
				trail = unknown.Trail
			case v.Traits()&(value.Unsettled|value.HasOpaque) != 0 || stored.Type() == cty.NilType || like.Equivalent(view, stored):
				continue
			}
		}
		return o.changed(replace, prior, trail.Then(o.step(value.Reference, trigger, "")), "its replace_triggered_by names something that changes", "")
	}
	return nil
}

// Pending reports whether the plan may create or change an instance of a resource.
func (in *Instance) Pending(block *config.Block) bool {
	in.budget = maxSiteSteps
	return in.expand(block).change(in) != nil
}
