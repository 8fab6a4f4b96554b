package eval

import (
	"errors"
	"fmt"
	"strings"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// ErrNotFetched is in the error of Sources.Callee for a module that fetch can download. Its text is the cure.
var ErrNotFetched = errors.New("run `tfknown-ls fetch`")

// ErrDownloadFailed is in the error of Sources.Callee for a module that check --fetch could not download.
var ErrDownloadFailed = errors.New("its download failed")

// Node is a module at one place in the call tree, whatever its number of instances.
type Node struct {
	Parent *Node
	// Call is the block in Parent that calls it.
	Call *config.Block
	// Key joins the names of the calls from the root with dots.
	Key string
	// Module is nil when it cannot be loaded; Gap then says why.
	Module *config.Module
	Gap    *value.Gap

	address     string
	world       *World
	depth       int
	children    map[*config.Block]*Node
	outputNames []string
	// overflow is set once the module has more instances than are looked at.
	overflow *value.Gap
	// defaults holds the variables' converted defaults, which all instances and scenarios share.
	defaults map[*config.Variable]*value.Value
}

// Child returns the node that a call leads to.
func (n *Node) Child(call *config.Block) *Node {
	if child, ok := n.children[call]; ok {
		return child
	}
	child := &Node{Parent: n, Call: call, Key: Qualify(n.Key, call.Name), address: Qualify(n.address, call.Address), world: n.world, depth: n.depth + 1}
	child.Module, child.Gap = child.load()
	if n.children == nil {
		n.children = map[*config.Block]*Node{}
	}
	n.children[call] = child
	return child
}

func (n *Node) load() (*config.Module, *value.Gap) {
	call, w := n.Call, n.world
	w.nodes++
	switch {
	case call.Broken:
		return nil, brokenGap(call.Address, call.Header)
	case n.depth > maxCallDepth:
		return nil, w.limit(call.Header, fmt.Sprintf("calls are nested more than %d deep", maxCallDepth))
	case w.nodes > maxNodes:
		return nil, w.limit(w.Root.firstCallTo(n).Header, fmt.Sprintf("the call tree has more than %d modules", maxNodes))
	}
	module, err := w.sources.Callee(n.Parent.Module, call, n.Key)
	if err != nil {
		detail := fmt.Sprintf("%s was not analysed: %s.", call.Address, strings.TrimSuffix(err.Error(), "."))
		return nil, &value.Gap{
			Reason: value.MissingModule, Why: detail, Range: call.Header,
			Fetchable: errors.Is(err, ErrNotFetched), DownloadFailed: errors.Is(err, ErrDownloadFailed),
		}
	}
	for outer := n.Parent; outer != nil; outer = outer.Parent {
		if outer.Module.Dir == module.Dir {
			detail := fmt.Sprintf("%s was not analysed: it calls a module that it is itself part of. Break the cycle.", call.Address)
			return nil, &value.Gap{Reason: value.ModuleCycle, Why: detail, Range: call.Header}
		}
	}
	return module, nil
}

// firstCallTo returns the call in n through which a descendant is reached.
func (n *Node) firstCallTo(descendant *Node) *config.Block {
	for descendant.Parent != n {
		descendant = descendant.Parent
	}
	return descendant.Call
}

// Address is the node's module.a.module.b, which is empty for the root.
func (n *Node) Address() string { return n.address }

// Overflow returns a gap if Instances leaves out some of the module's instances.
func (n *Node) Overflow() *value.Gap {
	if n.overflow != nil || n.Parent == nil {
		return n.overflow
	}
	return n.Parent.Overflow()
}

// Walk visits the node and all below it, also those that cannot be loaded.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	if n.Module == nil {
		return
	}
	for _, block := range n.Module.Blocks {
		if block.Kind == config.Call {
			n.Child(block).Walk(visit)
		}
	}
}

// Qualify puts a module's address before that of something in it.
func Qualify(module, local string) string {
	if module == "" {
		return local
	}
	return module + "." + local
}

// Find returns the node with a key, if it has been loaded, or nil.
func (w *World) Find(key string) *Node {
	node := w.Root
	for name := range strings.SplitSeq(key, ".") {
		if name != "" && node != nil && node.Module != nil {
			node = node.children[node.Module.ByAddress["module."+name]]
		}
	}
	return node
}
