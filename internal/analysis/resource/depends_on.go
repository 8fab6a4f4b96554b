package resource

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// waits returns the cause for which a data source waits for its dependencies, known arguments or not.
func (p *planner) waits(x *eval.Expansion) *value.Value {
	result, known := p.waiting[x]
	if known {
		return result
	}
	in, block := x.In, x.Block
	header := value.Span(block.Header)
	deferred := func(cause *value.Value, why string) {
		result = moreCertain(result, via(cause, in.Noted(value.Deferred, header, block.Address, why)))
	}
	p.ev.DependsOnVersion()

	// A direct reference outranks a depends_on: removing that would cure nothing.
	for _, reference := range graph.References(append(graph.RepetitionSyntax(block), block.Body)...) {
		if named, _ := graph.BlockOf(in.Node.Module, reference); named != nil && named.Kind == config.Managed && !certain(result) {
			step := in.Noted(value.Reference, value.Span(reference.SourceRange()), named.Address,
				fmt.Sprintf("naming %s here makes the read wait for it, even though the value is known", named.Address))
			deferred(via(p.changeOf(in, graph.Place{Node: in.Node, Block: named}.Vertex()), step), fmt.Sprintf("%s is therefore read only during apply", block.Address))
		}
	}
	for _, entry := range block.DependsOn.References() {
		if !certain(result) {
			deferred(p.dependedOn(in, in.Node, entry, false), fmt.Sprintf("%s is therefore read only during apply", block.Address))
		}
	}
	for node := in.Node; node.Parent != nil; node = node.Parent {
		for _, entry := range node.Call.DependsOn.References() {
			if !certain(result) {
				deferred(p.dependedOn(in, node.Parent, entry, true), fmt.Sprintf("%s is inside %s, so it is read only during apply", block.Address, node.Call.Address))
			}
		}
	}
	if call := p.ev.BindingOf(p.ev.World.CallerInput()); call != nil && !certain(result) {
		deferred(call.Value, fmt.Sprintf("%s is inside the module, so it is read only during apply", block.Address))
	}
	if len(block.Conditions) > 0 && !certain(result) {
		deferred(p.changeUpstream(in, graph.Place{Node: in.Node, Block: block}.Vertex()), fmt.Sprintf("%s depends on that and has a precondition or postcondition, so it is read only during apply", block.Address))
	}
	p.waiting[x] = result
	return result
}

// pendingKey is a question about a vertex: whether it changes, or it or anything upstream does.
type pendingKey struct {
	vertex   graph.Vertex
	upstream bool
}

// dependedOn returns the change that an entry of a depends_on in node waits for. A data source's
// own depends_on stops at a resource; a module's looks at everything upstream of it too.
func (p *planner) dependedOn(in *eval.Instance, node *graph.Node, entry hcl.Traversal, ofModule bool) *value.Value {
	target, ok := node.Resolve(entry)
	if !ok {
		return nil
	}
	var cause *value.Value
	isBlock, isOutput := target.Kind == addrs.Block, target.Kind == addrs.Output
	namesInstance := config.NameAt(entry, len(entry)-1) == "" && (isBlock || target.Kind == addrs.End) || isOutput && config.NameAt(entry, 2) == ""
	switch {
	case namesInstance && (ofModule || !isBlock) && !p.ev.Rules.InstanceDependsOn:
	case isBlock && !ofModule:
		cause = p.changeOf(in, target)
	case !ofModule:
		cause = p.changeUpstream(in, target)
	default:
		key := pendingKey{target, true}
		if cause, ok = p.pending[key]; !ok {
			cause = p.changeUpstream(in, target)
			p.pending[key] = cause
		}
	}
	return via(cause, value.Step{Kind: value.DependsOn, At: value.Span(entry.SourceRange()), Module: node.Key})
}

func (p *planner) changeUpstream(in *eval.Instance, start graph.Vertex) *value.Value {
	var cause *value.Value
	var changing graph.Vertex
	ways := start.Upstream(func(v graph.Vertex) bool {
		if gap := p.ev.Spend(1, value.Span(p.ev.World.Root.Module.Blocks[0].Header)); gap != nil {
			cause = value.NewUnsure(gap)
			return false
		}
		change := p.changeOf(in, v)
		if cause = moreCertain(cause, change); cause == change {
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
func (p *planner) changeOf(in *eval.Instance, v graph.Vertex) *value.Value {
	block := v.Block()
	switch {
	case v.Kind == addrs.End && v.Node.Module == nil:
		return value.NewUnsure(v.Node.Gap)
	case v.Kind == addrs.End:
		return p.destroyedUnder(v.Node)
	case block == nil || block.Kind != config.Managed:
		return nil
	case v.Node == in.Node:
		return moreCertain(p.pendingIn(in.Expand(block), in), p.destroyed(v, in))
	}
	key := pendingKey{vertex: v}
	cause, ok := p.pending[key]
	if !ok {
		for _, other := range p.ev.Instances(v.Node) {
			if cause = moreCertain(cause, p.pendingIn(other.Expand(block), in)); certain(cause) {
				break
			}
		}
		cause = moreCertain(cause, p.destroyed(v, nil))
		p.pending[key] = cause
	}
	return cause
}

// pendingIn returns what is pending for the instances of a resource, as seen from an instance that exists.
func (p *planner) pendingIn(x *eval.Expansion, from *eval.Instance) *value.Value {
	var cause *value.Value
	for i := 0; i < x.Len() && !certain(cause); i++ {
		cause = moreCertain(cause, p.object(x, i).change().cause)
	}
	existence := x.Existence
	if x.In != from {
		existence = eval.BothExist(x.In.Existence(), existence)
	}
	switch {
	case cause == nil || existence == nil:
		return cause
	case existence.Kind == value.Unsure:
		return existence
	}
	return value.Join(existence.Inputs, cause, existence)
}
