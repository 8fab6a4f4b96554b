package eval

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

// Base is a revision of the configuration that is taken to be fully applied.
type Base struct {
	// Name is how messages refer to it.
	Name string
	// World returns the root as that revision has it, from NewWorld and then Beside, or nil if it
	// has no such root. It is asked only when needed, and gives the same answer each time.
	World func() *World
	// OpenVariables is as in Scenario.
	OpenVariables func() bool
}

// Beside makes a new world share the inputs of another, so that one name is one value in both.
// It shares the provider facts too: an upgrade of a provider edits no argument.
func (w *World) Beside(other *World) *World {
	w.inputs, w.providers = other.inputs, other.providers
	for name := range w.Root.Module.Variables {
		if variable := other.Root.Module.Variables[name]; variable != nil {
			other.VariableInput(variable) // a replay goes by the declaration that is planned
		}
	}
	return w
}

// before returns the evaluation of the base under the same assumptions, or nil if it lacks the root.
// What a replay assumes of a variable does not hold there if the variable had another fallback.
func (e *Evaluator) before() *Evaluator {
	if e.base != nil || e.Base.World() == nil {
		return e.base
	}
	if wider := e.root.wider; wider != nil {
		e.base = wider.before().Suppose(slices.DeleteFunc(slices.Clone(e.Bindings), func(b Binding) bool {
			name, isVariable := strings.CutPrefix(b.Input.Root().Name, "var.")
			now, then := e.world.fallback(name), e.Base.World().fallback(name)
			return isVariable && now.Type() != cty.NilType && then.Type() != cty.NilType && !now.RawEquals(then)
		}))
	} else {
		open := e.OpenVariables || !e.Defaults && e.Base.OpenVariables()
		e.base = e.Base.World().Evaluate(Scenario{Engine: e.Engine, OpenVariables: open, Defaults: e.Defaults})
	}
	e.base.applied = true
	return e.base
}

// fallback is the value that a root variable takes unless something out of sight sets it, or cty.NilVal.
func (w *World) fallback(name string) cty.Value {
	if given := w.values[name].Given; given != nil && given.IsWhollyKnown() {
		return *given
	}
	expr := w.values[name].Expr
	if variable := w.Root.Module.Variables[name]; expr == nil && variable != nil {
		expr = variable.Default
	}
	if expr != nil {
		if constant, diagnostics := expr.Value(nil); !diagnostics.HasErrors() {
			return constant
		}
	}
	return cty.NilVal
}

// priorName is what messages call that which exists.
func (e *Evaluator) priorName() string {
	if e.Base != nil {
		return e.Base.Name
	}
	return "the state"
}

// appliedResource is an object of the base.
type appliedResource struct{ o *object }

func (r appliedResource) Attribute(name string) *value.Value {
	r.o.budget = maxSiteSteps
	return r.o.attribute(name)
}

func (r appliedResource) Argument(name string) *value.Value {
	o := r.o
	o.budget = maxSiteSteps
	attribute := o.schema.Attribute(name)
	switch given := o.set(name); {
	case given != nil && !given.IsNull():
		return o.asSet(name, given)
	case attribute != nil && attribute.Unset == provider.Defaulted:
		return value.Of(attribute.Default)
	case attribute != nil && attribute.Unset == provider.Null && !attribute.Computed:
		return untypedNull
	}
	return o.filled(slot{name, name, attribute})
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
		return o.convert(given, conversion{to: attribute.Type, result: attribute.Type, step: o.typeStep(slot{path: name})}).AsUnsure()
	}
	return given
}

// left is a slot that the base leaves to the provider, as it is after apply.
func (o *object) left(at slot) *value.Value {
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

// stored is a slot whose value only the state has. A string that only the provider can set is taken not to be null.
func (o *object) stored(at slot) *value.Value {
	v := o.filled(at)
	if a := at.attribute; a != nil && a.Type == cty.String && (!a.Configurable || at.path == "id") && at.name == at.path {
		v = v.WithView(value.NotNull(cty.String))
	}
	return o.denoting(v, o.path().String()+"."+at.path)
}
