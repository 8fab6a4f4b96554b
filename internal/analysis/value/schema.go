package value

// WithoutSchema returns the value as a provider of which nothing is known plans it. That may take a list as
// a set, and add attributes to any object inside: settings = { size = 1 } may come back with an endpoint too.
func (v *Value) WithoutSchema() *Value {
	return v.Each(func(v *Value) *Value {
		switch v = v.Expand(); {
		case v.Shape() == Scalar:
			return v
		case v.Kind != Composite || v.Partial():
			return v.WithInexactType()
		}
		lazy := Lazy{
			Shape: v.Shape(), Keys: v.Keys(), Len: v.Len(), Size: v.Size(), Traits: v.parts.traits | SchemalessObject,
			Fetch: func(i int) *Value { return v.Part(i).WithoutSchema() },
		}
		return NewLazy(lazy).WithInexactType().Within(v)
	})
}

// MayHaveMoreKeys reports whether a provider may give an object attributes that we do not know of.
func (v *Value) MayHaveMoreKeys() bool {
	return v.Kind == Composite && v.Shape().Keyed() && (v.parts.ofProvider || v.InexactType && v.MayHave(SchemalessObject))
}
