package reads

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/config"
)

// readers has the references of a module, turned round.
type readers struct {
	// byName lists the declarations that refer to a name.
	byName map[name][]name
	// outputs lists, for the address of a call, the names that are read as its outputs.
	outputs map[string][]string
	// inherited has the references of an earlier version of the module, and generations counts such
	// versions. Those that are gone since only make a change reach further than it does.
	inherited   *readers
	generations int
}

const maxGenerations = 16

func (r *readers) of(n name) []name {
	if r.inherited == nil {
		return r.byName[n]
	}
	return slices.Concat(r.byName[n], r.inherited.of(n))
}

func readersOf(module *config.Module) *readers {
	o := outlineOf(module, nil)
	if o.readers.Load() == nil {
		o.readers.Store(scan(module, &readers{outputs: map[string][]string{}}, func(name) bool { return true }))
	}
	return o.readers.Load()
}

// inheritReaders spares an edited module the scan of all that was not edited, if each reference
// there still means what it did: no call has changed, and nothing that was referred to is gone.
func inheritReaders(module *config.Module, before *outline, edited []name) {
	earlier, o := before.readers.Load(), outlineOf(module, nil)
	if earlier == nil || earlier.generations == maxGenerations || o.readers.Load() != nil {
		return
	}
	wanted := map[name]bool{}
	for _, n := range edited {
		if n.kind == argument {
			n = name{kind: block, name: n.name}
		} else if n.kind == block && strings.HasPrefix(n.name, "module.") || !o.declares(n) && len(earlier.of(n)) > 0 {
			return
		}
		wanted[n] = true
	}
	own := &readers{outputs: maps.Clone(earlier.outputs), inherited: earlier, generations: earlier.generations + 1}
	o.readers.Store(scan(module, own, func(n name) bool { return wanted[n] }))
}

// scan adds the references of the wanted declarations.
func scan(module *config.Module, into *readers, wanted func(name) bool) *readers {
	into.byName = map[name][]name{}
	s := &scanner{module: module, readers: into}
	for variableName, v := range module.Variables {
		if s.reader = (name{kind: variable, name: variableName}); wanted(s.reader) {
			s.conditions(v.Validations)
		}
	}
	for localName, l := range module.Locals {
		if s.reader = (name{kind: local, name: localName}); wanted(s.reader) {
			s.expression(l.Expr)
		}
	}
	for outputName, o := range module.Outputs {
		if s.reader = (name{kind: output, name: outputName}); wanted(s.reader) {
			s.expression(o.Expr)
			s.conditions(o.Conditions)
			s.dependsOn(o.DependsOn)
		}
	}
	for _, b := range slices.Concat(module.Blocks, module.Standalone) {
		if wanted(nameOf(b)) {
			s.block(b)
		}
	}
	return into
}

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
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		s.reference(e.Traversal)
	case *hclsyntax.FunctionCallExpr:
		if funcs.ReadsFile(e.Name) || e.Name == "templatestring" || e.Name == "core::templatestring" {
			s.read(name{kind: files})
		}
	case *hclsyntax.ForExpr:
		s.expression(e.CollExpr) // the symbols are not yet bound there
		outer := len(s.bound)
		s.bound = append(s.bound, e.KeyVar, e.ValVar)
		for _, part := range []hclsyntax.Expression{e.KeyExpr, e.ValExpr, e.CondExpr} {
			s.expression(part)
		}
		s.bound = s.bound[:outer]
		return
	}
	config.EachOperand(expr, s.expression)
}

// reference takes a loop's symbol for a declaration too, as the dependency graph does, but not
// for one that is missing.
func (s *scanner) reference(traversal hcl.Traversal) {
	root, second := traversal.RootName(), config.NameAt(traversal, 1)
	declared := true
	switch {
	case root == "var":
		s.read(name{kind: variable, name: second})
		declared = s.module.Variables[second] != nil
	case root == "local":
		s.read(name{kind: local, name: second})
		declared = s.module.Locals[second] != nil
	case eval.IsBuiltIn(root):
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
		s.outputs[call.Address] = append(slices.Clip(s.outputs[call.Address]), part)
	}
	s.read(name{kind: result, name: call.Address, part: part})
}

func (s *scanner) read(n name) {
	if known := s.byName[n]; len(known) == 0 || known[len(known)-1] != s.reader {
		s.byName[n] = append(known, s.reader)
	}
}
