package eval

import (
	"slices"
	"strings"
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

// effectOf says what a change of an argument does. Only the utility providers are listed.
func (o *object) effectOf(name string) action {
	switch kind := o.block.Type; {
	case o.schema == nil:
	case kind == "terraform_data" && name == "triggers_replace",
		strings.HasPrefix(kind, "time_") && name == "triggers",
		strings.HasPrefix(kind, "random_") && (name != "number" && name != "numeric" || o.set(name) != nil), // either defaults to the other
		slices.Contains([]string{"null_resource", "time_static", "local_file", "local_sensitive_file", "tls_private_key"}, kind):
		return replace
	case kind == "terraform_data" || kind == "time_offset" || kind == "time_sleep":
		return update
	}
	return alter
}

// compare returns the fate that one argument calls for, or nil if it is as in the state. What is
// opaque is taken to be unchanged: most plans change nothing.
func (o *object) compare(name string, prior *priorObject) *fate {
	var attribute *provider.Attribute
	if o.schema != nil {
		if attribute = o.schema.Attributes[name]; !attribute.Configurable && !attribute.IsBlock || attribute.WriteOnly {
			return nil
		}
	}
	effect, given := o.effectOf(name), o.unignored(name, prior)
	if prior.isOutdated(name, attribute, given) {
		return nil
	}
	if given == nil || given.IsNull() {
		switch {
		case attribute == nil || effect == alter && (attribute.Nested != nil || attribute.Unset > provider.Defaulted || o.ignoresPart(name)):
			return nil
		case attribute.Unset == provider.Defaulted:
			given = value.Of(attribute.Default)
		case attribute.Computed:
			return nil
		default:
			given = untypedNull
		}
	}
	survey := value.Examine(given)
	switch {
	case survey.Unknown != nil:
		return o.changed(effect, prior, survey.Unknown.Trail, "its "+name+" is unknown", "")
	case survey.Unsure != nil:
		return &fate{action: undecided, prior: prior, cause: survey.Unsure}
	case survey.Opaque || attribute != nil && attribute.Rewritten || prior.holds(name, given, o.likeness(name, attribute)):
		return nil
	case effect == alter:
		return o.changed(effect, prior, nil, "its "+name+" differs from the state", "the provider may see no difference in "+name)
	}
	return o.changed(effect, prior, nil, "its "+name+" differs from the state", "")
}

// likeness says how like the state an argument must be for the provider to see no change.
func (o *object) likeness(name string, attribute *provider.Attribute) likeness {
	switch {
	case o.block.Type == "terraform_data" || o.block.Type == "time_static":
		return identical
	case o.effectOf(name) != alter:
		return sameButBlanks
	case attribute != nil && attribute.Nested == nil && !attribute.Computed:
		return nothingMore
	}
	return roughly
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
			like := roughly
			if other.block.Type == "terraform_data" {
				like = identical
			}
			switch unknown := value.Examine(v).Unknown; {
			case unknown != nil:
				trail = unknown.Trail
			case v.Traits()&(value.Unsettled|value.HasOpaque) != 0 || stored.Type() == cty.NilType || equivalent(view, stored, like):
				continue
			}
		}
		return o.changed(replace, prior, trail.Then(o.step(value.Reference, trigger, "")), "its replace_triggered_by names something that changes", "")
	}
	return nil
}

// kept returns an attribute that the plan takes from the state, or nil.
func (o *object) kept(name string, attribute *provider.Attribute) *value.Value {
	if o.block.Kind != config.Managed || o.State == nil {
		return nil
	}
	f := o.decideFate()
	if f.prior == nil || f.action == replace {
		return nil
	}
	at, given := slot{name, name, attribute}, o.set(name)
	if f.action != keep && f.action != undecided && o.ignoresPart(name) && given != nil {
		return o.planned(at, o.unignored(name, f.prior))
	}
	configured := !o.ignoresPart(name) && given != nil && !given.IsNull() && !o.ignores(name)
	computed := attribute == nil || attribute.Computed || attribute.IsBlock
	switch {
	case configured && (f.action != keep || attribute == nil || attribute.Nested == nil):
		return nil
	case f.action == keep || o.ignores(name) && !computed || f.action == update && name == "id":
	case f.action == undecided || !computed || o.block.Type == "terraform_data":
		return nil
	default:
		doubt := "whether " + o.address() + " is updated in place or replaced, and keeps its " + name + ", only the provider can tell"
		return o.unknown(at, f.cause, doubt)
	}
	stored, ok := f.prior.attribute(name, at.ty())
	if !ok {
		return o.filled(at)
	}
	v := value.Of(stored).WithMarks(value.Private).Via(o.step(value.Unset, value.Span(o.block.Header), o.block.Address+"."+name))
	if !stored.IsNull() {
		v = v.WithTrail(nil)
	}
	return v
}

// Pending reports whether the plan may create or change an instance of a resource.
func (in *Instance) Pending(block *config.Block) bool {
	in.budget = maxSiteSteps
	return in.expand(block).change(in) != nil
}
