package recipes

import (
	"iter"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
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
	for _, use := range p.UsesIn(node.Range()) {
		if block, _ := p.BlockOf(use); block == target && !p.IsInDependsOn(use) {
			return true
		}
		if names := syntax.NamesOf(use); names[0] == "local" && len(names) > 1 && depth < 2 {
			if local := p.ModuleOf(use).Locals[names[1]]; local != nil && local.Expr != nil && refersTo(p, local.Expr, target, depth+1) {
				return true
			}
		}
	}
	return false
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
	producers := withContents(p, module, upstream(p, module, entry.Range()), map[string]bool{})
	return slices.ContainsFunc(withContents(p, module, []*config.Block{held}, map[string]bool{}), func(reader *config.Block) bool {
		if reader.Kind != config.Data || provider.IsTimeless(reader.Type) {
			return false
		}
		// Large modules are full of lookups that are switched off, so those count only if the failure is theirs.
		isOptional := reader.Count != nil || reader.ForEach != nil || reader.Enabled != nil
		isItsRead := func(hop diag.Hop) bool { return hop.Kind == value.Deferred && syntax.Covers(hop.Range, reader.Header) }
		if (isOptional || onlyFailing) && !slices.ContainsFunc(p.Hops, isItsRead) {
			return false
		}
		return slices.ContainsFunc(producers, func(producer *config.Block) bool { return mayRead(reader, producer) })
	})
}

func anyNeedsOrdering(p *problem.Problem, waiting *hclsyntax.Block, list *hclsyntax.TupleConsExpr) bool {
	return slices.ContainsFunc(list.Exprs, func(entry hclsyntax.Expression) bool { return needsOrdering(p, waiting, entry, false) })
}

func mayRead(reader, producer *config.Block) bool {
	mode := provider.Data
	if producer.Kind == config.Managed {
		mode = provider.Managed
	}
	return reader != producer && (len(producer.Provisioning) > 0 || provider.MayRead(reader.Type, producer.Type, mode))
}

// upstream lists the blocks of a module that the code in a range waits for, directly or not.
func upstream(p *problem.Problem, module *problem.Module, at hcl.Range) []*config.Block {
	var blocks []*config.Block
	for use := range usesBefore(p, module, at) {
		if block, _ := p.BlockOf(use); block != nil && !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// usesBefore yields the references in some ranges, and those in the blocks and locals that they lead to.
func usesBefore(p *problem.Problem, module *problem.Module, from ...hcl.Range) iter.Seq[*hclsyntax.ScopeTraversalExpr] {
	return func(yield func(*hclsyntax.ScopeTraversalExpr) bool) {
		seen := map[hcl.Range]bool{}
		for pending := slices.Clone(from); len(pending) > 0; pending = pending[1:] {
			if seen[pending[0]] {
				continue
			}
			seen[pending[0]] = true
			for _, use := range p.UsesIn(pending[0]) {
				if !yield(use) {
					return
				}
				names := syntax.NamesOf(use)
				if block, _ := p.BlockOf(use); block != nil && block.Syntax != nil {
					pending = append(pending, block.Syntax.Range())
				} else if len(names) > 1 && names[0] == "local" {
					if local := module.Locals[names[1]]; local != nil && local.Expr != nil {
						pending = append(pending, local.Expr.Range())
					}
				}
			}
		}
	}
}

// withContents adds to some blocks of a module those of the modules that they call, at any depth.
func withContents(p *problem.Problem, module *problem.Module, blocks []*config.Block, seen map[string]bool) []*config.Block {
	all := slices.Clone(blocks)
	for _, block := range blocks {
		if block.Kind != config.Call {
			continue
		}
		if callee := p.Callee(module, block); callee != nil && !seen[callee.Dir] {
			seen[callee.Dir] = true
			all = append(all, withContents(p, callee, callee.Blocks, seen)...)
		}
	}
	return all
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
