package prior

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/value"
)

// comparer compares the values of two evaluations that share their inputs.
type comparer struct {
	// terms remembers which pairs are equal. Terms share their operands, so a walk without it may take exponential time.
	terms map[[2]*value.Term]bool
}

func newComparer() *comparer { return &comparer{terms: map[[2]*value.Term]bool{}} }

// equal reports whether two values are worked out in the same way from the same inputs. Where no
// term records the way, the inputs alone are compared: that can hide a change, and invents none.
func (c *comparer) equal(a, b *value.Value) bool {
	if a.Term() != nil && b.Term() != nil {
		return c.equalTerms(a.Term(), b.Term())
	}
	if a.Kind == value.Known && b.Kind == value.Known {
		return a.Unmarked().RawEquals(b.Unmarked()) || a.IsNull() && b.IsNull()
	}
	if a, b = a.Expand(), b.Expand(); a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case value.Composite:
		return slices.Equal(a.Keys(), b.Keys()) && slices.EqualFunc(parts(a), parts(b), c.equal)
	case value.Open:
		return sameInputs(a, b) && c.equal(a.Representative(), b.Representative())
	case value.OneOf:
		return sameInputs(a, b) && slices.EqualFunc(a.Arms(), b.Arms(), c.equal)
	case value.Opaque:
		return a.Term() == b.Term() && a.Self() == b.Self() && (a.Self() != nil || sameInputs(a, b))
	}
	return a.Kind == value.Failed // as an operand, such as one that try passes over
}

func (c *comparer) equalTerms(a, b *value.Term) bool {
	pair := [2]*value.Term{a, b}
	result, known := c.terms[pair]
	if !known {
		result = a == b || a.Operation == b.Operation && slices.EqualFunc(a.Operands, b.Operands, c.equal)
		c.terms[pair] = result
	}
	return result
}

func sameInputs(a, b *value.Value) bool {
	first, second := a.Inputs.Only(value.Variable, value.Reading, value.Fixed), b.Inputs.Only(value.Variable, value.Reading, value.Fixed)
	return len(first) == len(second) && !slices.ContainsFunc(first, func(input *value.Input) bool { return !slices.Contains(second, input) })
}

// otherText reports whether two strings differ whatever their opaque parts are, as "${var.a}-x"
// and "${var.a}-y" do. Documents are left out: their layout may not count.
func (c *comparer) otherText(a, b *value.Value) bool {
	first, second := textOf(a), textOf(b)
	if strings.ContainsAny(strings.Join(slices.Concat(first.literals, second.literals), ""), "{[\n") {
		return false
	}
	end := func(t text) string { return t.literals[len(t.literals)-1] }
	if !strings.HasPrefix(first.literals[0], second.literals[0]) && !strings.HasPrefix(second.literals[0], first.literals[0]) ||
		!strings.HasSuffix(end(first), end(second)) && !strings.HasSuffix(end(second), end(first)) {
		return true
	}
	sameLengths := slices.EqualFunc(first.literals, second.literals, func(x, y string) bool { return len(x) == len(y) })
	sameTotal := len(strings.Join(first.literals, "")) == len(strings.Join(second.literals, ""))
	return (!sameTotal || sameLengths && !slices.Equal(first.literals, second.literals)) && slices.EqualFunc(first.opaque, second.opaque, c.identical)
}

// identical is equal without its guesses, as far as a string's parts need it.
func (c *comparer) identical(a, b *value.Value) bool {
	return a.Self() != nil && a.Self() == b.Self() && c.equal(a, b)
}

// text is a string as its known pieces, with an opaque part between each two.
type text struct {
	literals []string
	opaque   []*value.Value
}

// maxTextParts bounds the templates within templates that are taken apart.
const maxTextParts = 64

func textOf(v *value.Value) text {
	t, left := text{literals: []string{""}}, maxTextParts
	var add func(*value.Value)
	add = func(v *value.Value) {
		if left--; v.Kind == value.Opaque && v.Term() != nil && v.Term().Operation == (value.Concatenation{}) && left > 0 {
			for _, part := range v.Term().Operands {
				add(part)
			}
		} else if v.Kind == value.Known && !v.IsNull() && v.Type().IsPrimitiveType() {
			known, _ := convert.Convert(v.Unmarked(), cty.String) // any primitive converts
			t.literals[len(t.literals)-1] += known.AsString()
		} else {
			t.literals, t.opaque = append(t.literals, ""), append(t.opaque, v)
		}
	}
	add(v)
	return t
}
