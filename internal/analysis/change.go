package analysis

import (
	"context"
	"slices"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// change tells the failures that the change since the base brings about from those that the base has too.
type change struct {
	ctx  context.Context
	plan *plan.Plan
	// before searches the base's own plan, with the same things in existence. It is made when first needed.
	before *search.Searcher
	pass   *rules.Pass
	// sites has those of its blocks that were asked about.
	sites map[placed][]*plan.Site
	// declared has the addresses of the base's blocks, for the keys of the modules that were asked about.
	// It is kept between edits, which spares loading the base again while a new block is typed.
	declared map[string]map[string]bool
}

var addressesIn = config.Derived(func(module *config.Module) map[string]bool {
	addresses := make(map[string]bool, len(module.ByAddress))
	for address := range module.ByAddress {
		addresses[address] = true
	}
	return addresses
})

type placed struct {
	node    *eval.Node
	address string
}

// markNew sets New on the failures of a verdict.
func (c *change) markNew(verdict *plan.Verdict) {
	if c.plan.Base == nil {
		return
	}
	for _, f := range verdict.Failures {
		// The base's own plan creates nothing, unless nobody can tell what the base declares.
		creates := c.plan.BaseIsApplied() && f.Step(value.Created, value.Readdressed) != nil && !f.Trail.Doubtful()
		f.New = creates || !slices.ContainsFunc(c.failuresBefore(verdict.Site), func(old *plan.Failure) bool {
			return old.Problem == f.Problem && c.before.Certainty(old) >= c.plan.Certainty(f)
		})
	}
}

func (c *change) failuresBefore(site *plan.Site) []*plan.Failure {
	if c.lacks(site) {
		return nil
	}
	old := c.plan.Base.Target()
	if old == nil {
		return nil
	}
	if c.before == nil {
		target := *old
		target.State, target.RemoteState, target.FirstApply = c.plan.State, c.plan.RemoteState, c.plan.FirstApply
		target.Engine, target.OlderEngines, target.Base = c.plan.Engine, c.plan.OlderEngines, c.plan.Base
		c.before, c.sites = search.New(plan.New(c.ctx, &target)), map[placed][]*plan.Site{}
		c.pass = rules.NewPass(c.before.Plan)
	}
	node := c.before.World.Counterpart(site.Node)
	if node == nil {
		return nil
	}
	if c.declared[site.Node.Key] = addressesIn(node.Module); c.lacks(site) {
		return nil
	}
	block := placed{node, site.Block.Address}
	if _, known := c.sites[block]; !known {
		c.pass.Only = block.address
		c.sites[block] = sitesOf(c.pass, node)
	}
	i := slices.IndexFunc(c.sites[block], func(other *plan.Site) bool {
		return other.Block.Address == site.Block.Address && other.Path == site.Path && other.Demand == site.Demand
	})
	if i < 0 {
		return nil
	}
	return c.before.Judge(c.sites[block][i]).Failures
}

// lacks reports whether the base is known not to have the block of a site.
func (c *change) lacks(site *plan.Site) bool {
	addresses, known := c.declared[site.Node.Key]
	return known && site.Block.Kind <= config.Call && !addresses[site.Block.Address]
}
