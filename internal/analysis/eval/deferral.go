package eval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// In this file a cause is a value: nil where nothing is pending, Unknown with the trail of what
// is, OneOf where inputs decide, and Unsure where that cannot be told.

// unread is a slot of a data source that the configuration leaves to the provider.
func (o *object) unread(at slot) *value.Value {
	reading := func() *value.Value {
		if o.each != nil && o.each.key.Is(value.Private) {
			return o.filled(at)
		}
		v := o.outside(value.Reading, o.address()+"."+at.path, o.block.Header, at.ty())
		if input := v.Self(); input != nil {
			input.Arguments = input.Arguments.Union(o.fate.readWith)
		}
		return o.denoting(v, o.block.Type+"."+at.path, o.fate.arguments)
	}
	cause := o.deferral()
	if cause == nil {
		return reading()
	}
	return cause.Each(func(cause *value.Value) *value.Value {
		switch {
		case cause.Kind == value.Unsure:
			return cause.WithView(cty.UnknownVal(at.ty()))
		case cause.Kind != value.Unknown:
			return reading()
		case at.attribute == nil:
			return o.unmeasured(at, cause)
		case at.attribute.Unset == provider.Null && o.block.Kind == config.Data:
			return o.null(at)
		}
		return o.unknown(at, cause, "")
	})
}

// deferral returns the cause for which a data source is read only during apply.
func (o *object) deferral() *value.Value {
	if o.fate != nil {
		return o.fate.cause
	}
	o.fate = &fate{cause: value.NewUnsure(value.CycleGap(o.block.Header))}
	var arguments []*value.Value
	names := config.ArgumentNames(o.block.Body)
	for _, name := range names {
		arguments = append(arguments, o.received(name))
	}
	header := value.Span(o.block.Header)
	step := o.noted(value.Deferred, header, o.block.Address, fmt.Sprintf("%s has an unknown argument, so it is read only during apply", o.block.Address))
	survey := value.Examine(arguments...)
	var cause *value.Value
	if survey.Unknown != nil || survey.Suspect != nil || survey.Unsure != nil {
		cause = orUnknown(survey, value.NewOpaque(cty.DynamicPseudoType, nil), step)
	}
	if !certain(cause) && o.block.Kind == config.Data && !o.applied {
		cause = graver(cause, o.made.waits())
	}
	o.fate = &fate{cause: cause, arguments: value.NewKeyed(value.Object, names, arguments), readWith: survey.Inputs.WithArguments().Only(value.Variable)}
	return cause
}

// Deferrals returns, for each instance of a data source, why it is read only during apply: nil if
// it is not, else an Unknown, OneOf or Unsure value.
func (in *Instance) Deferrals(block *config.Block) []*value.Value {
	in.budget = maxSiteSteps
	x := in.expand(block)
	causes := make([]*value.Value, len(x.each))
	for i := range causes {
		causes[i] = x.object(i).deferral()
	}
	return causes
}

func certain(cause *value.Value) bool {
	return cause != nil && cause.Kind == value.Unknown && !cause.Trail.Doubtful()
}

// graver returns the cause that says more.
func graver(a, b *value.Value) *value.Value {
	rank := func(cause *value.Value) int {
		switch {
		case cause == nil:
			return 0
		case certain(cause):
			return 4
		case cause.Kind == value.Unknown:
			return 3
		case cause.Kind == value.Unsure:
			return 2
		}
		return 1
	}
	switch {
	case rank(b) > rank(a):
		return b
	case rank(a) == 1 && rank(b) == 1:
		return a.WithInputs(b.Inputs)
	}
	return a
}

func via(cause *value.Value, step value.Step) *value.Value {
	if cause == nil {
		return nil
	}
	return cause.Via(step)
}

// waits returns the cause for which a data source waits for its dependencies, known arguments or not.
func (x *expansion) waits() *value.Value {
	if x.deferralKnown {
		return x.deferral
	}
	in, block := x.in, x.block
	header := value.Span(block.Header)
	deferred := func(cause *value.Value, why string) {
		x.deferral = graver(x.deferral, via(cause, in.noted(value.Deferred, header, block.Address, why)))
	}
	in.delicate = true

	// A direct reference outranks a depends_on: removing that would cure nothing.
	for _, reference := range graph.References(append(graph.RepetitionSyntax(block), block.Body)...) {
		if named, _ := graph.BlockOf(in.Node.Module, reference); named != nil && named.Kind == config.Managed && !certain(x.deferral) {
			step := in.noted(value.Reference, value.Span(reference.SourceRange()), named.Address,
				fmt.Sprintf("naming %s here makes the read wait for it, even though the value is known", named.Address))
			deferred(via(in.changeOf(graph.Place{Node: in.Node, Block: named}.Vertex()), step), fmt.Sprintf("%s is therefore read only during apply", block.Address))
		}
	}
	for _, entry := range block.DependsOn.References() {
		if !certain(x.deferral) {
			deferred(in.dependedOn(in.Node, entry, false), fmt.Sprintf("%s is therefore read only during apply", block.Address))
		}
	}
	for node := in.Node; node.Parent != nil; node = node.Parent {
		for _, entry := range node.Call.DependsOn.References() {
			if !certain(x.deferral) {
				deferred(in.dependedOn(node.Parent, entry, true), fmt.Sprintf("%s is inside %s, so it is read only during apply", block.Address, node.Call.Address))
			}
		}
	}
	if len(block.Conditions) > 0 && !certain(x.deferral) {
		deferred(in.changeUpstream(graph.Place{Node: in.Node, Block: block}.Vertex()), fmt.Sprintf("%s depends on that and has a precondition or postcondition, so it is read only during apply", block.Address))
	}
	x.deferralKnown = true
	return x.deferral
}

// pendingKey is a question about a vertex: whether it changes, or it or anything upstream does.
type pendingKey struct {
	vertex   graph.Vertex
	upstream bool
}

// dependedOn returns the change that an entry of a depends_on in node waits for. A data source's
// own depends_on stops at a resource; a module's looks at everything upstream of it too.
func (in *Instance) dependedOn(node *graph.Node, entry hcl.Traversal, ofModule bool) *value.Value {
	target, ok := node.Resolve(entry)
	if !ok {
		return nil
	}
	var cause *value.Value
	isBlock, isOutput := target.Kind == addrs.Block, target.Kind == addrs.Output
	namesInstance := config.NameAt(entry, len(entry)-1) == "" && (isBlock || target.Kind == addrs.End) || isOutput && config.NameAt(entry, 2) == ""
	switch {
	case namesInstance && (ofModule || !isBlock) && !in.rules.InstanceDependsOn:
	case isBlock && !ofModule:
		cause = in.changeOf(target)
	case !ofModule:
		cause = in.changeUpstream(target)
	default:
		key := pendingKey{target, true}
		if cause, ok = in.pending[key]; !ok {
			cause = in.changeUpstream(target)
			in.pending[key] = cause
		}
	}
	return via(cause, value.Step{Kind: value.DependsOn, At: value.Span(entry.SourceRange()), Module: node.Key})
}

func (in *Instance) changeUpstream(start graph.Vertex) *value.Value {
	var cause *value.Value
	var changing graph.Vertex
	ways := start.Upstream(func(v graph.Vertex) bool {
		if gap := in.spend(1, value.Span(in.world.Root.Module.Blocks[0].Header)); gap != nil {
			cause = value.NewUnsure(gap)
			return false
		}
		change := in.changeOf(v)
		if cause = graver(cause, change); cause == change {
			changing = v
		}
		return !certain(cause)
	})
	for at := changing; cause != nil && at.Node != nil && at != start; at = ways[at].To {
		if way := ways[at]; way.Reference != nil {
			name, _ := addrs.Parse(way.Reference)
			note := &value.Note{Remark: fmt.Sprintf("what names %s here waits for that too", name)}
			cause = cause.Via(value.Step{Kind: value.Upstream, At: value.Span(way.Reference.SourceRange()), Note: note})
		}
	}
	return cause
}

// changeOf returns the change that is pending at a vertex, as a data source in this instance sees
// it: in its own module only its own instance counts, elsewhere all do.
func (in *Instance) changeOf(v graph.Vertex) *value.Value {
	block := v.Block()
	switch {
	case v.Kind == addrs.End && v.Node.Module == nil:
		return value.NewUnsure(v.Node.Gap)
	case v.Kind == addrs.End:
		return in.destroyedUnder(v.Node)
	case block == nil || block.Kind != config.Managed:
		return nil
	case v.Node == in.Node:
		return graver(in.expand(block).change(in), in.destroyed(v, in))
	}
	key := pendingKey{vertex: v}
	cause, ok := in.pending[key]
	if !ok {
		for _, other := range in.Instances(v.Node) {
			if cause = graver(cause, other.expand(block).change(in)); certain(cause) {
				break
			}
		}
		cause = graver(cause, in.destroyed(v, nil))
		in.pending[key] = cause
	}
	return cause
}

// change returns what is pending for the instances of a resource, as seen from an instance that exists.
func (x *expansion) change(from *Instance) *value.Value {
	var cause *value.Value
	for i := 0; i < len(x.each) && !certain(cause); i++ {
		cause = graver(cause, x.object(i).decideFate().cause)
	}
	existence := x.existence
	if x.in != from {
		existence = bothExist(x.in.Existence(), existence)
	}
	switch {
	case cause == nil || existence == nil:
		return cause
	case existence.Kind == value.Unsure:
		return existence
	}
	return value.Join(existence.Inputs, cause, existence)
}
