package prior

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/value"
)

// Inventory is what exists, with each object at the address that it has after the moved blocks.
type Inventory struct {
	prior   Prior
	groups  *Groups
	planned Configuration

	// moved has the objects of each group that has been asked about, and byAddress finds them.
	moved     map[*group][]*Object
	byAddress map[string]*Object
	// uncertain has those of them that are not Certain.
	uncertain map[*group][]*Object
	comparer  *comparer
}

// NewInventory applies the moved blocks of a configuration to what exists. The groups must be made from the
// same two.
func NewInventory(prior Prior, groups *Groups, planned Configuration) *Inventory {
	return &Inventory{
		prior: prior, groups: groups, planned: planned, comparer: newComparer(),
		moved: map[*group][]*Object{}, byAddress: map[string]*Object{}, uncertain: map[*group][]*Object{},
	}
}

// Find returns the object at an address, or nil and whether one may exist all the same. Repetitions
// has each count or for_each on the way to the address whose instances cannot be listed.
func (v *Inventory) Find(address addrs.Address, repetitions []*value.Value) (found *Object, perhaps bool) {
	if len(v.groups.all) == 0 {
		return nil, false
	}
	block := address.Block()
	v.objects(v.groups.byBlock[block.String()])
	if o := v.byAddress[address.String()]; o != nil && (o.Certain() || slices.EqualFunc(repetitions, o.repetitions, v.comparer.equal)) {
		return o, false
	}
	for end := len(block); end >= 0; end-- {
		g := v.groups.byBlock[block[:end].String()]
		v.objects(g)
		if slices.ContainsFunc(v.uncertain[g], func(o *Object) bool { return o.mayBe(address) }) {
			return nil, true
		}
	}
	return nil, false
}

// mayBe reports whether an object whose instance key is opaque may be the one at an address.
func (o *Object) mayBe(address addrs.Address) bool {
	if len(o.Address) > len(address) || !slices.EqualFunc(o.Address, address[:len(o.Address)], addrs.SameName) {
		return true // a moved block may name one of its instances
	}
	return slices.EqualFunc(o.Address, address[:len(o.Address)], func(a, b addrs.Step) bool {
		return a.Index == b.Index || a.Index == addrs.AnyIndex || b.Index == addrs.AnyIndex
	})
}

// Destroyed returns an object of a resource that the plan destroys, a Certain one if it can, or nil.
// It looks in one module instance, or with anywhere in all instances of that module.
func (v *Inventory) Destroyed(resource addrs.Address, anywhere bool) *Object {
	module := resource[:len(resource)-1]
	return v.destroyed([]*group{v.groups.byBlock[resource.Block().String()]}, func(address addrs.Address) bool {
		return slices.EqualFunc(address, resource, addrs.SameName) && (anywhere || slices.Equal(address[:len(module)], module))
	})
}

// DestroyedUnder returns an object that the plan destroys in a module or below it, or nil. Nothing
// waits for the objects of a call that is gone (depends-on-module-that-lost-a-call).
func (v *Inventory) DestroyedUnder(module addrs.Address) *Object {
	under := func(address addrs.Address) bool {
		return len(address) > len(module) && slices.EqualFunc(address[:len(module)], module, addrs.SameName)
	}
	groups := slices.DeleteFunc(slices.Clone(v.groups.all), func(g *group) bool { return !slices.ContainsFunc(g.blocks, under) })
	return v.destroyed(groups, func(address addrs.Address) bool {
		return under(address) && len(v.planned.blocks(address)) >= len(address)-1
	})
}

func (v *Inventory) destroyed(groups []*group, matters func(addrs.Address) bool) *Object {
	var found *Object
	for _, g := range groups {
		for _, o := range v.objects(g) {
			if matters(o.Address) && v.planned.lacks(o.Address) {
				if found = o; o.Certain() {
					return o
				}
			}
		}
	}
	return found
}

// objects returns those of a group, which may be nil, after all moves.
func (v *Inventory) objects(g *group) []*Object {
	objects, done := v.moved[g]
	if done || g == nil {
		return objects
	}
	for _, resource := range g.resources {
		for _, o := range v.prior.Objects(resource) {
			objects, v.byAddress[o.Address.String()] = append(objects, &o), &o
			if !o.Certain() {
				v.uncertain[g] = append(v.uncertain[g], &o)
			}
		}
	}
	v.moved[g] = objects
	v.move(objects, g.moves)
	return objects
}

func (v *Inventory) move(objects []*Object, moves []*move) {
	before := make([]addrs.Address, len(objects))
	for i, o := range objects {
		before[i] = o.Address
	}
	// Moves chain in any order, and each takes an object once.
	taken := map[*Object][]*move{}
	for again := true; again; {
		again = false
		for _, o := range objects {
			for _, m := range moves {
				if to := m.apply(o.Address); to != nil && !slices.Contains(taken[o], m) && v.rename(o, to) {
					taken[o], again = append(taken[o], m), true
				}
			}
		}
	}
	for i, o := range objects {
		// The engine implies a move only for an address that the state and the configuration share.
		if slices.EqualFunc(o.Address, before[i], addrs.SameName) {
			v.rename(o, v.planned.implied(o.Address, v.groups.moves))
		}
	}
}

// rename does nothing if the address is taken.
func (v *Inventory) rename(o *Object, to addrs.Address) bool {
	if v.byAddress[to.String()] != nil {
		return false
	}
	delete(v.byAddress, o.Address.String())
	o.Address, v.byAddress[to.String()] = to, o
	return true
}
