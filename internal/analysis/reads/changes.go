package reads

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
)

// Changes is what differs between two analyses of a root, followed to all that reads it.
type Changes struct {
	reach graph.Reach
	// edited has the declarations whose own text changed.
	edited []graph.Vertex
	// moves has the files whose text changed.
	moves map[string]move

	hasPrior bool
	// resource means that the changes reach one, anywhere.
	resource bool
	// rootVariable means that they reach one that matters to every replay.
	rootVariable bool
	// variableBlock means that one is edited in a called module, whose validation may then stop the plan first.
	variableBlock bool
	// reordered means that blocks have changed places.
	reordered bool
	// files means that what file() and its like returned may no longer hold.
	files bool
}

// Affects reports whether the verdict on a site may have changed. A count that passed depends only on its own
// expression. One that failed, or was suspected to, also depends on what the engine evaluates before its
// block, on validation blocks, and on the addresses that exist.
func (c *Changes) Affects(site *plan.Site, suspected bool) bool {
	readsAnyResource := c.hasPrior || site.Demand.RecheckOnAnyResource || site.Block.Kind == config.ProviderBlock
	switch b := site.Block; {
	case site.Demand.RecheckAlways, suspected && (c.rootVariable || c.variableBlock || c.resource && readsAnyResource):
		return true
	case site.Input != "" && suspected && c.Touches(site.Node.Child(b)):
		return true // it waits for all that the variable does
	case !suspected && b.Kind <= config.Call && site.Demand.Repeats:
		return c.reach.Has(graph.Vertex{Node: site.Node, Name: addrs.Name{Kind: addrs.Instances, Name: b.Address}})
	default:
		return c.Reaches(site.Place)
	}
}

// Reaches reports whether a block may have changed, or the one input of a call that the place names.
func (c *Changes) Reaches(place graph.Place) bool {
	input := addrs.Name{Kind: addrs.Argument, Name: place.Block.Address, Part: place.Input}
	return c.reach.Has(graph.Vertex{Node: place.Node, Name: addrs.Of(place.Block)}) ||
		place.Input != "" && c.reach.Has(graph.Vertex{Node: place.Node, Name: input})
}

// Edited lists the declarations whose own text changed, and the Start of each module that is new.
func (c *Changes) Edited() []graph.Vertex { return c.edited }

// IsWide reports whether a file that a function reads has changed, or the order of some blocks.
func (c *Changes) IsWide() bool { return c.files || c.reordered }

// ReachesBlocks reports whether a resource, data source or call may have changed, or a file.
func (c *Changes) ReachesBlocks() bool { return c.resource || c.files }

// Touches reports whether anything in a module may have changed, and with it which sites it has.
func (c *Changes) Touches(node *graph.Node) bool { return c.reach.Touches(node) }

// edit has the names whose own text changed, and says whether other blocks changed places.
type edit struct {
	names     []addrs.Name
	reordered bool
}

func (c *Changes) add(node *graph.Node, name addrs.Name) {
	c.reach.Add(graph.Vertex{Node: node, Name: name})
}

func (c *Changes) edit(node *graph.Node, made edit) {
	for _, name := range made.names {
		c.edited = append(c.edited, graph.Vertex{Node: node, Name: name})
		c.add(node, name)
		c.variableBlock = c.variableBlock || name.Kind == addrs.Variable && node.Parent != nil
		if node.Module == nil {
			continue
		}
		names := []addrs.Name{name}
		if name.Kind == addrs.Block {
			names = append(names, addrs.Name{Kind: addrs.Instances, Name: name.Name})
			c.add(node, names[1])
			for _, result := range graph.Results(node.Module, name.Name) {
				c.add(node, result) // the call may be gone
			}
		}
		// After an edit to a call of a file function, some of the files may no longer be wanted.
		readsFiles := graph.Readers(node.Module, addrs.Name{Kind: addrs.Files})
		c.files = c.files || slices.ContainsFunc(names, func(n addrs.Name) bool { return slices.Contains(readsFiles, n) })
	}
	if made.reordered {
		c.reordered = true
		c.add(node, addrs.Name{Kind: addrs.Start}) // the order decides where a cycle is entered
	}
}

// sumUp sets the flags once all is added, and reports whether any verdict can be kept.
func (c *Changes) sumUp(root *graph.Node, concernsReplays func(variable string) bool) bool {
	c.rootVariable = c.reach.Any(func(v graph.Vertex) bool {
		return v.Kind == addrs.Variable && v.Node == root && concernsReplays(v.Name.Name)
	})
	c.resource = c.reordered || c.reach.Any(func(v graph.Vertex) bool { return v.Kind == addrs.Block || v.Kind == addrs.Start })
	return !c.reach.Has(graph.Vertex{Node: root, Name: addrs.Imports}) // an import can concern any resource
}
