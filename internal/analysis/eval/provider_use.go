package eval

import (
	"slices"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
)

// PlansWith reports whether the instance of a call certainly has an object that is planned with
// the provider configuration which the called module knows under a name.
func (s *Scope) PlansWith(call *config.Block, name string) bool {
	return s.ev.Phase != Validation && s.callee(call).plansWith(name)
}

func (in *Instance) plansWith(name string) bool {
	if in.Node.Module == nil {
		return false
	}
	for _, block := range in.Node.Module.Blocks {
		if block.Broken || block.Kind == config.Import || block.Kind != config.Call && graph.ConfigurationOf(block) != name {
			continue
		}
		x := in.Expand(block)
		for i := range x.each {
			if x.Existence == nil && (block.Kind != config.Call || slices.ContainsFunc(graph.NamesBelow(block, name), x.Child(i).plansWith)) {
				return true
			}
		}
	}
	return false
}
