package eval

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// blockValue evaluates a reference to a whole resource, data source or module call.
func (in *Instance) blockValue(block *config.Block) *value.Value {
	if in.ev.Phase == Validation {
		if block.Kind == config.Call {
			in.ev.depends |= onRoot
		}
		return value.NewUnknown(cty.UnknownVal(in.validatedType(block)), nil)
	}
	x := in.Expand(block)
	if x.whole == nil {
		x.whole = x.assemble()
	}
	return x.whole
}

func (x *Expansion) assemble() *value.Value {
	instance := func(i int) *value.Value {
		if x.Block.Kind == config.Call {
			return x.Child(i).outputs()
		}
		return x.In.ev.resources.Object(x, i)
	}
	shape := value.Object
	if x.Block.Count != nil {
		shape = value.Tuple
	}
	repeated := x.Block.Count != nil || x.Block.ForEach != nil
	switch {
	case x.Existence != nil && x.Existence.Kind == value.Unsure:
		return x.Existence
	case x.Existence != nil && repeated:
		return value.NewOpen(shape, instance(0), x.Existence.Inputs)
	case !repeated:
		if x.Existence == nil && len(x.each) == 1 {
			return instance(0)
		}
		disabled := value.UntypedNull.
			Via(x.In.Noted(value.Null, x.Block.Enabled, x.Block.Address, fmt.Sprintf("%s is not enabled, so it is null", x.Block.Address)))
		if x.Existence == nil {
			return disabled
		}
		return value.Join(x.Existence.Inputs, instance(0), disabled)
	}

	x.In.ev.Spend(len(x.each), x.In.ev.RepetitionArgument(x.Block))
	lazy := value.Lazy{Shape: shape, Len: len(x.each), Fetch: instance}
	if len(x.each) > 0 {
		lazy.Traits = value.LazyPart
	}
	if shape == value.Object {
		lazy.Keys = make([]string, len(x.each))
		for i, r := range x.each {
			lazy.Keys[i] = r.key.Unmarked().AsString()
		}
	}
	from := x.Outcome.Value
	whole := value.NewLazy(lazy).WithMarks(from.Marks & value.Private).WithInputs(from.Inputs)
	if x.Block.Kind == config.Ephemeral && len(x.each) > 0 {
		return x.In.Mark(whole, value.Ephemeral, value.Span(x.Block.Header), fmt.Sprintf("%s is ephemeral", x.Block.Address))
	}
	return whole
}

// outputs is the object that a module instance is to its caller.
func (in *Instance) outputs() *value.Value {
	module := in.Node.Module
	if module == nil {
		return value.NewUnsure(in.Node.Gap)
	}
	names := config.Derived(module, listOutputs).names
	lazy := value.Lazy{Shape: value.Object, Keys: names, Traits: value.LazyPart, Fetch: func(i int) *value.Value {
		return in.Output(module.Outputs[names[i]])
	}}
	if len(module.Problems) > 0 {
		lazy.Other = func(name string) *value.Value {
			return value.NewUnsure(value.BrokenGap("output "+strconv.Quote(name), in.Node.Call.Header))
		}
	}
	return value.NewLazy(lazy)
}

// validatedType is all that the Validation phase knows of a block: the names of a module's outputs.
func (in *Instance) validatedType(block *config.Block) cty.Type {
	child := in.Node.Called(block.Address)
	if child == nil || child.Module == nil || len(child.Module.Problems) > 0 || block.Enabled != nil {
		return cty.DynamicPseudoType
	}
	switch outputs := config.Derived(child.Module, listOutputs).ty; {
	case block.Count != nil:
		return cty.List(outputs)
	case block.ForEach != nil:
		return cty.Map(outputs)
	default:
		return outputs
	}
}

// outputList has the sorted names of a module's outputs, and the type of an object with those names.
type outputList struct {
	names []string
	ty    cty.Type
}

func listOutputs(module *config.Module) outputList {
	types := make(map[string]cty.Type, len(module.Outputs))
	for name := range module.Outputs {
		types[name] = cty.DynamicPseudoType
	}
	return outputList{slices.Sorted(maps.Keys(types)), cty.Object(types)}
}
