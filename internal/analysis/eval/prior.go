package eval

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// priorState has the managed objects of a state at the addresses that moves give them.
type priorState struct {
	*Evaluator
	objects []*priorObject
	byPath  map[string]*priorObject
}

// priorState returns nil, which holds no objects, when there is no state.
func (e *Evaluator) priorState() *priorState {
	if e.prior != nil || e.State == nil {
		return e.prior
	}
	p := &priorState{Evaluator: e, byPath: map[string]*priorObject{}}
	for _, instance := range e.State.Instances {
		if instance.Kind != config.Managed {
			continue
		}
		o := &priorObject{StateInstance: instance}
		for _, step := range instance.Module {
			o.path = append(o.path, addressStep{"module." + step.Name, indexOf(step.Key)})
		}
		o.path = append(o.path, addressStep{instance.Type + "." + instance.Name, indexOf(instance.Key)})
		p.objects = append(p.objects, o)
		p.byPath[o.path.String()] = o
	}
	p.applyMoves()
	e.prior = p
	return p
}

func (p *priorState) find(path address) *priorObject {
	if p == nil {
		return nil
	}
	return p.byPath[path.String()]
}

// orphaned reports whether the configuration certainly has no instance for an object.
func (p *priorState) orphaned(o *priorObject) bool {
	in := p.root
	for _, step := range o.path {
		if in.Node.Module == nil {
			return false
		}
		block := in.Node.Module.ByAddress[step.name]
		if block == nil {
			return len(in.Node.Module.Problems) == 0
		}
		x := in.expand(block)
		if x.existence != nil {
			return false
		}
		i := slices.IndexFunc(x.each, func(r *repetition) bool { return r.index() == step.index })
		if i < 0 {
			return true
		}
		if block.Kind == config.Call {
			in = x.child(i)
		}
	}
	return false
}

func destruction(name string, at value.Located) *value.Value {
	note := &value.Note{Text: "this plan destroys an instance of " + name + " that is in the state"}
	return value.NewUnknown(cty.DynamicVal, value.Begin(value.Step{Kind: value.Changed, At: at, Name: name, Note: note}))
}

// destroyed returns the cause if the plan destroys an instance of a resource: in one module
// instance, or with nil in any.
func (p *priorState) destroyed(v vertex, in *Instance) *value.Value {
	if p == nil {
		return nil
	}
	block := v.declaration.(*config.Block)
	name := Qualify(v.node.Address(), block.Address)
	for _, o := range p.objects {
		last := len(o.path) - 1
		if o.path[last].name == block.Address && o.path.config() == name &&
			(in == nil || slices.Equal(o.path[:last], in.path())) && p.orphaned(o) {
			return destruction(name, value.Span(block.Header))
		}
	}
	return nil
}

// removedUnder returns the cause if the plan destroys anything in a module or below it.
func (p *priorState) removedUnder(node *Node) *value.Value {
	if p == nil {
		return nil
	}
	for _, o := range p.objects {
		if name := o.path.config(); strings.HasPrefix(name, node.Address()+".") && p.isStillCalled(o) && p.orphaned(o) {
			return destruction("a resource in "+node.Address(), value.Span(node.Call.Header))
		}
	}
	return nil
}

// isStillCalled reports whether the configuration has all the module calls in an object's address.
// Nothing waits for the objects of a call that is gone (depends-on-module-that-lost-a-call).
func (p *priorState) isStillCalled(o *priorObject) bool {
	node := p.world.Root
	for _, step := range o.path[:len(o.path)-1] {
		if node.Module == nil || node.Module.ByAddress[step.name] == nil {
			return false
		}
		node = node.Child(node.Module.ByAddress[step.name])
	}
	return true
}
