package eval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// loop evaluates a for expression over one form of its source.
func (s *Scope) loop(e *hclsyntax.ForExpr, source *value.Value) *value.Value {
	switch {
	case source.Kind == value.Failed || source.Kind == value.Unsure:
		return source.WithView(cty.DynamicVal)
	case source.IsNull():
		return nullFailure(source, e.CollExpr, "Iteration over null value", "a for expression cannot go over null")
	case source.Shape() == value.Scalar && source.Type().IsPrimitiveType():
		return failure(e.CollExpr, value.WrongType, "Iteration over non-iterable value", "a for expression needs a collection, not "+source.TypeName()).WithTrail(source.Trail)
	case source.Partial():
		return partialObject(e.CollExpr)
	case source.Kind == value.Unknown:
		v := source.WithView(cty.DynamicVal).Via(s.in.Step(value.ForSource, e.CollExpr, ""))
		if !s.ev.Rules.MarksSurvive || source.Type() == cty.DynamicPseudoType {
			return v.WithoutMarks(value.Sensitive | value.Ephemeral)
		}
		return v
	}

	b := newBuilder(e.KeyExpr != nil, e.Group)
	b.shaping = b.shaping.SelectedBy(source)
	// The source's marks go to the result as a whole, not to the symbols.
	source = source.WithoutMarks(value.Sensitive | value.Ephemeral).Expand()
	if e.KeyExpr == nil {
		source = inAnyOrder(source)
	}
	if source.Kind != value.Composite {
		s.ev.mayFail++
		key, element := source.AnyElement()
		entry := newBuilder(b.keyed, b.grouped)
		s.iterate(e, entry, key, element)
		b.perhaps(entry, source.Inputs)
		if certainUnknown(source) != nil {
			certain := s.loopOverCertain(e, source, key)
			b.unknown, b.always = certain.unknown, certain.always
		}
		return b.result()
	}
	rounds := s.looping(source.Len())
	for i := 0; i < source.Len() && b.failed == nil; i++ {
		if gap := s.ev.Spend(1, e); gap != nil {
			b.unsure = value.NewUnsure(gap) // an unknown key that was met before still decides
			break
		}
		var key *value.Value
		if e.KeyVar != "" {
			key = source.KeyAt(i)
		}
		rounds.iterate(e, b, key, source.Element(i))
	}
	if b.keyed && source.Shape().Keyed() && source.InexactType && isSchemaless(source) {
		return b.result().WithoutSchema()
	}
	return b.result()
}

// loopOverCertain runs a for expression over the elements that an Open source has whatever the
// inputs are, such as the last of concat(var.ids, [aws_vpc.new.id]).
func (s *Scope) loopOverCertain(e *hclsyntax.ForExpr, source, anyKey *value.Value) *builder {
	b := newBuilder(e.KeyExpr != nil, true)
	for _, part := range certainParts(source) {
		for i := 0; i < part.Len() && b.unknown == nil; i++ {
			switch element := part.Element(i); {
			case source.Shape().Keyed():
				s.iterate(e, b, part.KeyAt(i), element)
			case source.Shape() == value.Set:
				s.iterate(e, b, element, element)
			default:
				s.iterate(e, b, anyKey, element)
			}
		}
	}
	return b
}

func (s *Scope) iterate(e *hclsyntax.ForExpr, b *builder, key, element *value.Value) {
	inner := s.with(e.ValVar, element)
	if e.KeyVar != "" {
		inner.symbols = &symbol{name: e.KeyVar, value: key, outer: inner.symbols}
	}
	entry := b
	if e.CondExpr != nil {
		role := asListFilter
		if e.KeyExpr != nil {
			role = asObjectFilter
		}
		filter := s.Operand(inner.Value(e.CondExpr), cty.Bool, e.CondExpr, role)
		switch known := b.decide(filter, s.in.Step(value.ForFilter, e.CondExpr, "")); {
		case known && filter.IsTrue():
		case filter.Kind == value.Opaque || filter.Kind == value.OneOf:
			entry, inner = newBuilder(b.keyed, b.grouped), inner.assuming(e.CondExpr, true)
			defer b.perhaps(entry, filter.Inputs)
		default:
			return
		}
	}
	if e.KeyExpr == nil {
		entry.add(nil, inner.loopElement(e), value.Step{}, true)
		return
	}
	name, step := s.Operand(inner.Value(e.KeyExpr), cty.String, e.KeyExpr, asLoopKey), s.in.Step(value.ForKey, e.KeyExpr, "")
	if name.Kind == value.Unknown {
		entry.decide(name, step) // the engine does not look at the value, nor raise its errors
		return
	}
	entry.add(name, inner.loopElement(e), step, true)
}

// reservedSteps are kept for the keys and filters of long loops. With those and its first
// elements, most verdicts on a result that is too costly can still be had.
const reservedSteps = maxSiteSteps / 4

func (s *Scope) loopElement(e *hclsyntax.ForExpr) *value.Value {
	if s.invariants != nil && s.ev.budget < reservedSteps {
		return value.NewUnsure(s.ev.World.limit(e.Range(), fmt.Sprintf("the elements of a for expression take more than %d steps", maxSiteSteps-reservedSteps)))
	}
	return s.Value(e.ValExpr)
}

func partialObject(at value.Located) *value.Value {
	return value.UnsureAt(at, value.NoSchema, "It needs all the attributes of a resource whose provider's schema is not known.")
}
