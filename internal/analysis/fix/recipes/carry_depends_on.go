package recipes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// carryByReference moves the depends_on of a call to a terraform_data through which one argument then
// passes. The plan knows that input, so no read waits, but the resources that use it do. It needs no
// edit of the module, which may be a downloaded one.
func carryByReference(p *problem.Problem, call *hclsyntax.Block, list *hclsyntax.TupleConsExpr) []Candidate {
	caller, module := p.ModuleOf(call), p.Callee(call)
	if module == nil || !p.EveryEngine(func(engine dialect.Engine) bool { return engine.Since(4, 0) }) ||
		anyNeedsOrdering(p, call, list) {
		return nil
	}
	carrier, waitsForAll := bestCarrier(p, call, module)
	if carrier == nil {
		return nil
	}
	name := syntax.FreshName(call.Labels[0]+"_ready", func(name string) bool {
		return caller.ByAddress["terraform_data."+name] != nil
	})
	dependsOn := call.Body.Attributes["depends_on"]
	edits := []source.Edit{
		syntax.Replace(carrier.Expr.Range(), "terraform_data."+name+".input"),
		p.Remove(dependsOn.Range()),
		p.AddBlock(call, fmt.Sprintf(`# Makes module.%s wait through %s. Unlike depends_on, this lets its data sources be read during the plan.
resource "terraform_data" %q {
  input = %s

  depends_on = %s
}`, call.Labels[0], carrier.Name, name, p.Text(carrier.Expr), p.Text(list))),
	}
	return propose(edits, "Move depends_on to a terraform_data, and pass "+carrier.Name+" through it",
		"the module's data sources are then read during the plan",
		unless(waitsForAll, "only the resources that depend on "+carrier.Name+" still wait"), earlyRead(p))
}

// bestCarrier returns the argument that most of a module's resources depend on, or nil, and whether all do.
func bestCarrier(p *problem.Problem, call *hclsyntax.Block, module *problem.Module) (best *hclsyntax.Attribute, all bool) {
	dependents, total := map[string]int{}, 0
	for _, block := range module.Blocks {
		if block.Syntax != nil && (block.Kind == config.Managed || block.Kind == config.Call) {
			total++
			// Of a module call, everything waits only for what decides its instances.
			code := []hclsyntax.Node{block.Syntax.Body}
			if block.Kind == config.Call {
				code = graph.RepetitionSyntax(block)
			}
			for _, v := range before(module, code...) {
				if v.Node == module.Node && v.Kind == addrs.Variable {
					dependents[v.Name.Name]++
				}
			}
		}
	}
	most := 0
	for _, name := range slices.Sorted(maps.Keys(call.Body.Attributes)) {
		argument, variable := call.Body.Attributes[name], module.Variables[name]
		// The value goes into the state, and must mean the same outside the call.
		at := argument.Expr.Range()
		if dependents[name] > most && variable != nil && !variable.Sensitive && !variable.Ephemeral &&
			at.Start.Line == at.End.Line && !p.UsesInstanceKey(argument.Expr) {
			best, most = argument, dependents[name]
		}
	}
	return best, most == total
}
