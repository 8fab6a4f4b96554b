package eval

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Variable evaluates an input variable.
func (in *Instance) Variable(variable *config.Variable) *value.Value {
	if variable.Broken {
		return value.NewUnsure(value.BrokenGap("var."+variable.Name, variable.Header))
	}
	return in.remember(variable, variable.Header, func() *value.Value {
		v := in.received(variable)
		if variable.MayBeSensitive {
			v = v.WithMarks(value.Private)
		}
		if variable.Sensitive {
			v = in.Mark(v, value.Sensitive, value.Span(variable.Header), fmt.Sprintf("var.%s is declared sensitive", variable.Name))
		}
		if variable.Ephemeral {
			v = in.Mark(v, value.Ephemeral, value.Span(variable.Header), fmt.Sprintf("var.%s is declared ephemeral", variable.Name))
		}
		return v
	})
}

func (in *Instance) received(variable *config.Variable) *value.Value {
	switch {
	case in.ev.Phase == Validation:
		return value.NewUnknown(cty.UnknownVal(variable.ValueType), nil)
	case in.Parent == nil:
		return in.rootVariable(variable)
	}
	argument, passed := in.Node.Call.Body.Attributes[variable.Name]
	if !passed {
		return in.defaultOf(variable)
	}
	given := in.Parent.scopeOf(in.each).Value(argument.Expr)
	if given.Kind != value.Failed {
		given = given.Via(in.Step(value.Argument, argument, variable.Name))
	}
	return in.accept(variable, given)
}

func (in *Instance) rootVariable(variable *config.Variable) *value.Value {
	assignment, assigned := in.ev.World.values[variable.Name]
	switch {
	case in.ev.Unseen != nil && in.ev.Unseen(variable):
		return in.unseen(variable)
	case assignment.Raw != nil:
		return in.accept(variable, in.assigned(assignment, in.fromCommandLine(variable, *assignment.Raw)))
	case assignment.Given != nil && !assignment.Given.IsKnown():
		return in.ev.valueOf(in.ev.World.VariableInput(variable))
	case assignment.Given != nil:
		return in.accept(variable, in.assigned(assignment, in.given(*assignment.Given, in.ev.World.VariableInput(variable))))
	case assigned && assignment.Expr != nil:
		given := in.Scope().Value(assignment.Expr)
		return in.accept(variable, given.Via(in.Step(value.Assigned, assignment.Expr, variable.Name)))
	case assigned && !assignment.Unseen:
		return value.NewUnsure(value.BrokenGap(fmt.Sprintf("the value given for var.%s", variable.Name), variable.Header))
	}
	input := in.ev.World.VariableInput(variable)
	if variable.Default != nil && in.ev.BindingOf(input) == nil {
		return in.defaultOf(variable)
	}
	return in.unseen(variable)
}

// unseen is a root variable that something out of sight may set. It may differ from the base's if
// the value that it otherwise takes does.
func (in *Instance) unseen(variable *config.Variable) *value.Value {
	input := in.ev.World.VariableInput(variable)
	if in.ev.Compared {
		if fallback := in.ev.World.Fallback(variable.Name); fallback.Type() != cty.NilType {
			return in.ev.WithTerm(in.ev.valueOf(input), input, value.Of(fallback))
		}
	}
	return in.ev.valueOf(input)
}

// fromCommandLine reads --var as the engine does: as text, unless the type asks for a structure.
func (in *Instance) fromCommandLine(variable *config.Variable, raw string) *value.Value {
	if variable.TypeExpr == nil || variable.Type.IsPrimitiveType() {
		return value.Of(cty.StringVal(raw))
	}
	if expr, err := config.ParseExpression([]byte(raw), "--var"); err == nil {
		if parsed, diagnostics := expr.Value(nil); !diagnostics.HasErrors() {
			return value.Of(parsed)
		}
	}
	return value.NewUnsure(value.BrokenGap(fmt.Sprintf("the --var for var.%s", variable.Name), variable.Header))
}

// accept applies the variable's nullability and type to a given value.
func (in *Instance) accept(variable *config.Variable, given *value.Value) *value.Value {
	return given.Each(func(v *value.Value) *value.Value {
		switch {
		case variable.Nullable:
		case v.IsNull() && variable.Default == nil:
			return failure(value.Span(variable.Header), value.Possible, fmt.Sprintf("var.%s must not be null", variable.Name))
		case v.IsNull():
			return in.defaultOf(variable).WithInputs(v.Inputs)
		}
		return in.convert(v, in.conversionOf(variable))
	})
}

func (in *Instance) defaultOf(variable *config.Variable) *value.Value {
	if variable.Default == nil {
		return value.UnsureAt(value.Span(variable.Header), value.AnotherError, fmt.Sprintf("The call does not set the required var.%s.", variable.Name))
	}
	key := graph.Vertex{Node: in.Node, Name: addrs.Name{Kind: addrs.Variable, Name: variable.Name}}
	if in.ev.World.defaults[key] == nil {
		origin := value.Begin(in.Step(value.Default, variable.Default, variable.Name))
		in.ev.World.defaults[key] = in.convert(in.Scope().Value(variable.Default).WithTrail(origin), in.conversionOf(variable))
	}
	return in.ev.World.defaults[key]
}

func (in *Instance) conversionOf(variable *config.Variable) conversion {
	if variable.TypeExpr == nil {
		return conversion{to: cty.DynamicPseudoType}
	}
	return conversion{variable.Type, variable.TypeDefaults, in.Step(value.Type, variable.TypeExpr, "var."+variable.Name), variable.ValueType}
}

// Rejected reports whether a validation block certainly refuses a variable that a block waits for,
// or any input that the scenario assumes. The plan then stops there, and never reaches the block.
func (in *Instance) Rejected(place graph.Place) bool {
	var upstream map[graph.Vertex]graph.Edge
	for at := in; at != nil; at = at.Parent {
		for _, variable := range at.Node.Module.Variables {
			v := graph.Vertex{Node: at.Node, Name: addrs.Name{Kind: addrs.Variable, Name: variable.Name}}
			if len(variable.Validations) == 0 || place.Vertex() == v {
				continue
			}
			if upstream == nil {
				upstream = place.Vertex().Upstream(func(graph.Vertex) bool { return true })
			}
			_, waits := upstream[v]
			if (waits || at.Parent == nil && len(in.ev.Bindings) > 0) && at.refuses(variable) {
				return true
			}
		}
	}
	return false
}

func (in *Instance) refuses(variable *config.Variable) bool {
	return slices.ContainsFunc(variable.Validations, func(condition config.Condition) bool {
		v := in.Scope().Value(condition.Test)
		return v.Kind == value.Failed && !v.Fault().Fatal || v.Kind == value.Known && v.Unmarked().RawEquals(cty.False)
	})
}

// Given returns the value that a variable is given, before its type and its default apply. It is
// nil if the module's call does not set it.
func (in *Instance) Given(variable *config.Variable) (v *value.Value) {
	if in.Node.Parent == nil {
		if in.ev.Phase == Validation {
			return value.NewUnknown(cty.DynamicVal, nil)
		}
		lenient := *variable
		lenient.Nullable = true
		in.metered(variable, func() { v = in.rootVariable(&lenient) })
		return v
	}
	argument := in.Node.Call.Body.Attributes[variable.Name]
	if argument == nil {
		return nil
	}
	caller := in.Parent
	if in.ev.Phase == Validation {
		caller = in.ev.Validation(in.Node.Parent)
	}
	in.metered(argument, func() { v = caller.scopeOf(in.each).Value(argument.Expr) })
	if v.Kind == value.Failed {
		return v
	}
	return v.Via(in.Step(value.Argument, argument, variable.Name))
}
