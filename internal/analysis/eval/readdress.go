package eval

import (
	"fmt"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

// readdressing tells of an object whose address changed. The module is the key of the one that its
// moved block belongs in.
type readdressing struct {
	text, module string
	// move is empty where it would show a key that only the state has.
	move value.Move
}

// formerAddress finds the one object that the plan destroys and that is evidently this new one
// under its old address, or returns nil.
func (p *priorState) formerAddress(o *object) *readdressing {
	if p == nil {
		return nil
	}
	path := o.path()
	var matches []*priorObject
	for _, old := range p.objects {
		if old.Type == o.block.Type && !old.Tainted && related(old.path, path) && o.resembles(old) && p.orphaned(old) {
			matches = append(matches, old)
		}
	}
	if len(matches) != 1 || strings.Contains(o.address(), anyIndex) {
		return nil
	}
	from, to, node := matches[0].path, path, p.world.Root
	for len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		node = node.Child(node.Module.ByAddress[to[0].name])
		from, to = from[1:], to[1:]
	}
	for len(from) > 1 && len(to) > 1 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	if last := len(from) - 1; len(to) == len(from) && from[last].index == to[last].index {
		from, to = slices.Clone(from), slices.Clone(to)
		from[last].index, to[last].index = "", "" // all instances keep their keys
	}
	// A string key that only the state has may be a secret, so no message or edit may show it.
	old, note := matches[0].path, &readdressing{module: node.Key}
	secret := slices.ContainsFunc(old, func(step addressStep) bool {
		return strings.HasPrefix(step.index, `["`) && !slices.ContainsFunc(path, func(now addressStep) bool { return now.index == step.index })
	})
	former := old.config() + " with another key"
	if !secret {
		former, note.move = old.String(), value.Move{From: from.String(), To: to.String()}
	}
	note.text = fmt.Sprintf("the state has this object as %s; its address changed, so the plan creates %s anew", former, o.address())
	return note
}

// maxMoves bounds the instances of a resource that are searched for their former addresses.
const maxMoves = 200

// movesWith lists an object's move and those of the other instances of its resource. With only
// the one, the plan would still destroy the others.
func (p *priorState) movesWith(o *object, own *readdressing) []value.Move {
	if own.move.From == "" {
		return nil
	}
	moves, searched := []value.Move{own.move}, 0
	if !strings.Contains(own.move.From+own.move.To, "[") {
		return moves // a move without keys takes every instance along
	}
	p.budget = maxSiteSteps
	for _, in := range p.Instances(o.Node) {
		x := in.expand(o.block)
		for i := range x.each {
			if p.find(x.object(i).path()) != nil {
				continue
			}
			if searched++; searched > maxMoves {
				return nil
			}
			other := p.formerAddress(x.object(i))
			if other != nil && other.move.From != "" && other.module == own.module &&
				!slices.ContainsFunc(moves, func(m value.Move) bool { return m.From == other.move.From || m.To == other.move.To }) {
				moves = append(moves, other.move)
			}
		}
	}
	return moves
}

// related reports whether two addresses differ in the way of a refactoring: not only in keys of
// the same kind, which are simply other instances.
func related(old, now address) bool {
	return len(old) != len(now) || !slices.EqualFunc(old, now, func(a, b addressStep) bool {
		return a.name == b.name && (a.index == "") == (b.index == "") && strings.HasPrefix(a.index, `["`) == strings.HasPrefix(b.index, `["`)
	})
}

// resembles reports whether no known argument differs from an object in the state.
func (o *object) resembles(old *priorObject) bool {
	for _, name := range ArgumentNames(o.block.Body) {
		if given := o.set(name); given.Traits()&(value.Unsettled|value.HasOpaque) == 0 && !old.holds(name, given, provider.Roughly) {
			return false
		}
	}
	return true
}
