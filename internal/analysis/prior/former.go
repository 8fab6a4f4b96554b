package prior

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
)

// Former is the address that an object had before a refactoring.
type Former struct {
	// Address has no indexes if it is Secret: it has a key that only the state has.
	Address addrs.Address
	Secret  bool
}

// Former finds the one object that the plan destroys and that is evidently a new one under its old
// address, or returns nil.
func (v *Inventory) Former(now addrs.Address, resembles func(*Object) bool) *Former {
	var matches []*Object
	sameType := func(address addrs.Address) bool { return address.ResourceType() == now.ResourceType() }
	for _, g := range v.groups.all {
		if !slices.ContainsFunc(g.resources, sameType) {
			continue
		}
		for _, old := range v.objects(g) {
			movable := sameType(old.Address) && old.Certain() && !old.Tainted && !onlyKeysDiffer(old.Address, now)
			if movable && v.planned.lacks(old.Address) && resembles(old) {
				matches = append(matches, old)
			}
		}
	}
	if len(matches) != 1 {
		return nil
	}
	old := matches[0]
	if old.SecretKeys && slices.ContainsFunc(old.Address, func(step addrs.Step) bool {
		return step.HasStringKey() && !slices.ContainsFunc(now, func(other addrs.Step) bool { return other.Index == step.Index })
	}) {
		return &Former{Address: old.Address.Block(), Secret: true}
	}
	return &Former{Address: old.Address}
}

// onlyKeysDiffer reports whether two addresses are instances of one block, with keys of one kind:
// x.a["old"] and x.a["new"], but not x.a[0] and x.a["new"].
func onlyKeysDiffer(old, now addrs.Address) bool {
	return slices.EqualFunc(old, now, func(a, b addrs.Step) bool {
		return a.Name == b.Name && (a.Index == "") == (b.Index == "") && a.HasStringKey() == b.HasStringKey()
	})
}
