package rules

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// A moved block must name an address that is gone, and an import one that is declared.
var _ = register(Rule{
	Titles: map[diag.Code]string{diag.WrongTarget: "The source of a moved block is still declared, or the target of an import is not"},
	Sites:  targetSites,
})

var (
	movedDemand           = &plan.Demand{Judge: judgeMoved}
	movedFromModuleDemand = &plan.Demand{Judge: judgeMoved, RecheckAlways: true}
	importTargetDemand    = &plan.Demand{Judge: judgeImportTarget, RecheckAlways: true}
)

func targetSites(p *Pass, node *graph.Node) []*plan.Site {
	var sites []*plan.Site
	for _, move := range config.Derived(node.Module, findMovesFromBlocks) {
		from := move.from
		block, demand := node.Module.ByAddress[from[0].Name], movedDemand
		if len(from) > 1 {
			demand = movedFromModuleDemand
		}
		path := "moved." + from.String()
		if p.wants(block) && (demand.RecheckAlways || p.needs(graph.Place{Node: node, Block: block}, path)) {
			site := siteAround(node, block, path, move.Range)
			site.Demand, sites = demand, append(sites, site)
		}
	}
	for _, block := range node.Module.Blocks {
		if block.Kind == config.Import && !block.Broken && node.Parent == nil && p.wants(block) {
			site := siteOf(node, block, block.Body.Attributes["to"])
			site.Demand, sites = importTargetDemand, append(sites, site)
		}
	}
	return sites
}

// moveFromBlock is a moved block whose source starts with a block that is still declared.
type moveFromBlock struct {
	config.Move
	from addrs.Address
}

func findMovesFromBlocks(module *config.Module) (found []moveFromBlock) {
	for _, move := range module.Moves {
		if from := addrs.Words(nil).Append(move.From).Address(); len(from) > 0 && module.ByAddress[from[0].Name] != nil {
			found = append(found, moveFromBlock{move, from})
		}
	}
	return found
}

func judgeMoved(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	moves := site.Node.Module.Moves
	move := moves[slices.IndexFunc(moves, func(m config.Move) bool { return m.Range == site.Argument.Range() })]
	from, to := addrs.Words(nil).Append(move.From).Address(), addrs.Words(nil).Append(move.To).Address()
	if in.Evaluator().Phase == eval.Validation || len(to) == 0 {
		return nil
	}
	declared, _ := in.Has(from)
	if from.Last().Index == "" && to.Last().Index == "" {
		// It moves the whole block, which counts as declared whatever instances it has.
		holder, _ := in.Has(from[:len(from)-1])
		declared = holder && declares(site.Node, from)
	}
	if !declared {
		return []*eval.Outcome{{}}
	}
	return refuseSite(site, value.WrongTarget, "a moved block takes objects away from "+from.String()+", which is still declared", nil)
}

// declares reports whether a module, or one that it calls, has the block that an address ends in.
func declares(node *graph.Node, address addrs.Address) bool {
	for _, call := range address[:len(address)-1] {
		node = node.Called(call.Name)
	}
	return node != nil && node.Module != nil && node.Module.ByAddress[address.Last().Name] != nil
}

func judgeImportTarget(in *eval.Instance, site *plan.Site) []*eval.Outcome {
	if in.Evaluator().Phase == eval.Validation {
		return nil
	}
	return site.Each(in, func(s *eval.Scope) []*eval.Outcome {
		words, ok := s.StaticAddress(site.Argument.Expr)
		to := words.Address()
		if !ok || len(words)%2 != 0 || slices.ContainsFunc(to, func(step addrs.Step) bool { return step.Index == addrs.AnyIndex }) {
			return nil
		}
		if has, certain := in.Has(to); has || !certain {
			return []*eval.Outcome{{}}
		}
		name := to.Block().String() + " with that key"
		if len(keysIn(site.Argument.Expr)) == 0 { // a key that is not written here may be secret
			name = to.String()
		}
		return refuseSite(site, value.WrongTarget, "an import block names "+name+", which is not declared", nil)
	})
}
