package eval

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
	keep action = iota
	imported
	undecided
	update
	// alter is an update or a replacement: which of the two was not measured, or depends on the values.
	alter
	replace
	create
)

type fate struct {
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

func (o *object) decideFate() *fate {
	if o.fate == nil {
		o.fate = &fate{action: undecided, cause: value.NewUnsure(value.CycleGap(o.block.Header))}
		o.apart(func() { o.fate = o.findFate() })
	}
	return o.fate
}

func (o *object) findFate() *fate {
	if o.applied {
		return &fate{action: keep}
	}
	old, perhaps := o.find()
	switch {
	case old == nil && o.isImported():
		return o.importedFate()
	case old == nil:
		return &fate{action: create, cause: value.NewUnknown(cty.DynamicVal, value.Begin(o.creation(perhaps)))}
	case old.Tainted:
		return o.changed(replace, old, nil, "it is tainted", "")
	}

	result, edits := &fate{prior: old}, map[string]*value.Value{}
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
			result = worse(result, o.remarked(name, old))
		}
	}
	for _, trigger := range o.block.ReplaceTriggeredBy {
		result = worse(result, o.triggered(trigger, old))
	}
	result.edits = edits
	return result
}

// worse returns the fate that leaves less known, or else the more certain one. Either may be nil.
func worse(a, b *fate) *fate {
	if a == nil || b != nil && (b.action > a.action || b.action == a.action && certain(b.cause) && !certain(a.cause)) {
		return b
	}
	return a
}

func (o *object) changed(act action, old *prior.Object, trail *value.Trail, because, doubt string) *fate {
	return &fate{action: act, prior: old, cause: value.NewUnknown(cty.DynamicVal, trail.Then(o.changeStep(act, because, doubt)))}
}

func (o *object) changeStep(act action, because, doubt string) value.Step {
	what := map[action]string{update: "updated", alter: "updated or replaced", replace: "replaced"}[act]
	step := o.noted(value.Changed, o.declaration(), o.address(), o.address()+" is "+what+" by this plan, because "+because)
	step.Note.Doubt = doubt
	return step
}

// triggered returns the fate that an entry of replace_triggered_by calls for, or nil.
func (o *object) triggered(trigger hclsyntax.Expression, old *prior.Object) *fate {
	path, ok := o.staticPath(trigger)
	if !ok || len(path) < 2 || o.Node.Module.ByAddress[path[0].Name+"."+path[1].Name] == nil {
		return nil
	}
	x := o.expand(o.Node.Module.ByAddress[path[0].Name+"."+path[1].Name])
	if x.block.Kind != config.Managed || x.existence != nil {
		return nil
	}
	for i, each := range x.each {
		if path[1].Index != "" && path[1].Index != each.index() {
			continue
		}
		other := x.object(i)
		f := other.decideFate()
		if f.action == create || f.action < update && !certain(f.cause) || f.prior == nil && len(path) > 2 {
			continue
		}
		trail := f.cause.Trail
		var doubt string
		if len(path) > 2 {
			v, stored := other.attribute(path[2].Name), f.prior.Attribute(path[2].Name, cty.DynamicPseudoType)
			for _, key := range keysAfter(trigger, path[2].Name) {
				v, stored = o.index(v, value.Of(key), trigger), partOf(stored, key)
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
			case v.Traits()&value.Unsettled != 0 || f.prior.Compare(v, stored, like) == prior.Same:
				continue
			case f.prior.Compare(v, stored, like) == prior.Undecided:
				doubt = fmt.Sprintf("whether %s of %s changes rests on values that are out of sight", path[2].Name, other.address())
			}
		}
		return o.changed(replace, old, trail.Then(o.step(value.Reference, trigger, "")), "its replace_triggered_by names something that changes", doubt)
	}
	return nil
}

// Pending reports whether the plan may create or change an instance of a resource.
func (in *Instance) Pending(block *config.Block) bool {
	in.budget = maxSiteSteps
	return in.expand(block).change(in) != nil
}
