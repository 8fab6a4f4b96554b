package problem

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// writer writes code for the module in which a fix is made. Code of a module that this one calls is
// carried out over the call, with the call's arguments in place of its variables.
type writer struct {
	*Problem
	// call leads from caller to the module whose code is being read. Both are nil in the fix's own module.
	call   *config.Block
	caller *writer
	depth  int
}

// intoOutput returns the expression of the output that a chain of accesses ends at, or nil, and a writer
// for the code of its module.
func (w writer) intoOutput(expr hclsyntax.Expression) (hclsyntax.Expression, writer) {
	call, _ := w.BlockOf(expr)
	if syntax.IsSplat(expr) || !w.ReadsOwnAttribute(expr) {
		return nil, w
	}
	callee := w.Enter(w.ModuleOf(expr).Node.Called(call.Address))
	if callee == nil {
		return nil, w
	}
	output := callee.Outputs[syntax.LastName(expr)]
	if output == nil || output.Expr == nil {
		return nil, w
	}
	return w.ExprAt(output.Expr.Range()), writer{w.Problem, call, &w, w.depth}
}

// write returns an expression as the fix's own module must say it.
func (w writer) write(expr hclsyntax.Expression) syntax.Code {
	if _, isConstant := syntax.Constant(expr); isConstant || w.call == nil {
		return w.CodeOf(expr)
	}
	switch e := syntax.Bare(expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return w.reference(e)
	case *hclsyntax.BinaryOpExpr:
		length := syntax.CallOf(e.LHS, "length")
		if length != nil && e.Op == hclsyntax.OpGreaterThan && syntax.IsZero(e.RHS) && w.EndsAtInstance(length.Args[0]) {
			return w.hasInstances(length.Args[0])
		}
		return syntax.Binary(w.write(e.LHS), e.Op, w.write(e.RHS))
	case *hclsyntax.ConditionalExpr:
		return syntax.Choose(w.write(e.Condition), w.write(e.TrueResult), w.write(e.FalseResult))
	case *hclsyntax.UnaryOpExpr:
		if e.Op == hclsyntax.OpLogicalNot {
			return syntax.Not(w.write(e.Val))
		}
	}
	var edits []source.Edit
	for _, use := range w.UsesIn(expr.Range()) {
		code := w.reference(use)
		if !code.Exists() {
			return code
		}
		edits = append(edits, syntax.Replace(use.Range(), code.Operand()))
	}
	return w.CodeOf(expr, edits...)
}

// reference writes a called module's local or variable, or an output of a module that it calls in turn.
func (w writer) reference(use *hclsyntax.ScopeTraversalExpr) syntax.Code {
	if w.depth++; w.depth > 2*MaxDepth {
		return syntax.Code{}
	}
	if definition := w.Definition(use); definition != nil {
		return w.write(definition)
	}
	if result, inside := w.intoOutput(use); result != nil {
		return inside.write(result)
	}
	variable, path := w.VariableOf(use)
	if variable == nil || variable.TypeDefaults != nil {
		return syntax.Code{}
	}
	written, caller := variable.Default, *w.caller
	if argument := w.call.Body.Attributes[variable.Name]; argument != nil {
		written = argument.Expr
	}
	if written == nil || w.ExprAt(written.Range()) == nil {
		return syntax.Code{}
	}
	passed := w.Member(w.ExprAt(written.Range()), path)
	if passed == nil {
		return syntax.Code{}
	}
	caller.depth = w.depth
	if len(path) > 0 || variable.Nullable {
		return caller.converted(passed, w.TypeOf(use), nil)
	}
	return caller.converted(passed, w.TypeOf(use), variable.Default)
}

// converted writes what a variable of some type makes of a value, unless that takes more than a
// function. A null selects the fallback, if there is one.
func (w writer) converted(expr hclsyntax.Expression, ty cty.Type, fallback hclsyntax.Expression) syntax.Code {
	if v, ok := syntax.Constant(expr); ok {
		if v, err := convert.Convert(v, ty); err == nil &&
			(v.IsNull() && fallback == nil || !v.IsNull() && v.Type().IsPrimitiveType()) {
			return syntax.Literal(v)
		}
		return syntax.Code{}
	}
	if at := expr.Range(); w.UsesInstanceKey(expr) || at.Start.Line != at.End.Line {
		return syntax.Code{}
	}
	code := w.write(expr)
	if ty != cty.DynamicPseudoType && !ty.Equals(w.TypeOf(expr)) {
		if !ty.IsPrimitiveType() {
			return syntax.Code{}
		}
		code = syntax.Call("to"+ty.FriendlyName(), code)
	}
	if fallback == nil || w.IsNeverNull(expr) {
		return code
	}
	// In coalesce "" would select the default too, so it will not do for text.
	if v, ok := syntax.Constant(fallback); ok && (ty == cty.Bool || ty == cty.Number) && v.Type() == ty {
		return syntax.Call("coalesce", code, syntax.Literal(v))
	}
	return syntax.Code{}
}

// exists writes the condition under which an optional instance is there.
func (w writer) exists(read *Optional) syntax.Code {
	switch {
	case w.call == nil:
		return read.Exists
	case read.Exists == hasAny(read.Block):
		return w.hasInstances(read.access)
	}
	return syntax.Code{}
}

// hasInstances writes the condition under which the count of a called module's block is not zero.
func (w writer) hasInstances(access hclsyntax.Expression) syntax.Code {
	block, _ := w.BlockOf(access)
	if w.depth++; block.Count == nil || w.ExprAt(block.Count.Expr.Range()) == nil || w.depth > 2*MaxDepth {
		return syntax.Code{}
	}
	count := w.Resolve(w.ExprAt(block.Count.Expr.Range()))
	if c, ok := count.(*hclsyntax.ConditionalExpr); ok {
		return syntax.Choose(w.write(c.Condition), syntax.Positive(w.write(c.TrueResult)),
			syntax.Positive(w.write(c.FalseResult)))
	}
	return syntax.Positive(w.write(count))
}
