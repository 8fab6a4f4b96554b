package eval

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// existing returns what exists in this scenario.
func (e *Evaluator) existing() *prior.Inventory {
	if e.inventory != nil {
		return e.inventory
	}
	wider := e.root.wider
	if wider != nil {
		wider.existing()
		e.groups = wider.groups
	}
	switch {
	case e.Base != nil && e.before() != nil:
		e.prior = prior.FromBase(e.before().configuration())
	case wider != nil:
		e.prior = wider.prior
	case e.State != nil:
		e.prior = prior.FromState(e.State)
	default:
		e.prior = prior.Nothing{}
	}
	if e.groups == nil {
		e.groups = prior.NewGroups(e.prior.Resources(), declaredModule{e.world.Root})
	}
	e.inventory = prior.NewInventory(e.prior, e.groups, e.configuration())
	return e.inventory
}

// find returns the object that exists at this one's address, or nil and whether one may exist all the same.
func (o *object) find() (*prior.Object, bool) {
	var repetitions []*value.Value
	for x := o.made; ; x = x.in.Parent.expand(x.in.Node.Call) {
		if repetition := x.unlisted(); repetition != nil {
			repetitions = slices.Insert(repetitions, 0, repetition)
		}
		if x.in.Existence() == nil {
			return o.existing().Find(o.path(), repetitions)
		}
	}
}

// unlisted is nil if the block's instances can be listed, and otherwise the value that decides them.
func (x *expansion) unlisted() *value.Value {
	if x.existence == nil || x.existence.Kind == value.Unsure {
		return x.existence
	}
	return x.outcome.Value
}

// destroyed returns the cause if the plan destroys an instance of a resource: in one module
// instance, or with nil in any.
func (e *Evaluator) destroyed(v graph.Vertex, in *Instance) *value.Value {
	block, module := v.Block(), v.Node.Path()
	if in != nil {
		module = in.path()
	}
	old := e.existing().Destroyed(append(module, addrs.Step{Name: block.Address}), in == nil)
	return e.destruction(old, addrs.Qualify(v.Node.Address(), block.Address), block)
}

// destroyedUnder returns the cause if the plan destroys anything in a module or below it.
func (e *Evaluator) destroyedUnder(node *graph.Node) *value.Value {
	return e.destruction(e.existing().DestroyedUnder(node.Path()), "a resource in "+node.Address(), node.Call)
}

// destruction is the cause that the loss of an object is, or nil without one.
func (e *Evaluator) destruction(old *prior.Object, name string, at *config.Block) *value.Value {
	if old == nil {
		return nil
	}
	note := &value.Note{Remark: fmt.Sprintf("this plan destroys an instance of %s that is in the state", name)}
	if e.Base != nil {
		note.Remark = fmt.Sprintf("this plan destroys an instance of %s that %s declares", old.Address.Block().String(), e.Base.Name)
	}
	if !old.Certain() {
		note.Doubt = fmt.Sprintf("which instances %s gives %s cannot be told", e.priorName(), old.Address.Block().String())
	}
	return value.NewUnknown(cty.DynamicVal, value.Begin(value.Step{Kind: value.Changed, At: value.Span(at.Header), Name: name, Note: note}))
}
