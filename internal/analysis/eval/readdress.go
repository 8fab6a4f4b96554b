package eval

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

// creation is the step at which the plan creates an object, perhaps only because its address changed.
func (o *object) creation() value.Step {
	step := o.step(value.Created, Declaration{o.block}, o.address())
	former := o.former()
	if former == nil {
		return step
	}
	address := former.Address.String()
	if former.Secret {
		address += " with another key"
	}
	step.Kind, step.Module = value.Readdressed, o.Node.ancestor(len(former.Module)).Key
	step.Note = &value.Note{
		Text:  fmt.Sprintf("the state has this object as %s; its address changed, so the plan creates %s anew", address, o.address()),
		Moves: sync.OnceValue(func() []value.Move { return o.movesWith(former) }),
	}
	return step
}

func (o *object) former() *prior.Former {
	former := o.existing().Former(o.path(), o.resembles)
	if former == nil || strings.Contains(o.address(), prior.AnyIndex) {
		return nil
	}
	return former
}

// maxMoves bounds the instances of a resource that are searched for their former addresses.
const maxMoves = 200

// movesWith lists an object's move and those of the other instances of its resource. With only
// the one, the plan would still destroy the others.
func (o *object) movesWith(own *prior.Former) []value.Move {
	if own.Secret {
		return nil
	}
	moves, searched := []value.Move{moveOf(own)}, 0
	if !strings.Contains(moves[0].From+moves[0].To, "[") {
		return moves // a move without keys takes every instance along
	}
	o.budget = maxSiteSteps
	for _, in := range o.Instances(o.Node) {
		x := in.expand(o.block)
		for i := range x.each {
			if o.existing().Find(x.object(i).path()) != nil {
				continue
			}
			if searched++; searched > maxMoves {
				return nil
			}
			other := x.object(i).former()
			if other == nil || other.Secret || !slices.Equal(other.Module.Block(), own.Module.Block()) {
				continue
			}
			if move := moveOf(other); !slices.ContainsFunc(moves, func(m value.Move) bool { return m.From == move.From || m.To == move.To }) {
				moves = append(moves, move)
			}
		}
	}
	return moves
}

func moveOf(former *prior.Former) value.Move {
	return value.Move{From: former.From.String(), To: former.To.String()}
}

// resembles reports whether no known argument differs from an object that exists.
func (o *object) resembles(old *prior.Object) bool {
	return !slices.ContainsFunc(ArgumentNames(o.block.Body), func(name string) bool {
		given := o.set(name)
		return given.Traits()&value.Unsettled == 0 && old.Compare(given, old.Argument(name), provider.Roughly) == prior.Different
	})
}
