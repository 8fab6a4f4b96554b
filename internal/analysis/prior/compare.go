package prior

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

var null = value.Of(cty.NullVal(cty.DynamicPseudoType))

// compare says whether a provider sees a change between what two configurations give an argument.
// Different rests on known values alone.
func (c *comparer) compare(given, held *value.Value, like provider.Likeness) Comparison {
	if held == nil {
		held = null
	}
	if isKnown(given) && isKnown(held) {
		now, before := plain(given), plain(held)
		switch {
		case !like.Equivalent(now, before):
			return Different
		case like == provider.Roughly && !like.Equivalent(before, now):
			return Undecided // the provider may keep what is no longer set
		}
		return Same
	}
	given, held = given.Expand(), held.Expand()
	switch {
	case given.Kind == value.Composite && held.Kind == value.Composite && given.Shape().Keyed() && held.Shape().Keyed():
		return c.compareKeyed(given, held, like)
	case given.Kind == value.Composite && held.Kind == value.Composite && given.Shape().Sequence() && held.Shape().Sequence():
		return c.compareSequences(given, held, like)
	case c.equal(given, held):
		return Same
	case like < provider.NothingMore && (given.IsNull() && isSomething(held) || held.IsNull() && isSomething(given)), c.otherText(given, held):
		return Different
	case c.encodesOther(given, held, like):
		return Different
	}
	return Undecided
}

// oneToOne lists the functions whose results differ if their arguments do. A hash collision is not reckoned with.
var oneToOne = []any{"base64encode", "base64sha256", "base64sha512", "jsonencode", "md5", "sha1", "sha256", "sha512"}

// encodesOther reports whether two values are the same encoding or hash of different ones.
func (c *comparer) encodesOther(given, held *value.Value, like provider.Likeness) bool {
	a, b := given.Term(), held.Term()
	if a == nil || b == nil || a.Operation != b.Operation || len(a.Operands) != 1 || len(b.Operands) != 1 || !slices.Contains(oneToOne, a.Operation) {
		return false
	}
	isRewritable := a.Operation == "jsonencode" && like >= provider.NothingMore // such as a policy
	return !isRewritable && c.compare(a.Operands[0], b.Operands[0], provider.Identical) == Different
}

func isKnown(v *value.Value) bool { return !v.MayHave(value.NotWhollyKnown | value.OpaquePart) }

// isSomething reports whether a value is a scalar that is not null, or has one in it.
func isSomething(v *value.Value) bool {
	if v = v.Expand(); v.Kind != value.Composite {
		return v.NotNull() && v.Type().IsPrimitiveType()
	}
	return slices.ContainsFunc(parts(v), isSomething)
}

func parts(v *value.Value) []*value.Value {
	all := make([]*value.Value, v.Len())
	for i := range all {
		all[i] = v.Part(i)
	}
	return all
}

func (c *comparer) compareKeyed(given, held *value.Value, like provider.Likeness) Comparison {
	result := Same
	for i, key := range given.Keys() {
		if other := held.Get(key); other != nil || !isSomething(given.Part(i)) {
			result = max(result, c.compare(given.Part(i), other, like))
		} else {
			return Different
		}
	}
	for i, key := range held.Keys() {
		if given.Get(key) == nil {
			result = max(result, c.compare(null, held.Part(i), like))
		}
	}
	return result
}

func (c *comparer) compareSequences(given, held *value.Value, like provider.Likeness) Comparison {
	isSet := given.Shape() == value.Set || held.Shape() == value.Set
	if given.Len() != held.Len() {
		// Opaque elements of a set may be equal, and a provider may take a list for a set.
		if isSet || like >= provider.NothingMore {
			return Undecided
		}
		return Different
	}
	result := Same
	for i := range given.Len() {
		result = max(result, c.compare(given.Part(i), held.Part(i), like))
	}
	if result == Same || !isSet && like < provider.NothingMore || given.Len() == 1 {
		return result
	}
	if given.Len() <= maxReordered && c.within(given, held, like) && c.within(held, given, like) {
		return Same
	}
	return Undecided
}

// maxReordered bounds the elements that are compared in any order, which takes quadratic time.
const maxReordered = 100

// within reports whether each element of a sequence is in another.
func (c *comparer) within(some, others *value.Value, like provider.Likeness) bool {
	return !slices.ContainsFunc(parts(some), func(a *value.Value) bool {
		return !slices.ContainsFunc(parts(others), func(b *value.Value) bool { return c.compare(a, b, like) == Same })
	})
}
