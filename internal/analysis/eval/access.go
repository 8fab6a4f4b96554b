package eval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
)

// traverse takes the steps of a traversal from start on; v is what those before it yield.
func (s *Scope) traverse(v *value.Value, traversal hcl.Traversal, start int) *value.Value {
	for i := start; i < len(traversal); i++ {
		v = s.narrowed(v, traversal[:i])
		at := traverser{&traversal[i]}
		switch step := traversal[i].(type) {
		case hcl.TraverseAttr:
			v = s.attribute(v, step.Name, at)
		case hcl.TraverseIndex:
			v = s.Index(v, value.Of(step.Key), at)
		}
	}
	return s.narrowed(v, traversal)
}

// traverser locates a step of a traversal.
type traverser struct{ step *hcl.Traverser }

func (t traverser) Range() hcl.Range { return (*t.step).SourceRange() }

func (s *Scope) attribute(v *value.Value, name string, at value.Located) *value.Value {
	if v.Kind == value.Composite && v.Shape().Keyed() {
		if element := v.Get(name); element != nil {
			return element
		}
	}
	var key *value.Value
	return v.Each(func(v *value.Value) *value.Value {
		switch {
		case v.IsPlainOpaque() && !s.ev.Compared:
			s.ev.mayFail++
			return v
		case v.Kind == value.Failed:
			return v.WithView(cty.DynamicVal)
		case v.IsNull():
			return nullFailure(v, at, "Attempt to get attribute from null value", fmt.Sprintf("null has no attribute %s", name))
		case key == nil:
			key = value.Of(cty.StringVal(name))
		}
		if v.Shape().Sequence() {
			return s.missing(v, key, at)
		}
		return s.pick(v, key, at)
	})
}

// Index evaluates collection[key].
func (s *Scope) Index(collection, key *value.Value, at value.Located) *value.Value {
	return collection.Each(func(collection *value.Value) *value.Value {
		return key.Each(func(key *value.Value) *value.Value {
			switch {
			case collection.Kind == value.Failed:
				return collection.WithView(cty.DynamicVal)
			case key.Kind == value.Failed:
				return key.WithView(cty.DynamicVal)
			case collection.IsNull():
				return nullFailure(collection, at, "Attempt to index null value", "null cannot be indexed")
			case key.IsNull():
				return nullFailure(key, at, badIndex, "the index is null")
			}
			v := s.pick(collection, key, at)
			if collection.Kind == value.Unknown && collection.Shape() == value.Object && key.Shape() == value.Scalar && !s.ev.Rules.IndexKeepsType {
				v = collection.WithView(cty.DynamicVal)
			}
			if collection.Shape() == value.Object || key.Kind == value.Unknown {
				key = key.WithoutMarks(value.Sensitive | value.Ephemeral) // as hcl.Index does
			}
			return v.SelectedBy(key)
		})
	})
}

// pick takes an element out of one form of a collection. Neither it nor the key is null.
func (s *Scope) pick(collection, key *value.Value, at value.Located) *value.Value {
	shape := collection.Shape()
	switch {
	case collection.Kind == value.Failed || collection.Kind == value.Unsure:
		return collection.WithView(cty.DynamicVal)
	case shape == value.Set && collection.InexactType:
		return value.UnsureAt(at, value.UnknownType, "It indexes a collection whose type is not known.")
	case collection.Kind == value.Unknown && shape == value.Scalar && key.Shape() != value.Scalar && collection.Type() == cty.DynamicPseudoType:
		return collection // HCL does not look at the key of an unknown that has no type
	case key.Shape() != value.Scalar:
		return failure(at, value.WrongType, badIndex, "the index is not a string or a number")
	case key.Kind == value.Unknown || collection.Kind == value.Unknown:
		return s.pickUnknown(collection, key, at)
	case key.Kind == value.Unsure:
		return key.WithView(cty.DynamicVal)
	case shape == value.Set || shape == value.Scalar && collection.Type() != cty.DynamicPseudoType:
		return s.missing(collection, key, at)
	case collection.Kind == value.Opaque:
		return s.pickOpaque(collection, key, at)
	case collection.Kind == value.Open:
		if key.IsKnown(cty.String) && shape.Keyed() && collection.Layers() != nil {
			element, certain := named(collection, key.Text())
			if !certain {
				s.ev.mayFail++
			}
			return element
		}
		if key.IsKnown(cty.Number) && shape.Sequence() {
			if element := atPosition(collection, key.Unmarked()); element != nil {
				return element
			}
		}
		s.ev.mayFail++
		element := collection.Representative()
		if s.ev.Phase == Sample {
			return element.WithInputs(key.Inputs)
		}
		// A replay puts the key in the collection.
		keys := value.NewOpaque(cty.DynamicPseudoType, collection.Inputs).Hinted(constantsIn(key)...)
		return value.Join(keys.Inputs.Union(key.Inputs), element, possible(at))
	case key.Kind == value.Opaque:
		return s.pickAny(collection.Expand(), key, at)
	}
	if element := collection.Lookup(key.Unmarked()); element != nil {
		return element
	}
	if null := collection.Skipped(); null != nil {
		return nullFailure(null, at, headingOfMissing(at), "merge() passes over a null, and its result lacks this attribute")
	}
	return s.missing(collection, key, at)
}

// headingOfMissing tells apart the errors of x.name, x["name"] and lookup(x, "name").
func headingOfMissing(at value.Located) string {
	switch at := at.(type) {
	case traverser:
		if _, isAttribute := (*at.step).(hcl.TraverseAttr); isAttribute {
			return "Unsupported attribute"
		}
	case hclsyntax.Expression:
		return "" // a function's error depends on the type of its argument
	}
	return badIndex
}

// missing is the error of a key that a collection lacks. It is only possible where the engine may
// know another type for the collection, as another provider version gives a resource.
func (s *Scope) missing(collection, key *value.Value, at value.Located) *value.Value {
	if collection.MayHaveMoreKeys() && key.Type() == cty.String {
		return value.UnsureAt(at, value.NoSchema, "It reads an attribute that is in no schema at hand, and that the provider may have.")
	}
	fault := &value.Fault{
		Problem: value.MissingKey, Range: at.Range(), Heading: headingOfMissing(at), Why: "there is no such element",
		Collection: collection, Key: key,
	}
	onlyTyped := collection.Kind != value.Known && collection.Kind != value.Composite
	fromProvider := collection.MayHave(value.ProviderObject) || collection.Kind == value.Known && collection.Is(value.Private) ||
		onlyTyped && s.ev.Phase != Validation && len(collection.Inputs.Only(value.Variable)) == 0
	if collection.Shape() == value.Object && fromProvider && key.Type() != cty.Number || onlyTyped && collection.InexactType {
		fault.Problem = value.Possible
	}
	return value.NewFailed(fault, nil).WithInputs(collection.Inputs).WithInputs(key.Inputs)
}

func (s *Scope) pickUnknown(collection, key *value.Value, at value.Located) *value.Value {
	keyView := key.Unmarked()
	view, diagnostics := hcl.Index(cty.UnknownVal(collection.Type()), keyView, nil)
	if diagnostics.HasErrors() {
		return s.missing(collection, key, at)
	}
	v := collection
	if collection.Kind != value.Unknown {
		v = value.NewUnknown(view, key.Trail.Then(s.in.Step(value.Index, at, ""))).WithMarks(collection.Marks)
	}
	if collection.Type().HasDynamicTypes() && collection.MayHave(value.OpaquePart) || key.Kind == value.Opaque && view.Type() == cty.DynamicPseudoType {
		v = v.WithInexactType().WithInputs(collection.Inputs)
	}
	if collection.InexactType || key.Kind == value.Opaque {
		s.ev.mayFail++
	}
	return v.WithView(view)
}

func (s *Scope) pickOpaque(collection, key *value.Value, at value.Located) *value.Value {
	view, diagnostics := hcl.Index(collection.Unmarked(), key.Unmarked(), nil)
	if diagnostics.HasErrors() {
		return s.missing(collection, key, at)
	}
	var input *value.Input
	if self := collection.Self(); self != nil && key.Kind == value.Known && key.Type() != cty.Bool && !key.Is(value.Private) {
		input = s.ev.World.PartOf(self, key.Unmarked())
	}
	// A part that a replay has given a value is there.
	if (!collection.NotNull() || collection.Shape() != value.Object) && s.ev.BindingOf(input) == nil {
		s.ev.mayFail++
	}
	if input != nil {
		part := s.ev.valueOf(input)
		return s.ev.WithTerm(part.WithMarks(collection.Marks).WithTrail(part.Trail.Concat(collection.Trail)), "part", collection, key)
	}
	if collection.IsPlainOpaque() && len(key.Inputs) == 0 && !s.ev.Compared {
		return collection
	}
	return s.ev.WithTerm(value.NewOpaque(view.Type(), key.Inputs).Within(collection), "part", collection, key)
}

// pickAny indexes a Composite by an opaque key.
func (s *Scope) pickAny(collection, key *value.Value, at value.Located) *value.Value {
	if collection.Partial() {
		return partialObject(at)
	}
	s.ev.mayFail++
	arms := []*value.Value{possible(at)}
	for i := range collection.Len() {
		arms = append(arms, collection.Element(i))
	}
	return value.Join(hintedKey(key, collection).Inputs, arms...)
}

func (s *Scope) splat(e *hclsyntax.SplatExpr, source *value.Value) *value.Value {
	each := func(item *value.Value) *value.Value {
		inner := *s
		inner.symbols = &symbol{splat: e.Item, value: item, outer: s.symbols}
		return inner.Value(e.Each)
	}
	sequence := source.Shape().Sequence()
	shape := value.Tuple
	if sequence && source.Shape() != value.Tuple {
		shape = value.List
	}
	// Older engines leave the marks of a single value on the element that it becomes.
	around := source
	if !s.ev.Rules.MarksSurvive && (!sequence || source.Kind == value.Unknown) {
		around = source.WithoutMarks(value.Sensitive | value.Ephemeral)
	}
	switch {
	case source.Kind == value.Failed || source.Kind == value.Unsure:
		return source.WithView(cty.DynamicVal)
	case source.IsNull() && sequence:
		return nullFailure(source, e.Source, "Splat of null value", "a null list cannot be splatted")
	case source.IsNull():
		return value.Of(cty.EmptyTupleVal).SelectedBy(around)
	case !sequence && source.NotNull():
		return collect(value.Tuple, nil, []*value.Value{each(source)}).SelectedBy(around)
	case source.Kind == value.Unknown:
		return s.splatUnknown(around, each)
	case source.Kind == value.Opaque || source.Kind == value.Open:
		s.ev.mayFail++
		item := source
		switch {
		case sequence:
			_, item = source.WithoutMarks(value.Sensitive | value.Ephemeral).AnyElement()
		case source.Type() == cty.DynamicPseudoType:
			_, item = source.AnyElement()
		default:
			source = source.Hinted(value.UntypedNull.Unmarked())
		}
		element := each(item)
		if element.Kind == value.Failed {
			return value.Join(source.Inputs, value.Of(cty.EmptyTupleVal), element, possible(e))
		}
		return value.NewOpen(shape, element, source.Inputs).SelectedBy(around)
	}

	source = inAnyOrder(source.Expand())
	if source.Len() == 0 && shape == value.List {
		element := each(value.NewUnknown(cty.UnknownVal(source.ElementType()), nil))
		return value.Of(cty.ListValEmpty(element.Type())).SelectedBy(source)
	}
	bare := source.WithoutMarks(value.Sensitive | value.Ephemeral)
	elements := make([]*value.Value, source.Len())
	for i := range elements {
		elements[i] = each(bare.Element(i))
	}
	return collect(shape, nil, elements).SelectedBy(source)
}

func (s *Scope) splatUnknown(source *value.Value, each func(*value.Value) *value.Value) *value.Value {
	ty := source.Type()
	resultOf := func(ty cty.Type) *value.Value { return each(value.NewUnknown(cty.UnknownVal(ty), nil)) }
	switch {
	case ty.IsTupleType():
		elements := make([]*value.Value, ty.Length())
		for i := range elements {
			elements[i] = resultOf(ty.TupleElementType(i))
		}
		tuple := collect(value.Tuple, nil, elements)
		if tuple.Kind == value.Failed {
			return tuple
		}
		return s.ev.refined(source, cty.UnknownVal(tuple.Type()).RefineNotNull())
	case ty.IsListType() || ty.IsSetType():
		element := resultOf(ty.ElementType())
		if element.Kind == value.Failed {
			return element
		}
		bounds := source.Unmarked().Range()
		return s.ev.refined(source, cty.UnknownVal(cty.List(element.Type())).Refine().NotNull().
			CollectionLengthLowerBound(bounds.LengthLowerBound()).CollectionLengthUpperBound(bounds.LengthUpperBound()).NewValue())
	}
	if element := resultOf(ty); element.Kind == value.Failed {
		return element
	}
	return source.WithView(cty.DynamicVal)
}

// refined gives an unknown value a new view, which refinements may have made partly known.
func (e *Evaluator) refined(unknown *value.Value, view cty.Value) *value.Value {
	if !e.Rules.Refinements {
		return unknown.WithView(cty.UnknownVal(view.Type()))
	}
	if !view.IsKnown() {
		return unknown.WithView(view)
	}
	return value.FromView(view, true, unknown.Bare().WithView).Within(unknown)
}
