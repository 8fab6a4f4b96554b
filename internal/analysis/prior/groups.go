package prior

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
)

// Groups sorts the resources of a Prior into sets between which no moved block takes an object,
// so that each set can be looked at alone and on demand. It depends on no input's value.
type Groups struct {
	all []*group
	// byBlock finds the group whose objects may end up at an address without indexes.
	byBlock map[string]*group
	moves   []*move
}

type group struct {
	resources []addrs.Address
	// blocks has the resources, and all the addresses that moves may give their objects.
	blocks []addrs.Address
	moves  []*move
}

// NewGroups sorts resources by the moved blocks in a call tree.
func NewGroups(resources []addrs.Address, tree *graph.Node) *Groups {
	if len(resources) == 0 {
		return &Groups{}
	}
	g := &Groups{byBlock: map[string]*group{}, moves: movesIn(tree)}
	bySource := map[string][]*move{}
	for _, m := range g.moves {
		bySource[m.source().String()] = append(bySource[m.source().String()], m)
	}
	for _, resource := range resources {
		own := &group{resources: []addrs.Address{resource}}
		g.all = append(g.all, own)
		g.follow(own, resource, nil, bySource)
		if len(resource) > 0 && resource.ResourceType() != "module" {
			continue
		}
		// A module that cannot be read may have whatever a move takes out of it.
		for _, m := range g.moves {
			if from := m.source(); len(from) > len(resource) && slices.Equal(from[:len(resource)], resource) {
				g.follow(own, m.target(), []*move{m}, bySource)
			}
		}
	}
	g.all = slices.DeleteFunc(g.all, func(merged *group) bool { return merged.resources == nil })
	for _, own := range g.all {
		slices.SortFunc(own.moves, func(a, b *move) int { return a.order - b.order })
		own.moves = slices.Compact(own.moves)
	}
	return g
}

// follow adds a block to a group, and all that it may move to. A move takes an object only once.
func (g *Groups) follow(own *group, block addrs.Address, taken []*move, bySource map[string][]*move) {
	if other := g.byBlock[block.String()]; other != nil {
		g.merge(own, other)
		return
	}
	g.byBlock[block.String()], own.blocks = own, append(own.blocks, block)
	for end := 1; end <= len(block) && len(bySource) > 0; end++ {
		for _, m := range bySource[block[:end].String()] {
			if own.moves = append(own.moves, m); !slices.Contains(taken, m) {
				g.follow(own, slices.Concat(m.target(), block[end:]), append(slices.Clip(taken), m), bySource)
			}
		}
	}
}

func (g *Groups) merge(own, other *group) {
	if own == other {
		return
	}
	for _, block := range other.blocks {
		g.byBlock[block.String()] = own
	}
	*own = group{append(other.resources, own.resources...), append(other.blocks, own.blocks...), append(other.moves, own.moves...)}
	*other = group{}
}
