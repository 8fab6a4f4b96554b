package eval

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// expansion is a block in one module instance, with the instances that the plan gives it.
type expansion struct {
	in      *Instance
	block   *config.Block
	outcome *Outcome

	// each has one entry for each instance. That of a block without count or for_each is nil.
	each []*repetition
	// existence is nil where each is exact. Otherwise each has one entry that stands for any
	// number of instances, and existence is Opaque or Unsure.
	existence *value.Value

	// positions finds the entries of each by their indexes, once asked.
	positions map[string]int

	children []*Instance
	objects  []*object
	whole    *value.Value
	// deferral is why reads wait for the block's dependencies, once deferralKnown.
	deferral      *value.Value
	deferralKnown bool
}

// repetition is the key of one instance, and its each.value unless it comes from count.
type repetition struct {
	key, element *value.Value
}

func (r *repetition) symbol(name string) *value.Value {
	switch {
	case r == nil:
	case name == "count.index" && r.element == nil, name == "each.key" && r.element != nil:
		return r.key
	case name == "each.value":
		return r.element
	}
	return nil
}

// index is the key as an address has it. It may be secret; label is what can be shown.
func (r *repetition) index() string {
	switch {
	case r == nil:
		return ""
	case r.key.Kind != value.Known:
		return addrs.AnyIndex
	}
	return addrs.IndexOf(r.key.Unmarked())
}

func (r *repetition) label() string {
	if r != nil && r.key.Is(value.Private) {
		return addrs.AnyIndex
	}
	return r.index()
}

func (in *Instance) expand(block *config.Block) *expansion {
	if x, ok := in.expansions[block]; ok {
		if x.outcome == nil { // it is being worked out
			x = &expansion{in: in, block: block, outcome: &Outcome{Gap: value.CycleGap(block.Header)}}
			x.standIn(value.NewUnsure(x.outcome.Gap), nil)
		}
		in.delicate = in.delicate || x.outcome.Delicate
		return x
	}
	x := &expansion{in: in, block: block}
	if in.expansions == nil {
		in.expansions = map[*config.Block]*expansion{}
	}
	in.expansions[block] = x

	argument := in.Argument(block)
	switch {
	case block.Broken:
		x.outcome = &Outcome{Gap: value.BrokenGap(block.Address, block.Header)}
	case argument == nil:
		x.outcome, x.each = &Outcome{}, []*repetition{nil}
		return x
	default:
		var outcome *Outcome
		delicate := in.metered(argument, func() { outcome = in.judge(block, in.scope().eval(argument.Expr)) })
		x.outcome, outcome.Delicate = outcome, delicate
	}

	switch v := x.outcome.Value; {
	case x.outcome.Fails():
		detail := fmt.Sprintf("It depends on %s, whose own %s fails.", addrs.Qualify(in.Node.Address(), block.Address), argument.Name)
		x.standIn(value.UnsureAt(argument, value.HiddenByFailure, detail), nil)
	case x.outcome.Gap != nil:
		x.standIn(value.NewUnsure(x.outcome.Gap), nil)
	case x.outcome.Suspected || !x.outcome.Exact():
		x.standIn(value.NewOpaque(cty.DynamicPseudoType, x.outcome.Inputs), v)
	default:
		x.enumerate(v)
	}
	return x
}

// standIn gives the block one instance that stands for all, taking each.value from collection.
func (x *expansion) standIn(existence, collection *value.Value) {
	x.existence = existence
	r := &repetition{key: existence}
	switch {
	case x.block.Count != nil && collection != nil:
		r.key = present(cty.Number, existence)
	case x.block.Count != nil:
	case x.block.ForEach == nil:
		r = nil
	case collection == nil:
		r.element = existence
	default:
		var elements []*value.Value
		for _, form := range collection.Arms() {
			if isOpen(form) || !form.IsNull() && (form.Kind == value.Known || form.Kind == value.Composite) && form.Shape() != value.Scalar {
				elements = append(elements, elementsOf(form)...)
			}
		}
		r.key, r.element = present(cty.String, existence), anyOf(existence.Inputs, elements)
	}
	x.each = []*repetition{r}
}

func (x *expansion) enumerate(v *value.Value) {
	n := 0
	switch v = v.Expand(); {
	case x.block.Count != nil:
		n, _ = wholeNumber(v.Unmarked())
	case x.block.ForEach == nil:
		if enabled, _ := convert.Convert(v.Unmarked(), cty.Bool); enabled.True() {
			x.each = []*repetition{nil}
		}
		return
	case v.IsNull(): // Terraform takes it for no imports
		return
	case v.Partial():
		x.standIn(partialObject(x.block.ForEach), nil)
		return
	default:
		n = v.Len()
	}
	if n > maxInstances {
		x.standIn(value.NewUnsure(x.in.world.limit(x.block.Header, fmt.Sprintf("the block has more than %d instances", maxInstances))), nil)
		return
	}
	if x.block.Count != nil {
		x.each = x.in.world.countTo(n)
		return
	}
	x.in.spend(n*stepsPerInstance, value.Span(x.block.Header))
	x.each = make([]*repetition, n)
	for i := range n {
		x.each[i] = &repetition{key: keyOf(v, i), element: v.Element(i)}
	}
}

// countTo returns the repetitions of a count, which all blocks share.
func (w *World) countTo(n int) []*repetition {
	for i := len(w.indexes); i < n; i++ {
		w.indexes = append(w.indexes, &repetition{key: value.Of(cty.NumberIntVal(int64(i)))})
	}
	return w.indexes[:n:n]
}

func (x *expansion) child(i int) *Instance {
	if x.children == nil {
		x.children = make([]*Instance, len(x.each))
	}
	if x.children[i] == nil {
		x.in.world.steps += stepsPerInstance
		x.in.world.instances++
		x.children[i] = &Instance{
			Evaluator: x.in.Evaluator, Node: x.in.Node.Child(x.block), Parent: x.in, each: x.each[i],
			existence: bothExist(x.in.existence, x.existence),
		}
		x.children[i].wider = x.widerChild(i)
	}
	return x.children[i]
}

// widerChild finds the module instance that is, or stands for, the same in a wider evaluation.
func (x *expansion) widerChild(i int) *Instance {
	for in := x.in.wider; in != nil; in = in.wider {
		switch wider := in.expansions[x.block]; {
		case wider == nil || wider.children == nil:
		case wider.existence != nil:
			return wider.children[0]
		case x.existence == nil && len(wider.each) == len(x.each):
			return wider.children[i]
		}
	}
	return nil
}

// blockValue evaluates a reference to a whole resource, data source or module call.
func (in *Instance) blockValue(block *config.Block) *value.Value {
	if in.validating {
		return value.NewUnknown(cty.DynamicVal, nil)
	}
	x := in.expand(block)
	if x.whole == nil {
		x.whole = x.assemble()
	}
	return x.whole
}

func (x *expansion) assemble() *value.Value {
	instance := func(i int) *value.Value {
		if x.block.Kind == config.Call {
			return x.child(i).outputs()
		}
		return x.object(i).value()
	}
	shape := value.Object
	if x.block.Count != nil {
		shape = value.Tuple
	}
	repeated := x.block.Count != nil || x.block.ForEach != nil
	switch {
	case x.existence != nil && x.existence.Kind == value.Unsure:
		return x.existence
	case x.existence != nil && repeated:
		return value.NewOpen(shape, instance(0), x.existence.Inputs)
	case !repeated:
		if x.existence == nil && len(x.each) == 1 {
			return instance(0)
		}
		disabled := untypedNull.
			Via(x.in.noted(value.Null, x.block.Enabled, x.block.Address, fmt.Sprintf("%s is not enabled, so it is null", x.block.Address)))
		if x.existence == nil {
			return disabled
		}
		return value.Join(x.existence.Inputs, instance(0), disabled)
	}

	x.in.spend(len(x.each), value.Span(x.block.Header))
	lazy := value.Lazy{Shape: shape, Len: len(x.each), Fetch: instance}
	if len(x.each) > 0 {
		lazy.Traits = value.Unexplored
	}
	if shape == value.Object {
		lazy.Keys = make([]string, len(x.each))
		for i, r := range x.each {
			lazy.Keys[i] = r.key.Unmarked().AsString()
		}
	}
	from := x.outcome.Value
	whole := value.NewLazy(lazy).WithMarks(from.Marks & value.Private).WithInputs(from.Inputs)
	if x.block.Kind == config.Ephemeral && len(x.each) > 0 {
		return x.in.mark(whole, value.Ephemeral, value.Span(x.block.Header), fmt.Sprintf("%s is ephemeral", x.block.Address))
	}
	return whole
}

// outputs is the object that a module instance is to its caller.
func (in *Instance) outputs() *value.Value {
	module := in.Node.Module
	if module == nil {
		return value.NewUnsure(in.Node.Gap)
	}
	names := config.Derived(module, sortOutputs)
	lazy := value.Lazy{Shape: value.Object, Keys: names, Traits: value.Unexplored, Fetch: func(i int) *value.Value {
		return in.Output(module.Outputs[names[i]])
	}}
	if len(module.Problems) > 0 {
		lazy.Other = func(name string) *value.Value {
			return value.NewUnsure(value.BrokenGap("output "+strconv.Quote(name), in.Node.Call.Header))
		}
	}
	return value.NewLazy(lazy)
}

type outputNames []string

func sortOutputs(module *config.Module) outputNames { return slices.Sorted(maps.Keys(module.Outputs)) }
