package prior

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

type base struct {
	Configuration
	resource func(*eval.Expansion, int) Resource
	comparer *comparer
}

// FromBase returns what a configuration declares, taken to be fully applied. It evaluates only
// what it is asked about.
func FromBase(applied Configuration, resource func(*eval.Expansion, int) Resource) Prior {
	return &base{applied, resource, newComparer()}
}

// Resources includes each module that cannot be read in full, which may declare anything.
func (b *base) Resources() []addrs.Address {
	var resources []addrs.Address
	b.World.Root.Walk(func(node *graph.Node) {
		calls, module := node.Path(), node.Module
		if module == nil || len(module.Problems) > 0 {
			resources = append(resources, calls)
		}
		if module == nil {
			return
		}
		for _, block := range module.Blocks {
			if block.Kind == config.Managed {
				resources = append(resources, append(slices.Clip(calls), addrs.Step{Name: block.Address}))
			}
		}
	})
	return resources
}

func (b *base) Objects(resource addrs.Address) []Object {
	var objects []Object
	var descend func(in *eval.Instance, outer Object)
	descend = func(in *eval.Instance, outer Object) {
		if len(outer.Address) == len(resource) {
			objects = append(objects, outer) // a module that cannot be read
			return
		}
		block := in.Node.Module.ByAddress[resource[len(outer.Address)].Name]
		x := in.Expand(block)
		if repetition := x.Unlisted(); repetition != nil {
			outer.repetitions = append(slices.Clip(outer.repetitions), repetition)
		}
		for i := range x.Len() {
			index, secret := x.Index(i)
			o := outer
			o.Address, o.SecretKeys = append(slices.Clip(o.Address), addrs.Step{Name: block.Address, Index: index}), o.SecretKeys || secret
			if block.Kind == config.Call {
				descend(x.Child(i), o)
			} else {
				o.Contents = declared{b.resource(x, i), b.comparer}
				objects = append(objects, o)
			}
		}
	}
	descend(b.Root, Object{})
	return objects
}

// declared is an object of which only the configuration is known.
type declared struct {
	Resource
	comparer *comparer
}

func (d declared) Attribute(name string, _ cty.Type) *value.Value {
	return detached(d.Resource.Attribute(name))
}

func (d declared) Argument(name string) *value.Value { return detached(d.Resource.Argument(name)) }

func (d declared) Sensitive(string) bool { return false }

func (d declared) Compare(given, held *value.Value, like provider.Likeness) Comparison {
	return d.comparer.compare(given, held, like)
}

// detached drops a value's trails, which lead through files that are not the ones being planned.
func detached(v *value.Value) *value.Value {
	inside := v
	switch v.Kind {
	case value.Composite:
		lazy := value.Lazy{Shape: v.Shape(), Keys: v.Keys(), Len: v.Len(), Traits: v.Traits(), Fetch: func(i int) *value.Value { return detached(v.Part(i)) }}
		if v.Partial() {
			lazy.Other = func(key string) *value.Value { return detached(v.Get(key)) }
		}
		if v.Len() > 0 || v.Partial() {
			inside = value.NewLazy(lazy).WithMarks(v.Marks).WithInputs(v.Inputs)
		}
	case value.Open:
		inside = value.NewOpen(v.Shape(), detached(v.Representative()), v.Inputs).WithMarks(v.Marks).WithTerm(v.Term())
	case value.OneOf:
		inside = v.Each(detached).WithTerm(v.Term())
	}
	if v.InexactType {
		inside = inside.WithInexactType()
	}
	return inside.WithTrail(nil)
}
