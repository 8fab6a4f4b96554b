package eval

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Scope is one instance of a block, under one element of each dynamic block around a position.
type Scope struct {
	scope *scope
	// existence is nil if the plan certainly gets here; see Instance.Existence.
	existence *value.Value
	// index is the instance's place among those of its block.
	index int
}

// Scope returns the scope of the module instance itself, outside any block.
func (in *Instance) Scope() Scope {
	in.budget = maxSiteSteps
	return Scope{scope: in.scope()}
}

// Value evaluates an expression.
func (s Scope) Value(expr hclsyntax.Expression) *value.Value { return s.scope.eval(expr) }

// Rules returns the switches of the engine that evaluates.
func (s Scope) Rules() dialect.Rules { return s.scope.rules }

// At judges a position in each scope that the plan evaluates it in. It returns the first certain
// refusal at each sink, those that are only suspected, and one outcome for all the rest. With no scope it has none.
func (in *Instance) At(position config.Position, judge func(Scope) []*Outcome) []*Outcome {
	passed := &Outcome{}
	var outcomes []*Outcome
	reached := false
	in.metered(position.Argument, func() {
		in.scopes(position, passed, func(s Scope) {
			reached = true
			for _, outcome := range judge(s) {
				passed.Inputs, passed.Delicate = passed.Inputs.Union(outcome.Inputs), passed.Delicate || outcome.Delicate
				passed.Waived = passed.Waived || outcome.Waived
				told := func(other *Outcome) bool {
					return other.Sink == outcome.Sink && other.Problem == outcome.Problem && (other.Fails() && other.Existence == nil || outcome.Suspected && other.Suspected)
				}
				if outcome.Problem != "" && !slices.ContainsFunc(outcomes, told) {
					outcome.Existence, outcome.Key = s.existence, s.scope.each.label()
					outcomes = append(outcomes, outcome)
				}
			}
		})
	})
	if reached || passed.Inputs != nil {
		return append(outcomes, passed)
	}
	return nil
}

// scopes visits the scopes of a position, and tells seen of the inputs that decide which there are.
func (in *Instance) scopes(position config.Position, seen *Outcome, visit func(Scope)) {
	if in.validating {
		in.scope().under(Scope{}, position.Around, seen, visit) // it looks at a block once, whatever its count
		return
	}
	x := in.expand(position.Block)
	seen.Inputs = x.outcome.Inputs
	existence := bothExist(in.existence, x.existence)
	if !InReach(existence) {
		return
	}
	for i, each := range x.each {
		s := &scope{Instance: in, each: each}
		if in.budget >= 0 && (position.Role == config.Test || position.Role == config.Complaint || s.passes(position.Block.Conditions)) {
			s.under(Scope{existence: existence, index: i}, position.Around, seen, visit)
		}
	}
}

// Reaches reports whether the plan may get to the arguments of a block.
func (e *Evaluator) Reaches(node *graph.Node, block *config.Block) bool {
	return slices.ContainsFunc(e.Instances(node), func(in *Instance) bool {
		if in.Argument(block) == nil {
			return InReach(in.existence)
		}
		in.budget = maxSiteSteps
		x := in.expand(block)
		return len(x.each) > 0 && InReach(bothExist(in.existence, x.existence))
	})
}

// InReach reports whether an instance exists, or a replay could make it: no file out of sight decides that.
func InReach(existence *value.Value) bool {
	return existence == nil || existence.Kind != value.Unsure && !slices.ContainsFunc(existence.Inputs, func(input *value.Input) bool { return input.Unread })
}

// passes reports whether no precondition certainly stops the plan before it gets to the arguments.
func (s *scope) passes(conditions []config.Condition) bool {
	return !slices.ContainsFunc(conditions, func(condition config.Condition) bool {
		if !condition.Before {
			return false
		}
		v := s.eval(condition.Test)
		return v.Kind == value.Failed || v.Kind == value.Known && (v.IsNull() || v.Unmarked().RawEquals(cty.False))
	})
}

// under visits the scopes that some dynamic blocks make. Over an unknown collection they make none.
func (s *scope) under(outer Scope, around []*hclsyntax.Block, seen *Outcome, visit func(Scope)) {
	if len(around) == 0 {
		outer.scope = s
		visit(outer)
		return
	}
	all := s.eval(around[0].Body.Attributes["for_each"].Expr)
	seen.Inputs = seen.Inputs.Union(all.Inputs)
	for _, source := range all.Arms() {
		inner := outer
		if all.Kind == value.OneOf || isOpen(source) {
			inner.existence = bothExist(outer.existence, value.NewOpaque(cty.DynamicPseudoType, all.Inputs))
		}
		if !InReach(inner.existence) {
			return
		}
		enter := func(key, element *value.Value) {
			pair := value.NewKeyed(value.Object, []string{"key", "value"}, []*value.Value{key, element})
			s.with(config.Iterator(around[0]), pair).under(inner, around[1:], seen, visit)
		}
		switch source = source.Expand(); {
		case isOpen(source):
			enter(representative(source))
		case source.Kind == value.Composite && !source.Partial() && (source.Shape() != value.Set || source.Traits()&value.Unsettled == 0):
			for i := 0; i < source.Len() && s.budget >= 0; i++ {
				enter(keyOf(source, i), source.Element(i))
			}
		}
	}
}

// Judge decides on the value of an expression from what a demand makes of each form that it can
// take. A null that breaks another declaration is left to that one.
func (s Scope) Judge(expr hclsyntax.Expression, demand func(*value.Value) *Outcome) *Outcome {
	return judgeValue(s.Value(expr), expr, demand)
}

func judgeValue(v *value.Value, expr hclsyntax.Expression, demand func(*value.Value) *Outcome) *Outcome {
	outcome := combine(v, func(form *value.Value) *Outcome {
		switch {
		case form.Kind == value.Failed && form.Fault().FromNull() && !form.Fault().Fatal:
			return broken(form)
		case form.Kind == value.Failed || form.Kind == value.Unsure:
			return &Outcome{}
		}
		outcome := demand(form)
		outcome.Sink = cmp.Or(outcome.Sink, expr.Range())
		return outcome
	})
	outcome.Delicate = outcome.Delicate || hasLogic(expr)
	return outcome
}

// Given judges the value that a variable is given, before its type and default are applied. The
// expression is where that is written.
func (in *Instance) Given(variable *config.Variable, expr hclsyntax.Expression, demand func(*value.Value) *Outcome) *Outcome {
	var v *value.Value
	in.metered(expr, func() {
		switch node := in.Node; {
		case node.Parent == nil && in.validating:
			v = value.NewUnknown(cty.DynamicVal, nil)
		case node.Parent == nil:
			lenient := *variable
			lenient.Nullable = true
			v = in.rootVariable(&lenient)
		case in.validating:
			v = in.Validation(node.Parent).Evaluate(expr)
		default:
			v = (&scope{Instance: in.Parent, each: in.each}).eval(expr)
		}
	})
	if in.Node.Parent != nil && v.Kind != value.Failed {
		v = v.Via(in.step(value.Argument, in.Node.Call.Body.Attributes[variable.Name], variable.Name))
	}
	return judgeValue(v.Each((*value.Value).AsUnsure), expr, demand)
}
