package plan

import (
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/resource"
	"tfknown-ls/internal/config"
)

// Variant is a plan that differs from the next one.
type Variant struct {
	Engine dialect.Engine
	// Stateless plans a new environment. Defaults has a caller who sets no optional variable.
	// Layered allows for the target's Layers. Overridden lets a variable differ from its default.
	Stateless, Defaults, Layered, Overridden bool
	// Placeholders lets a variable differ from a value that only holds its place: a default such as
	// "" or [], or "<your-name>" in a var file.
	Placeholders bool
	// WithOtherParts allows for the target's OtherParts. NoImports creates what import blocks would bring in.
	WithOtherParts, NoImports bool
}

// Evaluator returns the evaluation of a variant.
func (p *Plan) Evaluator(v Variant) *eval.Evaluator {
	if p.variants[v] != nil {
		return p.variants[v]
	}
	open := (p.Reusable || p.HiddenInputs || v.Overridden) && !v.Defaults
	options := resource.Options{Providers: p.Providers, CallerUnseen: open, NoImports: v.NoImports}
	if !v.Stateless {
		options.State, options.Base = p.State, p.appliedBase(v)
	}
	p.variants[v] = p.World.Evaluate(eval.Scenario{
		Engine: v.Engine, Compared: options.Base != nil, Resources: resource.Planner(options),
		Unseen: unseenIn(p.World, v, func(variable *config.Variable) bool {
			return open || v.Layered && p.Layers.maySet(variable.Name) || v.WithOtherParts && p.OtherParts.maySet(variable.Name) ||
				v.Placeholders && hasBlankDefault(variable)
		}),
	})
	return p.variants[v]
}

// appliedBase returns nil unless the base revision says what exists. The base is evaluated with the
// provider facts of the change, as an upgrade of a provider edits no argument.
func (p *Plan) appliedBase(v Variant) *resource.Base {
	if !p.BaseIsApplied() {
		return nil
	}
	return &resource.Base{Name: p.Base.Name(), Evaluator: func() *eval.Evaluator {
		world := p.baseWorld()
		if world == nil {
			return nil
		}
		open := (p.Base.Target().HiddenInputs || v.Overridden) && !v.Defaults
		return world.Evaluate(eval.Scenario{
			Engine: v.Engine, Phase: eval.Applied, Compared: true,
			Resources: resource.Planner(resource.Options{Providers: p.Providers, CallerUnseen: open}),
			Unseen:    unseenIn(world, v, func(*config.Variable) bool { return open }),
		})
	}}
}

// AfterApply returns an evaluation in which every object exists, and identify gives it its id or ARN.
// With anyInputs, a variable's default is one possibility among others.
func (p *Plan) AfterApply(anyInputs bool, identify func(address string) string) *eval.Evaluator {
	return p.World.Evaluate(eval.Scenario{
		Engine: p.Engine, Phase: eval.Sample,
		Resources: resource.Planner(resource.Options{Providers: p.Providers, CallerUnseen: anyInputs, Identify: identify}),
		Unseen:    unseenIn(p.World, Variant{}, func(*config.Variable) bool { return anyInputs }),
	})
}

// unseenIn picks the root variables that a pipeline may set, which are opaque. For a variable that no var file
// sets, overridesDefault decides.
func unseenIn(world *eval.World, v Variant, overridesDefault func(*config.Variable) bool) func(*config.Variable) bool {
	return func(variable *config.Variable) bool {
		if assignment, assigned := world.Assignment(variable.Name); assigned {
			return assignment.Unseen && !v.Defaults || v.Placeholders && holdsPlaceholder(assignment.Expr)
		}
		return overridesDefault(variable)
	}
}
