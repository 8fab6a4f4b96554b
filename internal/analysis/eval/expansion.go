package eval

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Expansion is a block in one module instance, with the instances that the plan gives it.
type Expansion struct {
	In    *Instance
	Block *config.Block
	// Outcome is what the plan makes of the block's count, for_each or enabled.
	Outcome *Outcome
	// Existence is nil where the instances can be listed. Otherwise it is Opaque or Unsure, and one
	// instance stands for any number of them.
	Existence *value.Value

	// each has one entry for each instance. That of a block without count or for_each is nil.
	each []*repetition
	// positions finds the entries of each by their indexes, once asked.
	positions map[string]int
	children  []*Instance
	whole     *value.Value
	depends   dependence
}

// The Outcome and the instances of every block without count or for_each.
var (
	unrepeated  = &Outcome{}
	oneInstance = []*repetition{nil}
)

// Len is the number of instances.
func (x *Expansion) Len() int { return len(x.each) }

// Scope returns the scope of the arguments of one instance.
func (x *Expansion) Scope(i int) *Scope { return x.In.scopeOf(x.each[i]) }

// Index returns the key of an instance as an address has it, and whether it may not be shown.
func (x *Expansion) Index(i int) (index string, secret bool) {
	r := x.each[i]
	return r.index(), r != nil && r.key.Is(value.Private)
}

// Position finds the instance with an Index.
func (x *Expansion) Position(index string) (int, bool) {
	if x.positions == nil {
		x.positions = make(map[string]int, len(x.each))
		for i, r := range x.each {
			x.positions[r.index()] = i
		}
	}
	i, found := x.positions[index]
	return i, found
}

// Expand works out the instances of a block.
func (in *Instance) Expand(block *config.Block) *Expansion {
	if x, ok := in.expansions[block]; ok {
		if x.Outcome == nil { // it is being worked out
			x = &Expansion{In: in, Block: block, Outcome: &Outcome{Gap: value.CycleGap(block.Header)}}
			x.standIn(value.NewUnsure(x.Outcome.Gap), nil)
		}
		in.ev.inherit(x.depends)
		return x
	}
	x := &Expansion{In: in, Block: block}
	if in.expansions == nil {
		in.expansions = map[*config.Block]*Expansion{}
	}
	in.expansions[block] = x

	argument := in.ev.RepetitionArgument(block)
	switch {
	case block.Broken:
		x.Outcome = &Outcome{Gap: value.BrokenGap(block.Address, block.Header)}
	case argument == nil:
		x.Outcome, x.each = unrepeated, oneInstance
		return x
	default:
		var outcome *Outcome
		x.depends = in.metered(argument, func() { outcome = in.judge(block, in.Scope().Value(argument.Expr)) })
		outcome.VersionDependent, outcome.Costly = x.depends&onVersion != 0, x.depends&onCostly != 0
		x.Outcome = outcome
	}

	switch v := x.Outcome.Value; {
	case x.Outcome.Fails():
		detail := fmt.Sprintf("It depends on %s, whose own %s fails.", addrs.Qualify(in.Node.Address(), block.Address), argument.Name)
		x.standIn(value.UnsureAt(argument, value.HiddenByFailure, detail), nil)
	case x.Outcome.Gap != nil:
		x.standIn(value.NewUnsure(x.Outcome.Gap), nil)
	case x.Outcome.Suspected || !x.Outcome.Exact():
		x.standIn(value.NewOpaque(cty.DynamicPseudoType, x.Outcome.Inputs), v)
	default:
		x.enumerate(v)
	}
	return x
}

// standIn gives the block one instance that stands for all, taking each.value from collection.
func (x *Expansion) standIn(existence, collection *value.Value) {
	x.Existence = existence
	r := &repetition{key: existence}
	switch {
	case x.Block.Count != nil && collection != nil:
		r.key = value.Present(cty.Number, existence)
	case x.Block.Count != nil:
	case x.Block.ForEach == nil:
		r = nil
	case collection == nil:
		r.element = existence
	default:
		var elements []*value.Value
		for _, form := range collection.Arms() {
			if form.IsOpen() || !form.IsNull() && (form.Kind == value.Known || form.Kind == value.Composite) && form.Shape() != value.Scalar {
				elements = append(elements, form.Elements()...)
			}
		}
		r.key, r.element = value.Present(cty.String, existence), value.AnyOf(existence.Inputs, elements)
	}
	x.each = []*repetition{r}
}

func (x *Expansion) enumerate(v *value.Value) {
	n := 0
	switch v = v.Expand(); {
	case x.Block.Count != nil:
		n, _ = value.WholeNumber(v.Unmarked())
	case x.Block.ForEach == nil:
		if enabled, _ := convert.Convert(v.Unmarked(), cty.Bool); enabled.True() {
			x.each = oneInstance
		}
		return
	case v.IsNull(): // Terraform takes it for no imports
		return
	case v.Partial():
		x.standIn(partialObject(x.Block.ForEach), nil)
		return
	default:
		n = v.Len()
	}
	if n > maxInstances {
		x.standIn(value.NewUnsure(x.In.ev.World.limit(x.Block.Header, fmt.Sprintf("the block has more than %d instances", maxInstances))), nil)
		return
	}
	if x.Block.Count != nil {
		x.each = x.In.ev.World.countTo(n)
		return
	}
	x.In.ev.Spend(n*stepsPerInstance, x.Block.ForEach)
	x.each = make([]*repetition, n)
	for i := range n {
		x.each[i] = &repetition{key: v.KeyAt(i), element: v.Element(i), position: i}
	}
}

// Child returns an instance of a module call.
func (x *Expansion) Child(i int) *Instance {
	if x.children == nil {
		x.children = make([]*Instance, len(x.each))
	}
	if x.children[i] == nil {
		x.In.ev.World.steps += stepsPerInstance
		x.In.ev.World.instances++
		x.children[i] = &Instance{
			ev: x.In.ev, Node: x.In.Node.Child(x.Block), Parent: x.In, each: x.each[i],
			existence: BothExist(x.In.existence, x.Existence),
		}
		x.children[i].wider = x.widerChild(i)
	}
	return x.children[i]
}

// widerChild finds this module instance in the evaluation that this one was supposed from.
func (x *Expansion) widerChild(i int) *Instance {
	for in := x.In.wider; in != nil; in = in.wider {
		switch wider := in.expansions[x.Block]; {
		case wider == nil || wider.children == nil:
		case wider.Existence != nil:
			return wider.children[0]
		case x.Existence == nil && len(wider.each) == len(x.each):
			return wider.children[i]
		}
	}
	return nil
}

// Unlisted is nil if the block's instances can be listed, and otherwise the value that decides them.
func (x *Expansion) Unlisted() *value.Value {
	if x.Existence == nil || x.Existence.Kind == value.Unsure {
		return x.Existence
	}
	return x.Outcome.Value
}
