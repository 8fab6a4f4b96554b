package resource

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

// Base is a revision of the configuration that is taken to be fully applied.
type Base struct {
	// Name is how messages refer to it.
	Name string
	// Evaluator returns that revision's root in the Applied phase, or nil if it has no such root. It
	// is asked only when needed.
	Evaluator func() *eval.Evaluator
}

// before returns the evaluation of the base under the same assumptions, or nil if it lacks the root.
// What a replay assumes of a variable does not hold there if the variable had another value.
func (p *planner) before() *eval.Evaluator {
	switch wider := p.ev.Wider(); {
	case p.base != nil:
	case wider == nil:
		p.base = p.Base.Evaluator()
	case plannerOf(wider).before() != nil:
		base := plannerOf(wider).before()
		p.base = base.Suppose(slices.DeleteFunc(slices.Clone(p.ev.Bindings), func(b eval.Binding) bool {
			name, isVariable := strings.CutPrefix(b.Input.Root().Name, "var.")
			now, then := p.ev.World.Fallback(name), base.World.Fallback(name)
			return isVariable && now.Type() != cty.NilType && then.Type() != cty.NilType && !now.RawEquals(then)
		}))
	}
	return p.base
}

// priorName is what messages call that which exists.
func (p *planner) priorName() string {
	if p.Base != nil {
		return p.Base.Name
	}
	return "the state"
}

// appliedResource is an object of the base.
type appliedResource struct{ o *object }

func (r appliedResource) Attribute(name string) *value.Value {
	return r.o.attribute(name)
}

func (r appliedResource) Argument(name string) *value.Value {
	o := r.o
	attribute := o.schema.Attribute(name)
	switch given := o.set(name); {
	case given != nil && !given.IsNull():
		return o.asSet(name, given)
	case attribute != nil && attribute.Unset == provider.Defaulted:
		return value.Of(attribute.Default)
	case attribute != nil && attribute.Unset == provider.Null && !attribute.Computed:
		return value.UntypedNull
	}
	return o.filled(field{name, name, attribute})
}

func (r appliedResource) Ignored(name string) [][]cty.Value {
	if r.o.ignores(name) {
		return [][]cty.Value{nil}
	}
	return r.o.ignoredIn(name)
}

// asSet converts an argument that the provider takes as a set, so that its order does not count.
func (o *object) asSet(name string, given *value.Value) *value.Value {
	if attribute := o.schema.Attribute(name); attribute != nil && attribute.Nested == nil && attribute.Type.IsSetType() {
		return o.in.ConvertTo(given, attribute.Type, o.typeStep(field{path: name}))
	}
	return given
}

// left is the value, after apply, of an attribute that the base does not set.
func (o *object) left(at field) *value.Value {
	a := at.attribute
	if a == nil || at.name != at.path {
		return o.stored(at)
	}
	switch copied, isCopy := a.Prediction.(provider.TypeOf); {
	case isCopy:
		return o.attribute(copied.Argument)
	case a.Unset == provider.Defaulted:
		return value.Of(a.Default)
	case a.Unset == provider.Null && !a.Computed && o.schema.Strict:
		return o.null(at)
	}
	return o.stored(at)
}

// stored is a field whose value only the state has. A string that only the provider can set is taken not to be null.
func (o *object) stored(at field) *value.Value {
	v := o.filled(at)
	if a := at.attribute; a != nil && a.Type == cty.String && (!a.Configurable || at.path == "id") && at.name == at.path {
		v = v.WithView(value.NotNull(cty.String))
	}
	return o.planner.ev.WithTerm(v, o.path().String()+"."+at.path)
}
