package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/config"
)

// maxDepth bounds how many declarations a recipe looks through, which also ends cycles.
const maxDepth = 8

// bare strips parentheses and the quotes of "${x}".
func bare(expr hclsyntax.Expression) hclsyntax.Expression {
	for {
		switch e := expr.(type) {
		case *hclsyntax.ParenthesesExpr:
			expr = e.Expression
		case *hclsyntax.TemplateWrapExpr:
			expr = e.Wrapped
		default:
			return expr
		}
	}
}

// constant returns the value of a literal, or of a collection of literals.
func constant(expr hclsyntax.Expression) (cty.Value, bool) {
	literal := true
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
		switch node.(type) {
		case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr, *hclsyntax.ParenthesesExpr,
			*hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr:
		default:
			literal = false
		}
		return nil
	})
	if !literal {
		return cty.NilVal, false
	}
	result, diagnostics := expr.Value(nil)
	return result, !diagnostics.HasErrors()
}

func isNull(expr hclsyntax.Expression) bool {
	v, ok := constant(expr)
	return ok && v.IsNull()
}

// callOf returns an expression as a call of one of some functions, with plain arguments, or nil.
func callOf(expr hclsyntax.Expression, names ...string) *hclsyntax.FunctionCallExpr {
	if call, ok := bare(expr).(*hclsyntax.FunctionCallExpr); ok && slices.Contains(names, call.Name) && len(call.Args) > 0 && !call.ExpandFinal {
		return call
	}
	return nil
}

func isCallOf(node hclsyntax.Node, names ...string) bool {
	call, ok := node.(*hclsyntax.FunctionCallExpr)
	return ok && callOf(call, names...) != nil
}

// namesOf lists the names that a reference starts with, up to its first index.
func namesOf(reference *hclsyntax.ScopeTraversalExpr) []string {
	names := []string{reference.Traversal.RootName()}
	for _, step := range reference.Traversal[1:] {
		attribute, ok := step.(hcl.TraverseAttr)
		if !ok {
			break
		}
		names = append(names, attribute.Name)
	}
	return names
}

// prefix is the range of the first steps of a reference.
func prefix(reference *hclsyntax.ScopeTraversalExpr, steps int) hcl.Range {
	return hcl.RangeBetween(reference.Range(), reference.Traversal[steps-1].SourceRange())
}

// accessed returns what an attribute access, index or splat is applied to, or nil.
func accessed(node hclsyntax.Node) hclsyntax.Expression {
	switch e := node.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return e.Source
	case *hclsyntax.IndexExpr:
		return e.Collection
	case *hclsyntax.SplatExpr:
		return e.Source
	}
	return nil
}

// rootOf returns the reference that a chain of accesses starts from, or nil.
func rootOf(expr hclsyntax.Expression) *hclsyntax.ScopeTraversalExpr {
	for expr = bare(expr); accessed(expr) != nil; {
		expr = accessed(expr)
	}
	reference, _ := expr.(*hclsyntax.ScopeTraversalExpr)
	return reference
}

// whole returns the chain of accesses that an expression starts.
func (p *problem) whole(expr hclsyntax.Expression) hclsyntax.Expression {
	for accessed(p.parent(expr)) == expr {
		expr = p.parent(expr).(hclsyntax.Expression)
	}
	return expr
}

// lastStep returns the step that a chain of accesses ends in, if that is written as a constant.
func lastStep(expr hclsyntax.Expression) hcl.Traverser {
	switch e := bare(expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return e.Traversal[len(e.Traversal)-1]
	case *hclsyntax.RelativeTraversalExpr:
		return e.Traversal[len(e.Traversal)-1]
	case *hclsyntax.SplatExpr:
		return lastStep(e.Each)
	}
	return nil
}

func lastName(expr hclsyntax.Expression) string {
	attribute, _ := lastStep(expr).(hcl.TraverseAttr)
	return attribute.Name
}

func isSplat(expr hclsyntax.Expression) bool {
	_, ok := bare(expr).(*hclsyntax.SplatExpr)
	return ok
}

// blockOf returns the resource, data source or module call that a chain of accesses starts from,
// and the number of names in its address.
func (p *problem) blockOf(expr hclsyntax.Expression) (*config.Block, int) {
	reference := rootOf(expr)
	if reference == nil {
		return nil, 0
	}
	switch names := namesOf(reference); {
	case names[0] == "data" && len(names) >= 3:
		return p.moduleOf(expr).ByAddress["data."+names[1]+"."+names[2]], 3
	case len(names) >= 2:
		return p.moduleOf(expr).ByAddress[names[0]+"."+names[1]], 2
	}
	return nil, 0
}

// variableOf returns the variable that a reference is to, and the attributes that it goes on to name.
func (p *problem) variableOf(expr hclsyntax.Expression) (*config.Variable, []string) {
	reference, ok := bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return nil, nil
	}
	names := namesOf(reference)
	if names[0] != "var" || len(names) < 2 || len(names) < len(reference.Traversal) {
		return nil, nil
	}
	if variable := p.moduleOf(expr).Variables[names[1]]; variable != nil && !variable.Broken {
		return variable, names[2:]
	}
	return nil, nil
}

// declaredType is the type that a variable's declaration gives to a reference, if any.
func (p *problem) declaredType(expr hclsyntax.Expression) cty.Type {
	variable, path := p.variableOf(p.resolve(expr))
	if variable == nil {
		return cty.DynamicPseudoType
	}
	ty := variable.Type
	for _, name := range path {
		switch {
		case ty.IsObjectType() && ty.HasAttribute(name):
			ty = ty.AttributeType(name)
		case ty.IsMapType():
			ty = ty.ElementType()
		default:
			return cty.DynamicPseudoType
		}
	}
	return ty
}

// definition returns the expression of the local that an expression is a plain reference to, or nil.
func (p *problem) definition(expr hclsyntax.Expression) hclsyntax.Expression {
	reference, ok := bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(reference.Traversal) != 2 || reference.Traversal.RootName() != "local" {
		return nil
	}
	if local := p.moduleOf(expr).Locals[lastName(reference)]; local != nil && local.Expr != nil {
		return p.exprAt(local.Expr.Range())
	}
	return nil
}

// resolve looks through parentheses and locals. What it returns means the same anywhere in the module.
func (p *problem) resolve(expr hclsyntax.Expression) hclsyntax.Expression {
	for range maxDepth {
		next := p.definition(expr)
		if next == nil {
			break
		}
		expr = next
	}
	return bare(expr)
}

// member follows attribute names into an object that is written out, and returns nil if it is not.
func (p *problem) member(expr hclsyntax.Expression, path []string) hclsyntax.Expression {
	if len(path) == 0 {
		return expr
	}
	if object, ok := p.resolve(expr).(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if key, ok := constant(item.KeyExpr); ok && key.RawEquals(cty.StringVal(path[0])) {
				return p.member(item.ValueExpr, path[1:])
			}
		}
	}
	return nil
}
