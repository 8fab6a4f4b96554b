package eval

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/value"
)

// Scope is where an expression is evaluated: in a module instance, perhaps in one instance of a
// block, perhaps under the symbols of for expressions, splats and dynamic blocks.
type Scope struct {
	// Existence is nil if the plan certainly gets here; see Instance.Existence. Only At adds that of the block.
	Existence *value.Value

	in      *Instance
	ev      *Evaluator
	each    *repetition
	symbols *symbol
	// notNull lists the references that an enclosing test has shown not to be null.
	notNull []hcl.Traversal
	// operands collects those of the term that is being made, or is nil.
	operands *[]*value.Value
	// invariants is nil outside a long loop.
	invariants *invariants
	// deriving notes the references of a declaration that other environments may share, or is nil.
	deriving *derivation
}

type symbol struct {
	name  string
	splat *hclsyntax.AnonSymbolExpr
	value *value.Value
	outer *symbol
}

func (s *Scope) with(name string, v *value.Value) *Scope {
	inner := *s
	inner.symbols = &symbol{name: name, value: v, outer: s.symbols}
	return &inner
}

// Rules returns the switches of the engine that evaluates.
func (s *Scope) Rules() *dialect.Rules { return &s.ev.Rules }

// Key is the instance key of the scope's block as an address shows it, such as [0], or is empty.
func (s *Scope) Key() string { return s.each.label() }

// EachValue is each.value, or nil outside a for_each.
func (s *Scope) EachValue() *value.Value { return s.each.symbol("each", "value") }

// Value evaluates an expression.
func (s *Scope) Value(expr hclsyntax.Expression) *value.Value {
	if gap := s.ev.Spend(1, expr); gap != nil {
		return value.NewUnsure(gap)
	}
	s.ev.depth++
	var v *value.Value
	if s.ev.Compared {
		v = s.dispatchWithTerm(expr)
	} else {
		v = s.hoisted(expr)
	}
	s.ev.depth--
	return v
}

func (s *Scope) dispatch(expr hclsyntax.Expression) *value.Value {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return s.literal(e)
	case *hclsyntax.ScopeTraversalExpr:
		return s.reference(e)
	case *hclsyntax.RelativeTraversalExpr:
		return s.traverse(s.Value(e.Source), e.Traversal, 0)
	case *hclsyntax.IndexExpr:
		return s.Index(s.Value(e.Collection), s.Value(e.Key), value.Span(e.BracketRange))
	case *hclsyntax.SplatExpr:
		return s.Value(e.Source).Each(func(source *value.Value) *value.Value { return s.splat(e, source) })
	case *hclsyntax.AnonSymbolExpr:
		for sym := s.symbols; sym != nil; sym = sym.outer {
			if sym.splat == e {
				return sym.value
			}
		}
	case *hclsyntax.ParenthesesExpr:
		return s.Value(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.Value(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return s.interpolate(e)
	case *hclsyntax.TemplateJoinExpr:
		return s.joinTemplate(e)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(e)
	case *hclsyntax.BinaryOpExpr:
		return s.binary(e)
	case *hclsyntax.UnaryOpExpr:
		return s.unary(e)
	case *hclsyntax.FunctionCallExpr:
		return s.ev.bounded(s.call(e), e)
	case *hclsyntax.ForExpr:
		return s.ev.bounded(s.Value(e.CollExpr).Each(func(source *value.Value) *value.Value { return s.loop(e, source) }), e)
	case *hclsyntax.TupleConsExpr:
		return s.ev.bounded(collect(value.Tuple, nil, s.evalAll(e.Exprs)), e)
	case *hclsyntax.ObjectConsExpr:
		return s.ev.bounded(s.object(e), e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return value.Of(cty.StringVal(name))
		}
		return s.Value(e.Wrapped)
	}
	return value.NewUnsure(value.BrokenGap("an expression", expr.Range()))
}

func (s *Scope) evalAll(exprs []hclsyntax.Expression) []*value.Value {
	values := make([]*value.Value, len(exprs))
	for i, expr := range exprs {
		values[i] = s.Value(expr)
	}
	return values
}

func (s *Scope) literal(e *hclsyntax.LiteralValueExpr) *value.Value {
	switch {
	case !e.Val.IsKnown():
		return value.NewUnsure(value.BrokenGap("an expression", e.Range()))
	case e.Val.IsNull():
		return value.Of(e.Val).Via(s.in.Step(value.Null, e, ""))
	}
	return value.Of(e.Val)
}

// collect builds a collection, which fails if an element does. An element that fails only for
// some inputs makes the failure an arm of the whole.
func collect(shape value.Shape, keys []string, elements []*value.Value) *value.Value {
	if len(elements) == 0 && shape == value.Object {
		return value.EmptyObject
	} else if len(elements) == 0 && shape == value.Tuple {
		return value.EmptyTuple
	}
	var possible *value.Value
	for i, element := range elements {
		switch element.Kind {
		case value.Failed:
			return element.WithView(cty.UnknownVal(value.NewKeyed(shape, keys, elements).Type()))
		case value.OneOf:
			elements[i] = element.Each(func(arm *value.Value) *value.Value {
				if arm.Kind != value.Failed {
					return arm
				}
				possible = arm
				return value.NewOpaque(element.Type(), arm.Inputs)
			})
		}
	}
	whole := value.NewKeyed(shape, keys, elements)
	if possible != nil {
		return value.Join(possible.Inputs, whole, possible)
	}
	return whole
}

func (s *Scope) object(e *hclsyntax.ObjectConsExpr) *value.Value {
	if written, keys := bareKeys(e); written != nil {
		elements := make([]*value.Value, len(keys))
		for n, item := range e.Items {
			i, _ := slices.BinarySearch(keys, written[n])
			elements[i] = s.Value(item.ValueExpr)
		}
		return collect(value.Object, keys, elements)
	}
	b := newBuilder(true, false)
	for _, item := range e.Items {
		key := s.key(s.Value(item.KeyExpr), item.KeyExpr)
		b.add(key, s.Value(item.ValueExpr), s.in.Step(value.ObjectKey, item.KeyExpr, ""), false)
	}
	v := b.result()
	if v.Kind == value.Unknown {
		return v.WithoutMarks(value.Sensitive | value.Ephemeral) // HCL drops them with the keys
	}
	return v
}

// key converts a value for use as an object's key.
func (s *Scope) key(v *value.Value, at hclsyntax.Expression) *value.Value {
	return s.Operand(v, cty.String, at, asKey)
}

// Operand converts a value that must not be null.
func (s *Scope) Operand(v *value.Value, ty cty.Type, at value.Located, role Role) *value.Value {
	if v.Kind == value.Known && !v.IsNull() && v.Type() == ty {
		return v
	}
	return v.Each(func(v *value.Value) *value.Value {
		switch {
		case v.Kind == value.Failed || v.Kind == value.Unsure:
			return v
		case v.IsNull():
			return nullFailure(v, at, role.ifNull, fmt.Sprintf("%s is null", role.name))
		case v.Kind == value.Opaque:
			if s.ev.mayFail++; ty == cty.Bool {
				v = asFlag(v)
			}
		}
		if v.Shape() == value.Scalar && v.Type().Equals(ty) {
			return v
		}
		if v.Shape() == value.Scalar {
			if converted, err := convert.Convert(v.Unmarked(), ty); err == nil {
				return v.WithView(converted)
			}
		}
		if v.Kind == value.Unknown && role.takesAnyUnknown {
			return v.WithView(cty.UnknownVal(ty))
		}
		return failure(at, value.WrongType, role.ifWrongType, fmt.Sprintf("%s is %s, not %s", role.name, v.TypeName(), value.TypeName(ty))).
			WithTrail(v.Trail).WithInputs(v.Inputs)
	})
}

// bareKeys returns the keys of { b = 1, a = 2 } as they are written, and sorted. They are nil if a key
// repeats, or is more than a name.
func bareKeys(e *hclsyntax.ObjectConsExpr) (written, sorted []string) {
	written = make([]string, len(e.Items))
	for i, item := range e.Items {
		if written[i] = bareKey(item); written[i] == "" {
			return nil, nil
		}
	}
	if sorted = written; !slices.IsSorted(written) {
		sorted = slices.Clone(written)
		slices.Sort(sorted)
	}
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return nil, nil
		}
	}
	return written, sorted
}

func bareKey(item hclsyntax.ObjectConsItem) string {
	if key, ok := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); ok && !key.ForceNonLiteral {
		if name, ok := key.Wrapped.(*hclsyntax.ScopeTraversalExpr); ok && len(name.Traversal) == 1 {
			return cty.NormalizeString(name.Traversal.RootName())
		}
	}
	return ""
}
