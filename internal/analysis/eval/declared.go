package eval

import (
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// configuration shows an evaluation to package prior.
func (e *Evaluator) configuration() prior.Configuration {
	return prior.Configuration{Tree: declaredModule{e.world.Root}, Root: declaredInstance{e.root}, ImpliedModuleMove: e.rules.ImpliedModuleMove}
}

type declaredModule struct{ node *graph.Node }

func (m declaredModule) Declarations() *config.Module { return m.node.Module }

func (m declaredModule) Called(call *config.Block) prior.Module {
	return declaredModule{m.node.Child(call)}
}

type declaredInstance struct{ in *Instance }

func (d declaredInstance) Declarations() *config.Module { return d.in.Node.Module }

func (d declaredInstance) Expand(block *config.Block) prior.Expansion {
	if d.in.applied {
		d.in.budget = maxSiteSteps
	}
	return declaredBlock{d.in.expand(block)}
}

type declaredBlock struct{ x *expansion }

func (b declaredBlock) Repetition() *value.Value { return b.x.unlisted() }

func (b declaredBlock) Len() int { return len(b.x.each) }

func (b declaredBlock) Index(i int) (string, bool) {
	r := b.x.each[i]
	return r.index(), r != nil && r.key.Is(value.Private)
}

func (b declaredBlock) Resource(i int) prior.Resource { return appliedResource{b.x.object(i)} }

func (b declaredBlock) Position(index string) (int, bool) {
	if b.x.positions == nil {
		b.x.positions = make(map[string]int, len(b.x.each))
		for i, r := range b.x.each {
			b.x.positions[r.index()] = i
		}
	}
	i, found := b.x.positions[index]
	return i, found
}

func (b declaredBlock) Child(i int) prior.Instance { return declaredInstance{b.x.child(i)} }
