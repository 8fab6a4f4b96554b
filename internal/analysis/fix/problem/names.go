package problem

import (
	"bytes"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/config"
)

// Uses lists the references in a module that start with two or more names. It reports false if a file
// that cannot be searched may have more.
func (s *Scope) Uses(module *Module, names ...string) ([]*hclsyntax.ScopeTraversalExpr, bool) {
	var found []*hclsyntax.ScopeTraversalExpr
	for _, file := range module.Files {
		if s.Body(file.Path) == nil && bytes.Contains(file.Text, []byte(names[len(names)-1])) {
			return nil, false
		}
		found = append(found, s.UsesInFile(file.Path, names...)...)
	}
	return found, true
}

// TakesAnything reports whether an expression is a variable, or a part of one, without a type.
func (s *Scope) TakesAnything(expr hclsyntax.Expression) bool {
	variable, _ := s.VariableOf(s.Resolve(expr))
	return variable != nil && s.DeclaredType(expr) == cty.DynamicPseudoType
}

// BlockOf returns the resource, data source or module call that a chain of accesses starts from,
// and the number of names in its address.
func (s *Scope) BlockOf(expr hclsyntax.Expression) (*config.Block, int) {
	reference := syntax.RootOf(expr)
	if reference == nil {
		return nil, 0
	}
	return graph.BlockOf(s.ModuleOf(expr).Module, reference.Traversal)
}

// VariableOf returns the variable that a reference is to, and the attributes that it goes on to name.
func (s *Scope) VariableOf(expr hclsyntax.Expression) (*config.Variable, []string) {
	reference, ok := syntax.Bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return nil, nil
	}
	names := syntax.NamesOf(reference)
	if names[0] != "var" || len(names) < 2 || len(names) < len(reference.Traversal) {
		return nil, nil
	}
	if variable := s.ModuleOf(expr).Variables[names[1]]; variable != nil && !variable.Broken {
		return variable, names[2:]
	}
	return nil, nil
}

// Definition returns the expression of the local that an expression is a plain reference to, or nil.
func (s *Scope) Definition(expr hclsyntax.Expression) hclsyntax.Expression {
	reference, ok := syntax.Bare(expr).(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(reference.Traversal) != 2 || reference.Traversal.RootName() != "local" {
		return nil
	}
	if local := s.ModuleOf(expr).Locals[syntax.LastName(reference)]; local != nil && local.Expr != nil {
		return s.ExprAt(local.Expr.Range())
	}
	return nil
}

// Resolve looks through parentheses and locals. What it returns means the same anywhere in the module.
func (s *Scope) Resolve(expr hclsyntax.Expression) hclsyntax.Expression {
	for range MaxDepth {
		next := s.Definition(expr)
		if next == nil {
			break
		}
		expr = next
	}
	return syntax.Bare(expr)
}

// Member follows attribute names into an object that is written out, and returns nil if it is not.
func (s *Scope) Member(expr hclsyntax.Expression, path []string) hclsyntax.Expression {
	if len(path) == 0 {
		return expr
	}
	if object, ok := s.Resolve(expr).(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if key, ok := syntax.Constant(item.KeyExpr); ok && key.RawEquals(cty.StringVal(path[0])) {
				return s.Member(item.ValueExpr, path[1:])
			}
		}
	}
	return nil
}

// DeclaredType is the type that a variable's declaration gives to a reference, if any.
func (s *Scope) DeclaredType(expr hclsyntax.Expression) cty.Type {
	if variable, _ := s.VariableOf(s.Resolve(expr)); variable == nil {
		return cty.DynamicPseudoType
	}
	return s.TypeOf(expr)
}

// ReadsOwnAttribute reports whether a chain of accesses ends at an attribute of a block's instances,
// and not at the block or somewhere deeper.
func (s *Scope) ReadsOwnAttribute(expr hclsyntax.Expression) bool {
	block, names := s.BlockOf(expr)
	attributes, _ := syntax.Steps(expr)
	return block != nil && syntax.LastName(expr) != "" && attributes == names+1
}

// EndsAtInstance reports whether a chain of accesses reads no attribute of the block that it starts from.
func (s *Scope) EndsAtInstance(expr hclsyntax.Expression) bool {
	block, names := s.BlockOf(expr)
	attributes, indexes := syntax.Steps(expr)
	return block != nil && attributes == names && indexes <= 1
}

// ReadsIdentifier reports whether a chain of accesses ends at an attribute that every instance has,
// and that is never empty.
func (s *Scope) ReadsIdentifier(expr hclsyntax.Expression) bool {
	block, _ := s.BlockOf(expr)
	return s.ReadsOwnAttribute(expr) && block.Kind != config.Call && provider.Identifies(block.Type, syntax.LastName(expr))
}

// OwnerOf returns the block whose own attribute an expression reads, or nil. It looks through each.value
// and loop variables that go over the block's instances.
func (s *Scope) OwnerOf(expr hclsyntax.Expression) *config.Block {
	if block, _ := s.BlockOf(expr); s.ReadsOwnAttribute(expr) {
		return block
	}
	reference, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(syntax.NamesOf(reference)) != len(reference.Traversal) {
		return nil
	}
	var collection hclsyntax.Expression
	names := syntax.NamesOf(reference)
	if loop := s.Binder(expr, names[0]); loop != nil && loop.ValVar == names[0] && len(names) == 2 {
		collection = loop.CollExpr
	} else if forEach := s.SoleArgument(s.TopBlock(expr), "for_each"); forEach != nil && len(names) == 3 &&
		names[0] == "each" && names[1] == "value" {
		collection = forEach.Expr
	} else {
		return nil
	}
	if collection = s.Resolve(collection); syntax.CallOf(collection, "values") != nil {
		collection = s.Resolve(syntax.CallOf(collection, "values").Args[0])
	}
	block, steps := s.BlockOf(collection)
	if attributes, indexes := syntax.Steps(collection); attributes != steps || indexes > 0 {
		return nil
	}
	return block
}

// TypeSyntax returns the type of a variable as it is written, or nil.
func (s *Scope) TypeSyntax(variable *config.Variable) hclsyntax.Expression {
	if variable.TypeExpr == nil || s.Body(variable.TypeExpr.Range().Filename) == nil {
		return nil
	}
	return s.ExprAt(variable.TypeExpr.Range())
}
