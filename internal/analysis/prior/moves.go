package prior

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/config"
)

// move is a moved block. It applies in every instance of the module that it is written in.
type move struct {
	module, from, to addrs.Address
	// order is its place among all moves.
	order int
}

func movesIn(tree *graph.Node) []*move {
	var moves []*move
	tree.Walk(func(node *graph.Node) {
		if node.Module == nil {
			return
		}
		for _, written := range node.Module.Moves {
			m := &move{node.Path(), addrs.Words(nil).Append(written.From).Address(), addrs.Words(nil).Append(written.To).Address(), len(moves)}
			if len(m.from) > 0 && len(m.to) > 0 {
				moves = append(moves, m)
			}
		}
	})
	return moves
}

// source is the resource or module call that the move takes objects from.
func (m *move) source() addrs.Address { return slices.Concat(m.module, m.from.Block()) }

// target is the one that it takes them to.
func (m *move) target() addrs.Address { return slices.Concat(m.module, m.to.Block()) }

// covers reports whether an endpoint of the move names the start of an address, whatever its last index.
func (m *move) covers(endpoint, address addrs.Address) bool {
	depth, last := len(m.module), len(endpoint)-1
	return len(address) >= depth+len(endpoint) && slices.EqualFunc(m.module, address[:depth], addrs.SameName) &&
		slices.Equal(endpoint[:last], address[depth:depth+last]) && addrs.SameName(endpoint[last], address[depth+last])
}

// names reports whether either endpoint of the move is the block that an address ends in.
func (m *move) names(address addrs.Address) bool {
	length := len(address) - len(m.module)
	return len(m.from) == length && m.covers(m.from, address) || len(m.to) == length && m.covers(m.to, address)
}

// apply returns the new address, or nil. Without an index on either side all instances move.
func (m *move) apply(address addrs.Address) addrs.Address {
	if !m.covers(m.from, address) {
		return nil
	}
	end := len(m.module) + len(m.from)
	to := slices.Clone(m.to)
	switch from, index := m.from[len(m.from)-1], address[end-1].Index; {
	case from.Index == "" && to[len(to)-1].Index == "":
		to[len(to)-1].Index = index
	case from.Index != index:
		return nil
	}
	return slices.Concat(address[:len(m.module)], to, address[end:])
}

// implied adds or drops [0] where a block gained or lost count and no moved block names it.
func (c Configuration) implied(address addrs.Address, moves []*move) addrs.Address {
	address = slices.Clone(address)
	for i, block := range c.blocks(address) {
		var index string
		switch {
		case block.Kind == config.Call && !c.Rules.ImpliedModuleMove:
			continue
		case address[i].Index == "" && block.Count != nil:
			index = "[0]"
		case address[i].Index != "[0]" || block.Count != nil || block.ForEach != nil:
			continue
		}
		if !slices.ContainsFunc(moves, func(m *move) bool { return m.names(address[:i+1]) }) {
			address[i].Index = index
		}
	}
	return address
}
