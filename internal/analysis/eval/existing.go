package eval

import (
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// existing returns what exists in this scenario.
func (e *Evaluator) existing() *prior.Inventory {
	if e.inventory != nil {
		return e.inventory
	}
	if wider := e.root.wider; wider != nil {
		wider.existing()
		e.prior, e.groups = wider.prior, wider.groups
	} else {
		e.prior = prior.Nothing{}
		if e.State != nil {
			e.prior = prior.FromState(e.State)
		}
		e.groups = prior.NewGroups(e.prior.Resources(), declaredModule{e.world.Root})
	}
	e.inventory = prior.NewInventory(e.prior, e.groups, e.configuration())
	return e.inventory
}

// destroyed returns the cause if the plan destroys an instance of a resource: in one module
// instance, or with nil in any.
func (e *Evaluator) destroyed(v vertex, in *Instance) *value.Value {
	block, module := v.declaration.(*config.Block), v.node.path()
	if in != nil {
		module = in.path()
	}
	if e.existing().Destroyed(append(module, prior.Step{Name: block.Address}), in == nil) == nil {
		return nil
	}
	return destruction(Qualify(v.node.Address(), block.Address), value.Span(block.Header))
}

// destroyedUnder returns the cause if the plan destroys anything in a module or below it.
func (e *Evaluator) destroyedUnder(node *Node) *value.Value {
	if e.existing().DestroyedUnder(node.path()) == nil {
		return nil
	}
	return destruction("a resource in "+node.Address(), value.Span(node.Call.Header))
}

func destruction(name string, at value.Located) *value.Value {
	note := &value.Note{Text: "this plan destroys an instance of " + name + " that is in the state"}
	return value.NewUnknown(cty.DynamicVal, value.Begin(value.Step{Kind: value.Changed, At: at, Name: name, Note: note}))
}
