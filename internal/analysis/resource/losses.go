package resource

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/prior"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Losses lists the objects that exist and that the plan does not keep for certain, each with the moved
// block that would keep it. It evaluates every resource instance.
func Losses(e *eval.Evaluator) []prior.Loss {
	p := plannerOf(e)
	if p.State == nil && p.Base == nil {
		return nil
	}
	var replaced []prior.Loss
	var newcomers []prior.Newcomer
	found, expanded := map[*prior.Object]bool{}, map[string]bool{}
	p.eachObject(func(o *object) {
		expanded[o.path().Block().String()] = true
		switch old, perhaps := o.find(); {
		case old != nil:
			found[old] = true
			if f := o.change(); f.action >= alter && !old.Tainted && !recursOnEveryRun(f.cause) {
				isCertain := f.action == replace && certain(f.cause) && old.Certain()
				replaced = append(replaced, prior.Loss{Object: old, Kind: prior.Replaced, Certain: isCertain})
			}
		case !perhaps && !o.isImported():
			newcomers = append(newcomers, prior.Newcomer{Address: o.path(), Keys: o.suggestedKeys(), Compare: o.likeness})
		}
	})
	return append(p.existing().Gone(found, expanded, newcomers), replaced...)
}

// eachObject visits the instances of all managed resources.
func (p *planner) eachObject(visit func(*object)) {
	p.ev.World.Root.Walk(func(node *graph.Node) {
		if node.Module == nil {
			return
		}
		for _, in := range p.ev.Instances(node) {
			for _, block := range node.Module.Blocks {
				if block.Kind != config.Managed {
					continue
				}
				for _, o := range objectsOf(in, block) {
					visit(o)
				}
			}
		}
	})
}

// recursOnEveryRun reports whether the cause of a change is a function such as timestamp().
func recursOnEveryRun(cause *value.Value) bool {
	return slices.ContainsFunc(cause.Trail.Steps(), func(step value.Step) bool { return step.Kind == value.Impure })
}

// suggestedKeys lists, as indexes, each.value if it is a string, or else the strings directly inside it.
func (o *object) suggestedKeys() []string {
	element := o.scope.EachValue()
	if element == nil {
		return nil
	}
	parts := []*value.Value{element.Expand()}
	if parts[0].Kind == value.Composite {
		parts = parts[0].Elements()
	}
	var keys []string
	for _, part := range parts {
		if part.IsKnown(cty.String) {
			keys = append(keys, addrs.IndexOf(part.Unmarked()))
		}
	}
	return keys
}

// likeness compares the arguments that a block sets with those of an object that exists.
func (o *object) likeness(old *prior.Object) (like prior.Likeness) {
	for _, name := range config.ArgumentNames(o.block.Body) {
		given, result := o.set(name), prior.Undecided
		if !given.MayHave(value.NotWhollyKnown) {
			result = old.Compare(given, old.Argument(name), provider.Roughly)
		}
		switch {
		case result == prior.Same:
			like.Equal++
		case result == prior.Undecided || o.ignores(name):
			like.Undecided++
		case o.effectOf(name) == update:
			like.Updated++
		case o.effectOf(name) == replace:
			like.Replacing++
		default:
			like.MayReplace++
		}
	}
	return like
}
