package provider

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// versioned is something as one release has it. Lists of them have the oldest release first.
type versioned[T any] struct {
	release *release
	has     T
}

// nameReleases returns, say, "hashicorp/aws 5.16.0 and 5.100.0".
func nameReleases[T any](list []versioned[T]) string {
	first, last := list[0].release, list[len(list)-1].release
	name := first.provider + " " + first.version.Original()
	switch len(list) {
	case 1:
		return name
	case 2:
		return name + " and " + last.version.Original()
	}
	return name + " to " + last.version.Original()
}

func listVersions[T any](list []versioned[T]) string {
	var texts []string
	for _, v := range list {
		texts = append(texts, v.release.version.Original())
	}
	return strings.Join(texts, ", ")
}

// agree returns a schema that is certain only of what all the releases agree on. A release that
// lacks an attribute has no say in it.
func agree(schemas []versioned[*Schema]) *Schema { return agreements{}.schema(schemas) }

// agreements remembers merged blocks by the newest of them, so that shared blocks stay shared.
type agreements map[*Schema][]agreement

type agreement struct {
	of     []versioned[*Schema]
	result *Schema
}

func (done agreements) schema(all []versioned[*Schema]) *Schema {
	newest := all[len(all)-1]
	if !slices.ContainsFunc(all, func(s versioned[*Schema]) bool { return s.has != newest.has }) {
		return newest.has
	}
	for _, earlier := range done[newest.has] {
		if slices.Equal(earlier.of, all) {
			return earlier.result
		}
	}
	byName := map[string][]versioned[*Attribute]{}
	for _, s := range all {
		for name, attribute := range s.has.Attributes {
			byName[name] = append(byName[name], versioned[*Attribute]{s.release, attribute})
		}
	}
	attributes := make(map[string]*Attribute, len(byName))
	for name, list := range byName {
		a := done.attribute(list)
		a.Loss = agreedLoss(name, all)
		if a.Unset == Unknown && newest.has.Attributes[name] == nil {
			a.Unset, a.Doubt = AssumedUnknown, "with "+nameReleases(list)+", and is gone in "+newest.release.version.Original()
		}
		attributes[name] = a
	}
	s := newSchema(attributes)
	s.Measured, s.Legacy = true, true
	for _, one := range all {
		s.Measured, s.Legacy, s.SwitchesOff = s.Measured && one.has.Measured, s.Legacy && one.has.Legacy, s.SwitchesOff || one.has.SwitchesOff
	}
	done[newest.has] = append(done[newest.has], agreement{all, s})
	return s
}

// attribute takes, of each fact, the form that lets fewer plans fail.
func (done agreements) attribute(all []versioned[*Attribute]) *Attribute {
	newest := all[len(all)-1].has
	a := *newest
	var blocks []versioned[*Schema]
	sameShape := true
	for _, one := range all {
		b := one.has
		a.Required, a.Sensitive, a.WriteOnly = a.Required && b.Required, a.Sensitive && b.Sensitive, a.WriteOnly && b.WriteOnly
		a.Configurable, a.Computed, a.NotNull = a.Configurable || b.Configurable, a.Computed || b.Computed, a.NotNull || b.NotNull
		a.Rewritten, a.FillsEmpty, a.Reworked = a.Rewritten || b.Rewritten, a.FillsEmpty || b.FillsEmpty, a.Reworked || b.Reworked
		a.UnknownGiven, a.Change = common(a.UnknownGiven, b.UnknownGiven), agreedChange(a.Change, b.Change)
		if newest.Nested != nil && b.Nested != nil && nestingOf(newest.Type) == nestingOf(b.Type) {
			blocks = append(blocks, versioned[*Schema]{one.release, b.Nested})
		} else {
			sameShape = sameShape && newest.Nested == nil && b.Nested == nil && sameKind(newest.Type, b.Type)
		}
	}
	switch {
	case !sameShape:
		a.Type, a.Nested, a.IsBlock = cty.DynamicPseudoType, nil, false
	case a.Nested != nil:
		a.Nested = done.schema(blocks)
		a.Type = nest(nestingOf(a.Type), a.Nested.Type)
	}
	a.agreeOnUnset(all, sameShape)
	return &a
}

// sameKind allows for the attributes that objects gain from release to release.
func sameKind(a, b cty.Type) bool {
	if a.IsCollectionType() && b.IsCollectionType() {
		return nestingOf(a) == nestingOf(b) && sameKind(a.ElementType(), b.ElementType())
	}
	return a.IsObjectType() && b.IsObjectType() || a.Equals(b)
}

func (a *Attribute) agreeOnUnset(all []versioned[*Attribute], sameShape bool) {
	var unknown, known, underived, derived []versioned[*Attribute]
	same := true
	for _, one := range all {
		b := one.has
		same = same && a.Unset == b.Unset && (a.Unset != Defaulted || a.Default.RawEquals(b.Default)) && (a.Unset != Null || a.IsBlock == b.IsBlock)
		switch {
		case b.Unset < Unknown:
			known = append(known, one)
		case len(b.KnownGiven) > 0:
			unknown, derived = append(unknown, one), append(derived, one)
			a.KnownGiven = union(a.KnownGiven, b.KnownGiven)
		default:
			unknown, underived = append(unknown, one), append(underived, one)
		}
		if b.KnownGivenSetting != "" {
			a.KnownGivenSetting = b.KnownGivenSetting
		}
	}
	// A release may fill it in even if the arguments that others work it out from are unknown.
	knownRegardless := func(one versioned[*Attribute]) bool {
		return len(common(a.KnownGiven, one.has.UnknownGiven)) < len(a.KnownGiven)
	}
	switch {
	case len(unknown) == 0 && (!same || !sameShape), slices.ContainsFunc(known, knownRegardless):
		a.Unset, a.Default, a.KnownGiven = Filled, cty.NilVal, nil
	case len(unknown) > 0 && len(known) > 0:
		a.Unset, a.Default, a.Doubt = AssumedUnknown, cty.NilVal, contrast(unknown, known)
	case len(unknown) > 0 && !same:
		a.Unset = AssumedUnknown
	}
	if len(underived) > 0 && len(derived) > 0 {
		a.DoubtGiven = contrast(underived, slices.Concat(known, derived))
	}
}

func contrast(with, without []versioned[*Attribute]) string {
	return "with " + with[0].release.provider + " " + listVersions(with) + ", though not with " + listVersions(without)
}

func agreedChange(a, b Change) Change {
	switch {
	case a == b:
		return a
	case a.InPlace() && b.InPlace():
		return MayUpdate
	}
	return Unmeasured
}

// agreedLoss is certain of an argument if all the releases that have it are.
func agreedLoss(name string, all []versioned[*Schema]) *Loss {
	var agreed Loss
	var named []string
	for _, s := range all {
		if a := s.has.Attributes[name]; a != nil && a.Loss != nil {
			named = union(union(named, a.Loss.With), a.Loss.PerhapsWith)
			if a.Loss.While != "" {
				agreed.While = a.Loss.While
			}
		}
	}
	if len(named) == 0 {
		return nil
	}
	for _, argument := range named {
		if slices.ContainsFunc(all, func(s versioned[*Schema]) bool {
			a := s.has.Attributes[name]
			return a != nil && s.has.Attributes[argument] != nil && (a.Loss == nil || !slices.Contains(a.Loss.With, argument))
		}) {
			agreed.PerhapsWith = append(agreed.PerhapsWith, argument)
		} else {
			agreed.With = append(agreed.With, argument)
		}
	}
	return &agreed
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func common(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}

// distrust makes the schema of a resource type stand in for another major version. All that stays
// certain is that a new object's id is unknown.
func distrust(resource *Schema, nearest *release) {
	id := resource.Attributes["id"]
	doubt := "with " + nearest.provider + " " + nearest.version.Original() + ", and the version in use was not measured"
	seen := map[*Schema]bool{nil: true}
	var visit func(*Schema)
	visit = func(s *Schema) {
		if seen[s] {
			return
		}
		seen[s], s.Measured = true, false
		for _, a := range s.Attributes {
			a.Change, a.Loss, a.UnknownGiven, a.Sensitive = Unmeasured, nil, nil, false
			if a.Unset < Unknown {
				a.Unset, a.Default = Filled, cty.NilVal
			} else if a != id {
				a.Unset, a.Doubt = AssumedUnknown, doubt
			}
			visit(a.Nested)
		}
	}
	visit(resource)
}
