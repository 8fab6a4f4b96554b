// Package nulls follows the nulls of a configuration forward, by syntax alone, to the expressions
// that they may break. Only those are worth evaluating.
//
// A null begins where one is written, in a default, in an optional attribute without one, in one(),
// in a decoded document and in a resource argument that is not set.
// An input that merely could be null is none.
package nulls

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Flow remembers what the declarations of one call tree hold.
type Flow struct {
	values    map[string]config.Assignment
	providers provider.Catalog
	next      *eval.Evaluator
	held      map[declaration]Holds
	// marks means that any attribute of a resource is to be taken as sensitive.
	marks bool
	// open means that a root variable's default is only one possibility.
	open  bool
	depth int
}

type declaration struct {
	node *graph.Node
	// of is a variable, local, output or argument, or a module for all its outputs.
	of any
}

// maxDepth bounds a chain of references, past which nulls are not followed.
const maxDepth = 2_000

// New returns the flow in a plan's configuration.
func New(p *plan.Plan) *Flow {
	f := &Flow{
		providers: p.Providers, next: p.Next, values: map[string]config.Assignment{}, held: map[declaration]Holds{},
		marks: !p.Engine.Rules().SensitiveDynamic, open: (p.Reusable || p.HiddenInputs),
	}
	for _, assignment := range p.Values {
		f.values[assignment.Name] = assignment
	}
	return f
}

// At returns what the expression at a position may hold, and whether a null may break it.
func (f *Flow) At(node *graph.Node, position config.Position) (_ Holds, breaks bool) {
	s := f.scopeAt(node, position)
	h := s.holds(position.Argument.Expr)
	return h, s.breaks
}

// Breaks is the second result of At, for less work.
func (f *Flow) Breaks(node *graph.Node, position config.Position) bool {
	s := f.scopeAt(node, position)
	s.passOn(position.Argument.Expr)
	return s.breaks
}

func (f *Flow) scopeAt(node *graph.Node, position config.Position) scope {
	s := scope{Flow: f, node: node, block: position.Block}
	for _, argument := range []*hclsyntax.Attribute{position.Block.Count, position.Block.ForEach} {
		s.tested = testedBy(argument, s.tested)
	}
	for _, dynamic := range position.Around {
		s.tested = testedBy(dynamic.Body.Attributes["for_each"], s.tested)
		source := f.argument(s, dynamic.Body.Attributes["for_each"])
		var iterator entries
		iterator.add("value", source.element())
		s.symbols = append(s.symbols, symbol{name: config.Iterator(dynamic), holds: iterator.holds()})
	}
	return s
}

// testedBy appends the references that are not null wherever a count or for_each gives an instance.
func testedBy(argument *hclsyntax.Attribute, tested []hcl.Traversal) []hcl.Traversal {
	if argument == nil {
		return tested
	}
	switch e := argument.Expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return testedBy(&hclsyntax.Attribute{Expr: e.Expression}, tested)
	case *hclsyntax.ConditionalExpr:
		if isNothing(e.FalseResult) {
			return eval.NotNullIf(e.Condition, true, tested)
		} else if isNothing(e.TrueResult) {
			return eval.NotNullIf(e.Condition, false, tested)
		}
	}
	return tested
}

func isNothing(expr hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return value.Identical(e.Val, cty.Zero)
	case *hclsyntax.TupleConsExpr:
		return len(e.Exprs) == 0
	case *hclsyntax.ObjectConsExpr:
		return len(e.Items) == 0
	}
	return false
}

// Given returns what may be passed for a variable.
func (f *Flow) Given(node *graph.Node, variable *config.Variable) (_ Holds, given bool) {
	if node.Parent != nil {
		if argument := node.Call.Body.Attributes[variable.Name]; argument != nil {
			return f.argument(scope{Flow: f, node: node.Parent, block: node.Call}, argument), true
		}
		return Holds{}, false
	}
	switch assignment := f.values[variable.Name]; {
	case assignment.Given != nil:
		return ofValue(*assignment.Given), true
	case assignment.Expr != nil:
		return (&scope{Flow: f, node: node}).holds(assignment.Expr), true
	case assignment.Raw != nil:
		return Holds{nulls: anywhere, scalars: 1}, true
	}
	return Holds{}, false
}

func (f *Flow) remember(node *graph.Node, of any, find func() Holds) Holds {
	key := declaration{node, of}
	h, known := f.held[key]
	if !known && f.depth < maxDepth {
		f.held[key] = Holds{} // in a cycle
		f.depth++
		h = find()
		f.depth--
		f.held[key] = h
	}
	return h
}

func (f *Flow) argument(s scope, argument *hclsyntax.Attribute) Holds {
	return f.remember(s.node, argument, func() Holds { return s.holds(argument.Expr) })
}

func (f *Flow) variable(node *graph.Node, variable *config.Variable) Holds {
	return f.remember(node, variable, func() Holds {
		declared := declarations(node.Module)[variable]
		h, given := f.Given(node, variable)
		if given {
			h.nulls = h.nulls.fitted(variable.Type, variable.TypeDefaults).or(declared.omitted)
		}
		// At the root, the default is a possibility wherever the value may come from elsewhere.
		if !given || node.Parent == nil || !variable.Nullable && h.Null() {
			h = h.or(declared.byDefault)
		}
		if !variable.Nullable {
			h = h.notNull()
		}
		if variable.Type.IsPrimitiveType() {
			h.scalars = 1
		} else if !variable.Type.HasDynamicTypes() {
			h.scalars = 0 // validation knows the types inside
		}
		h.open = h.open || node.Parent == nil && !given && (f.open || variable.Default == nil)
		h.marked = h.marked || variable.Sensitive || variable.Ephemeral
		return h
	})
}

// declared is what a variable's block alone says of nulls.
type declared struct {
	byDefault Holds
	omitted   *tree
}

func declarations(module *config.Module) map[*config.Variable]declared {
	return config.Derived(module, func(module *config.Module) map[*config.Variable]declared {
		all := make(map[*config.Variable]declared, len(module.Variables))
		for _, variable := range module.Variables {
			d := declared{omitted: omitted(variable.Type, variable.TypeDefaults)}
			if variable.Default != nil {
				v, _ := variable.Default.Value(nil) // unknown after an error
				d.byDefault = ofValue(v)
				// An empty collection has no objects that could leave anything out.
				if v.IsKnown() && !v.IsNull() && (!variable.Type.IsCollectionType() || v.CanIterateElements() && v.LengthInt() > 0) {
					d.byDefault = d.byDefault.with(d.omitted)
				}
			}
			all[variable] = d
		}
		return all
	})
}

func (f *Flow) local(node *graph.Node, local *config.Local) Holds {
	return f.remember(node, local, func() Holds { return (&scope{Flow: f, node: node}).holds(local.Expr) })
}

func (f *Flow) output(node *graph.Node, output *config.Output) Holds {
	return f.remember(node, output, func() Holds {
		h := (&scope{Flow: f, node: node}).holds(output.Expr)
		if output.Type != cty.NilType {
			h = h.with(omitted(output.Type, output.TypeDefaults))
		}
		h.marked = h.marked || output.Sensitive || output.Ephemeral
		return h
	})
}

// attribute returns what an attribute of an instance of a block holds, or with no name, the instance.
// That of a resource holds what is written for it, or the null that it is left at.
func (f *Flow) attribute(node *graph.Node, block *config.Block, name string) Holds {
	if block.Kind != config.Call {
		h := Holds{marked: f.marks || block.Kind == config.Ephemeral}
		if argument := block.Body.Attributes[name]; argument != nil {
			return h.or(f.argument(scope{Flow: f, node: node, block: block}, argument))
		}
		if f.leftNull(node, block, name) {
			return h.with(null)
		}
		return h
	}
	child := node.Child(block)
	switch {
	case child.Module == nil || len(f.next.Instances(child)) == 0:
		return Holds{}
	case child.Module.Outputs[name] != nil:
		return f.output(child, child.Module.Outputs[name])
	case name != "":
		return Holds{}
	}
	return f.remember(child, child.Module, func() Holds {
		var outputs entries
		for _, output := range child.Module.Outputs {
			outputs.add(output.Name, f.output(child, output))
		}
		return outputs.holds()
	})
}

func (f *Flow) leftNull(node *graph.Node, block *config.Block, name string) bool {
	if block.Kind != config.Managed || name == "" || name == "id" || name == "arn" || !f.next.Reaches(node, block) { // most references need no schema
		return false
	}
	schema := f.providers.Schema(node.Module.ProviderAddress(block.Provider), provider.Managed, block.Type)
	if schema == nil || schema.Attributes[name] == nil {
		return false
	}
	return schema.Attributes[name].Unset == provider.Null && !schema.Attributes[name].IsBlock
}
