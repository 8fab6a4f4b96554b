package recipes

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// removableEntries lists the entries of depends_on on the way that no data source needs.
func removableEntries(p *problem.Problem) []hclsyntax.Expression {
	return slices.DeleteFunc(p.ExpressionsAt(value.DependsOn), func(entry hclsyntax.Expression) bool {
		_, isListed := p.Parent(entry).(*hclsyntax.TupleConsExpr)
		return !isListed || needsOrdering(p, p.TopBlock(entry), entry, false)
	})
}

// isOrderedByReference reports whether the block with an entry of depends_on also uses what that names.
func isOrderedByReference(p *problem.Problem, entry hclsyntax.Expression) bool {
	target, _ := p.BlockOf(entry)
	return target != nil && refersTo(p, p.TopBlock(entry), target, 0)
}

// refersTo reports whether a node uses a block, directly or through locals, other than in depends_on.
func refersTo(p *problem.Problem, node hclsyntax.Node, target *config.Block, depth int) bool {
	return slices.ContainsFunc(p.UsesIn(node.Range()), func(use *hclsyntax.ScopeTraversalExpr) bool {
		if name, _ := addrs.Parse(use.Traversal); name.Kind == addrs.Local {
			local := p.ModuleOf(use).Locals[name.Name]
			return depth < 2 && local != nil && local.Expr != nil && refersTo(p, local.Expr, target, depth+1)
		}
		block, _ := p.BlockOf(use)
		return block == target && !p.IsInDependsOn(use)
	})
}

// needsOrdering reports whether a data source that an entry of a block's depends_on holds back may
// read what the entry produces, which would not be there during the plan. With onlyFailing, it
// asks only about the data sources that the failing value comes from.
func needsOrdering(p *problem.Problem, waiting *hclsyntax.Block, entry hclsyntax.Expression, onlyFailing bool) bool {
	module := p.ModuleOf(waiting)
	held := module.BlockWithin(waiting.Range())
	if held == nil {
		return true
	}
	producers := blocksBefore(module, entry)
	return slices.ContainsFunc(contentsOf(module, held), func(reader *config.Block) bool {
		if reader.Kind != config.Data || provider.IsTimeless(reader.Type) {
			return false
		}
		// Large modules are full of lookups that are switched off, so those count only if the failure is theirs.
		isOptional := reader.Count != nil || reader.ForEach != nil || reader.Enabled != nil
		isItsRead := func(hop diag.Hop) bool { return hop.Kind == value.Deferred && syntax.Covers(hop.Range, reader.Header) }
		if (isOptional || onlyFailing) && !slices.ContainsFunc(p.Hops, isItsRead) {
			return false
		}
		return reader != held && waitsForInput(reader) ||
			slices.ContainsFunc(producers, func(producer *config.Block) bool { return mayRead(reader, producer) })
	})
}

// waitsForInput reports whether a block has depends_on = [var.x], by which its authors say that it needs
// what the caller makes.
func waitsForInput(block *config.Block) bool {
	if block.Syntax == nil || block.Syntax.Body.Attributes["depends_on"] == nil {
		return false
	}
	return slices.ContainsFunc(graph.References(block.Syntax.Body.Attributes["depends_on"]), func(entry hcl.Traversal) bool {
		return entry.RootName() == "var"
	})
}

func anyNeedsOrdering(p *problem.Problem, waiting *hclsyntax.Block, list *hclsyntax.TupleConsExpr) bool {
	return slices.ContainsFunc(list.Exprs, func(entry hclsyntax.Expression) bool {
		return needsOrdering(p, waiting, entry, false)
	})
}

func mayRead(reader, producer *config.Block) bool {
	mode := provider.Data
	if producer.Kind == config.Managed {
		mode = provider.Managed
	}
	return reader != producer && (len(producer.Provisioning) > 0 || provider.MayRead(reader.Type, producer.Type, mode))
}

// before lists what some code waits for, directly or not, in its module and in those below.
func before(module *problem.Module, code ...hclsyntax.Node) []graph.Vertex {
	var found []graph.Vertex
	seen := map[graph.Vertex]bool{}
	for edges := module.Node.Edges(code...); len(edges) > 0; edges = edges[1:] {
		if v := edges[0].To; !seen[v] {
			found, seen[v] = append(found, v), true
			if leadsToCaller := v.Node == module.Node && (v.Kind == addrs.Variable || v.Kind == addrs.Start); !leadsToCaller {
				edges = append(edges, v.Dependencies()...)
			}
		}
	}
	return found
}

// blocksBefore is before, for resources and data sources only.
func blocksBefore(module *problem.Module, code hclsyntax.Node) (blocks []*config.Block) {
	for _, v := range before(module, code) {
		if v.Block() != nil {
			blocks = append(blocks, v.Block())
		}
	}
	return blocks
}

// contentsOf lists a block and, if it is a module call, the blocks in that module at any depth.
func contentsOf(module *problem.Module, block *config.Block) []*config.Block {
	blocks := []*config.Block{block}
	if block.Kind == config.Call {
		module.Node.Child(block).Walk(func(node *graph.Node) {
			if node.Module != nil {
				blocks = append(blocks, node.Module.Blocks...)
			}
		})
	}
	return blocks
}

// earlyRead words the risk of reading the data sources that the failure comes from during the plan,
// or returns "" if they look nothing up that an apply could change.
func earlyRead(p *problem.Problem) string {
	for _, hop := range p.Hops {
		if module := p.ModuleIn(hop.Dir); hop.Kind == value.Deferred && module != nil {
			if reader := module.BlockWithin(hop.Range); reader != nil && !provider.IsTimeless(reader.Type) {
				return reader.Address + " cannot find objects that the same apply creates"
			}
		}
	}
	return ""
}
