package reads

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/config"
)

// readers has the references of a module, turned round.
type readers struct {
	// of lists the declarations that refer to a name.
	of map[name][]name
	// outputs lists, for the address of a call, the names that are read as its outputs.
	outputs map[string][]string
}

var readersOf = config.Derived(func(module *config.Module) *readers {
	s := &scanner{module: module, readers: &readers{of: map[name][]name{}, outputs: map[string][]string{}}}
	for _, v := range module.Variables {
		s.reader = name{kind: variable, name: v.Name}
		s.conditions(v.Validations)
	}
	for _, l := range module.Locals {
		s.reader = name{kind: local, name: l.Name}
		s.expression(l.Expr)
	}
	for _, o := range module.Outputs {
		s.reader = name{kind: output, name: o.Name}
		s.expression(o.Expr)
		s.conditions(o.Conditions)
		s.dependsOn(o.DependsOn)
	}
	for _, b := range slices.Concat(module.Blocks, module.Standalone) {
		s.block(b)
	}
	return s.readers
})

type scanner struct {
	*readers
	module *config.Module
	// reader is the declaration being scanned, and bound has the symbols of the loops around.
	reader name
	bound  []string
}

func (s *scanner) block(b *config.Block) {
	s.reader = nameOf(b)
	instances := name{kind: repetition, name: b.Address}
	s.read(instances)
	s.dependsOn(b.DependsOn)
	s.conditions(b.Conditions)
	for _, trigger := range b.ReplaceTriggeredBy {
		s.expression(trigger)
	}
	for _, nested := range b.Provisioning {
		s.body(nested.Body)
	}
	s.expression(b.ProviderExpr)
	s.expression(b.SourceExpr)
	if b.Kind == config.Call {
		for _, attribute := range b.Body.Attributes {
			s.reader = name{kind: argument, name: b.Address, part: attribute.Name}
			s.expression(attribute.Expr)
		}
	} else {
		s.body(b.Body)
	}
	s.reader = instances
	for _, attribute := range []*hclsyntax.Attribute{b.Count, b.ForEach, b.Enabled} {
		if attribute != nil {
			s.expression(attribute.Expr)
		}
	}
}

func (s *scanner) conditions(conditions []config.Condition) {
	for _, condition := range conditions {
		s.expression(condition.Test)
		s.expression(condition.Message)
	}
}

func (s *scanner) dependsOn(dependsOn *config.DependsOn) {
	if dependsOn != nil {
		for _, entry := range dependsOn.Entries {
			s.reference(entry)
		}
	}
}

func (s *scanner) body(body *hclsyntax.Body) {
	for _, attribute := range body.Attributes {
		s.expression(attribute.Expr)
	}
	for _, nested := range body.Blocks {
		s.bound = append(s.bound, config.Iterator(nested))
		s.body(nested.Body)
		s.bound = s.bound[:len(s.bound)-1]
	}
}

func (s *scanner) expression(expr hclsyntax.Expression) {
	outer := len(s.bound)
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		s.reference(e.Traversal)
	case *hclsyntax.FunctionCallExpr:
		if funcs.ReadsFile(e.Name) || e.Name == "templatestring" || e.Name == "core::templatestring" {
			s.read(name{kind: files})
		}
	case *hclsyntax.ForExpr:
		s.bound = append(s.bound, e.KeyVar, e.ValVar)
	}
	config.EachOperand(expr, s.expression)
	s.bound = s.bound[:outer]
}

// reference takes a loop's symbol for a declaration too, as the dependency graph does, but not
// for one that is missing.
func (s *scanner) reference(traversal hcl.Traversal) {
	root, second := traversal.RootName(), config.NameAt(traversal, 1)
	declared := true
	switch root {
	case "var":
		s.read(name{kind: variable, name: second})
		declared = s.module.Variables[second] != nil
	case "local":
		s.read(name{kind: local, name: second})
		declared = s.module.Locals[second] != nil
	case "count", "each", "path", "terraform", "tofu":
	default:
		b, used := eval.BlockOf(s.module, traversal)
		switch declared = b != nil; {
		case b == nil && root == "resource":
			s.read(name{kind: block, name: second + "." + config.NameAt(traversal, 2)})
		case b == nil && used == 3:
			s.read(name{kind: block, name: root + "." + second + "." + config.NameAt(traversal, 2)})
		case b == nil:
			s.read(name{kind: block, name: root + "." + second})
		case b.Kind == config.Call:
			s.result(b, traversal)
		default:
			s.read(nameOf(b))
		}
	}
	if !declared && !slices.Contains(s.bound, root) {
		s.read(name{kind: problems})
	}
}

func (s *scanner) result(call *config.Block, traversal hcl.Traversal) {
	part := config.NameAt(traversal, 2)
	if call.Count != nil || call.ForEach != nil {
		if part != "" {
			part = "" // it is an instance key
		} else {
			part = config.NameAt(traversal, 3)
		}
	}
	if !slices.Contains(s.outputs[call.Address], part) {
		s.outputs[call.Address] = append(s.outputs[call.Address], part)
	}
	s.read(name{kind: result, name: call.Address, part: part})
}

func (s *scanner) read(n name) {
	if known := s.of[n]; len(known) == 0 || known[len(known)-1] != s.reader {
		s.of[n] = append(known, s.reader)
	}
}
