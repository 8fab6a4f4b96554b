package resource

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// existing returns what exists before the plan.
func (p *planner) existing() *prior.Inventory {
	if p.inventory != nil {
		return p.inventory
	}
	var wider *planner
	if p.ev.Wider() != nil {
		wider = plannerOf(p.ev.Wider())
		wider.existing()
		p.groups = wider.groups
	}
	switch {
	case p.Base != nil && p.before() != nil:
		p.prior = prior.FromBase(prior.Configuration{Evaluator: p.before()}, func(x *eval.Expansion, i int) prior.Resource {
			return appliedResource{plannerOf(p.before()).object(x, i)}
		})
	case wider != nil:
		p.prior = wider.prior
	case p.State != nil:
		p.prior = prior.FromState(p.State)
	default:
		p.prior = prior.Nothing{}
	}
	if p.groups == nil {
		p.groups = prior.NewGroups(p.prior.Resources(), p.ev.World.Root)
	}
	p.inventory = prior.NewInventory(p.prior, p.groups, prior.Configuration{Evaluator: p.ev})
	return p.inventory
}

// find returns the object that exists at this one's address, or nil and whether one may exist all the same.
func (o *object) find() (*prior.Object, bool) {
	var repetitions []*value.Value
	for x := o.made; ; x = x.In.Parent.Expand(x.In.Node.Call) {
		if repetition := x.Unlisted(); repetition != nil {
			repetitions = slices.Insert(repetitions, 0, repetition)
		}
		if x.In.Existence() == nil {
			return o.planner.existing().Find(o.path(), repetitions)
		}
	}
}

// destroyed returns the cause if the plan destroys an instance of a resource: in one module
// instance, or with nil in any.
func (p *planner) destroyed(v graph.Vertex, in *eval.Instance) *value.Value {
	block, module := v.Block(), v.Node.Path()
	if in != nil {
		module = in.Path()
	}
	old := p.existing().Destroyed(append(module, addrs.Step{Name: block.Address}), in == nil)
	return p.destruction(old, addrs.Qualify(v.Node.Address(), block.Address), block)
}

// destroyedUnder returns the cause if the plan destroys anything in a module or below it.
func (p *planner) destroyedUnder(node *graph.Node) *value.Value {
	return p.destruction(p.existing().DestroyedUnder(node.Path()), "a resource in "+node.Address(), node.Call)
}

// destruction is the cause that the loss of an object is, or nil without one.
func (p *planner) destruction(old *prior.Object, name string, at *config.Block) *value.Value {
	if old == nil {
		return nil
	}
	note := &value.Note{Remark: fmt.Sprintf("this plan destroys an instance of %s that is in the state", name)}
	if p.Base != nil {
		note.Remark = fmt.Sprintf("this plan destroys an instance of %s that %s declares", old.Address.Block().String(), p.Base.Name)
	}
	if !old.Certain() {
		note.Doubt = fmt.Sprintf("which instances %s gives %s cannot be told", p.priorName(), old.Address.Block().String())
	}
	return value.NewUnknown(cty.DynamicVal, value.Begin(value.Step{Kind: value.Changed, At: value.Span(at.Header), Name: name, Note: note}))
}
