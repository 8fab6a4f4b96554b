package resource

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// action is what the plan does with a resource instance; a later one leaves less known.
type action uint8

const (
	noOp action = iota
	imported
	undecided
	update
	// alter is an update or a replacement: which of the two was not measured, or depends on the values.
	alter
	replace
	create
)

// plannedChange is what the plan does with one object, and why.
type plannedChange struct {
	action action
	// cause is nil if nothing is pending. It is Unsure if undecided, and otherwise Unknown.
	cause *value.Value
	prior *prior.Object
	// edits has the cause for each argument that changes.
	edits map[string]*value.Value
	// arguments are those of a data source, and readWith has the variables in them.
	arguments *value.Value
	readWith  value.Inputs
}

func (o *object) change() *plannedChange {
	if o.decided == nil {
		o.decided = &plannedChange{action: undecided, cause: value.NewUnsure(value.CycleGap(o.block.Header))}
		o.planner.ev.Separately(func() { o.decided = o.planChange() })
	}
	return o.decided
}

func (o *object) planChange() *plannedChange {
	if o.planner.applied {
		return &plannedChange{action: noOp}
	}
	old, perhaps := o.find()
	switch {
	case old == nil && !o.planner.NoImports && o.isImported():
		return o.importChange()
	case old == nil:
		return &plannedChange{action: create, cause: value.NewUnknown(cty.DynamicVal, value.Begin(o.creation(perhaps)))}
	case old.Tainted:
		return o.changed(replace, old, nil, "it is tainted", "")
	}

	result, edits := &plannedChange{prior: old}, map[string]*value.Value{}
	names := config.ArgumentNames(o.block.Body)
	if o.schema != nil {
		names = o.schema.Names
	}
	for _, name := range names {
		if o.ignores(name) {
			continue
		}
		if f := o.compare(name, old); f != nil {
			result, edits[name] = worse(result, f), f.cause
		} else {
			result = worse(result, o.sensitivityChange(name, old))
		}
	}
	for _, trigger := range o.block.ReplaceTriggeredBy {
		result = worse(result, o.triggered(trigger, old))
	}
	result.edits = edits
	return result
}

// worse returns the planned change that leaves less known, or else the more certain one. Either may be nil.
func worse(a, b *plannedChange) *plannedChange {
	if a == nil || b != nil && (b.action > a.action || b.action == a.action && certain(b.cause) && !certain(a.cause)) {
		return b
	}
	return a
}

func (o *object) changed(act action, old *prior.Object, trail *value.Trail, because, doubt string) *plannedChange {
	return &plannedChange{action: act, prior: old, cause: value.NewUnknown(cty.DynamicVal, trail.Then(o.changeStep(act, because, doubt)))}
}

func (o *object) changeStep(act action, because, doubt string) value.Step {
	what := map[action]string{update: "updated", alter: "updated or replaced", replace: "replaced"}[act]
	step := o.in.Noted(value.Changed, o.declaration(), o.address(), o.address()+" is "+what+" by this plan, because "+because)
	step.Note.Doubt = doubt
	return step
}

// triggered returns the planned change that an entry of replace_triggered_by calls for, or nil.
func (o *object) triggered(trigger hclsyntax.Expression, old *prior.Object) *plannedChange {
	path, ok := o.scope.StaticAddress(trigger)
	if !ok || len(path) < 2 || o.in.Node.Module.ByAddress[path[0].Name+"."+path[1].Name] == nil {
		return nil
	}
	x := o.in.Expand(o.in.Node.Module.ByAddress[path[0].Name+"."+path[1].Name])
	if x.Block.Kind != config.Managed || x.Existence != nil {
		return nil
	}
	for i := range x.Len() {
		if index, _ := x.Index(i); path[1].Index != "" && path[1].Index != index {
			continue
		}
		other := o.planner.object(x, i)
		f := other.change()
		if f.action == create || f.action < update && !certain(f.cause) || f.prior == nil && len(path) > 2 {
			continue
		}
		trail := f.cause.Trail
		var doubt string
		if len(path) > 2 {
			v, stored := other.attribute(path[2].Name), f.prior.Attribute(path[2].Name, cty.DynamicPseudoType)
			for _, key := range keysAfter(trigger, path[2].Name) {
				v, stored = o.scope.Index(v, value.Of(key), trigger), partOf(stored, key)
			}
			like := provider.Roughly
			if other.schema != nil && other.schema.InEngine {
				like = provider.Identical
			}
			edit := f.edits[path[2].Name]
			switch unknown := value.Examine(v).Unknown; {
			case unknown != nil:
				trail = unknown.Trail
			case other.set(path[2].Name) != nil && f.action < replace && !other.isStrict() && !certain(edit):
				if edit == nil || edit.Kind != value.Unknown {
					continue
				}
				trail = edit.Trail // the provider may keep its own spelling
			case v.MayHave(value.NotWhollyKnown) || f.prior.Compare(v, stored, like) == prior.Same:
				continue
			case f.prior.Compare(v, stored, like) == prior.Undecided:
				doubt = fmt.Sprintf("whether %s of %s changes rests on values that are out of sight", path[2].Name, other.address())
			}
		}
		return o.changed(replace, old, trail.Then(o.in.Step(value.Reference, trigger, "")), "its replace_triggered_by names something that changes", doubt)
	}
	return nil
}
