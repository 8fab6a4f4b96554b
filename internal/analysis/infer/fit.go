package infer

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Refuses reports whether the validation of a variable refuses a value.
func (n *Names) Refuses(subject, text string) bool {
	variable := n.target.Module.Variables[subject]
	if variable == nil || len(variable.Validations) == 0 {
		return false
	}
	t := n.try(subject, text)
	return slices.ContainsFunc(variable.Validations, func(validation config.Condition) bool {
		return validation.Test != nil && is(t.value(validation.Test), cty.False)
	})
}

// Lacks reports whether the root module lacks a key or a file that it needs for a value of a variable or the
// Workspace. Nobody plans with such a value.
func (n *Names) Lacks(subject, text string) bool {
	t := n.try(subject, text)
	return slices.ContainsFunc(expressionsOf(n.target.Module), func(found expression) bool {
		return !found.isOptional && t.lacksIn(found.expr, func() bool { return t.hasInstances(found.block) })
	})
}

// trial is a plan of the root with one value.
type trial struct {
	names   *Names
	subject string
	plan    *plan.Plan
}

func (n *Names) try(subject, text string) trial {
	return trial{n, subject, n.planWith(func(target *plan.Target) {
		if subject == Workspace {
			target.Workspace = text
		} else {
			target.Values = append(slices.Clip(target.Values), config.Assignment{Name: subject, Raw: &text})
		}
	})}
}

func (t trial) value(expr hclsyntax.Expression) *value.Value {
	return evaluate(t.plan, t.plan.World.Root, expr)
}

func is(v *value.Value, constant cty.Value) bool {
	return v.Kind == value.Known && v.Unmarked().RawEquals(constant)
}

// hasInstances reports whether a block, which may be nil, certainly has an instance.
func (t trial) hasInstances(block *config.Block) bool {
	if block == nil {
		return true
	}
	return !slices.ContainsFunc(graph.RepetitionSyntax(block), func(repetition hclsyntax.Node) bool {
		v := t.value(repetition.(hclsyntax.Expression)).Expand()
		if v.Kind == value.Composite {
			return v.Len() == 0
		}
		return v.Kind != value.Known || is(v, cty.Zero) || is(v, cty.False)
	})
}

// lacksIn looks for a key or a file that the subject picks in vain, in the parts of an expression
// whose failure the plan cannot get past. isReached says whether the plan gets to the expression.
func (t trial) lacksIn(expr hclsyntax.Expression, isReached func() bool) bool {
	if t.picksKey(expr) && !isInBlockScope(expr) {
		v := t.value(expr)
		return v.Kind == value.Failed && !v.Fault().FromNull() && expr.Range().Overlaps(v.Fault().Range) && isReached()
	}
	if t.lacksFile(expr) {
		return isReached()
	}
	switch e := expr.(type) {
	case *hclsyntax.ConditionalExpr:
		takes := func(branch cty.Value) func() bool {
			return func() bool { return is(t.value(e.Condition), branch) && isReached() }
		}
		return t.lacksIn(e.Condition, isReached) ||
			t.lacksIn(e.TrueResult, takes(cty.True)) || t.lacksIn(e.FalseResult, takes(cty.False))
	case *hclsyntax.ForExpr:
		return t.lacksIn(e.CollExpr, isReached)
	case *hclsyntax.BinaryOpExpr:
		if e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr {
			return t.lacksIn(e.LHS, isReached)
		}
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "try" || e.Name == "can" {
			return false
		}
	}
	lacks := false
	config.EachOperand(expr, func(operand hclsyntax.Expression) { lacks = lacks || t.lacksIn(operand, isReached) })
	return lacks
}

func (t trial) isSubject(expr hclsyntax.Expression) bool {
	found := t.names.cutOf(t.names.plan.World.Root, expr)
	return found != nil && found.subject.name == t.subject
}

// picksKey reports whether the subject picks a key in an expression such as local.stages[var.stage].size.
func (t trial) picksKey(expr hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return t.picksKey(e.Source)
	case *hclsyntax.IndexExpr:
		return t.isSubject(e.Key) || t.picksKey(e.Collection)
	case *hclsyntax.FunctionCallExpr:
		return e.Name == "lookup" && len(e.Args) == 2 && t.isSubject(e.Args[1])
	}
	return false
}

// lacksFile reports whether the subject picks a file that does not exist.
func (t trial) lacksFile(expr hclsyntax.Expression) bool {
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	if !isCall || !picksFile(call) || call.Name == "fileexists" || !t.isSubject(call.Args[0]) {
		return false
	}
	path := shown(t.value(call.Args[0]))
	if path.Type() != cty.String {
		return false
	}
	_, err := t.plan.Sources.Stat(t.plan.World.Absolute(path.AsString()))
	return errors.Is(err, fs.ErrNotExist)
}

// isInBlockScope reports whether an expression needs an instance of its block, as each.key does.
func isInBlockScope(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(reference hcl.Traversal) bool {
		return slices.Contains([]string{"each", "count", "self"}, reference.RootName())
	})
}
