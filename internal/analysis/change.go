package analysis

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// change tells the failures that the change since the base brings about from those that the base has too.
type change struct {
	ctx context.Context
	// now searches the plan of the changed files. before searches the base's own plan, with the same
	// resources in existence; it is made when first needed.
	now, before *search.Searcher
	pass        *rules.Pass
	// sites has the sites of those blocks of the base that were asked about.
	sites map[blockIn][]*plan.Site
	// gone has the blocks of the base whose address the change removes, once listed.
	gone []blockIn
}

// blockIn is a block's address in one module of the call tree.
type blockIn struct {
	node    *graph.Node
	address string
}

// compare marks the failures of a verdict that are new. If the site passes, it adds those that the
// change lays up for a new environment.
func (c *change) compare(verdict *plan.Verdict) {
	switch {
	case c.now.Base == nil:
	case len(verdict.Failures) > 0:
		for _, f := range verdict.Failures {
			f.New = c.isNew(f)
		}
	case c.now.BaseIsApplied() && verdict.Site.Demand.Repeats:
		empty := c.now.InNewEnvironment(verdict.Site, verdict.Next)
		verdict.HadProblem = verdict.HadProblem || empty.HadProblem || len(empty.Failures) > 0
		for _, f := range empty.Failures {
			if f.New = c.isNewHazard(f); f.New {
				verdict.Failures = append(verdict.Failures, f)
			}
		}
	}
}

// isNew reports whether the base lacks a failure, or has it less gravely.
func (c *change) isNew(f *plan.Failure) bool {
	// The base's own plan creates nothing, unless nobody can tell what the base declares.
	if c.now.BaseIsApplied() && f.Step(value.Created, value.Readdressed) != nil && !f.Trail.Doubtful() {
		return true
	}
	if c.now.IsUnfilled(f) {
		return false // the base lacks the key just as well
	}
	asGrave := func(old *plan.Failure) bool {
		return old.Problem == f.Problem && c.before.Certainty(old) >= c.now.Certainty(f)
	}
	return !slices.ContainsFunc(c.formerSites(f.Site), func(site *plan.Site) bool {
		return slices.ContainsFunc(c.before.Judge(site).Failures, asGrave)
	})
}

// isNewHazard reports whether a failure of a new environment is one that the base is seen not to have.
// A new depends_on always makes one, since it also fails the next change of what it names.
func (c *change) isNewHazard(f *plan.Failure) bool {
	same := func(old *plan.Failure) bool {
		return old.Problem == f.Problem && (f.Step(value.DependsOn) == nil || old.Step(value.DependsOn) != nil)
	}
	if c.unreadable(f.Site.Node) {
		return false
	}
	return !slices.ContainsFunc(c.formerSites(f.Site), func(site *plan.Site) bool {
		old := c.before.InNewEnvironment(site, &plan.Assessment{})
		return slices.ContainsFunc(old.Failures, same) || len(old.Failures) == 0 && old.Gap != nil
	})
}

// load prepares the base's plan, and reports whether the base has the root.
func (c *change) load() bool {
	if c.before != nil {
		return true
	}
	old := c.now.Base.Target()
	if old == nil {
		return false
	}
	target := *old
	target.State, target.RemoteState, target.FirstApply = c.now.State, c.now.RemoteState, c.now.FirstApply
	target.Engine, target.OlderEngines, target.Base = c.now.Engine, c.now.OlderEngines, c.now.Base
	c.before, c.sites = search.New(plan.New(c.ctx, &target)), map[blockIn][]*plan.Site{}
	c.pass = rules.NewPass(c.before.Plan)
	return true
}

// unreadable reports whether the base calls a module on the way to node that cannot be loaded.
func (c *change) unreadable(node *graph.Node) bool {
	for ; node.Parent != nil && c.load(); node = node.Parent {
		if caller := c.before.World.Root.Counterpart(node.Parent); caller != nil {
			call := caller.Module.ByAddress[node.Call.Address]
			return call != nil && caller.Child(call).Module == nil
		}
	}
	return false
}

// formerSites returns what a site was in the base: the same argument of the block at the same address.
// Without one, it is an argument written alike in a block that is gone, as after a rename.
func (c *change) formerSites(site *plan.Site) []*plan.Site {
	if !c.load() {
		return nil
	}
	if node := c.before.World.Root.Counterpart(site.Node); node != nil {
		if same := c.sitesLike(site, blockIn{node, site.Block.Address}); len(same) > 0 {
			return same
		}
	}
	var renamed []*plan.Site
	for _, block := range c.goneBlocks() {
		for _, old := range c.sitesLike(site, block) {
			if old.Block.Kind == site.Block.Kind && old.Block.Type == site.Block.Type && slices.Equal(syntaxOf(old), syntaxOf(site)) {
				renamed = append(renamed, old)
			}
		}
	}
	return renamed
}

// sitesLike returns the sites in a block of the base that have the path and the demand of another.
func (c *change) sitesLike(site *plan.Site, block blockIn) []*plan.Site {
	if _, listed := c.sites[block]; !listed {
		c.pass.Only = block.address
		c.sites[block] = sitesOf(c.pass, block.node)
	}
	return slices.DeleteFunc(slices.Clone(c.sites[block]), func(old *plan.Site) bool {
		return old.Block.Address != block.address || old.Path != site.Path || old.Demand != site.Demand
	})
}

func (c *change) goneBlocks() []blockIn {
	if c.gone != nil {
		return c.gone
	}
	c.gone = []blockIn{}
	c.before.EachModule(func(old *graph.Node) {
		var kept *config.Module
		if node := c.now.World.Root.Counterpart(old); node != nil {
			kept = node.Module
		}
		if kept != old.Module {
			for _, address := range removed(old.Module, cmp.Or(kept, &config.Module{})) {
				c.gone = append(c.gone, blockIn{old, address})
			}
		}
	})
	return c.gone
}

// removed lists what one version of a module declares and the next does not, sorted.
func removed(old, now *config.Module) []string {
	var addresses []string
	kept := make(map[string]bool, len(now.Blocks))
	for _, block := range slices.Concat(now.Blocks, now.Standalone) {
		kept[block.Address] = true
	}
	for _, block := range slices.Concat(old.Blocks, old.Standalone) {
		if !kept[block.Address] {
			addresses = append(addresses, block.Address)
		}
	}
	addresses = appendRemoved(addresses, "var.", old.Variables, now.Variables)
	addresses = appendRemoved(addresses, "local.", old.Locals, now.Locals)
	addresses = appendRemoved(addresses, "output.", old.Outputs, now.Outputs)
	slices.Sort(addresses)
	return addresses
}

func appendRemoved[T any](addresses []string, prefix string, old, now map[string]*T) []string {
	for name := range old {
		if now[name] == nil {
			addresses = append(addresses, prefix+name)
		}
	}
	return addresses
}

// syntaxOf lists the kinds of expression in a site's argument, which no renaming or reformatting changes.
func syntaxOf(site *plan.Site) []reflect.Type {
	var kinds []reflect.Type
	_ = hclsyntax.VisitAll(site.Argument.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if _, parentheses := node.(*hclsyntax.ParenthesesExpr); !parentheses {
			kinds = append(kinds, reflect.TypeOf(node))
		}
		return nil
	})
	return kinds
}
