package plan

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// isRejected reports whether a validation block certainly refuses a variable that a block waits for,
// or any input that the scenario assumes. The plan then stops there, and never reaches the block.
func isRejected(in *eval.Instance, place graph.Place) bool {
	var upstream map[graph.Vertex]graph.Edge
	for at := in; at != nil; at = at.Parent {
		for _, variable := range at.Node.Module.Variables {
			v := graph.Vertex{Node: at.Node, Name: addrs.Name{Kind: addrs.Variable, Name: variable.Name}}
			if len(variable.Validations) == 0 || place.Vertex() == v || !refuses(at, variable) {
				continue
			}
			if upstream == nil {
				upstream = place.Vertex().Upstream(func(graph.Vertex) bool { return true })
			}
			_, waits := upstream[v]
			if waits || at.Parent == nil && len(in.Evaluator().Bindings) > 0 {
				return true
			}
		}
	}
	return false
}

func refuses(in *eval.Instance, variable *config.Variable) bool {
	return slices.ContainsFunc(variable.Validations, func(condition config.Condition) bool {
		v := in.Evaluate(condition.Test)
		return v.Kind == value.Failed && !v.Fault().Fatal || v.IsKnown(cty.Bool) && !v.IsTrue()
	})
}
