package prior

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
)

// Loss is an object that exists, and that a plan does not keep for certain.
type Loss struct {
	Object *Object
	Kind   LossKind
	// Certain is false if the object may not exist, or if the provider may update it in place.
	Certain bool
	// Move is the moved block that would keep the object, or nil.
	Move *Move
}

// LossKind says what a plan does to an object.
type LossKind uint8

// The kinds of loss.
const (
	Destroyed LossKind = iota
	Replaced
	// Unmatched is an object whose block remains, but whose instance key or the block's new ones are opaque.
	Unmatched
)

// Name is the address, without the keys that may not be shown or that are not known.
func (l Loss) Name() string {
	if l.Object.SecretKeys || !l.Object.Certain() {
		return l.Object.Address.Block().String()
	}
	return l.Object.Address.String()
}

// Move is a moved block. From and To start at the module instance that it belongs in.
type Move struct {
	Module, From, To addrs.Address
	// Guess means that the object may as well be another one, or none.
	Guess bool
}

// Newcomer is a resource instance that a plan creates.
type Newcomer struct {
	Address addrs.Address
	// Keys has the indexes that its each.value suggests: ["a"] for "a" and for { id = "a" }.
	Keys []string
	// Compare holds its arguments against an object that exists.
	Compare func(*Object) Likeness
}

// Likeness counts the arguments of a resource instance by how they compare with those of an object.
type Likeness struct {
	Equal, Undecided int
	// These differ. The provider updates them in place, replaces the object, or may do either.
	Updated, Replacing, MayReplace int
}

func (l Likeness) differing() int { return l.Updated + l.Replacing + l.MayReplace }

// Gone returns a loss for each object whose address the plan no longer has. expanded has the resources,
// without keys, that still have instances.
func (v *Inventory) Gone(found map[*Object]bool, expanded map[string]bool, newcomers []Newcomer) []Loss {
	var losses []Loss
	for _, g := range v.groups.all {
		for _, o := range v.objects(g) {
			switch {
			case found[o]:
			case !v.planned.lacks(o.Address), !o.Certain() && expanded[o.Address.Block().String()]:
				losses = append(losses, Loss{Object: o, Kind: Unmatched})
			default:
				losses = append(losses, Loss{Object: o, Kind: Destroyed, Certain: o.Certain()})
			}
		}
	}
	v.findMoves(losses, newcomers)
	return losses
}

// match is an object that the plan destroys, with a newcomer that may be the same object.
type match struct {
	loss     *Loss
	newcomer *Newcomer
	Likeness
	// evidence ranks the matches, by the first of its numbers that differs.
	evidence [4]int
}

// findMoves pairs destroyed objects with newcomers, the likeliest pairs first.
func (v *Inventory) findMoves(losses []Loss, newcomers []Newcomer) {
	matches := matchesOf(losses, newcomers)
	slices.SortStableFunc(matches, func(a, b *match) int { return slices.Compare(b.evidence[:], a.evidence[:]) })
	byLoss, byNewcomer := map[*Loss][]*match{}, map[*Newcomer][]*match{}
	for _, m := range matches {
		byLoss[m.loss], byNewcomer[m.newcomer] = append(byLoss[m.loss], m), append(byNewcomer[m.newcomer], m)
	}
	occupied := map[string]bool{}
	for _, o := range v.byAddress {
		for end := range o.Address {
			occupied[o.Address[:end].String()] = true
		}
	}
	taken, guessed := map[*Newcomer]bool{}, map[*match]bool{}
	isOpen := func(m *match) bool { return m.loss.Move == nil && !taken[m.newcomer] }
	for _, m := range matches {
		if !isOpen(m) {
			continue
		}
		guess := guessed[m] || m.MayReplace > 0 || m.differing() > 0 && m.Equal == 0
		for _, rival := range slices.Concat(byLoss[m.loss], byNewcomer[m.newcomer]) {
			if rival != m && isOpen(rival) && (rival.evidence == m.evidence || m.differing() > 0) {
				// What this guess leaves over is paired by a guess too.
				for _, next := range slices.Concat(byLoss[rival.loss], byNewcomer[rival.newcomer]) {
					guessed[next] = true
				}
				guess = true
				break
			}
		}
		m.loss.Move = v.shortestMove(m.loss.Object.Address, m.newcomer.Address, occupied)
		m.loss.Move.Guess, taken[m.newcomer] = guess, true
	}
}

// maxRivals bounds the destroyed objects that a new one is compared with. If there are more, only those with
// its instance key count.
const maxRivals = 100

func matchesOf(losses []Loss, newcomers []Newcomer) []*match {
	type bucket struct{ resourceType, index string }
	byType, byKey := map[string][]*Loss{}, map[bucket][]*Loss{}
	for i, loss := range losses {
		if old := loss.Object; loss.Kind == Destroyed && old.Contents != nil && !old.Tainted {
			key := bucket{old.Address.ResourceType(), old.Address.Last().Index}
			byType[key.resourceType] = append(byType[key.resourceType], &losses[i])
			byKey[key] = append(byKey[key], &losses[i])
		}
	}
	var matches []*match
	for i, newcomer := range newcomers {
		rivals := byType[newcomer.Address.ResourceType()]
		if len(rivals) > maxRivals {
			rivals = nil
			for _, index := range slices.Compact(append([]string{newcomer.Address.Last().Index}, newcomer.Keys...)) {
				if keyed := byKey[bucket{newcomer.Address.ResourceType(), index}]; len(keyed) <= maxRivals {
					rivals = append(rivals, keyed...)
				}
			}
		}
		for _, loss := range rivals {
			if m := matchOf(loss, &newcomers[i]); m != nil {
				matches = append(matches, m)
			}
		}
	}
	return matches
}

// matchOf returns nil if a moved block would not keep the object, or if the newcomer is simply another instance.
func matchOf(loss *Loss, newcomer *Newcomer) *match {
	old, now := loss.Object.Address, newcomer.Address
	like := newcomer.Compare(loss.Object)
	holdsKey := slices.Contains(newcomer.Keys, old.Last().Index)
	isIdentical := like.Equal > 0 && like.differing()+like.Undecided == 0
	if like.Replacing > 0 || onlyKeysDiffer(old, now) && !holdsKey && !isIdentical {
		return nil
	}
	sameEnd := oneIf(old.Last().Name == now.Last().Name) + oneIf(old.Last().Index == now.Last().Index) +
		oneIf(slices.Equal(old[:len(old)-1], now[:len(now)-1]) && old.Last().Name == now.Last().Name)
	return &match{loss, newcomer, like, [4]int{oneIf(holdsKey), -like.differing(), like.Equal, sameEnd}}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// shortestMove leaves out what two addresses share at either end, so that a renamed block or module
// call takes all its instances along. occupied has the module instances that hold objects already.
func (v *Inventory) shortestMove(old, now addrs.Address, occupied map[string]bool) *Move {
	if onlyKeysDiffer(old, now) {
		return &Move{From: old, To: now} // such keys are one caller's values, so they stay out of the module
	}
	shared := 0
	for shared < min(len(old), len(now))-1 && old[shared] == now[shared] {
		shared++
	}
	from, to := slices.Clone(old), slices.Clone(now)
	for min(len(from), len(to)) > shared+1 && from.Last() == to.Last() {
		fromModule, toModule := from[:len(from)-1], to[:len(to)-1]
		if !v.planned.lacks(fromModule) || occupied[toModule.String()] {
			break
		}
		from, to = fromModule, toModule
	}
	if blockIsGone := len(v.planned.blocks(from)) < len(from); blockIsGone && from.Last().Index == to.Last().Index {
		from[len(from)-1].Index, to[len(to)-1].Index = "", ""
	}
	return &Move{Module: now[:shared], From: from[shared:], To: to[shared:]}
}
