package eval

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

func (s *scope) reference(e *hclsyntax.ScopeTraversalExpr) *value.Value {
	root := e.Traversal.RootName()
	for sym := s.symbols; sym != nil; sym = sym.outer {
		if sym.name == root {
			v := s.traverse(sym.value, e.Traversal, 1)
			if v.Shape() == value.Scalar && v.Traits()&^value.Harmless == 0 {
				return v // loops make most of the references, and these would add nothing to a trace
			}
			return s.passed(v, e)
		}
	}
	if s.template != nil {
		return failure(s.template, value.FailedFunction, fmt.Sprintf("the template refers to %s, which it is not given", root))
	}
	v, used := s.resolve(e)
	return s.passed(s.traverse(v, e.Traversal, used), e)
}

// passed records that a value came through a reference.
func (s *scope) passed(v *value.Value, e *hclsyntax.ScopeTraversalExpr) *value.Value {
	if v.Kind == value.Failed {
		return v
	}
	if v.Traits()&(value.HasUnknown|value.HasMarks|value.HasChoice|value.Unexplored) != 0 {
		s.delicate = true
	}
	return v.Via(s.step(value.Reference, e, ""))
}

// BlockOf returns the resource, data source or call that a traversal starts with, or nil, and the
// number of steps that name it.
func BlockOf(module *config.Module, traversal hcl.Traversal) (*config.Block, int) {
	first, second := config.NameAt(traversal, 0), config.NameAt(traversal, 1)
	switch first {
	case "data", "ephemeral":
		return module.ByAddress[first+"."+second+"."+config.NameAt(traversal, 2)], 3
	case "resource":
		return module.ByAddress[second+"."+config.NameAt(traversal, 2)], 3
	}
	return module.ByAddress[first+"."+second], 2
}

// resolve returns what the start of a traversal names, and the number of steps that name it.
func (s *scope) resolve(e *hclsyntax.ScopeTraversalExpr) (*value.Value, int) {
	if root := e.Traversal.RootName(); s.world.host != nil && root != "local" {
		return s.world.host.Name(root), 1
	}
	module, name := s.Node.Module, config.NameAt(e.Traversal, 1)
	var v *value.Value
	switch root := e.Traversal.RootName(); root {
	case "var":
		if variable := module.Variables[name]; variable != nil {
			v = s.Variable(variable)
		}
	case "local":
		if local := module.Locals[name]; local != nil {
			v = s.Local(local)
		}
	case "count", "each":
		v = s.each.symbol(root + "." + name)
	case "path":
		v = s.path(name, e)
	case "terraform", "tofu":
		v = s.terraform(name, e)
	default:
		if block, used := BlockOf(module, e.Traversal); block != nil {
			return s.blockValue(block), used
		}
	}
	if v != nil {
		return v, 2
	}
	subject := Qualify(e.Traversal.RootName(), name)
	if len(module.Problems) > 0 && !IsBuiltIn(e.Traversal.RootName()) {
		return unsure(e, value.SyntaxError, fmt.Sprintf("It refers to %s, which may be declared in a file that could not be read.", subject)), len(e.Traversal)
	}
	return unsure(e, value.UndeclaredName, fmt.Sprintf("It refers to %s, which is not declared.", subject)), len(e.Traversal)
}

// IsBuiltIn reports whether a reference that starts with a name is to something that no block declares.
func IsBuiltIn(root string) bool {
	return slices.Contains([]string{"count", "each", "path", "terraform", "tofu"}, root)
}

func (s *scope) path(name string, at value.Located) *value.Value {
	root := s.world.Root.Module.Dir
	switch name {
	case "root":
		return value.Of(cty.StringVal("."))
	case "cwd":
		return value.Of(cty.StringVal(filepath.ToSlash(root))).WithInputs(s.place("path.cwd", at))
	case "module":
		dir, err := filepath.Rel(root, s.Node.Module.Dir)
		if err != nil {
			dir = s.Node.Module.Dir
		}
		return value.Of(cty.StringVal(filepath.ToSlash(dir)))
	}
	return nil
}

// place returns the input that marks a value as depending on where the engine runs.
func (s *scope) place(name string, at value.Located) value.Inputs {
	return value.Inputs{s.world.input(name+"@"+at.Range().String(), func(input *value.Input) {
		input.Kind, input.Range, input.Name = value.Place, at.Range(), name
	})}
}

func (s *scope) terraform(name string, at value.Located) *value.Value {
	switch {
	case name == "applying":
		return s.mark(value.Of(cty.False), value.Ephemeral, at, "terraform.applying is ephemeral")
	case name != "workspace":
		return nil
	case s.world.workspace != "":
		return value.Of(cty.StringVal(s.world.workspace))
	}
	return s.outside(value.Reading, value.Workspace, at.Range(), cty.String)
}
