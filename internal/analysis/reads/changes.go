package reads

import (
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/config"
)

// Changes is what differs between two analyses of a root, followed to all that reads it.
type Changes struct {
	nodes map[*eval.Node]*marks
	// queue has the names whose readers are not yet marked.
	queue []marked
	// moves has the files whose text changed.
	moves map[string]move

	hasPrior bool
	// all means that no verdict can be kept.
	all bool
	// rootVariable and resource mean that one of them, anywhere, is marked.
	rootVariable, resource bool
	// reordered means that blocks have changed places.
	reordered bool
	// fileCall means that a declaration which calls a file function was edited.
	fileCall bool
	// files means that the earlier answers about files no longer hold.
	files bool
}

// marks has what may have changed in one module of the call tree.
type marks struct {
	names map[name]bool
	// everything covers all names, here and below. Contents is what its caller sees of the whole.
	everything, contents bool
}

type marked struct {
	node *eval.Node
	name name
}

// Affects reports whether the verdict on a site may have changed. A count that passed has read only
// its own expression. One that was troubled, by a failure or a suspicion, has also looked at what
// the engine evaluates before its block, at validation blocks, and for former addresses.
func (c *Changes) Affects(site *plan.Site, troubled bool) bool {
	if troubled && (c.rootVariable || (c.hasPrior || site.Demand.Wide || site.Block.Kind == config.ProviderBlock) && c.resource) {
		return true
	}
	m := c.nodes[site.Node]
	switch b := site.Block; {
	case m == nil:
		return false
	case site.Input != "" && troubled && c.nodes[site.Node.Child(b)] != nil:
		return true // it waits for all that the variable does
	case !troubled && b.Kind <= config.Call && (site.Argument == b.Count || site.Argument == b.ForEach || site.Argument == b.Enabled):
		return m.everything || m.names[name{kind: repetition, name: b.Address}]
	default:
		return c.Reaches(site.Place)
	}
}

// Reaches reports whether a block may have changed, or the one input of a call that the place names.
func (c *Changes) Reaches(place eval.Place) bool {
	m := c.nodes[place.Node]
	return m != nil && (m.everything || m.names[nameOf(place.Block)] ||
		place.Input != "" && m.names[name{kind: argument, name: place.Block.Address, part: place.Input}])
}

// IsWide reports whether a file that a function reads has changed, or the order of some blocks.
func (c *Changes) IsWide() bool { return c.files || c.reordered }

// ReachesBlocks reports whether a resource, data source or call may have changed, or a file.
func (c *Changes) ReachesBlocks() bool { return c.resource || c.files }

// Touches reports whether anything in a module may have changed, and with it which sites it has.
func (c *Changes) Touches(node *eval.Node) bool { return c.nodes[node] != nil }

func (c *Changes) marksOf(node *eval.Node) *marks {
	if c.nodes[node] == nil {
		c.nodes[node] = &marks{names: map[name]bool{}}
	}
	return c.nodes[node]
}

// edit has the names whose own text changed, and says whether other blocks changed places.
type edit struct {
	names     []name
	reordered bool
}

func (c *Changes) edit(node *eval.Node, made edit) {
	for _, n := range made.names {
		if c.mark(node, n); n.kind == block {
			c.mark(node, name{kind: repetition, name: n.name})
		}
		c.fileCall = c.fileCall || slices.Contains(readersOf(node.Module).of(name{kind: files}), n)
	}
	if made.reordered {
		c.resource, c.reordered = true, true
		c.markContents(node)
	}
}

func (c *Changes) mark(node *eval.Node, n name) {
	if m := c.marksOf(node); !m.everything && !m.names[n] {
		m.names[n] = true
		c.queue = append(c.queue, marked{node, n})
	}
}

func (c *Changes) spread() {
	for len(c.queue) > 0 && !c.all {
		next := c.queue[len(c.queue)-1]
		c.queue = c.queue[:len(c.queue)-1]
		for _, reader := range readersOf(next.node.Module).of(next.name) {
			c.mark(next.node, reader)
		}
		c.cross(next.node, next.name)
	}
}

// cross follows a change where no reference shows the way: into called modules, and out to the caller.
func (c *Changes) cross(node *eval.Node, n name) {
	switch n.kind {
	case local, repetition, result, files:
		return
	case variable:
		c.rootVariable = c.rootVariable || node.Parent == nil
	case output:
		if node.Parent != nil {
			c.mark(node.Parent, name{kind: result, name: node.Call.Address, part: n.name})
		}
	case block:
		c.resource = true
		if b := node.Module.ByAddress[n.name]; b != nil && b.Kind == config.Call {
			c.markModule(node.Child(b))
		}
	case argument:
		if call := node.Module.ByAddress[n.name]; call != nil {
			if child := node.Child(call); child.Module != nil {
				c.mark(child, name{kind: variable, name: n.part})
			} else {
				c.markContents(child)
			}
		}
	case provider:
		c.markUsers(node, n.name)
	case imports:
		c.all = true
	case problems:
		c.all = c.all || c.hasPrior // a moved block may be among what cannot be read
	}
	c.markContents(node)
}

// markUsers marks the blocks that may use a provider configuration, under whatever name it is passed to them.
func (c *Changes) markUsers(home *eval.Node, configuration string) {
	localName, _, _ := strings.Cut(configuration, ".")
	address := home.Module.ProviderAddress(localName)
	home.Walk(func(node *eval.Node) {
		if node.Module == nil {
			return
		}
		for _, b := range node.Module.Blocks {
			if b.Kind != config.Call && (b.Provider == localName || node.Module.ProviderAddress(b.Provider) == address) {
				c.mark(node, nameOf(b))
			}
		}
	})
}

// markModule marks all in a module and below it, and all that its caller reads of it.
func (c *Changes) markModule(top *eval.Node) {
	if c.all = c.all || top.Parent == nil; c.all || c.marksOf(top).everything {
		return
	}
	c.resource = true
	c.markResults(top, func(string) bool { return true })
	top.Walk(func(node *eval.Node) { c.marksOf(node).everything = true })
}

// markContents marks the references that stand for all of a module: those that name none of its outputs.
func (c *Changes) markContents(node *eval.Node) {
	if m := c.marksOf(node); !m.contents && node.Parent != nil {
		m.contents = true
		c.markResults(node, func(part string) bool { return part == "" || node.Module == nil || node.Module.Outputs[part] == nil })
	}
}

func (c *Changes) markResults(node *eval.Node, affected func(output string) bool) {
	for _, part := range readersOf(node.Parent.Module).outputs[node.Call.Address] {
		if affected(part) {
			c.mark(node.Parent, name{kind: result, name: node.Call.Address, part: part})
		}
	}
	c.markContents(node.Parent)
}
