package prior

import "slices"

// Former is the address that an object had before a refactoring.
type Former struct {
	// Address has no indexes if it is Secret: it has a key that only the state has.
	Address Address
	Secret  bool
	// Module is the one that a moved block belongs in, and From and To are its addresses, unless Secret.
	Module, From, To Address
}

// Former finds the one object that the plan destroys and that is evidently a new one under its old
// address, or returns nil.
func (v *Inventory) Former(now Address, resembles func(*Object) bool) *Former {
	var matches []*Object
	sameType := func(address Address) bool { return address.resourceType() == now.resourceType() }
	for _, g := range v.groups.all {
		if !slices.ContainsFunc(g.resources, sameType) {
			continue
		}
		for _, old := range v.objects(g) {
			if sameType(old.Address) && old.Certain() && !old.Tainted && related(old.Address, now) && v.planned.lacks(old.Address) && resembles(old) {
				matches = append(matches, old)
			}
		}
	}
	if len(matches) != 1 {
		return nil
	}
	old := matches[0]
	former := shortestMove(old.Address, now)
	if old.SecretKeys && slices.ContainsFunc(old.Address, func(step Step) bool {
		return step.hasStringKey() && !slices.ContainsFunc(now, func(other Step) bool { return other.Index == step.Index })
	}) {
		return &Former{Address: old.Address.Block(), Secret: true, Module: former.Module}
	}
	return former
}

// shortestMove leaves out what two addresses share at either end.
func shortestMove(old, now Address) *Former {
	from, to := old, now
	for len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	module := now[:len(now)-len(to)]
	for len(from) > 1 && len(to) > 1 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	if last := len(from) - 1; len(to) == len(from) && from[last].Index == to[last].Index {
		from, to = slices.Clone(from), slices.Clone(to)
		from[last].Index, to[last].Index = "", "" // all instances keep their keys
	}
	return &Former{Address: old, Module: module, From: from, To: to}
}

// related reports whether two addresses differ in the way of a refactoring: not only in keys of
// the same kind, which are simply other instances.
func related(old, now Address) bool {
	return !slices.EqualFunc(old, now, func(a, b Step) bool {
		return a.Name == b.Name && (a.Index == "") == (b.Index == "") && a.hasStringKey() == b.hasStringKey()
	})
}
