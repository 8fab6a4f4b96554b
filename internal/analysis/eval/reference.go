package eval

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/value"
)

func (s *Scope) reference(e *hclsyntax.ScopeTraversalExpr) *value.Value {
	root := e.Traversal.RootName()
	for sym := s.symbols; sym != nil; sym = sym.outer {
		if sym.name == root {
			v := s.traverse(sym.value, e.Traversal, 1)
			if v.Shape() == value.Scalar && v.HasOnly(value.AcceptedParts) {
				return v // loops make most of the references, and these would add nothing to a trace
			}
			return s.passed(v, e)
		}
	}
	if s.deriving != nil {
		return s.passed(s.deriving.follow(s, e), e)
	}
	v, used := s.resolve(e)
	return s.passed(s.traverse(v, e.Traversal, used), e)
}

// passed records that a value came through a reference.
func (s *Scope) passed(v *value.Value, e *hclsyntax.ScopeTraversalExpr) *value.Value {
	if v.Kind == value.Failed {
		return v
	}
	if v.MayHave(value.UnknownPart | value.MarkedPart | value.ChoicePart | value.LazyPart) {
		s.ev.DependsOnVersion()
	}
	return v.Via(s.in.Step(value.Reference, e, ""))
}

// resolve returns what the start of a traversal names, and the number of steps that name it.
func (s *Scope) resolve(e *hclsyntax.ScopeTraversalExpr) (*value.Value, int) {
	name, used := addrs.Parse(e.Traversal)
	if s.ev.World.host != nil && name.Kind != addrs.Local {
		return s.ev.World.host.Name(e.Traversal.RootName()), 1
	}
	if v := s.named(name, e); v != nil {
		return v, used
	}
	reason, why := value.UndeclaredName, "is not declared"
	if len(s.in.Node.Module.Problems) > 0 && name.Kind != addrs.BuiltIn && len(e.Traversal) > 1 {
		reason, why = value.SyntaxError, "may be declared in a file that could not be read"
	}
	return value.UnsureAt(e, reason, fmt.Sprintf("It refers to %s, which %s.", strings.TrimSuffix(name.String(), "."), why)), len(e.Traversal)
}

// named returns nil for a name that is not declared.
func (s *Scope) named(name addrs.Name, at value.Located) *value.Value {
	module := s.in.Node.Module
	switch {
	case name.Kind == addrs.Variable:
		return ifDeclared(module.Variables[name.Name], s.in.Variable)
	case name.Kind == addrs.Local:
		return ifDeclared(module.Locals[name.Name], s.in.Local)
	case name.Kind != addrs.BuiltIn:
		return ifDeclared(module.ByAddress[name.Name], s.in.blockValue)
	case name.Name == "path":
		return s.path(name.Part, at)
	case name.Name == "terraform" || name.Name == "tofu":
		return s.terraform(name.Part, at)
	}
	return s.each.symbol(name.Name, name.Part)
}

func ifDeclared[T any](declaration *T, evaluate func(*T) *value.Value) *value.Value {
	if declaration == nil {
		return nil
	}
	return evaluate(declaration)
}

func (s *Scope) path(name string, at value.Located) *value.Value {
	s.ev.depends |= onRoot
	root := s.ev.World.dir
	switch name {
	case "root":
		return value.Of(cty.StringVal("."))
	case "cwd":
		return value.Of(cty.StringVal(filepath.ToSlash(root))).WithInputs(s.workingDir("path.cwd", at))
	case "module":
		dir := s.ev.World.sources.EnginePath(s.in.Node.Module.Dir)
		if relative, err := filepath.Rel(root, dir); err == nil {
			dir = relative
		}
		return value.Of(cty.StringVal(filepath.ToSlash(dir)))
	}
	return nil
}

// workingDir returns the input that marks a value as depending on where the engine runs.
func (s *Scope) workingDir(name string, at value.Located) value.Inputs {
	return value.Inputs{s.ev.World.input(name+"@"+at.Range().String(), func(input *value.Input) {
		input.Kind, input.Range, input.Name = value.WorkingDir, at.Range(), name
	})}
}

func (s *Scope) terraform(name string, at value.Located) *value.Value {
	s.ev.depends |= onRoot
	switch {
	case name == "applying":
		return s.in.Mark(value.Of(cty.False), value.Ephemeral, at, "terraform.applying is ephemeral")
	case name != "workspace":
		return nil
	case s.ev.World.workspace != "":
		return value.Of(cty.StringVal(s.ev.World.workspace))
	}
	return s.ev.builtIn(value.Reading, value.Workspace, at, cty.String)
}
