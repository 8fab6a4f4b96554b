package explain

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// maxTargets bounds the addresses of a command that someone would still type.
const maxTargets = 6

// workaround gives the partial apply after which the plan passes, or "". Its addresses have no
// instance keys, so they need no quoting and show no value.
func workaround(p *plan.Plan, f *plan.Failure) string {
	if f.Problem != value.UnknownValue || f.Engines != nil || f.Step(value.Created, value.Changed) == nil ||
		f.Step(value.Impure) != nil || p.Reusable {
		return ""
	}
	needed := f.Site.Node.Prerequisites(f.Site.Argument.Expr)
	if len(needed) == 0 || slices.ContainsFunc(needed, changesOnEveryRun) {
		return ""
	}
	program, flags := "terraform", targets(needed, f.Site.Node)
	if p.Engine.Product == dialect.OpenTofu {
		program = "tofu"
	}
	if p.Terragrunt {
		program = "terragrunt"
	}
	switch {
	// Targets come first, because they work however many other blocks fail.
	case len(flags) > 0 && len(flags) <= maxTargets:
		return "To get past this without an edit, first run: " + program + " apply " + strings.Join(flags, " ")
	case p.Engine.Since(dialect.Never, 9) && f.Site.Block.Kind != config.Import && outermostRepeated(f.Site.Node) == nil:
		return "To get past this without an edit, exclude every block that fails from a first run: " + program + " apply -exclude=" + f.Site.Address()
	}
	return ""
}

// targets names resources, or the module calls that hold them where that is shorter or where they
// are repeated. It returns nil if such a call also holds the failing module.
func targets(needed []graph.Place, failing *graph.Node) []string {
	var flags []string
	for _, place := range needed {
		address, call := addrs.Qualify(place.Node.Address(), place.Block.Address), outermostRepeated(place.Node)
		if call != nil && holds(call, failing) {
			return nil
		}
		for node := place.Node; len(needed) > maxTargets && !holds(node, failing); node = node.Parent {
			call = node
		}
		if call != nil {
			address = call.Address()
		}
		flags = append(flags, "-target="+address)
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

func outermostRepeated(node *graph.Node) (repeated *graph.Node) {
	for ; node.Parent != nil; node = node.Parent {
		if node.Call.Count != nil || node.Call.ForEach != nil {
			repeated = node
		}
	}
	return repeated
}

func holds(outer, inner *graph.Node) bool {
	return inner != nil && (outer == inner || holds(outer, inner.Parent))
}

// changesOnEveryRun reports whether a resource would be pending again straight after its apply.
func changesOnEveryRun(place graph.Place) (found bool) {
	_ = hclsyntax.VisitAll(place.Block.Body, func(node hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
		call, ok := node.(*hclsyntax.FunctionCallExpr)
		found = found || ok && slices.Contains([]string{"timestamp", "plantimestamp", "uuid", "bcrypt"}, call.Name)
		return nil
	})
	return found && !place.Block.IgnoreAllChanges && len(place.Block.IgnoreChanges) == 0
}
