// Package graph is the engine's dependency graph: the tree of module calls, and which declaration
// refers to which, in both directions and across calls. It knows no values and no instances.
package graph

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

const (
	maxCallDepth = 256
	maxNodes     = 20_000
)

// ErrNotFetched is in the error of a Loader for a module that fetch can download. Its text is the cure.
var ErrNotFetched = errors.New("run `tfknown-ls fetch`")

// ErrDownloadFailed is in the error of a Loader for a module that check --fetch could not download.
var ErrDownloadFailed = errors.New("its download failed")

// Loader finds called modules.
type Loader interface {
	// Callee returns the module that a call in caller names. The key joins the names of the calls
	// from the root with dots, as modules.json does. The error's text gives the reason and the cure.
	Callee(caller *config.Module, call *config.Block, key string) (*config.Module, error)
}

// Node is a module at one module path, such as module.eks.module.kms, whatever its number of
// instances. Called modules are loaded when first needed, so it is not safe for concurrent use.
type Node struct {
	Parent *Node
	// Call is the block in Parent that calls it.
	Call *config.Block
	// Key joins the names of the calls from the root with dots: eks.kms.
	Key string
	// Module is nil when it cannot be loaded; Gap then says why.
	Module *config.Module
	Gap    *value.Gap

	tree     *tree
	address  string
	depth    int
	children map[*config.Block]*Node
	// called has all the children in source order, once the node has been walked.
	called []*Node
}

// tree is what the nodes of one root share.
type tree struct {
	loader Loader
	size   int

	mutex  sync.Mutex
	search cycleSearch
}

// NewRoot returns the node of a root module.
func NewRoot(module *config.Module, loader Loader) *Node {
	return &Node{Module: module, tree: &tree{loader: loader, search: cycleSearch{dependencies: Vertex.appendLikelyDependencies}}}
}

// LoadAll returns the node of a root module with all below it loaded. That tree is safe for concurrent use.
func LoadAll(module *config.Module, loader Loader) *Node {
	root := NewRoot(module, loader)
	root.Walk(func(node *Node) { node.Address() })
	return root
}

// Child returns the node that a call leads to.
func (n *Node) Child(call *config.Block) *Node {
	if child, ok := n.children[call]; ok {
		return child
	}
	child := &Node{
		Parent: n, Call: call, Key: addrs.Qualify(n.Key, call.Name),
		tree: n.tree, depth: n.depth + 1,
	}
	child.Module, child.Gap = child.load()
	if n.children == nil {
		n.children = map[*config.Block]*Node{}
	}
	n.children[call] = child
	return child
}

// Called returns the node of the call with an address, such as module.vpc, or nil if there is none.
func (n *Node) Called(address string) *Node {
	if n == nil || n.Module == nil {
		return nil
	}
	if call := n.Module.ByAddress[address]; call != nil && call.Kind == config.Call {
		return n.Child(call)
	}
	return nil
}

// Find returns the node with a key below this one, or nil.
func (n *Node) Find(key string) *Node {
	for name := range strings.SplitSeq(key, ".") {
		if name != "" {
			n = n.Called("module." + name)
		}
	}
	return n
}

func (n *Node) load() (*config.Module, *value.Gap) {
	call := n.Call
	n.tree.size++
	switch {
	case call.Broken:
		return nil, value.BrokenGap(call.Address, call.Header)
	case n.depth > maxCallDepth:
		return nil, value.LimitGap(fmt.Sprintf("calls are nested more than %d deep", maxCallDepth), call.Header)
	case n.tree.size > maxNodes:
		return nil, value.LimitGap(fmt.Sprintf("the call tree has more than %d modules", maxNodes), n.Ancestor(1).Call.Header)
	}
	module, err := n.tree.loader.Callee(n.Parent.Module, call, n.Key)
	if err != nil {
		why := call.Address + " was not analysed. The reason is that " + strings.TrimSuffix(err.Error(), ".") + "."
		return nil, &value.Gap{
			Reason: value.MissingModule, Why: why, Range: call.Header,
			Fetchable: errors.Is(err, ErrNotFetched), DownloadFailed: errors.Is(err, ErrDownloadFailed),
		}
	}
	for outer := n.Parent; outer != nil; outer = outer.Parent {
		if outer.Module.Dir == module.Dir {
			why := call.Address + " was not analysed. It calls a module that it is itself part of. Break the cycle."
			return nil, &value.Gap{Reason: value.ModuleCycle, Why: why, Range: call.Header}
		}
	}
	return module, nil
}

// Address is the module path as text, which is empty for the root.
func (n *Node) Address() string {
	if n.address == "" && n.Parent != nil {
		n.address = addrs.Qualify(n.Parent.Address(), n.Call.Address)
	}
	return n.address
}

// Path is the module path.
func (n *Node) Path() addrs.Address {
	if n.Parent == nil {
		return nil
	}
	return append(n.Parent.Path(), addrs.Step{Name: n.Call.Address})
}

// Ancestor returns the module that the first few calls on the way to this one lead to.
func (n *Node) Ancestor(depth int) *Node {
	for n.depth > depth {
		n = n.Parent
	}
	return n
}

// Walk visits the node and all below it, also those that cannot be loaded.
func (n *Node) Walk(visit func(*Node)) {
	n.Descend(func(node *Node) bool {
		visit(node)
		return true
	})
}

// Descend is Walk that leaves out what is below a node for which enter returns false.
func (n *Node) Descend(enter func(*Node) bool) {
	if !enter(n) || n.Module == nil {
		return
	}
	if n.called == nil {
		n.called = []*Node{}
		for _, block := range n.Module.Blocks {
			if block.Kind == config.Call {
				n.called = append(n.called, n.Child(block))
			}
		}
	}
	for _, child := range n.called {
		child.Descend(enter)
	}
}

// Counterpart returns the loaded module that has another tree's node's module path below this root, or nil.
func (n *Node) Counterpart(other *Node) *Node {
	if found := n.Find(other.Key); found != nil && found.Module != nil {
		return found
	}
	return nil
}
