package eval

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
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
	return in.remember(&variable.Header, func() *value.Value {
		if in.ev.Phase == Validation {
			return in.marked(variable, value.NewUnknown(cty.UnknownVal(variable.ValueType), nil))
		}
		name := addrs.Name{Kind: addrs.Variable, Name: variable.Name}
		return in.marked(variable, in.Finite(in.received(variable), name, variable.Header))
	}).value
}

func (in *Instance) marked(variable *config.Variable, v *value.Value) *value.Value {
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
}

// received is the value of a variable, after its default and its type apply.
func (in *Instance) received(variable *config.Variable) *value.Value {
	switch given := in.Given(variable); {
	case given != nil:
		return in.accept(variable, given)
	case in.Node.Parent == nil && (variable.Default == nil || in.isUnseen(variable)):
		return in.unseen(variable)
	default:
		return in.defaultOf(variable)
	}
}

// Given returns the value that a call, a var file or a flag gives a variable, before its type
// applies. It is nil if nothing in sight decides the value.
func (in *Instance) Given(variable *config.Variable) *value.Value {
	if in.Node.Parent != nil {
		if argument := in.Node.Call.Body.Attributes[variable.Name]; argument != nil {
			return in.argument(argument).own
		}
		return nil
	}
	assignment, assigned := in.ev.World.values[variable.Name]
	switch {
	case !assigned || in.ev.Phase == Validation || in.ev.Unseen != nil && in.ev.Unseen(variable):
		return nil
	case assignment.Raw != nil:
		return in.assigned(*assignment, in.fromCommandLine(variable, *assignment.Raw))
	case assignment.Given != nil && assignment.Given.IsKnown():
		return in.assigned(*assignment, in.given(*assignment.Given, in.ev.World.VariableInput(variable)))
	case assignment.Expr != nil && assignment.Given == nil:
		return in.remember(&assignment.NameRange, func() *value.Value {
			v := in.Scope().Value(assignment.Expr).Via(in.Step(value.Assigned, assignment.Expr, variable.Name))
			if assignment.Private {
				return v.WithMarks(value.Private)
			}
			return v
		}).own
	case assignment.Given == nil && !assignment.Unseen:
		return value.NewUnsure(value.BrokenGap("the value given for var."+variable.Name, variable.Header))
	}
	return nil
}

// argument evaluates an input value of the call that makes this instance.
func (in *Instance) argument(argument *hclsyntax.Attribute) *memo {
	return in.remember(&argument.NameRange, func() *value.Value {
		caller := in.Parent
		if in.ev.Phase == Validation {
			caller = in.ev.Validation(in.Node.Parent)
		}
		v := caller.scopeOf(in.each).shared(argument.Expr)
		if v.Kind == value.Failed {
			return v
		}
		return v.Via(in.Step(value.Argument, argument, argument.Name))
	})
}

// isUnseen reports whether a root variable that is given no value may still differ from its default.
func (in *Instance) isUnseen(variable *config.Variable) bool {
	return in.ev.Unseen != nil && in.ev.Unseen(variable) || in.ev.World.assigned(variable.Name).Given != nil ||
		len(in.ev.Bindings) > 0 && in.ev.BindingOf(in.ev.World.VariableInput(variable)) != nil
}

// unseen is the opaque value of a root variable that a pipeline may set. If it does not, the default or var
// file applies, so a change to those makes the value differ from the base's.
func (in *Instance) unseen(variable *config.Variable) *value.Value {
	input := in.ev.World.VariableInput(variable)
	if given := in.ev.World.assigned(variable.Name).Given; in.ev.Compared && (given == nil || given.IsKnown()) {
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
			return possible(value.Span(variable.Header))
		case v.IsNull():
			return in.defaultOf(variable).WithInputs(v.Inputs)
		}
		return in.convert(v, in.conversionOf(variable))
	})
}

// placedVariable is a variable at one module path.
type placedVariable struct {
	node     *graph.Node
	variable *config.Variable
}

func (in *Instance) defaultOf(variable *config.Variable) *value.Value {
	if variable.Default == nil {
		return value.UnsureAt(value.Span(variable.Header), value.AnotherError, fmt.Sprintf("The call does not set the required var.%s.", variable.Name))
	}
	key := placedVariable{in.Node, variable}
	if in.ev.World.defaults[key] == nil {
		in.ev.World.defaults[key] = in.Scope().reusing(variable.Default, func(s *Scope) *value.Value {
			if len(variable.Default.Variables()) > 0 {
				why := fmt.Sprintf("The default of var.%s refers to another value, which Terraform does not allow.", variable.Name)
				return value.UnsureAt(value.Span(variable.Default.Range()), value.AnotherError, why)
			}
			origin := value.Begin(in.Step(value.Default, variable.Default, variable.Name))
			return in.convert(s.Value(variable.Default).WithTrail(origin), in.conversionOf(variable))
		})
	}
	return in.ev.World.defaults[key]
}

func (in *Instance) conversionOf(variable *config.Variable) conversion {
	if variable.TypeExpr == nil {
		return conversion{to: cty.DynamicPseudoType}
	}
	return conversion{variable.Type, variable.TypeDefaults, in.Step(value.Type, variable.TypeExpr, "var."+variable.Name), variable.ValueType}
}
