package resource

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// ignores reports whether ignore_changes names a whole argument.
func (o *object) ignores(name string) bool {
	return o.block.IgnoreAllChanges || slices.ContainsFunc(o.block.IgnoreChanges, func(t hcl.Traversal) bool { return len(t) == 1 && config.NameAt(t, 0) == name })
}

// ignoresPart reports whether ignore_changes names only something inside an argument.
func (o *object) ignoresPart(name string) bool {
	return !o.ignores(name) && len(o.ignoredIn(name)) > 0
}

// ignoredIn lists the paths that ignore_changes names inside an argument. The engines pass over the
// key of a map that is written as an attribute (ignore-changes-map-key-as-attribute).
func (o *object) ignoredIn(name string) [][]cty.Value {
	isMap := o.schema != nil && o.schema.Attributes[name] != nil && o.schema.Attributes[name].Type.IsMapType()
	var paths [][]cty.Value
	for _, path := range o.block.IgnoreChanges {
		if config.NameAt(path, 0) == name && (!isMap || config.NameAt(path, 1) == "") {
			paths = append(paths, keysOf(path[1:]))
		}
	}
	return paths
}

// ignoresLess reports whether a part of an argument that the base ignored is now compared.
func (o *object) ignoresLess(name string, old *prior.Object) bool {
	return slices.ContainsFunc(old.Ignored(name), func(then []cty.Value) bool {
		return !slices.ContainsFunc(o.ignoredIn(name), func(now []cty.Value) bool { return slices.EqualFunc(now, then, cty.Value.RawEquals) })
	})
}

// unignored is what the provider receives for an argument, with the state's values in the parts of
// it that ignore_changes names. It is nil if the argument is not set.
func (o *object) unignored(name string, old *prior.Object) *value.Value {
	given := o.received(name)
	for _, path := range o.ignoredIn(name) {
		stored := old.Argument(name)
		if o.planner.Base != nil && (given == nil && (stored.IsNull() || stored.Kind == value.Opaque) || given != nil && old.Compare(given, stored, provider.Identical) == prior.Same) {
			return given // the parts of an opaque value cannot be restored, and here need not be
		}
		if (given == nil || given.IsNull()) && len(path) == 1 && o.effectOf(name) == replace && stored != nil && stored.Shape().Keyed() {
			given = value.Of(cty.EmptyObjectVal)
		}
		if given == nil || given.IsNull() || stored == nil {
			return o.filled(field{name: name, path: name})
		}
		given = given.Each(func(given *value.Value) *value.Value { return restored(given, stored, path) })
	}
	return given
}

// restored puts the stored value at a path inside given, or takes the key out if none is stored.
func restored(given, stored *value.Value, path []cty.Value) *value.Value {
	if len(path) == 0 {
		if stored == nil {
			return value.UntypedNull
		}
		return stored
	}
	whole, key := given.Expand(), path[0]
	switch index, isIndex := value.WholeNumber(key); {
	case whole.Kind == value.Unknown || whole.Kind == value.Unsure:
		return given
	case whole.Kind != value.Composite:
	case whole.Shape().Keyed() && key.Type() == cty.String:
		parts := map[string]*value.Value{}
		for i, name := range whole.Keys() {
			parts[name] = whole.Part(i)
		}
		if part := parts[key.AsString()]; part != nil || len(path) == 1 {
			parts[key.AsString()] = restored(part, partOf(stored, key), path[1:])
		}
		if len(path) == 1 && partOf(stored, key) == nil {
			delete(parts, key.AsString())
		}
		return value.NewObject(parts).Within(whole)
	case whole.Shape() != value.Set && whole.Shape().Sequence() && isIndex && index >= 0 && index < whole.Len():
		parts := whole.Bare().Elements()
		parts[index] = restored(parts[index], partOf(stored, key), path[1:])
		return value.NewSequence(value.Tuple, parts).Within(whole)
	}
	return value.NewOpaque(cty.DynamicPseudoType, given.Inputs) // what is ignored cannot be told from the rest
}

// partOf takes an element out of something that an object holds, or returns nil.
func partOf(stored *value.Value, key cty.Value) *value.Value {
	if stored == nil || stored.IsNull() {
		return nil
	}
	if stored.Kind != value.Known && stored.Kind != value.Composite {
		return value.NewOpaque(cty.DynamicPseudoType, stored.Inputs)
	}
	return stored.Lookup(key)
}

// keysOf lists the names and indexes that the steps of a traversal take.
func keysOf(steps hcl.Traversal) []cty.Value {
	keys := make([]cty.Value, len(steps))
	for i, step := range steps {
		keys[i] = cty.StringVal(config.NameAt(steps, i))
		if index, ok := step.(hcl.TraverseIndex); ok {
			keys[i] = index.Key
		}
	}
	return keys
}

// keysAfter lists the keys that a reference to a resource takes inside one of its attributes.
func keysAfter(reference hclsyntax.Expression, attribute string) []cty.Value {
	var steps hcl.Traversal
	switch e := reference.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps = e.Traversal[2:]
	case *hclsyntax.RelativeTraversalExpr:
		steps = e.Traversal
	}
	for i := range steps {
		if config.NameAt(steps, i) == attribute {
			return keysOf(steps[i+1:])
		}
	}
	return nil
}
