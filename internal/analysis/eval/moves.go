package eval

import (
	"slices"

	"tfknown-ls/internal/config"
)

// move is a moved block. It applies in every instance of the module that it is written in.
type move struct {
	module   []string
	from, to address
}

func (p *priorState) applyMoves() {
	var moves []move
	p.world.Root.Walk(func(node *Node) {
		if node.Module == nil {
			return
		}
		var module []string
		for n := node; n.Parent != nil; n = n.Parent {
			module = slices.Insert(module, 0, n.Call.Address)
		}
		for _, written := range node.Module.Moves {
			m := move{module, joinAddress(wordsOf(nil, written.From)), joinAddress(wordsOf(nil, written.To))}
			if len(m.from) > 0 && len(m.to) > 0 {
				moves = append(moves, m)
			}
		}
	})

	stored := make(map[*priorObject]string, len(p.objects))
	for _, o := range p.objects {
		stored[o] = o.path.config()
	}
	// Moves chain in any order, and each takes an object once.
	done := map[*priorObject][]int{}
	for moved := true; moved; {
		moved = false
		for _, o := range p.objects {
			for i, m := range moves {
				if to := m.apply(o.path); to != nil && !slices.Contains(done[o], i) && p.rename(o, to) {
					done[o], moved = append(done[o], i), true
				}
			}
		}
	}
	for _, o := range p.objects {
		// The engine implies a move only for an address that the state and the configuration share.
		if o.path.config() == stored[o] {
			p.rename(o, p.implied(o.path, moves))
		}
	}
}

// rename does nothing if the address is taken.
func (p *priorState) rename(o *priorObject, to address) bool {
	if p.byPath[to.String()] != nil {
		return false
	}
	delete(p.byPath, o.path.String())
	o.path, p.byPath[to.String()] = to, o
	return true
}

// covers reports whether an endpoint of the move names the start of a path, whatever its last index.
func (m move) covers(endpoint, path address) bool {
	depth, last := len(m.module), len(endpoint)-1
	if len(path) < depth+len(endpoint) {
		return false
	}
	return slices.EqualFunc(m.module, path[:depth], func(name string, step addressStep) bool { return name == step.name }) &&
		slices.Equal(endpoint[:last], path[depth:depth+last]) && endpoint[last].name == path[depth+last].name
}

// apply returns the new address, or nil. Without an index on either side all instances move.
func (m move) apply(path address) address {
	if !m.covers(m.from, path) {
		return nil
	}
	end := len(m.module) + len(m.from)
	to := slices.Clone(m.to)
	switch from, index := m.from[len(m.from)-1], path[end-1].index; {
	case from.index == "" && to[len(to)-1].index == "":
		to[len(to)-1].index = index
	case from.index != index:
		return nil
	}
	return slices.Concat(path[:len(m.module)], to, path[end:])
}

// implied adds or drops [0] where a block gained or lost count and no moved block names it.
func (p *priorState) implied(path address, moves []move) address {
	path = slices.Clone(path)
	node := p.world.Root
	for i, step := range path {
		if node.Module == nil || node.Module.ByAddress[step.name] == nil {
			break
		}
		block := node.Module.ByAddress[step.name]
		explicit := slices.ContainsFunc(moves, func(m move) bool {
			return len(m.module)+len(m.from) == i+1 && m.covers(m.from, path) || len(m.module)+len(m.to) == i+1 && m.covers(m.to, path)
		})
		switch {
		case explicit || block.Kind == config.Call && !p.rules.ImpliedModuleMove:
		case step.index == "" && block.Count != nil:
			path[i].index = "[0]"
		case step.index == "[0]" && block.Count == nil && block.ForEach == nil:
			path[i].index = ""
		}
		if block.Kind == config.Call {
			node = node.Child(block)
		}
	}
	return path
}
