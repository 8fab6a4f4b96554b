package prior

import "slices"

// Inventory is a Prior as one plan finds it: with each object at the address that moves give it.
type Inventory struct {
	prior   Prior
	groups  *Groups
	planned Configuration

	// moved has the objects of each group that has been asked about, and byAddress finds them.
	moved     map[*group][]*Object
	byAddress map[string]*Object
}

// NewInventory lays a Prior over the configuration that is planned. The groups are those of the two.
func NewInventory(prior Prior, groups *Groups, planned Configuration) *Inventory {
	return &Inventory{prior: prior, groups: groups, planned: planned, moved: map[*group][]*Object{}, byAddress: map[string]*Object{}}
}

// Find returns the object at an address, or nil.
func (v *Inventory) Find(address Address) *Object {
	if len(v.groups.all) == 0 {
		return nil
	}
	v.objects(v.groups.byBlock[address.Block().String()])
	return v.byAddress[address.String()]
}

// Destroyed returns an object of a resource that the plan destroys, or nil. It looks in one module
// instance, or with anywhere in all instances of that module.
func (v *Inventory) Destroyed(resource Address, anywhere bool) *Object {
	module := resource[:len(resource)-1]
	for _, o := range v.objects(v.groups.byBlock[resource.Block().String()]) {
		if slices.EqualFunc(o.Address, resource, sameName) && (anywhere || slices.Equal(o.Address[:len(module)], module)) && v.planned.lacks(o.Address) {
			return o
		}
	}
	return nil
}

// DestroyedUnder returns an object that the plan destroys in a module or below it, or nil. Nothing
// waits for the objects of a call that is gone (depends-on-module-that-lost-a-call).
func (v *Inventory) DestroyedUnder(module Address) *Object {
	under := func(address Address) bool {
		return len(address) > len(module) && slices.EqualFunc(address[:len(module)], module, sameName)
	}
	for _, g := range v.groups.all {
		if !slices.ContainsFunc(g.blocks, under) {
			continue
		}
		for _, o := range v.objects(g) {
			if under(o.Address) && len(v.planned.blocks(o.Address)) >= len(o.Address)-1 && v.planned.lacks(o.Address) {
				return o
			}
		}
	}
	return nil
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
		}
	}
	v.moved[g] = objects
	v.move(objects, g.moves)
	return objects
}

func (v *Inventory) move(objects []*Object, moves []*move) {
	before := make([]Address, len(objects))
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
		if slices.EqualFunc(o.Address, before[i], sameName) {
			v.rename(o, v.planned.implied(o.Address, v.groups.moves))
		}
	}
}

// rename does nothing if the address is taken.
func (v *Inventory) rename(o *Object, to Address) bool {
	if v.byAddress[to.String()] != nil {
		return false
	}
	delete(v.byAddress, o.Address.String())
	o.Address, v.byAddress[to.String()] = to, o
	return true
}
